package org.ndops;

import static org.junit.jupiter.api.Assertions.*;

import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class OpsTest {
    private final NdArray matrix = NdArray.of(new float[] {1, 2, 3, 4}, 2, 2);

    @Test
    void returnsNewArrays() {
        assertArrayEquals(
                new float[] {7, 10, 15, 22}, Ops.matmul(matrix, matrix).toFloatArray());
        assertEquals(10, Ops.reduceSum(matrix).getDouble());
    }

    @Test
    void takesOptions() {
        NdArray sums = Ops.reduceSum(matrix, options -> options.axes(0).keepDims(true));
        assertArrayEquals(new long[] {1, 2}, sums.shape());
        assertArrayEquals(new float[] {4, 6}, sums.toFloatArray());
        assertArrayEquals(
                new float[] {3.5f, 5, 7.5f, 11},
                Ops.matmul(matrix, matrix, o -> o.alpha(0.5)).toFloatArray());
        assertEquals(DType.INT8, Ops.cast(matrix, DType.INT8).dtype());
    }

    @Test
    void takesAnOptionalInput() {
        NdArray image = NdArray.zeros(DType.FLOAT32, 1, 1, 2, 2).fill(1);
        NdArray weights = NdArray.zeros(DType.FLOAT32, 2, 2, 1, 1).fill(1);
        assertEquals(
                14,
                Ops.conv2d(image, weights, o -> o.bias(NdArray.of(new float[] {10})))
                        .getDouble(0, 0, 0, 0));
    }

    @Test
    void writesIntoArrays() {
        Ops.Into.add(matrix, matrix, matrix.transpose());
        assertArrayEquals(new float[] {2, 5, 5, 8}, matrix.toFloatArray());
    }

    @Test
    void takesAndGivesLists() {
        // More handles than a thread's frame holds at first.
        NdArray rows = Ops.concat(Collections.nCopies(600, matrix), 0);
        try (Results parts = Ops.unstack(rows, 0)) {
            assertEquals(1200, parts.size());
            assertArrayEquals(new float[] {3, 4}, parts.get(1199).toFloatArray());
        }
        try (Results found = Ops.unique(NdArray.of(new int[] {5, 3, 5}))) {
            assertEquals("[[5, 3], [0, 1, 0]]", found.toString());
        }
    }

    @Test
    void callsByName() {
        long before = Ndops.opsExecuted();
        Call call = new Call("reduce_max").inputs(Arrays.asList(matrix)).argument("axes", new long[] {1});
        assertArrayEquals(new float[] {2, 4}, call.result().toFloatArray());
        assertEquals(1, call.results().size());
        assertEquals(before + 2, Ndops.opsExecuted());
    }

    @Test
    void throwsTheLibrarysMessageAndGoesOn() {
        NdArray untouched = NdArray.zeros(DType.FLOAT32, 2, 2).fill(7);
        NdArray row = NdArray.zeros(DType.FLOAT32, 3);
        String message = assertThrows(NdopsException.class, () -> Ops.Into.add(untouched, matrix, row))
                .getMessage();
        assertTrue(message.contains("add") && message.contains("[2, 2]") && message.contains("[3]"), message);
        assertArrayEquals(new float[] {7, 7, 7, 7}, untouched.toFloatArray());
        assertEquals(0, Abi.lastErrorCode());
        message = assertThrows(NdopsException.class, () -> new Call("\uD83D\uDE00").results())
                .getMessage();
        assertTrue(message.contains("\uD83D\uDE00"), message);
        assertThrows(IllegalArgumentException.class, () -> new Call("add\0").results());
        assertThrows(NdopsException.class, () -> Ops.Into.abs(null, matrix));
    }

    @Test
    void setsThreads() {
        int usual = Ndops.threads();
        Ndops.setThreads(5);
        assertEquals(5, Ndops.threads());
        assertThrows(NdopsException.class, () -> Ndops.setThreads(0));
        Ndops.setThreads(usual);
    }
}
