package org.ndops;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ndops.internal.Frame;

/**
 * A call of an op by name, for those that {@link Ops} lacks, such as one registered from C. It may be run many times,
 * by one thread at a time, and an argument that is given again replaces its old value.
 *
 * <pre>{@code
 * NdArray sums = new Call("reduce_sum").input(x).argument("axes", new long[] {0}).result();
 * }</pre>
 */
public final class Call {
    private final String op;
    private NdArray[] inputs = new NdArray[3];
    private int inputCount;
    private Arguments arguments = Arguments.NONE;

    /**
     * Starts a call.
     *
     * @param op the op's name or a synonym
     */
    public Call(String op) {
        this.op = op;
    }

    /**
     * Adds the next input.
     *
     * @param array the input
     * @return this call
     */
    public Call input(NdArray array) {
        return input(inputCount, array);
    }

    /**
     * Adds the next inputs.
     *
     * @param arrays the inputs
     * @return this call
     */
    public Call inputs(List<NdArray> arrays) {
        arrays.forEach(this::input);
        return this;
    }

    Call input(int index, NdArray array) {
        if (index >= inputs.length) {
            inputs = Arrays.copyOf(inputs, 2 * index);
        }
        inputs[index] = Objects.requireNonNull(array, "an input is null");
        inputCount = Math.max(inputCount, index + 1);
        return this;
    }

    /**
     * Gives an integer argument.
     *
     * @param name its name in the schema
     * @param value its value
     * @return this call
     */
    public Call argument(String name, long value) {
        return with(arguments.and(name, value));
    }

    /**
     * Gives a real argument.
     *
     * @param name its name in the schema
     * @param value its value
     * @return this call
     */
    public Call argument(String name, double value) {
        return with(arguments.and(name, value));
    }

    /**
     * Gives a flag.
     *
     * @param name its name in the schema
     * @param value its value
     * @return this call
     */
    public Call argument(String name, boolean value) {
        return argument(name, value ? 1 : 0);
    }

    /**
     * Gives a dtype argument.
     *
     * @param name its name in the schema
     * @param value its value
     * @return this call
     */
    public Call argument(String name, DType value) {
        return argument(name, value.code);
    }

    /**
     * Gives a list of integers.
     *
     * @param name its name in the schema
     * @param values its values
     * @return this call
     */
    public Call argument(String name, long[] values) {
        return with(arguments.and(name, values));
    }

    /**
     * Runs an op that has one result.
     *
     * @return a new array, to be closed
     */
    public NdArray result() {
        return results(1).get(0);
    }

    /**
     * Runs the op.
     *
     * @return new arrays, to be closed
     */
    public Results results() {
        Frame frame = Frame.open();
        try (Borrowed in = new Borrowed(frame, inputs, inputCount)) {
            return results(Abi.ndops_run(
                    frame.opName(op), in.table, inputCount, arguments.table(frame), arguments.count(), 0, 0));
        }
    }

    Results results(int most) {
        Frame frame = Frame.open();
        try (Borrowed in = new Borrowed(frame, inputs, inputCount)) {
            long name = frame.opName(op);
            long named = arguments.table(frame);
            // A capacity of 0 would only count the results.
            int capacity = Math.max(most, 1);
            long table = frame.reserve(8L * capacity);
            int count = Abi.ndops_run(name, in.table, inputCount, named, arguments.count(), table, capacity);
            return Results.adopt(frame, table, count);
        }
    }

    /**
     * Runs the op into existing arrays, which may also be inputs. If it is refused, they are untouched.
     *
     * @param outputs an array of the right shape for each result, of any dtype that the op allows
     */
    public void into(NdArray... outputs) {
        NdArray[] operands = new NdArray[inputCount + outputs.length];
        for (int index = 0; index < operands.length; index++) {
            operands[index] = index < inputCount ? inputs[index] : outputs[index - inputCount];
        }
        Frame frame = Frame.open();
        try (Borrowed all = new Borrowed(frame, operands, operands.length)) {
            long out = all.table + 8L * inputCount;
            Abi.ndops_run_into(
                    frame.opName(op),
                    all.table,
                    inputCount,
                    arguments.table(frame),
                    arguments.count(),
                    out,
                    outputs.length);
        }
    }

    private Call with(Arguments changed) {
        arguments = changed;
        return this;
    }
}
