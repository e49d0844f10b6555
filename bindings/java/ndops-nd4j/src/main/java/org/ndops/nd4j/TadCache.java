package org.ndops.nd4j;

import java.util.Arrays;
import java.util.function.BiFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.TadPack;

/** ND4J asks for the sub-arrays of an operand before every reduction and broadcast, though no op reads the answer. */
final class TadCache {
    private final Recent<Entry> recent = new Recent<>();

    TadPack get(INDArray array, int[] axes, BiFunction<INDArray, int[], TadPack> make) {
        long[] shapeInfo = array.shapeInfoJava();
        long hash = Recent.mix(Arrays.hashCode(axes), shapeInfo);
        for (int place = 0; place < 2; place++) {
            Entry entry = recent.get(hash, place);
            if (entry != null && Arrays.equals(entry.shapeInfo, shapeInfo) && Arrays.equals(entry.axes, axes)) {
                return entry.pack;
            }
        }
        return recent.add(hash, new Entry(shapeInfo, axes, make.apply(array, axes))).pack;
    }

    private static final class Entry {
        final long[] shapeInfo;
        final int[] axes;
        final TadPack pack;

        Entry(long[] shapeInfo, int[] axes, TadPack pack) {
            this.shapeInfo = shapeInfo.clone();
            this.axes = axes.clone();
            this.pack = pack;
        }
    }
}
