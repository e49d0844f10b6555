package org.ndops;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Python's rules for positions along an axis, as shapes, strides and offsets. */
final class Views {
    private Views() {}

    /** One of {@code count} places, counted from the back if negative. */
    static long resolve(String what, long index, long count) {
        if (index < -count || index >= count) {
            throw new IndexOutOfBoundsException(what + " " + index + " is out of range; there are " + count);
        }
        return index < 0 ? index + count : index;
    }

    static NdArray index(NdArray array, int axis, long position) {
        long[] shape = array.shape();
        long[] strides = array.strides();
        int at = (int) resolve("axis", axis, shape.length);
        long offset = resolve("index", position, shape[at]) * strides[at];
        return array.view(without(shape, at), without(strides, at), offset);
    }

    static NdArray element(NdArray array, long[] indices) {
        long[] shape = array.shape();
        long[] strides = array.strides();
        if (indices.length != shape.length) {
            throw new IllegalArgumentException(
                    indices.length + " indices were given for shape " + Arrays.toString(shape));
        }
        long offset = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            offset += resolve("index", indices[axis], shape[axis]) * strides[axis];
        }
        return array.view(new long[0], new long[0], offset);
    }

    static NdArray slice(NdArray array, int axis, long start, long stop, long step) {
        if (step == 0) {
            throw new IllegalArgumentException("a slice's step is 0; it must be positive or negative");
        }
        long[] shape = array.shape();
        long[] strides = array.strides();
        int at = (int) resolve("axis", axis, shape.length);
        long first = end(start, shape[at], step);
        long distance = end(stop, shape[at], step) - first;
        long count = Long.signum(distance) == Long.signum(step) ? (distance - Long.signum(step)) / step + 1 : 0;
        long offset = count == 0 ? 0 : first * strides[at];
        shape[at] = count;
        strides[at] *= count > 1 ? step : 1;
        return array.view(shape, strides, offset);
    }

    static boolean isGapless(NdArray array) {
        long[] shape = array.shape();
        long[] strides = array.strides();
        long inner = 1;
        for (int axis = shape.length - 1; axis >= 0; inner *= shape[axis--]) {
            if (shape[axis] > 1 && strides[axis] != inner) {
                return array.size() == 0;
            }
        }
        return true;
    }

    private static long end(long given, long length, long step) {
        long lowest = step > 0 ? 0 : -1;
        return Math.max(lowest, Math.min(given < 0 ? given + length : given, lowest + length));
    }

    private static long[] without(long[] values, int omitted) {
        return IntStream.range(0, values.length)
                .filter(at -> at != omitted)
                .mapToLong(at -> values[at])
                .toArray();
    }
}
