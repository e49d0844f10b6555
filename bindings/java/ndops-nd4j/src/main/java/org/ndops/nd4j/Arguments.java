package org.ndops.nd4j;

import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.shade.guava.primitives.Booleans;
import org.nd4j.shade.guava.primitives.Doubles;
import org.nd4j.shade.guava.primitives.Longs;

/** A custom op's four lists of arguments, which ND4J keeps either in the op or in a context. */
final class Arguments {
    final double[] floats;
    final long[] ints;
    final boolean[] flags;
    final int[] dtypes;

    private Arguments(double[] floats, long[] ints, boolean[] flags, List<DataType> dtypes) {
        this.floats = floats;
        this.ints = ints;
        this.flags = flags;
        this.dtypes = new int[dtypes.size()];
        Arrays.setAll(this.dtypes, index -> dtypes.get(index).toInt());
    }

    static Arguments of(CustomOp op) {
        return new Arguments(op.tArgs(), op.iArgs(), op.bArgs(), Arrays.asList(op.dArgs()));
    }

    static Arguments of(OpContext context) {
        return new Arguments(
                Doubles.toArray(context.getTArguments()),
                Longs.toArray(context.getIArguments()),
                Booleans.toArray(context.getBArguments()),
                context.getDArguments());
    }
}
