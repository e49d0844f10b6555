import java.util.Arrays;
import org.ndops.DType;
import org.ndops.NdArray;
import org.ndops.Ops;

/** Prints the median seconds that a 16-element add into an existing array takes. */
public final class SmallCall {
    private static final int CALLS = 200_000;

    private SmallCall() {}

    public static void main(String[] arguments) {
        try (NdArray x = NdArray.zeros(DType.FLOAT32, 16).fill(1);
                NdArray y = NdArray.zeros(DType.FLOAT32, 16).fill(2);
                NdArray z = NdArray.zeros(DType.FLOAT32, 16)) {
            double[] seconds = new double[41];
            Arrays.setAll(seconds, sample -> time(z, x, y));
            if (!Arrays.stream(z.toDoubleArray()).allMatch(sum -> sum == 3)) {
                throw new AssertionError("1 + 2 gave " + z);
            }
            Arrays.sort(seconds);
            System.out.println(seconds[seconds.length / 2]);
        }
    }

    private static double time(NdArray z, NdArray x, NdArray y) {
        long start = System.nanoTime();
        for (int call = 0; call < CALLS; call++) {
            Ops.Into.add(z, x, y);
        }
        return (System.nanoTime() - start) * 1e-9 / CALLS;
    }
}
