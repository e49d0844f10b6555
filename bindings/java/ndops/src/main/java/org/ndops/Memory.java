package org.ndops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Converts between Java's objects and the addresses that {@link Abi} takes. A wrong address can crash the JVM. */
public final class Memory {
    static {
        NativeLibrary.load();
    }

    private Memory() {}

    /**
     * The address of a buffer's position. It is valid while the buffer is reachable.
     *
     * @param buffer a direct buffer
     * @return the address
     */
    public static long address(ByteBuffer buffer) {
        return address(buffer, 1);
    }

    /**
     * A buffer over native memory, in the machine's byte order. It does not keep the memory alive.
     *
     * @param address the first byte
     * @param bytes how many there are
     * @return the buffer
     */
    public static ByteBuffer buffer(long address, int bytes) {
        return (bytes == 0 ? ByteBuffer.allocateDirect(0) : directBuffer(address, bytes))
                .order(ByteOrder.nativeOrder());
    }

    /**
     * Decodes a C string.
     *
     * @param address UTF-8 text that ends in a zero byte, or 0
     * @return the text, or null for 0
     */
    public static String string(long address) {
        return address == 0 ? null : string(address, stringLength(address));
    }

    static String string(long address, long length) {
        byte[] bytes = new byte[Math.toIntExact(length)];
        copyToArray(address, bytes, length);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static long address(Buffer buffer, int elementSize) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("the buffer is on the heap; it must be direct");
        }
        return start(buffer) + (long) buffer.position() * elementSize;
    }

    static native void copyFromArray(Object primitives, long address, long bytes);

    static native void copyToArray(long address, Object primitives, long bytes);

    /** As {@code ndops_array_wrap}, keeping the owner alive for as long as anything shares the memory. */
    static native long lend(Object owner, long data, int dtype, int rank, long dims, boolean readOnly);

    private static native long start(Buffer buffer);

    private static native ByteBuffer directBuffer(long address, int bytes);

    private static native long stringLength(long address);
}
