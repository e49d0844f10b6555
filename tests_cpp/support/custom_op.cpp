#include "support/custom_op.h"

namespace {

void *untyped(const int64_t *info) {
    return const_cast<int64_t *>(info);
}

void *dataOf(Operand array) {
    return array.buffer ? dbPrimaryBuffer(array.buffer) : nullptr;
}

}  // namespace

Context::Context(const Operands &inputs, const Operands &outputs) : handle_(createGraphContext(1)) {
    for (size_t i = 0; i < inputs.size(); i++) input(i, inputs[i]);
    for (size_t i = 0; i < outputs.size(); i++) output(i, outputs[i]);
}

Context &Context::input(int index, Operand array) {
    setGraphContextInputBuffer(get(), index, array.buffer, untyped(array.info), junk<void>());
    return *this;
}

Context &Context::output(int index, Operand array) {
    setGraphContextOutputBuffer(get(), index, array.buffer, untyped(array.info), junk<void>());
    return *this;
}

Context &Context::rawInput(int index, const Array &array) {
    setGraphContextInputArray(get(), index, array.data(), array.info(), junk<void>(), junk<void>());
    return *this;
}

Context &Context::rawOutput(int index, const Array &array) {
    setGraphContextOutputArray(get(), index, array.data(), array.info(), junk<void>(),
                               junk<void>());
    return *this;
}

Context &Context::ints(std::vector<int64_t> arguments) {
    setGraphContextIArguments(get(), arguments.data(), arguments.size());
    return *this;
}

Context &Context::reals(std::vector<double> arguments) {
    setGraphContextTArguments(get(), arguments.data(), arguments.size());
    return *this;
}

Context &Context::dtypes(std::vector<int> arguments) {
    setGraphContextDArguments(get(), arguments.data(), arguments.size());
    return *this;
}

Context &Context::flag(bool argument) {
    setGraphContextBArguments(get(), &argument, 1);
    return *this;
}

int Context::run(const char *op) const {
    return execCustomOp2(junk<void *>(), ndops_op_hash(op), get());
}

RawCall::RawCall(const Operands &inputs, const Operands &outputs) {
    for (Operand input : inputs) {
        inputData.push_back(dataOf(input));
        inputInfos.push_back(untyped(input.info));
    }
    for (Operand output : outputs) {
        outputData.push_back(dataOf(output));
        outputInfos.push_back(untyped(output.info));
    }
}

int RawCall::run(const char *op) {
    return execCustomOp(junk<void *>(), ndops_op_hash(op), inputData.data(), inputInfos.data(),
                        inputInfos.size(), outputData.data(), outputInfos.data(),
                        outputInfos.size(), reals.data(), reals.size(), ints.data(), ints.size(),
                        nullptr, 0, inPlace);
}

ShapeList RawCall::inferFromShapes(const char *op) {
    return ShapeList(calculateOutputShapes(junk<void *>(), ndops_op_hash(op), inputInfos.data(),
                                           inputInfos.size(), reals.data(), reals.size(),
                                           ints.data(), ints.size()));
}

ShapeList RawCall::inferFromValues(const char *op) {
    return ShapeList(calculateOutputShapes2(junk<void *>(), ndops_op_hash(op), inputData.data(),
                                            inputInfos.data(), inputInfos.size(), reals.data(),
                                            reals.size(), ints.data(), ints.size(), nullptr, 0,
                                            dtypes.data(), dtypes.size()));
}
