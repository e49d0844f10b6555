package programs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import org.bytedeco.javacpp.Pointer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Runs for long and on many threads, and reports the process's size as it goes. */
public final class Endure {
    private static final int PARTS = 10;

    private Endure() {}

    public static void main(String[] arguments) throws IOException {
        List<DataSet> batches = new Digits(DataType.FLOAT).training.batchBy(32);
        Report.of("alone", () -> train(batches));
        Report.of("on eight threads", () -> onEightThreads(() -> train(batches)));

        INDArray matrix = Nd4j.ones(DataType.FLOAT, 16, 64);
        Report.of(
                "sizes over short-lived arrays",
                () -> sizes(500_000, step -> matrix.getRow(step % 16).add(matrix.getRow(0))));
        Report.of(
                "sizes over new row counts",
                () -> sizes(20_000, step -> {
                    try (INDArray rows = Nd4j.create(DataType.INT8, step + 1, 3)) {
                        rows.max(1).close();
                    }
                }));
        MultiLayerNetwork network = Network.LENET.create(Digits.SIDE);
        Report.of("sizes over training", () -> sizes(2000, step -> network.fit(batches.get(step % batches.size()))));
    }

    private static int train(List<DataSet> batches) {
        MultiLayerNetwork network = Network.LENET.create(Digits.SIDE);
        batches.subList(0, 10).forEach(batch -> network.fit(batch.copy()));
        return network.params().hashCode();
    }

    private static <T> List<T> onEightThreads(Callable<T> task) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : threads.invokeAll(Collections.nCopies(8, task))) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdown();
        }
    }

    /** Resident megabytes after each tenth of the steps. */
    private static List<Long> sizes(int steps, IntConsumer step) {
        List<Long> sizes = new ArrayList<>();
        for (int done = 0; done < steps; done++) {
            step.accept(done);
            if ((done + 1) % (steps / PARTS) == 0) {
                sizes.add(Pointer.physicalBytes() >> 20);
            }
        }
        return sizes;
    }
}
