package org.ndops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.ndops.internal.Frame;

/**
 * An n-dimensional array in native memory. {@link Ops} computes with it.
 *
 * <p>Close every array that a method returns, views included. The memory goes when the last array that shares it is
 * closed, and using a closed array throws {@link IllegalStateException}. An array that is dropped unclosed is freed
 * after garbage collection, but the collector does not see its size and may be slow to come.
 *
 * <p>Any number of threads may use or close an array, as long as none writes elements that another is using. Negative
 * axes and positions count from the back.
 */
public final class NdArray implements AutoCloseable {
    final Handle handle;

    NdArray(long address) {
        handle = new Handle(this, Handle.Kind.ARRAY, address);
    }

    /**
     * Makes an array of zeros, in c order.
     *
     * @param dtype the type of the elements
     * @param shape the lengths of the axes; none gives a scalar
     * @return the array
     */
    public static NdArray zeros(DType dtype, long... shape) {
        return new NdArray(
                Abi.ndops_array_zeros(dtype.code, shape.length, Frame.open().longs(shape), (byte) 'c'));
    }

    /**
     * Makes an array of rank 0.
     *
     * @param dtype the type of the element
     * @param value its value, which is converted
     * @return the array
     */
    public static NdArray scalar(DType dtype, double value) {
        try (NdArray vector = of(new double[] {value})) {
            return zeros(dtype).assign(vector);
        }
    }

    /**
     * Copies values into a new array of {@link DType#FLOAT32}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(float[] values, long... shape) {
        return copyOf(values, values.length, DType.FLOAT32, shape);
    }

    /**
     * Copies values into a new array of {@link DType#FLOAT64}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(double[] values, long... shape) {
        return copyOf(values, values.length, DType.FLOAT64, shape);
    }

    /**
     * Copies values into a new array of {@link DType#INT64}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(long[] values, long... shape) {
        return copyOf(values, values.length, DType.INT64, shape);
    }

    /**
     * Copies values into a new array of {@link DType#INT32}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(int[] values, long... shape) {
        return copyOf(values, values.length, DType.INT32, shape);
    }

    /**
     * Copies values into a new array of {@link DType#INT16}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(short[] values, long... shape) {
        return copyOf(values, values.length, DType.INT16, shape);
    }

    /**
     * Copies values into a new array of {@link DType#INT8}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(byte[] values, long... shape) {
        return copyOf(values, values.length, DType.INT8, shape);
    }

    /**
     * Copies values into a new array of {@link DType#BOOL}.
     *
     * @param values the elements, in c order
     * @param shape the lengths of the axes; none gives a vector
     * @return the array
     */
    public static NdArray of(boolean[] values, long... shape) {
        return copyOf(values, values.length, DType.BOOL, shape);
    }

    /**
     * Copies strings into a new vector of {@link DType#UTF8}.
     *
     * @param values the strings
     * @return the array
     */
    public static NdArray of(String[] values) {
        return Strings.pack(values);
    }

    /**
     * Makes an array over a buffer's memory, without a copy. It keeps the buffer alive, and is read-only if that is.
     *
     * @param buffer a direct buffer in the machine's byte order, with the elements in c order from its position
     * @param dtype the type of the elements
     * @param shape the lengths of the axes
     * @return the array
     */
    public static NdArray wrap(ByteBuffer buffer, DType dtype, long... shape) {
        return Buffers.wrap(buffer, 1, dtype.bytes() > 1 ? buffer.order() : ByteOrder.nativeOrder(), dtype, shape);
    }

    /**
     * As {@link #wrap(ByteBuffer, DType, long...)}, for {@link DType#FLOAT32}.
     *
     * @param buffer a direct buffer in the machine's byte order
     * @param shape the lengths of the axes
     * @return the array
     */
    public static NdArray wrap(FloatBuffer buffer, long... shape) {
        return Buffers.wrap(buffer, Float.BYTES, buffer.order(), DType.FLOAT32, shape);
    }

    /**
     * As {@link #wrap(ByteBuffer, DType, long...)}, for {@link DType#FLOAT64}.
     *
     * @param buffer a direct buffer in the machine's byte order
     * @param shape the lengths of the axes
     * @return the array
     */
    public static NdArray wrap(DoubleBuffer buffer, long... shape) {
        return Buffers.wrap(buffer, Double.BYTES, buffer.order(), DType.FLOAT64, shape);
    }

    /**
     * The type of the elements.
     *
     * @return the type
     */
    public DType dtype() {
        return DType.of(using(Abi::ndops_array_dtype));
    }

