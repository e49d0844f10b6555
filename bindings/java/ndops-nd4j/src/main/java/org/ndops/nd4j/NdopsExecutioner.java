package org.ndops.nd4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.javacpp.LongPointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.ndops.Abi;
import org.ndops.internal.Frame;

/** ND4J's CPU executioner, less what reaches into libnd4j's C++ classes or allocates through JavaCPP on every op. */
public final class NdopsExecutioner extends NativeOpExecutioner {
    private static final int[] ALL_AXES = {Integer.MAX_VALUE};

    private final TadCache tads = new TadCache();

    @Override
    public OpContext buildContext() {
        return new NdopsOpContext();
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        long start = profilingConfigurableHookIn(op, context);
        if (context instanceof NdopsOpContext) {
            ((NdopsOpContext) context).run(op.opHash());
        } else {
            Abi.execCustomOp2(0, op.opHash(), context.contextPointer().address());
        }
        profilingConfigurableHookOut(op, context, start);
        return context.getOutputArrays().toArray(new INDArray[0]);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
        List<LongShapeDescriptor> shapes = new ArrayList<>();
        // SameDiff asks before it has the inputs, and takes no shapes to mean that they are not known yet.
        if (inputs.isEmpty() && op.getDescriptor().getNumInputs() >= 1) {
            return shapes;
        }
        long list = infer(op.opHash(), inputs, context == null ? Arguments.of(op) : Arguments.of(context));
        try {
            for (int index = 0; index < Abi.getShapeListSize(list); index++) {
                shapes.add(getShapeFromPointer(new LongPointer(Pointers.at(Abi.getShape(list, index)))));
            }
            return shapes;
        } finally {
            Abi.deleteShapeList(list);
        }
    }

    private static long infer(long hash, List<INDArray> inputs, Arguments arguments) {
        long[] data = new long[inputs.size()];
        long[] shapeInfos = new long[inputs.size()];
        for (int index = 0; index < data.length; index++) {
            long buffer = Pointers.bufferOf(inputs.get(index));
            data[index] = buffer == 0 ? 0 : Abi.dbPrimaryBuffer(buffer);
            shapeInfos[index] = Pointers.shapeInfoOf(inputs.get(index));
        }
        Frame frame = Frame.open();
        long list = Abi.calculateOutputShapes2(
                0,
                hash,
                frame.longs(data),
                frame.longs(shapeInfos),
                data.length,
                frame.doubles(arguments.floats),
                arguments.floats.length,
                frame.longs(arguments.ints),
                arguments.ints.length,
                frame.booleans(arguments.flags),
                arguments.flags.length,
                frame.ints(arguments.dtypes),
                arguments.dtypes.length);
        Pointers.keepAlive(inputs);
        return list;
    }

    /**
     * A distance between an array's rows and one vector asks for the vector's sub-arrays along the array's axes, and
     * never reads them. So axes that are not there are left for the op to refuse.
     */
    @Override
    public TadPack tadShapeInfoAndOffsets(INDArray array, int[] axes) {
        return tads.get(array, hasAxes(array, axes) ? axes : ALL_AXES, super::tadShapeInfoAndOffsets);
    }

    private static boolean hasAxes(INDArray array, int[] axes) {
        for (int axis : axes) {
            if (axis >= array.rank()) {
                return false;
            }
        }
        return true;
    }

    /** The native call is not told how many sub-arrays there are, so it cannot check this itself. */
    @Override
    public void scatterUpdate(
            ScatterUpdate.UpdateOp op, INDArray array, INDArray indices, INDArray updates, int[] axes) {
        if (!hasAxes(array, axes) || !hasAxes(updates, axes)) {
            throw new IllegalStateException("scatterUpdate: both arrays must have the axes " + Arrays.toString(axes));
        }
        long count =
                getTADManager().getTADOnlyShapeInfo(array, axes).getSecond().length();
        long highest = indices.isEmpty() ? -1 : indices.maxNumber().longValue();
        if (highest >= count) {
            throw new IllegalStateException("scatterUpdate: index " + highest + " must be less than " + count);
        }
        super.scatterUpdate(op, array, indices, updates, axes);
    }

    @Override
    public INDArrayStatistics inspectArray(INDArray array) {
        long data = array.isEmpty() ? 0 : Abi.dbPrimaryBuffer(Pointers.bufferOf(array));
        long shapeInfo = Pointers.shapeInfoOf(array);
        Frame frame = Frame.open();
        long words = frame.reserve(9 * Long.BYTES);
        Abi.inspectArray(0, data, shapeInfo, 0, 0, words);
        Pointers.keepAlive(array);
        return INDArrayStatistics.builder()
                .minValue(Double.longBitsToDouble(frame.getLong(words, 0)))
                .maxValue(Double.longBitsToDouble(frame.getLong(words, 1)))
                .meanValue(Double.longBitsToDouble(frame.getLong(words, 2)))
                .stdDevValue(Double.longBitsToDouble(frame.getLong(words, 3)))
                .countZero(frame.getLong(words, 4))
                .countPositive(frame.getLong(words, 5))
                .countNegative(frame.getLong(words, 6))
                .countInf(frame.getLong(words, 7))
                .countNaN(frame.getLong(words, 8))
                .build();
    }

    @Override
    public String getString(DataBuffer buffer, long index) {
        return ((Utf8Buffer) buffer).getString(index);
    }
}
