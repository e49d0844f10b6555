package org.ndops;

import java.util.AbstractList;
import java.util.RandomAccess;

/** The arrays that an op gave, in order. Closing the list closes them all. */
public final class Results extends AbstractList<NdArray> implements AutoCloseable, RandomAccess {
    private final NdArray[] arrays;

    Results(NdArray[] arrays) {
        this.arrays = arrays;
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
