package org.ndops.nd4j;

import java.util.concurrent.ThreadLocalRandom;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.cpu.nativecpu.ops.CpuOpContext;
import org.ndops.Abi;
import org.ndops.internal.Frame;

/**
 * A custom op's arrays and arguments, held in Java. The native context lasts for one run, so it leaves nothing for the
 * garbage collector and keeps no buffer alive.
 */
final class NdopsOpContext extends BaseOpContext {
    private CpuOpContext exposed;
    private boolean isInPlace;
    private boolean takesAnyShape;
    private long rootState = ThreadLocalRandom.current().nextLong();
    private long nodeState = ThreadLocalRandom.current().nextLong();

    void run(long hash) {
        long context = Abi.createGraphContext(0);
        try {
            fill(context);
            long generator = Abi.getGraphContextRandomGenerator(context);
            Abi.setRandomGeneratorStates(generator, rootState, nodeState);
            Abi.execCustomOp2(0, hash, context);
            setRngStates(Abi.getRandomGeneratorRootState(generator), Abi.getRandomGeneratorNodeState(generator));
        } finally {
            Abi.deleteGraphContext(context);
        }
    }

    private void fill(long context) {
        fastpath_in.forEach((index, array) -> Abi.setGraphContextInputBuffer(
                context, index, Pointers.bufferOf(array), Pointers.shapeInfoOf(array), 0));
        fastpath_out.forEach((index, array) -> Abi.setGraphContextOutputBuffer(
                context, index, Pointers.bufferOf(array), Pointers.shapeInfoOf(array), 0));
        Abi.markGraphContextInplace(context, isInPlace);
        Abi.ctxShapeFunctionOverride(context, takesAnyShape);
        Arguments arguments = Arguments.of(this);
        Frame frame = Frame.open();
        Abi.setGraphContextTArguments(context, frame.doubles(arguments.floats), arguments.floats.length);
        Abi.setGraphContextIArguments(context, frame.longs(arguments.ints), arguments.ints.length);
        Abi.setGraphContextBArguments(context, frame.booleans(arguments.flags), arguments.flags.length);
        Abi.setGraphContextDArguments(context, frame.ints(arguments.dtypes), arguments.dtypes.length);
    }

    @Override
    public void setRngStates(long root, long node) {
        rootState = root;
        nodeState = node;
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        return Pair.makePair(rootState, nodeState);
    }

    @Override
    public void markInplace(boolean inPlace) {
        isInPlace = inPlace;
    }

    @Override
    public void shapeFunctionOverride(boolean anyShape) {
        takesAnyShape = anyShape;
    }

    @Override
    public void allowHelpers(boolean allow) {
        // There are no vendor kernels to choose between.
    }

    /** A native copy of the context as it is now, for a program that calls the library itself. */
    @Override
    public Pointer contextPointer() {
        if (exposed == null) {
            exposed = new CpuOpContext();
        }
        exposed.purge();
        fill(exposed.contextPointer().address());
        exposed.setRngStates(rootState, nodeState);
        return exposed.contextPointer();
    }

    @Override
    public void close() {
        // As on the stock backend, the native copy goes after garbage collection.
    }
}
