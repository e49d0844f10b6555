package programs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The 1,797 handwritten digits, from the file that the system property {@code digits} names. */
final class Digits {
    static final int SIDE = 8;
    static final int PIXELS = SIDE * SIDE;
    static final int CLASSES = 10;

    final DataSet training;
    final DataSet heldOut;

    Digits(DataType dtype) throws IOException {
        double[][] rows = Files.readAllLines(Paths.get(System.getProperty("digits"))).stream()
                .map(line -> Arrays.stream(line.split(","))
                        .mapToDouble(Double::parseDouble)
                        .toArray())
                .toArray(double[][]::new);
        INDArray labels = Nd4j.zeros(dtype, rows.length, CLASSES);
        for (int row = 0; row < rows.length; row++) {
            labels.putScalar(row, (int) rows[row][PIXELS], 1);
        }
        INDArray pixels = Nd4j.createFromArray(rows).get(NDArrayIndex.all(), NDArrayIndex.interval(0, PIXELS));
        DataSet all = new DataSet(pixels.div(16).castTo(dtype), labels);
        all.shuffle(7);
        training = first(all, 1408);
        heldOut = ((DataSet) all.getRange(1408, rows.length)).copy();
    }

    static DataSet first(DataSet data, int count) {
        return ((DataSet) data.getRange(0, count)).copy();
    }

    static double accuracy(INDArray chances, INDArray labels) {
        return chances.argMax(1)
                .eq(labels.argMax(1))
                .castTo(DataType.DOUBLE)
                .meanNumber()
                .doubleValue();
    }
}
