package org.ndops;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.ndops.internal.Frame;

/**
 * A graph of ops under construction, or one that was read from an ONNX file. Close it when it has been compiled.
 *
 * <pre>{@code
 * try (Graph graph = new Graph()) {
 *     Graph.Value x = graph.input("x", DType.FLOAT32, Graph.ANY, 3);
 *     graph.output("sums", graph.node("reduce_sum").input(x).argument("axes", new long[] {1}).result());
 *     return graph.compile();
 * }
 * }</pre>
 */
public final class Graph implements AutoCloseable {
    /** A length that may differ from run to run. */
    public static final long ANY = -1;

    private final Handle handle;

    /** Makes an empty graph. */
    public Graph() {
        this(Abi.ndops_graph_create());
    }

    private Graph(long address) {
        handle = new Handle(this, Handle.Kind.GRAPH, address);
    }

    /**
     * Reads an ONNX model.
     *
     * @param file the model
     * @return its graph, to be closed
     */
    public static Graph loadOnnx(Path file) {
        return new Graph(Abi.ndops_graph_load_onnx(Frame.open().path(file)));
    }

    /**
     * Writes an ONNX model. A save that fails leaves any old file whole.
     *
     * @param file the file, which is replaced if it exists
     * @param examples an array for each input; or none, if the inputs' shapes are all fixed and decide the others
     */
    public void saveOnnx(Path file, NdArray... examples) {
        Frame frame = Frame.open();
        try (Borrowed given = new Borrowed(frame, examples.clone(), examples.length)) {
            using(graph -> Abi.ndops_graph_save_onnx(graph, frame.path(file), given.table, examples.length));
        }
    }

    /**
     * Adds the next input.
     *
     * @param name its name, for messages and ONNX
     * @param dtype the type of its elements
     * @param shape the lengths of its axes, any of which may be {@link #ANY}; none gives a scalar
     * @return its value
     */
    public Value input(String name, DType dtype, long... shape) {
        Frame frame = Frame.open();
        return add(graph ->
                Abi.ndops_graph_input(graph, frame.string(name), dtype.code, shape.length, frame.longs(shape)));
    }

    /**
     * Adds the next input, which may have any shape.
     *
     * @param name its name, for messages and ONNX
     * @param dtype the type of its elements
     * @return its value
     */
    public Value inputOfAnyRank(String name, DType dtype) {
        return add(graph -> Abi.ndops_graph_input(graph, Frame.open().string(name), dtype.code, -1, 0));
    }

    /**
     * Adds a constant.
     *
     * @param array its elements, which are copied
     * @return its value
     */
    public Value constant(NdArray array) {
        return add(graph -> array.using(elements -> Abi.ndops_graph_constant(graph, elements)));
    }

    /**
     * Starts a node.
     *
     * @param op the name or a synonym of any op, a user's included
     * @return the node, which joins the graph when its results are asked for
     */
    public Node node(String op) {
        return new Node(op);
    }

    /**
     * Makes a value the next output.
     *
     * @param name its name, for messages and ONNX
     * @param value the value
     */
    public void output(String name, Value value) {
        using(graph -> Abi.ndops_graph_output(graph, Frame.open().string(name), value.numberIn(handle)));
    }

    /**
     * Compiles the graph as it now is.
     *
     * @return a graph that is ready to run, to be closed; it outlives this one
     */
    public CompiledGraph compile() {
        return new CompiledGraph(using(Abi::ndops_graph_compile), handle);
    }

    /** Frees the graph. Closing again does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    private Value add(LongFunction<Integer> call) {
        return new Value(handle, using(call));
    }

    /** The library lets one thread at a time change a graph. Holding the monitor also keeps this object alive. */
    private synchronized <T> T using(LongFunction<T> call) {
        return handle.using(call);
    }

    /** An input, a constant or a node's result. It has a meaning only in its own graph, and needs no closing. */
    public static final class Value {
        private final Handle graph;
        private final int number;

        private Value(Handle graph, int number) {
            this.graph = graph;
            this.number = number;
        }

        int numberIn(Handle expected) {
            if (graph != expected) {
                throw new IllegalArgumentException(this + " belongs to another graph");
            }
            return number;
        }

        /** As the library's messages name it, such as {@code value 3}. */
        @Override
        public String toString() {
            return "value " + number;
        }
    }

    /** As a {@link Call}, but on values. An argument that is given again replaces its old value. */
    public final class Node {
        private final String op;
        private final List<Integer> inputs = new ArrayList<>();
        private Arguments arguments = Arguments.NONE;

        private Node(String op) {
            this.op = op;
        }

        /**
         * Adds the next input.
         *
         * @param value the input
         * @return this node
         */
        public Node input(Value value) {
            inputs.add(value.numberIn(handle));
            return this;
        }

        /**
         * Adds the next inputs.
         *
         * @param values the inputs
         * @return this node
         */
        public Node inputs(List<Value> values) {
            values.forEach(this::input);
            return this;
        }

        /**
         * Gives an integer argument.
         *
         * @param name its name in the schema
         * @param value its value
         * @return this node
         */
        public Node argument(String name, long value) {
            return with(arguments.and(name, value));
        }

        /**
         * Gives a real argument.
         *
         * @param name its name in the schema
         * @param value its value
         * @return this node
         */
        public Node argument(String name, double value) {
            return with(arguments.and(name, value));
        }

        /**
         * Gives a flag.
         *
         * @param name its name in the schema
         * @param value its value
         * @return this node
         */
        public Node argument(String name, boolean value) {
            return argument(name, value ? 1 : 0);
        }

        /**
         * Gives a dtype argument.
         *
         * @param name its name in the schema
         * @param value its value
         * @return this node
         */
        public Node argument(String name, DType value) {
            return argument(name, value.code);
        }

        /**
         * Gives a list of integers.
         *
         * @param name its name in the schema
         * @param values its values
         * @return this node
         */
        public Node argument(String name, long[] values) {
            return with(arguments.and(name, values));
        }

        /**
         * Adds the node to the graph.
         *
         * @return its first result
         */
        public Value result() {
            return results(1).get(0);
        }

        /**
         * Adds the node to the graph.
         *
         * @param count how many of its results are wanted
         * @return the first so many
         */
        public List<Value> results(int count) {
            int[] numbers = inputs.stream().mapToInt(Integer::intValue).toArray();
            Arguments named = arguments;
            Frame frame = Frame.open();
            int first = using(graph -> Abi.ndops_graph_node(
                    graph,
                    frame.string(op),
                    frame.ints(numbers),
                    numbers.length,
                    named.table(frame),
                    named.count(),
                    count));
            Value[] values = new Value[count];
            Arrays.setAll(values, index -> new Value(handle, first + index));
            return Arrays.asList(values);
        }

        private Node with(Arguments changed) {
            arguments = changed;
            return this;
        }
    }
}
