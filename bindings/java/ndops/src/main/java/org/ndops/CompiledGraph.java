package org.ndops;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.ndops.internal.Frame;

/**
 * A {@link Graph} that is ready to run. Any number of threads may run or close it at once.
 *
 * <pre>{@code
 * try (Graph graph = Graph.loadOnnx(Paths.get("model.onnx"));
 *         CompiledGraph model = graph.compile();
 *         Results outputs = model.run(x)) {
 *     System.out.println(outputs.get(0));
 * }
 * }</pre>
 */
public final class CompiledGraph implements AutoCloseable {
    private static final int MAX_RANK = 32;

    private final Handle handle;
    /** Only to recognise its values. */
    private final Handle source;

    private final int outputCount;

    CompiledGraph(long address, Handle source) {
        handle = new Handle(this, Handle.Kind.COMPILED_GRAPH, address);
        this.source = source;
        outputCount = using(graph -> Abi.ndops_graph_run(graph, 0, 0, 0, 0));
    }

    /**
     * Runs the graph.
     *
     * @param inputs an array for each input, in order
     * @return a new array for each output, to be closed
     */
    public Results run(NdArray... inputs) {
        Frame frame = Frame.open();
        try (Borrowed in = new Borrowed(frame, inputs.clone(), inputs.length)) {
            long table = frame.reserve(8L * outputCount);
            using(graph -> Abi.ndops_graph_run(graph, in.table, inputs.length, table, outputCount));
            return Results.adopt(frame, table, outputCount);
        }
    }

    /**
     * Runs the graph into existing arrays, which may have any strides and may also be inputs.
     *
     * @param inputs an array for each input, in order
     * @param outputs an array for each output, with its shape and dtype
     */
    public void runInto(List<NdArray> inputs, List<NdArray> outputs) {
        NdArray[] sources = inputs.toArray(new NdArray[0]);
        NdArray[] targets = outputs.toArray(new NdArray[0]);
        Frame frame = Frame.open();
        try (Borrowed in = new Borrowed(frame, sources, sources.length);
                Borrowed out = new Borrowed(frame, targets, targets.length)) {
            using(graph -> Abi.ndops_graph_run_into(graph, in.table, sources.length, out.table, targets.length));
        }
    }

    /**
     * The type of a value's elements, under the same conditions as {@link #shape}.
     *
     * @param value a value of the graph that was compiled
     * @return the type
     */
    public DType dtype(Graph.Value value) {
        Frame frame = Frame.open();
        long lengths = frame.reserve(8L * MAX_RANK);
        long code = frame.reserve(4);
        readType(value, code, lengths);
        return DType.of(frame.getInt(code, 0));
    }

    /**
     * A value's shape, without a run. Every input's shape must be fixed, and those must decide it.
     *
     * @param value a value of the graph that was compiled
     * @return the lengths of its axes
     */
    public long[] shape(Graph.Value value) {
        Frame frame = Frame.open();
        long code = frame.reserve(4);
        long lengths = frame.reserve(8L * MAX_RANK);
        long[] shape = new long[readType(value, code, lengths)];
        Arrays.setAll(shape, axis -> frame.getLong(lengths, axis));
        return shape;
    }

    /**
     * A value's elements, without a run. Constants and fixed shapes must decide them.
     *
     * @param value a value of the graph that was compiled
     * @return a new array, to be closed
     */
    public NdArray constant(Graph.Value value) {
        return new NdArray(using(graph -> Abi.ndops_graph_constant_value(graph, value.numberIn(source))));
    }

    /**
     * Describes the graph.
     *
     * @return JSON with the inputs, the outputs' names, and the plan that was used last
     */
    public String describe() {
        return Memory.string(using(Abi::ndops_graph_describe));
    }

    /** Frees the graph, once any runs in progress have ended. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    private int readType(Graph.Value value, long code, long lengths) {
        return using(graph -> Abi.ndops_graph_value_type(graph, value.numberIn(source), code, lengths, MAX_RANK));
    }

    private <T> T using(LongFunction<T> call) {
        try {
            return handle.using(call);
        } finally {
            keepAlive();
        }
    }

    /** As {@link NdArray#keepAlive}. */
    private void keepAlive() {}
}
