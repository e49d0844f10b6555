#include "support/graph.h"

Handles::Handles(const Operands &arrays) {
    for (const auto &[buffer, info] : arrays) {
        table_.push_back(owners_.emplace_back(ndops_array_from_buffer(buffer, info)).get());
    }
}

Arrays CompiledGraph::run(const Operands &inputs) const {
    const Handles in(inputs);
    NdopsArray *results[16];
    const int count = ndops_graph_run(get(), in.table(), in.count(), results, 16);
    Arrays outputs;
    for (int i = 0; i < count; i++) outputs.push_back(plain(Owned(results[i])));
    return outputs;
}

int CompiledGraph::runInto(const Operands &inputs, const Operands &outputs) const {
    const Handles in(inputs), out(outputs);
    return ndops_graph_run_into(get(), in.table(), in.count(), out.table(), out.count());
}

std::pair<int, Shape> CompiledGraph::typeOf(int value) const {
    int dtype = 0;
    Shape shape(32);
    shape.resize(std::max(ndops_graph_value_type(get(), value, &dtype, shape.data(), 32), 0));
    return {dtype, shape};
}

int Graph::input(int dtype, const Shape &shape) {
    return addInput(dtype, countOf(shape), shape.data());
}

int Graph::inputOfAnyRank(int dtype) {
    return addInput(dtype, -1, nullptr);
}

int Graph::addInput(int dtype, int rank, const int64_t *dims) {
    return ndops_graph_input(get(), ("x" + std::to_string(inputCount_++)).c_str(), dtype, rank,
                             dims);
}

int Graph::constant(const Array &array) {
    return ndops_graph_constant(get(), owned(array).get());
}

int Graph::node(const char *op, const std::vector<int> &inputs, const NamedArguments &arguments,
                int results) {
    return ndops_graph_node(get(), op, inputs.data(), countOf(inputs), arguments.data(),
                            countOf(arguments), results);
}

CompiledGraph Graph::compile(const std::vector<int> &outputs) {
    for (int value : outputs) {
        ndops_graph_output(get(), ("z" + std::to_string(outputCount_++)).c_str(), value);
    }
    return CompiledGraph(ndops_graph_compile(get()));
}