    /**
     * The number of axes.
     *
     * @return the number, which is 0 for a scalar
     */
    public int rank() {
        return using(Abi::ndops_array_rank);
    }

    /**
     * The lengths of the axes.
     *
     * @return a new array of them
     */
    public long[] shape() {
        return using(address -> perAxis(address, Abi.ndops_array_dims(address)));
    }

    /**
     * The steps along the axes, in elements.
     *
     * @return a new array of them
     */
    public long[] strides() {
        return using(address -> perAxis(address, Abi.ndops_array_strides(address)));
    }

    /**
     * The number of elements.
     *
     * @return the number
     */
    public long size() {
        return using(Abi::ndops_array_length);
    }

    /**
     * The length of an axis.
     *
     * @param axis the axis
     * @return its length
     */
    public long size(int axis) {
        long[] shape = shape();
        return shape[(int) Views.resolve("axis", axis, shape.length)];
    }

    /**
     * Whether ops refuse to write the array.
     *
     * @return true if it shares a read-only buffer
     */
    public boolean isReadOnly() {
        return using(Abi::ndops_array_is_read_only);
    }

    /**
     * A view of one position along an axis.
     *
     * @param axis the axis, which the view lacks
     * @param position the position
     * @return the view
     */
    public NdArray index(int axis, long position) {
        return Views.index(this, axis, position);
    }

    /**
     * A view of a range along an axis, as Python's {@code start:stop}.
     *
     * @param axis the axis
     * @param start the first position
     * @param stop the position after the last
     * @return the view
     */
    public NdArray slice(int axis, long start, long stop) {
        return slice(axis, start, stop, 1);
    }

    /**
     * A view of evenly spaced positions along an axis, as Python's {@code start:stop:step}. Ends beyond the axis are
     * moved to it, so {@link Long#MAX_VALUE} and {@link Long#MIN_VALUE} leave one open.
     *
     * @param axis the axis
     * @param start the first position
     * @param stop the position at which to stop
     * @param step the distance between positions, negative to go backwards
     * @return the view
     */
    public NdArray slice(int axis, long start, long stop, long step) {
        return Views.slice(this, axis, start, stop, step);
    }

    /**
     * A view with the axes rearranged.
     *
     * @param order the axis of this array for each of the view's; none reverses them
     * @return the view
     */
    public NdArray transpose(long... order) {
        return order.length == 0 ? Ops.permute(this) : Ops.permute(this, options -> options.order(order));
    }

    /**
     * The same elements, counted in c order, in another shape.
     *
     * @param shape the lengths of the axes, of which one may be -1 to have it worked out
     * @return a view if strides can make it, and otherwise a copy
     */
    public NdArray reshape(long... shape) {
        return new NdArray(using(address ->
                Abi.ndops_array_reshape(address, shape.length, Frame.open().longs(shape))));
    }

    /**
     * Any view that stays within the memory.
     *
     * @param shape the lengths of its axes
     * @param strides its steps along them, in elements, which may be zero or negative
     * @param offset how many elements its first lies from this array's first
     * @return the view
     */
    public NdArray view(long[] shape, long[] strides, long offset) {
        if (shape.length != strides.length) {
            throw new IllegalArgumentException(strides.length + " strides were given for " + shape.length + " axes");
        }
        Frame frame = Frame.open();
        return new NdArray(using(address ->
                Abi.ndops_array_view(address, shape.length, frame.longs(shape), frame.longs(strides), offset)));
    }

    /**
     * Copies the array.
     *
     * @return a new array in c order
     */
    public NdArray copy() {
        return asType(dtype());
    }

    /**
     * Copies the array, converting its elements.
     *
     * @param dtype their new type
     * @return a new array in c order
     */
    public NdArray asType(DType dtype) {
        return zeros(dtype, shape()).assign(this);
    }

    /**
     * Overwrites the elements.
     *
     * @param values their new values, which are broadcast and converted
     * @return this array
     */
    public NdArray assign(NdArray values) {
        Ops.Into.assign(this, this, values);
        return this;
    }

    /**
     * Sets every element.
     *
     * @param value their new value, which is converted
     * @return this array
     */
    public NdArray fill(double value) {
        try (NdArray values = of(new double[] {value})) {
            return assign(values);
        }
    }

    /**
     * Reads one element. To read many, copy them out or use {@link #asByteBuffer}.
     *
     * @param indices a position along each axis
     * @return the element, converted
     */
    public double getDouble(long... indices) {
        try (NdArray element = Views.element(this, indices)) {
            return element.toDoubleArray()[0];
        }
    }

