package org.ndops.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ndops.Memory;

/** A thread's native memory for the arguments of one call. An address lasts until the thread opens it again. */
public final class Frame {
    private static final int USUAL_BYTES = 4096;
    private static final int NAME_BYTES = 64;
    private static final ThreadLocal<Frame> OWN = ThreadLocal.withInitial(Frame::new);

    /** Full chunks, whose addresses are still in use. */
    private final List<ByteBuffer> earlier = new ArrayList<>();

    private ByteBuffer chunk;
    private long start;
    private int used;

    /** The first chunk starts with this name, so that a loop over one op encodes it once. */
    private String keptName;

    private Frame() {
        use(allocate(USUAL_BYTES));
    }

    /** The calling thread's frame, emptied. */
    public static Frame open() {
        Frame frame = OWN.get();
        if (!frame.earlier.isEmpty()) {
            frame.use(frame.earlier.get(0));
            frame.earlier.clear();
        }
        frame.used = NAME_BYTES;
        return frame;
    }

    /** Room for some bytes, aligned to 8. The methods that take an address reach only the latest room. */
    public long reserve(long bytes) {
        int rounded = Math.toIntExact((bytes + 7) & -8);
        if (rounded > chunk.capacity() - used) {
            earlier.add(chunk);
            use(allocate(Math.max(rounded, USUAL_BYTES)));
        }
        used += rounded;
        return start + used - rounded;
    }

    public long getLong(long address, int index) {
        return chunk.getLong((int) (address - start) + 8 * index);
    }

    public int getInt(long address, int index) {
        return chunk.getInt((int) (address - start) + 4 * index);
    }

    public void putLong(long address, int index, long value) {
        chunk.putLong((int) (address - start) + 8 * index, value);
    }

    public long longs(long[] values) {
        long address = reserve(8L * values.length);
        for (int index = 0; index < values.length; index++) {
            putLong(address, index, values[index]);
        }
        return address;
    }

    public long doubles(double[] values) {
        long address = reserve(8L * values.length);
        for (int index = 0; index < values.length; index++) {
            putLong(address, index, Double.doubleToRawLongBits(values[index]));
        }
        return address;
    }

    public long ints(int[] values) {
        long address = reserve(4L * values.length);
        for (int index = 0; index < values.length; index++) {
            chunk.putInt((int) (address - start) + 4 * index, values[index]);
        }
        return address;
    }

    public long booleans(boolean[] values) {
        long address = reserve(values.length);
        for (int index = 0; index < values.length; index++) {
            chunk.put((int) (address - start) + index, (byte) (values[index] ? 1 : 0));
        }
        return address;
    }

    /** A C string. */
    public long string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long address = reserve(bytes.length + 1L);
        int offset = (int) (address - start);
        for (byte unit : bytes) {
            if (unit == 0) {
                throw new IllegalArgumentException("\"" + text.replace("\0", "\\0") + "\" holds a zero character");
            }
            chunk.put(offset++, unit);
        }
        chunk.put(offset, (byte) 0);
        return address;
    }

    /** A path in another file system, such as a zip's, has no file and is refused. */
    public long path(Path file) {
        return string(file.toFile().getAbsolutePath());
    }

    /** As {@link #string}. Only one name at a time is kept. */
    public long opName(String name) {
        if (!earlier.isEmpty() || name.length() > NAME_BYTES / 4) {
            return string(name);
        }
        if (!name.equals(keptName)) {
            int taken = used;
            keptName = null;
            used = 0;
            string(name);
            used = taken;
            keptName = name;
        }
        return start;
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    private void use(ByteBuffer next) {
        chunk = next;
        start = Memory.address(next);
        used = 0;
    }
}
