// The two routes to a custom op: a context, and parallel arrays of raw pointers.
#pragma once

#include "support/array.h"

constexpr int kOk = 0;
constexpr int kValidationFailure = 20;

using Operands = std::vector<Operand>;

class Context {
  public:
    // Sets the operands as data buffers, which is how ND4J passes them.
    explicit Context(const Operands &inputs = {}, const Operands &outputs = {});

    Context &input(int index, Operand array);
    Context &output(int index, Operand array);
    Context &rawInput(int index, const Array &array);
    Context &rawOutput(int index, const Array &array);
    Context &ints(std::vector<int64_t> arguments);
    Context &reals(std::vector<double> arguments);
    Context &dtypes(std::vector<int> arguments);
    Context &flag(bool argument);

    // Returns the status.
    int run(const char *op) const;
    OpaqueContext *get() const { return handle_.get(); }

  private:
    ContextHandle handle_;
};

// The arguments of execCustomOp and of the two shape functions.
struct RawCall {
    explicit RawCall(const Operands &inputs, const Operands &outputs = {});

    // Returns the status.
    int run(const char *op);
    ShapeList inferFromShapes(const char *op);
    ShapeList inferFromValues(const char *op);

    std::vector<void *> inputData, inputInfos, outputData, outputInfos;
    std::vector<double> reals;
    std::vector<int64_t> ints;
    std::vector<int> dtypes;
    bool inPlace = false;
};
