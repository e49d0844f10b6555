// Graphs of ops, which are compiled once and run many times, and ONNX files.
#pragma once

#include <atomic>

#include "arguments.hpp"
#include "array.hpp"

namespace ndops {

class CompiledGraph;

/// A graph under construction. One thread at a time may change it.
///
///     Graph graph;
///     const Graph::Value x = graph.input("x", DType::float32, {Graph::any, 3});
///     graph.output("sums", graph.node("reduce_sum").input(x).argument("axes", {1}).result());
///     const CompiledGraph compiled = graph.compile();
class Graph {
  public:
    /// An input, a constant or a node's result. It has a meaning only in its own graph.
    class Value {
      public:
        /// As the C functions and the library's messages know it.
        int number() const { return number_; }

      private:
        friend Graph;
        friend CompiledGraph;

        Value(uint64_t graph, int number) : graph_(graph), number_(number) {}

        int number_in(uint64_t graph) const {
            if (graph != graph_) {
                throw Error("value " + std::to_string(number_) + " belongs to another graph");
            }
            return number_;
        }

        uint64_t graph_;
        int number_;
    };

    /// A call of an op on values. It joins the graph when its results are asked for.
    class Node : public detail::Arguments<Node> {
      public:
        Node &input(Value value) {
            inputs_.push_back(value.number_in(graph_.identity_));
            return *this;
        }

        Node &inputs(const std::vector<Value> &values) {
            for (const Value value : values) input(value);
            return *this;
        }

        /// Adds the node, and gives its first result.
        [[nodiscard]] Value result() const { return results(1)[0]; }

        /// Adds the node, and gives its first `count` results.
        [[nodiscard]] std::vector<Value> results(int count) const {
            const auto named = named_arguments();
            const int first = detail::checked(ndops_graph_node(
                graph_.handle(), op_.c_str(), inputs_.data(), detail::count(inputs_), named.data(),
                detail::count(named), count));
            std::vector<Value> values;
            for (int index = 0; index < count; index++) values.push_back(graph_.own(first + index));
            return values;
        }

      private:
        friend Graph;

        Node(Graph &graph, std::string op) : graph_(graph), op_(std::move(op)) {}

        Graph &graph_;
        std::string op_;
        std::vector<int> inputs_;
    };

    /// A length that may differ from run to run.
    static constexpr int64_t any = -1;

    Graph() : Graph(ndops_graph_create()) {}

    static Graph load_onnx(const std::string &path) {
        return Graph(ndops_graph_load_onnx(path.c_str()));
    }

    /// Unless the inputs' shapes are all fixed and decide the others, give an example of each
    /// input. A save that fails leaves any old file unchanged.
    void save_onnx(const std::string &path, const std::vector<Array> &examples = {}) const {
        const auto given = detail::handles(examples);
        detail::checked(
            ndops_graph_save_onnx(handle(), path.c_str(), given.data(), detail::count(given)));
    }

    /// Adds the next input.
    Value input(const std::string &name, DType dtype, const Shape &shape) {
        return own(ndops_graph_input(handle(), name.c_str(), static_cast<int>(dtype),
                                     detail::count(shape), shape.data()));
    }

    /// Adds the next input, which may have any rank.
    Value input(const std::string &name, DType dtype) {
        return own(ndops_graph_input(handle(), name.c_str(), static_cast<int>(dtype), -1, nullptr));
    }

    /// Adds a copy of the array.
    Value constant(const Array &array) {
        return own(ndops_graph_constant(handle(), array.handle()));
    }

    /// Starts a node of any op, a user's included.
    [[nodiscard]] Node node(std::string op) { return Node(*this, std::move(op)); }

    /// Makes a value the next output.
    void output(const std::string &name, Value value) {
        detail::checked(ndops_graph_output(handle(), name.c_str(), value.number_in(identity_)));
    }

    /// The graph as it now is, ready to run.
    CompiledGraph compile() const;

    NdopsGraph *handle() const {
        if (!handle_) throw Error("the graph was moved");
        return handle_.get();
    }

  private:
    explicit Graph(NdopsGraph *made) : handle_(detail::checked(made), ndops_graph_delete) {}

    Value own(int number) const { return Value(identity_, detail::checked(number)); }

    /// An address would not do: a later graph may have the same one.
    static inline std::atomic<uint64_t> identities_{0};

    std::unique_ptr<NdopsGraph, void (*)(NdopsGraph *)> handle_;
    uint64_t identity_ = identities_++;
};

/// A graph that is ready to run. It outlives its Graph, and many threads may run it at once. Copies
/// of the handle share its plans.
class CompiledGraph {
  public:
    /// A new array for each output.
    std::vector<Array> run(const std::vector<Array> &inputs) const {
        const auto sources = detail::handles(inputs);
        const auto submit = [&](NdopsArray **made, int capacity) {
            return detail::checked(
                ndops_graph_run(handle(), sources.data(), detail::count(sources), made, capacity));
        };
        std::vector<NdopsArray *> made(static_cast<size_t>(submit(nullptr, 0)));
        submit(made.data(), detail::count(made));
        return detail::adopt_all(made);
    }

    /// Each output must have its result's shape and dtype. It may have any strides, or be an input.
    void run_into(const std::vector<Array> &inputs, const std::vector<Array> &outputs) const {
        const auto sources = detail::handles(inputs), targets = detail::handles(outputs);
        detail::checked(ndops_graph_run_into(handle(), sources.data(), detail::count(sources),
                                             targets.data(), detail::count(targets)));
    }

    // What is known without a run. These throw unless every input's shape is fixed.

    DType dtype(Graph::Value value) const { return type(value).first; }
    Shape shape(Graph::Value value) const { return type(value).second; }

    /// A copy of the value's elements, which constants and shapes alone must decide.
    Array constant(Graph::Value value) const {
        return Array::adopt(ndops_graph_constant_value(handle(), value.number_in(graph_)));
    }

    /// JSON with the inputs, the outputs' names, and the plan that was used last.
    std::string describe() const { return detail::checked(ndops_graph_describe(handle())); }

    const NdopsCompiledGraph *handle() const {
        if (!handle_) throw Error("the compiled graph was moved");
        return handle_.get();
    }

  private:
    friend Graph;

    CompiledGraph(NdopsCompiledGraph *made, uint64_t graph)
        : handle_(detail::checked(made), ndops_graph_delete_compiled), graph_(graph) {}

    std::pair<DType, Shape> type(Graph::Value value) const {
        int code = 0;
        Shape lengths(max_rank);
        lengths.resize(static_cast<size_t>(detail::checked(ndops_graph_value_type(
            handle(), value.number_in(graph_), &code, lengths.data(), detail::count(lengths)))));
        return {static_cast<DType>(code), lengths};
    }

    static constexpr size_t max_rank = 32;

    std::shared_ptr<NdopsCompiledGraph> handle_;
    uint64_t graph_;
};

inline CompiledGraph Graph::compile() const {
    return CompiledGraph(ndops_graph_compile(handle()), identity_);
}

}  // namespace ndops
