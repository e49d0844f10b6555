package org.ndops;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.RandomAccess;
import org.ndops.internal.Frame;

/** The arrays that an op or a graph gave, in order. Closing the list closes them all. */
public final class Results extends AbstractList<NdArray> implements AutoCloseable, RandomAccess {
    private final NdArray[] arrays;

    private Results(NdArray[] arrays) {
        this.arrays = arrays;
    }

    /** Takes over the arrays whose addresses the library stored in the frame's latest room. */
    static Results adopt(Frame frame, long table, int count) {
        NdArray[] made = new NdArray[count];
        Arrays.setAll(made, index -> new NdArray(frame.getLong(table, index)));
        return new Results(made);
    }

    @Override
    public NdArray get(int index) {
        return arrays[index];
    }

    @Override
    public int size() {
        return arrays.length;
    }

    @Override
    public void close() {
        forEach(NdArray::close);
    }
}
