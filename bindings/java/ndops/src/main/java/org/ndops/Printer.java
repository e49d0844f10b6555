package org.ndops;

import java.util.Arrays;

/** Lays an array out as NumPy does: nested brackets, aligned columns, and only the edges if it is large. */
final class Printer {
    private static final long MOST_IN_FULL = 1000;
    private static final long EDGE = 3;

    private final StringBuilder text = new StringBuilder();
    private final boolean isAbridged;
    private int width;

    private Printer(NdArray array) {
        isAbridged = array.size() > MOST_IN_FULL;
    }

    static String print(NdArray array) {
        if (array.size() == 0) {
            return "[]";
        }
        if (array.dtype() == DType.UTF8) {
            return Arrays.toString(array.toStringArray());
        }
        Printer printer = new Printer(array);
        // The first pass finds the widest element.
        printer.append(array, 0);
        printer.text.setLength(0);
        printer.append(array, 0);
        return printer.text.toString();
    }

    private void append(NdArray array, int depth) {
        int breaks = array.rank() - 1;
        if (breaks < 0) {
            String element = element(array);
            width = Math.max(width, element.length());
            text.append(repeat(' ', width - element.length())).append(element);
            return;
        }
        String separator = "," + repeat('\n', breaks) + repeat(' ', breaks > 0 ? depth + 1 : 1);
        long length = array.size(0);
        for (long position = 0; position < length; position++) {
            text.append(position == 0 ? "[" : separator);
            if (isAbridged && position == EDGE && length > 2 * EDGE) {
                text.append("...").append(separator);
                position = length - EDGE;
            }
            try (NdArray part = array.index(0, position)) {
                append(part, depth + 1);
            }
        }
        text.append(']');
    }

    private static String element(NdArray scalar) {
        switch (scalar.dtype()) {
            case BOOL:
                return Boolean.toString(scalar.getLong() != 0);
            case FLOAT16:
            case BFLOAT16:
            case FLOAT32:
                return Float.toString((float) scalar.getDouble());
            case FLOAT64:
                return Double.toString(scalar.getDouble());
            case UINT64:
                return Long.toUnsignedString(scalar.getLong());
            default:
                return Long.toString(scalar.getLong());
        }
    }

    private static String repeat(char character, int count) {
        char[] characters = new char[count];
        Arrays.fill(characters, character);
        return new String(characters);
    }
}
