package org.ndops.nd4j;

import java.util.Arrays;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;

/** Every array and view asks for a shape info. A program has few, and making one costs more than a small op. */
public final class NdopsShapeInfoProvider extends BaseShapeInfoProvider {
    private final Recent<Entry> recent = new Recent<>();

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long step, char order, DataType dtype, boolean isEmpty) {
        // No flags word is negative.
        long kind = ~(2L * dtype.ordinal() + (isEmpty ? 1 : 0));
        long hash = hash(shape, strides, step, order, kind);
        Pair<DataBuffer, long[]> found = find(hash, shape, strides, step, order, kind);
        if (found != null) {
            return found;
        }
        Pair<DataBuffer, long[]> made = super.createShapeInformation(shape, strides, step, order, dtype, isEmpty);
        return recent.add(hash, new Entry(shape, strides, step, order, kind, made)).info;
    }

    @Override
    public Pair<DataBuffer, long[]> createShapeInformation(
            long[] shape, long[] strides, long step, char order, long flags) {
        long hash = hash(shape, strides, step, order, flags);
        Pair<DataBuffer, long[]> found = find(hash, shape, strides, step, order, flags);
        if (found != null) {
            return found;
        }
        Pair<DataBuffer, long[]> made = super.createShapeInformation(shape, strides, Math.max(step, 0), order, flags);
        return recent.add(hash, new Entry(shape, strides, step, order, flags, made)).info;
    }

    @Override
    public void purgeCache() {
        recent.clear();
    }

    private static long hash(long[] shape, long[] strides, long step, char order, long kind) {
        return Recent.mix(Recent.mix(Recent.mix(Recent.mix(order, kind), step), shape), strides);
    }

    private Pair<DataBuffer, long[]> find(long hash, long[] shape, long[] strides, long step, char order, long kind) {
        for (int place = 0; place < 2; place++) {
            Entry entry = recent.get(hash, place);
            if (entry != null
                    && entry.kind == kind
                    && entry.step == step
                    && entry.order == order
                    && Arrays.equals(entry.shape, shape)
                    && Arrays.equals(entry.strides, strides)) {
                return entry.info;
            }
        }
        return null;
    }

    private static final class Entry {
        final long[] shape;
        final long[] strides;
        final long step;
        final char order;
        final long kind;
        final Pair<DataBuffer, long[]> info;

        Entry(long[] shape, long[] strides, long step, char order, long kind, Pair<DataBuffer, long[]> info) {
            this.shape = shape.clone();
            this.strides = strides.clone();
            this.step = step;
            this.order = order;
            this.kind = kind;
            this.info = info;
        }
    }
}
