// What a scenario did eagerly, to be done again as a graph.
#pragma once

#include <map>
#include <ndops/graph.hpp>

#include "scenario.h"

namespace glow {

struct Trace {
    struct Node {
        std::string op;
        Arguments arguments;
        std::vector<int> inputs, results;
    };

    struct Output {
        Tensor eager;
        std::vector<Check> checks;
    };

    // The tensors that no op made, with their ids, in order of first use.
    std::vector<std::pair<int, ndops::Array>> data;
    std::vector<Node> nodes;
    // Every op's results, by id.
    std::map<int, Output> results;
};

// Compiles the first trace's ops as one graph, runs it on each trace's data, and makes that
// trace's checks. As ONNX, it must give the same bits. All this is done with the data as inputs,
// and then with all but the first of them as constants, as weights are.
void replay(const std::vector<Trace> &runs);

// A Call or a Node.
template <typename Builder>
void give(Builder &builder, const Arguments &arguments) {
    for (const Argument &argument : arguments) {
        if (argument.is_list) {
            builder.argument(argument.name, argument.integers);
        } else if (argument.integers.empty()) {
            builder.argument(argument.name, argument.real);
        } else {
            builder.argument(argument.name, argument.integers[0]);
        }
    }
}

}  // namespace glow
