// Stored graphs, through the C functions alone. A refusal leaves its error to be read.
#pragma once

#include "support/custom_op.h"
#include "support/owned_array.h"

using Arrays = std::vector<Array>;

constexpr int64_t kAnyLength = -1;

class CompiledGraph {
  public:
    explicit CompiledGraph(NdopsCompiledGraph *made) : handle_(made) {}

    NdopsCompiledGraph *get() const { return handle_.get(); }

    // The outputs; none if the run is refused.
    Arrays run(const Operands &inputs) const;
    int runInto(const Operands &inputs, const Operands &outputs) const;

    // What is known without a run. If that is refused, the dtype is 0 and there is no constant.
    std::pair<int, Shape> typeOf(int value) const;
    Owned constant(int value) const { return Owned(ndops_graph_constant_value(get(), value)); }

  private:
    std::unique_ptr<NdopsCompiledGraph, DeleteWith<ndops_graph_delete_compiled>> handle_;
};

class Graph {
  public:
    NdopsGraph *get() const { return handle_.get(); }

    // The inputs are named x0, x1 and so on.
    int input(int dtype, const Shape &shape);
    int inputOfAnyRank(int dtype);
    int constant(const Array &array);
    int node(const char *op, const std::vector<int> &inputs, const NamedArguments &arguments = {},
             int results = 1);

    // Adds the outputs z0, z1 and so on, and compiles.
    CompiledGraph compile(const std::vector<int> &outputs);

  private:
    int addInput(int dtype, int rank, const int64_t *dims);

    std::unique_ptr<NdopsGraph, DeleteWith<ndops_graph_delete>> handle_{ndops_graph_create()};
    int inputCount_ = 0, outputCount_ = 0;
};

// A table of handles that share the arrays' memory.
class Handles {
  public:
    explicit Handles(const Operands &arrays);

    NdopsArray *const *table() const { return table_.data(); }
    int count() const { return countOf(table_); }

  private:
    std::vector<Owned> owners_;
    std::vector<NdopsArray *> table_;
};
