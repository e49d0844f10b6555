package org.ndops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.ndops.internal.Frame;

/** Shares memory between arrays and direct buffers. Each keeps the other's alive. */
final class Buffers {
    private Buffers() {}

    static NdArray wrap(Buffer buffer, int unit, ByteOrder order, DType dtype, long[] shape) {
        long data = Memory.address(buffer, unit);
        if (order != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException(
                    "the buffer is " + order + "; it must be " + ByteOrder.nativeOrder() + ", the machine's order");
        }
        long available = (long) buffer.remaining() * unit;
        long dims = Frame.open().longs(shape);
        NdArray array = new NdArray(Memory.lend(buffer, data, dtype.code, shape.length, dims, buffer.isReadOnly()));
        long needed = array.size() * dtype.bytes();
        if (needed > available) {
            array.close();
            throw new IllegalArgumentException("shape " + Arrays.toString(shape) + " of " + dtype + " takes " + needed
                    + " bytes; the buffer has " + available + " left");
        }
        return array;
    }

    static ByteBuffer over(NdArray array) {
        long bytes = array.size() * array.dtype().bytes();
        if (bytes > Integer.MAX_VALUE || !Views.isGapless(array)) {
            throw new IllegalStateException("the array has shape " + Arrays.toString(array.shape()) + " and strides "
                    + Arrays.toString(array.strides()) + "; a buffer must be gapless in c order and under 2 GiB");
        }
        boolean isReadOnly = array.isReadOnly();
        long whole = array.using(
                address -> Abi.ndops_array_reshape(address, 1, Frame.open().longs(new long[] {-1})));
        ByteBuffer buffer = Memory.buffer(Abi.ndops_array_data(whole), (int) bytes);
        // Buffers derived from this one refer to it, so it is collected last.
        new Handle(buffer, Handle.Kind.ARRAY, whole);
        return isReadOnly ? buffer.asReadOnlyBuffer().order(ByteOrder.nativeOrder()) : buffer;
    }
}