    /**
     * As {@link #getDouble}, and exact for integers.
     *
     * @param indices a position along each axis
     * @return the element, converted
     */
    public long getLong(long... indices) {
        try (NdArray element = Views.element(this, indices)) {
            return element.toLongArray()[0];
        }
    }

    /**
     * Copies the elements out, converted to {@code float}.
     *
     * @return the elements, in c order
     */
    public float[] toFloatArray() {
        return copyOut(float[]::new, DType.FLOAT32);
    }

    /**
     * Copies the elements out, converted to {@code double}.
     *
     * @return the elements, in c order
     */
    public double[] toDoubleArray() {
        return copyOut(double[]::new, DType.FLOAT64);
    }

    /**
     * Copies the elements out, converted to {@code long}.
     *
     * @return the elements, in c order
     */
    public long[] toLongArray() {
        return copyOut(long[]::new, DType.INT64);
    }

    /**
     * Copies the elements out, converted to {@code int}.
     *
     * @return the elements, in c order
     */
    public int[] toIntArray() {
        return copyOut(int[]::new, DType.INT32);
    }

    /**
     * Copies the elements out, converted to {@code short}.
     *
     * @return the elements, in c order
     */
    public short[] toShortArray() {
        return copyOut(short[]::new, DType.INT16);
    }

    /**
     * Copies the elements out, converted to {@code byte}.
     *
     * @return the elements, in c order
     */
    public byte[] toByteArray() {
        return copyOut(byte[]::new, DType.INT8);
    }

    /**
     * Copies the elements out, converted to {@code boolean}.
     *
     * @return the elements, in c order
     */
    public boolean[] toBooleanArray() {
        return copyOut(boolean[]::new, DType.BOOL);
    }

    /**
     * Copies out the elements of an array of {@link DType#UTF8}.
     *
     * @return the strings
     */
    public String[] toStringArray() {
        if (dtype() != DType.UTF8) {
            throw new IllegalStateException("the array has dtype " + dtype() + ", not utf8");
        }
        return using(address -> Strings.unpack(Abi.ndops_array_data(address), javaLength()));
    }

    /**
     * The array's own memory, without a copy. The array must be gapless in c order, as a {@link #copy} is, and smaller
     * than 2 GiB.
     *
     * @return a buffer in the machine's byte order, which keeps the memory alive even after the array is closed
     */
    public ByteBuffer asByteBuffer() {
        return Buffers.over(this);
    }

    /** Lets go of the memory. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    /** The elements in nested brackets, with only the edges of an array of more than 1,000. */
    @Override
    public String toString() {
        return handle.isClosed() ? "closed array" : Printer.print(this);
    }

    /** Runs a native call on the array's address. */
    <T> T using(LongFunction<T> call) {
        try {
            return handle.using(call);
        } finally {
            keepAlive();
        }
    }

    /** Java 8's {@code reachabilityFence}: HotSpot keeps the receiver of a call alive, even if the call is empty. */
    void keepAlive() {}

    private static NdArray copyOf(Object values, int length, DType dtype, long[] shape) {
        // The shape is checked before anything of its size is allocated.
        try (NdArray vector = zeros(dtype, length)) {
            NdArray array = vector.reshape(shape.length == 0 ? new long[] {length} : shape);
            return array.using(address -> {
                Memory.copyFromArray(values, Abi.ndops_array_data(address), (long) length * dtype.bytes());
                return array;
            });
        }
    }

    private <T> T copyOut(IntFunction<T> allocate, DType dtype) {
        int length = javaLength();
        // Foreign bools may be any byte, and Java's must be 0 or 1.
        boolean isReady = dtype() == dtype && dtype != DType.BOOL && Views.isGapless(this);
        try (NdArray converted = isReady ? null : asType(dtype)) {
            T values = allocate.apply(length);
            return (isReady ? this : converted).using(address -> {
                Memory.copyToArray(Abi.ndops_array_data(address), values, (long) length * dtype.bytes());
                return values;
            });
        }
    }

    private int javaLength() {
        if (size() > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException("shape " + Arrays.toString(shape()) + " is too large for a Java array");
        }
        return (int) size();
    }

    private static long[] perAxis(long array, long first) {
        long[] values = new long[Abi.ndops_array_rank(array)];
        Memory.copyToArray(first, values, 8L * values.length);
        return values;
    }
}
