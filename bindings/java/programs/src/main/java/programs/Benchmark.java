package programs;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times rows on request. A line of input is a number of seconds, a tab and a row's name. The answer is the mean
 * seconds a call, so that garbage collection counts. For 0 seconds it is a figure from the row's first result instead.
 */
public final class Benchmark {
    private static final int BATCH = 64;
    private static final int LARGE_SIDE = 28;

    private final Map<String, Supplier<Object>> rows = new LinkedHashMap<>();

    private Benchmark() throws IOException {
        List<DataSet> batches = new Digits(DataType.FLOAT).training.batchBy(BATCH);
        for (Network kind : Network.values()) {
            addNetwork(kind.name(), kind, Digits.SIDE, batches);
        }
        INDArray images = Everyday.values(BATCH, LARGE_SIDE * LARGE_SIDE);
        addNetwork(
                "LENET 28",
                Network.LENET,
                LARGE_SIDE,
                batches.stream()
                        .map(batch -> new DataSet(images, batch.getLabels()))
                        .collect(Collectors.toList()));

        for (int length : new int[] {16, 1 << 16, 1 << 22}) {
            INDArray x = Everyday.values(length).addi(3);
            INDArray sums = x.dup();
            rows.put("addi " + length, () -> sums.addi(x));
            rows.put("sum " + length, x::sumNumber);
        }
        for (int side : new int[] {8, 128, 1024}) {
            INDArray x = Everyday.values(side, side);
            rows.put("mmul " + side, () -> x.mmul(x));
        }
    }

    public static void main(String[] arguments) throws IOException {
        Benchmark benchmark = new Benchmark();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Supplier<Object> row = benchmark.rows.get(line.split("\t")[1]);
            double seconds = Double.parseDouble(line.split("\t")[0]);
            System.out.println(seconds > 0 ? time(row, seconds) : figure(row));
        }
    }

    private void addNetwork(String name, Network kind, int side, List<DataSet> flat) {
        List<DataSet> batches = flat.stream().map(kind::shaped).collect(Collectors.toList());
        MultiLayerNetwork learning = kind.create(side);
        MultiLayerNetwork fixed = kind.create(side);
        rows.put(name + " training", () -> {
            learning.fit(batches.get(learning.getIterationCount() % batches.size()));
            return learning.score();
        });
        rows.put(name + " inference", () -> fixed.output(batches.get(0).getFeatures()));
    }

    private static double figure(Supplier<Object> row) {
        // Dropout draws from the thread's generator, which earlier rows have advanced.
        Nd4j.getRandom().setSeed(1);
        Object result = row.get();
        Object number = result instanceof INDArray
                ? ((INDArray) result).castTo(DataType.DOUBLE).norm2Number()
                : result;
        return ((Number) number).doubleValue();
    }

    private static double time(Supplier<Object> row, double seconds) {
        long start = System.nanoTime();
        long calls = 0;
        long elapsed;
        do {
            // The clock is read ever more rarely.
            for (long more = calls / 16 + 1; more > 0; more--, calls++) {
                row.get();
            }
            elapsed = System.nanoTime() - start;
        } while (elapsed < seconds * 1e9);
        return elapsed * 1e-9 / calls;
    }
}
