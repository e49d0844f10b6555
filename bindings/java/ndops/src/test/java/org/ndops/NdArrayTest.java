package org.ndops;

import static org.junit.jupiter.api.Assertions.*;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NdArrayTest {
    static NdArray counting(long... shape) {
        return NdArray.of(
                LongStream.range(0, LongStream.of(shape).reduce(1, (a, b) -> a * b))
                        .toArray(),
                shape);
    }

    @Test
    void describesItself() {
        NdArray array = counting(2, 3, 4);
        assertEquals(DType.INT64, array.dtype());
        assertArrayEquals(new long[] {2, 3, 4}, array.shape());
        assertArrayEquals(new long[] {12, 4, 1}, array.strides());
        assertEquals(3, array.rank());
        assertEquals(24, array.size());
        assertEquals(4, array.size(-1));
        assertEquals(23, array.getLong(1, -1, 3));
    }

    @Test
    void copiesEveryPrimitiveInAndOut() {
        assertArrayEquals(
                new float[] {1.5f, -2}, NdArray.of(new float[] {1.5f, -2}).toFloatArray());
        assertArrayEquals(
                new double[] {0.1, -2}, NdArray.of(new double[] {0.1, -2}).toDoubleArray());
        assertArrayEquals(
                new long[] {Long.MAX_VALUE},
                NdArray.of(new long[] {Long.MAX_VALUE}).toLongArray());
        assertArrayEquals(new int[] {7, -8}, NdArray.of(new short[] {7, -8}).toIntArray());
        assertArrayEquals(new short[] {7, -8}, NdArray.of(new byte[] {7, -8}).toShortArray());
        assertArrayEquals(
                new byte[] {1, 0}, NdArray.of(new boolean[] {true, false}).toByteArray());
        assertArrayEquals(
                new boolean[] {true, false}, NdArray.of(new int[] {256, 0}).toBooleanArray());
        assertArrayEquals(new float[0], NdArray.of(new float[0], 3, 0).toFloatArray());
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "UTF8")
    void agreesWithTheLibraryOnDtypes(DType dtype) {
        assertEquals(dtype.toString(), Memory.string(Abi.ndops_dtype_name(dtype.code)));
        NdArray ones = NdArray.zeros(dtype, 3).fill(1);
        assertEquals(dtype, ones.dtype());
        assertArrayEquals(new double[] {1, 1, 1}, ones.toDoubleArray());
        assertEquals(1, NdArray.scalar(dtype, 1).getDouble());
    }

    @Test
    void holdsStrings() {
        String[] strings = {"plain", "", "\uD83D\uDE00 \u00e9\0"};
        assertArrayEquals(strings, NdArray.of(strings).toStringArray());
        assertArrayEquals(new String[0], NdArray.of(new String[0]).toStringArray());
    }

    @Test
    void viewsShareElements() {
        NdArray array = counting(3, 4);
        array.index(1, -1).fill(-1);
        array.transpose().slice(0, 0, 2).index(1, 0).assign(NdArray.of(new int[] {50, 51}));
        array.reshape(-1).slice(0, 5, 6).fill(9);
        assertArrayEquals(new long[] {50, 51, 2, -1, 4, 9, 6, -1, 8, 9, 10, -1}, array.toLongArray());
        array.copy().fill(0);
        assertEquals(50, array.getLong(0, 0));
        assertArrayEquals(
                new long[] {4, 2, 3}, counting(2, 3, 4).transpose(2, 0, 1).shape());
    }

    @ParameterizedTest
    @CsvSource({
        "1, 4, 1, '[1, 2, 3]'",
        "-2, 9223372036854775807, 1, '[3, 4]'",
        "0, 5, 2, '[0, 2, 4]'",
        "9223372036854775807, -9223372036854775808, -2, '[4, 2, 0]'",
        "3, 0, -1, '[3, 2, 1]'",
        "4, 0, -9223372036854775808, '[4]'",
        "3, 3, 1, '[]'",
        "7, 9, 1, '[]'"
    })
    void slicesAsPythonDoes(long start, long stop, long step, String expected) {
        assertEquals(expected, counting(5).slice(0, start, stop, step).toString());
    }

    @Test
    void refusesWhatLiesOutside() {
        NdArray array = counting(2, 3);
        assertThrows(IndexOutOfBoundsException.class, () -> array.index(0, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.size(2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.getDouble(0, -4));
        assertThrows(IllegalArgumentException.class, () -> array.getDouble(0));
        assertThrows(IllegalArgumentException.class, () -> array.slice(0, 0, 1, 0));
        assertThrows(NdopsException.class, () -> array.view(new long[] {7}, new long[] {1}, 0));
        assertThrows(NdopsException.class, () -> NdArray.of(new float[5], 2, 3));
        assertThrows(NdopsException.class, () -> NdArray.zeros(DType.FLOAT32, 1L << 50));
    }

    @Test
    void printsAsNumpyDoes() {
        assertEquals(
                "[[ 1.5, -2.0],\n [ 3.0,  4.0]]",
                NdArray.of(new float[] {1.5f, -2, 3, 4}, 2, 2).toString());
        assertEquals("[   0,    1,    2, ..., 1998, 1999, 2000]", counting(2001).toString());
        assertEquals("true", NdArray.scalar(DType.BOOL, 1).toString());
    }
}
