package org.ndops;

import java.util.Arrays;
import org.ndops.internal.Frame;

/** The named arguments of a call or a node. It is immutable, so that calls without any share one. */
final class Arguments {
    static final Arguments NONE = new Arguments(new Argument[0]);

    private final Argument[] given;

    private Arguments(Argument[] given) {
        this.given = given;
    }

    Arguments and(String name, long value) {
        return and(new Argument(name, value, 0, null));
    }

    Arguments and(String name, double value) {
        return and(new Argument(name, 0, value, null));
    }

    Arguments and(String name, long[] values) {
        return and(new Argument(name, 0, 0, values.clone()));
    }

    int count() {
        return given.length;
    }

    /** An array of {@code NdopsArgument}, which is five words. */
    long table(Frame frame) {
        if (given.length == 0) {
            return 0;
        }
        long[] words = new long[5 * given.length];
        for (int at = 0; at < words.length; at += 5) {
            Argument argument = given[at / 5];
            words[at] = frame.string(argument.name);
            words[at + 1] = argument.integer;
            words[at + 2] = Double.doubleToRawLongBits(argument.real);
            if (argument.list != null) {
                words[at + 3] = frame.longs(argument.list);
                words[at + 4] = argument.list.length;
            }
        }
        return frame.longs(words);
    }

    /** It replaces any of the same name. */
    private Arguments and(Argument argument) {
        int place = 0;
        while (place < given.length && !given[place].name.equals(argument.name)) {
            place++;
        }
        Argument[] changed = Arrays.copyOf(given, Math.max(given.length, place + 1));
        changed[place] = argument;
        return new Arguments(changed);
    }

    private static final class Argument {
        final String name;
        final long integer;
        final double real;
        final long[] list;

        Argument(String name, long integer, double real, long[] list) {
            this.name = name;
            this.integer = integer;
            this.real = real;
            this.list = list;
        }
    }
}
