package org.ndops.examples;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Arrays;

/** Multiplies matrices through JNA, with no code of ndops but {@code libndops.so}. */
public final class JnaExample {
    /** The few functions of {@code ndops.h} that this needs. */
    interface Ndops extends Library {
        int FLOAT32 = 5;

        Pointer ndops_array_zeros(int dtype, int rank, long[] dims, byte order);

        Pointer ndops_array_data(Pointer array);

        void ndops_array_delete(Pointer array);

        int ndops_run_into(
                String op,
                Pointer[] inputs,
                int inputCount,
                Pointer arguments,
                int argumentCount,
                Pointer[] outputs,
                int outputCount);

        String lastErrorMessage();
    }

    private static final Ndops NDOPS = Native.load("ndops", Ndops.class);

    private JnaExample() {}

    public static void main(String[] arguments) {
        float[][] a = {{1, 2}, {3, 4}};
        System.out.println(Arrays.toString(multiply(a, a)));
    }

    /** The product, row after row. */
    static float[] multiply(float[][] a, float[][] b) {
        Pointer[] inputs = {matrix(a), matrix(b)};
        Pointer product = matrix(new float[a.length][b[0].length]);
        try {
            if (NDOPS.ndops_run_into("matmul", inputs, 2, null, 0, new Pointer[] {product}, 1) != 0) {
                throw new IllegalArgumentException(NDOPS.lastErrorMessage());
            }
            return NDOPS.ndops_array_data(product).getFloatArray(0, a.length * b[0].length);
        } finally {
            Arrays.asList(inputs[0], inputs[1], product).forEach(NDOPS::ndops_array_delete);
        }
    }

    private static Pointer matrix(float[][] rows) {
        int columns = rows[0].length;
        Pointer array = NDOPS.ndops_array_zeros(Ndops.FLOAT32, 2, new long[] {rows.length, columns}, (byte) 'c');
        if (array == null) {
            throw new OutOfMemoryError(NDOPS.lastErrorMessage());
        }
        for (int row = 0; row < rows.length; row++) {
            NDOPS.ndops_array_data(array).write((long) row * columns * Float.BYTES, rows[row], 0, columns);
        }
        return array;
    }
}
