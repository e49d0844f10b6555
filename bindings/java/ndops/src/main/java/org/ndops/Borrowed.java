package org.ndops;

import org.ndops.internal.Frame;

/** Keeps arrays alive during a native call, and gives it their table of handles. */
final class Borrowed implements AutoCloseable {
    final long table;
    private final NdArray[] arrays;
    private int count;

    /** A null is passed on, for the library to name its place. {@code arrays} must not change meanwhile. */
    Borrowed(Frame frame, NdArray[] arrays, int length) {
        this.arrays = arrays;
        table = frame.reserve(8L * length);
        try {
            for (; count < length; count++) {
                frame.putLong(table, count, arrays[count] == null ? 0 : arrays[count].handle.acquire());
            }
        } catch (IllegalStateException closed) {
            close();
            throw closed;
        }
    }

    @Override
    public void close() {
        for (int index = 0; index < count; index++) {
            if (arrays[index] != null) {
                arrays[index].keepAlive();
                arrays[index].handle.release();
            }
        }
    }
}
