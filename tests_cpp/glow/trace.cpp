#include "trace.h"

#include <gtest/gtest.h>

#include <cstring>
#include <set>

#include "support/temporary_folder.h"

namespace glow {
namespace {

using ndops::Array;
using ndops::Graph;
using Arrays = std::vector<Array>;

// The results that are checked, or that no op reads. The others are the compiler's to place.
std::vector<int> outputs_of(const Trace &trace) {
    std::set<int> read;
    for (const Trace::Node &node : trace.nodes) read.insert(node.inputs.begin(), node.inputs.end());
    std::vector<int> ids;
    for (const auto &[id, result] : trace.results) {
        if (!result.checks.empty() || read.count(id) == 0) ids.push_back(id);
    }
    return ids;
}

Arrays inputs_of(const Trace &trace, size_t count) {
    Arrays inputs;
    for (size_t at = 0; at < count; ++at) inputs.push_back(trace.data.at(at).second);
    return inputs;
}

Graph graph_of(const Trace &trace, size_t input_count, bool has_fixed_shapes) {
    Graph graph;
    std::map<int, Graph::Value> values;
    for (const auto &[id, array] : trace.data) {
        const Shape shape = has_fixed_shapes ? array.shape() : Shape(array.rank(), Graph::any);
        values.emplace(id, values.size() < input_count
                               ? graph.input("x" + std::to_string(id), array.dtype(), shape)
                               : graph.constant(array));
    }
    for (const auto &[op, arguments, inputs, results] : trace.nodes) {
        Graph::Node node = graph.node(op);
        for (const int id : inputs) node.input(values.at(id));
        give(node, arguments);
        const auto made = node.results(static_cast<int>(results.size()));
        for (size_t at = 0; at < made.size(); ++at) values.emplace(results[at], made[at]);
    }
    for (const int id : outputs_of(trace)) graph.output("z" + std::to_string(id), values.at(id));
    return graph;
}

void make_checks(const Trace &trace, const Arrays &outputs) {
    const std::vector<int> ids = outputs_of(trace);
    ASSERT_EQ(outputs.size(), ids.size());
    for (size_t at = 0; at < ids.size(); ++at) {
        const auto &[eager, checks] = trace.results.at(ids[at]);
        ASSERT_EQ(outputs[at].dtype(), eager.type);
        const Tensor actual{eager.type, outputs[at].shape(), outputs[at].to_vector<double>(),
                            eager.affine};
        for (const Check &check : checks) check(actual);
        // The scenario took this one's values for its arguments, or for what it expects.
        if (checks.empty()) expect(actual, eager.shape, eager.values, kEqual);
    }
}

// Every element of a scenario is exactly a double, and zeros keep their signs.
void expect_same_bits(const Arrays &actual, const Arrays &expected, const char *route) {
    ASSERT_EQ(actual.size(), expected.size()) << route;
    for (size_t at = 0; at < actual.size(); ++at) {
        ASSERT_EQ(actual[at].dtype(), expected[at].dtype()) << route;
        ASSERT_EQ(actual[at].shape(), expected[at].shape()) << route;
        const Values x = actual[at].to_vector<double>(), y = expected[at].to_vector<double>();
        EXPECT_TRUE(x.empty() || std::memcmp(x.data(), y.data(), x.size() * sizeof x[0]) == 0)
            << route << ", output " << at;
    }
}

void replay(const Trace *first, const Trace *end, size_t input_count) {
    const Graph graph = graph_of(*first, input_count, first + 1 == end);
    const ndops::CompiledGraph compiled = graph.compile();
    const TemporaryFolder folder;
    graph.save_onnx(folder / "scenario.onnx", inputs_of(*first, input_count));
    const ndops::CompiledGraph loaded = Graph::load_onnx(folder / "scenario.onnx").compile();

    for (const Trace *run = first; run != end; ++run) {
        const Arrays inputs = inputs_of(*run, input_count), outputs = compiled.run(inputs);
        make_checks(*run, outputs);
        expect_same_bits(loaded.run(inputs), outputs, "loaded from ONNX");

        // Neither the arena nor the outputs are fresh this time.
        Arrays again;
        for (const Array &output : outputs) again.push_back(output.copy().assign(77));
        compiled.run_into(inputs, again);
        expect_same_bits(again, outputs, "run again");
    }
}

}  // namespace

void replay(const std::vector<Trace> &runs) {
    const Trace *const first = runs.data();
    ASSERT_FALSE(first->nodes.empty());
    {
        SCOPED_TRACE("as a graph");
        replay(first, first + runs.size(), first->data.size());
    }
    SCOPED_TRACE("as a graph with constants");
    if (first->data.size() > 1) replay(first, first + 1, 1);
}

}  // namespace glow
