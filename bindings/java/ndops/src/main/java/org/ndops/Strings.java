package org.ndops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.ndops.internal.Frame;

/** Arrays of UTF-8 strings. For n strings, the memory holds n + 1 byte offsets, and then the bytes. */
final class Strings {
    private static final long UTF8_FLAG = 1 << 20;

    private Strings() {}

    static NdArray pack(String[] strings) {
        byte[][] texts = Arrays.stream(strings)
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toArray(byte[][]::new);
        long size = 8 + Arrays.stream(texts).mapToLong(text -> 8L + text.length).sum();
        ByteBuffer packed = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.nativeOrder());
        long offset = 0;
        packed.putLong(offset);
        for (byte[] text : texts) {
            offset += text.length;
            packed.putLong(offset);
        }
        Arrays.stream(texts).forEach(packed::put);

        try (NdArray bytes = NdArray.of(packed.array())) {
            long buffer = bytes.using(Abi::ndops_array_to_buffer);
            try {
                long shapeInfo = Frame.open().longs(new long[] {1, strings.length, 1, UTF8_FLAG, 1, 'c'});
                return new NdArray(Abi.ndops_array_from_buffer(buffer, shapeInfo));
            } finally {
                Abi.deleteDataBuffer(buffer);
            }
        }
    }

    static String[] unpack(long data, int count) {
        long[] offsets = new long[count + 1];
        Memory.copyToArray(data, offsets, count == 0 ? 0 : 8L * offsets.length);
        long text = data + 8L * offsets.length;
        String[] strings = new String[count];
        Arrays.setAll(strings, index -> Memory.string(text + offsets[index], offsets[index + 1] - offsets[index]));
        return strings;
    }
}
