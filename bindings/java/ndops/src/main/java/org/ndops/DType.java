package org.ndops;

import java.util.Locale;

/** The type of an array's elements. */
public enum DType {
    /** One byte, true unless 0. */
    BOOL(1, 1),
    /** IEEE 754 half precision. */
    FLOAT16(3, 2),
    /** The upper half of a {@code float}. */
    BFLOAT16(17, 2),
    /** A {@code float}. */
    FLOAT32(5, 4),
    /** A {@code double}. */
    FLOAT64(6, 8),
    /** A {@code byte}. */
    INT8(7, 1),
    /** A {@code short}. */
    INT16(8, 2),
    /** An {@code int}. */
    INT32(9, 4),
    /** A {@code long}. */
    INT64(10, 8),
    /** An unsigned integer of 8 bits. */
    UINT8(11, 1),
    /** An unsigned integer of 16 bits. */
    UINT16(12, 2),
    /** An unsigned integer of 32 bits. */
    UINT32(13, 4),
    /** An unsigned integer of 64 bits. */
    UINT64(14, 8),
    /** A string of any length. */
    UTF8(50, 0);

    private static final DType[] ALL = values();

    final int code;
    private final int bytes;

    DType(int code, int bytes) {
        this.code = code;
        this.bytes = bytes;
    }

    static DType of(int code) {
        for (DType dtype : ALL) {
            if (dtype.code == code) {
                return dtype;
            }
        }
        throw new IllegalArgumentException("Java has no dtype for " + Memory.string(Abi.ndops_dtype_name(code)));
    }

    /**
     * The size of an element.
     *
     * @return the number of bytes, or 0 for a string
     */
    public int bytes() {
        return bytes;
    }

    /** The name that the library's messages use, such as {@code float32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
