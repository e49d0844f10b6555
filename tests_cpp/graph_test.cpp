// Building, compiling and running stored graphs.
#include "support/graph.h"

#include <thread>

#include "support/support.h"

namespace {

// x @ [[1], [10]] + 1, for any number of rows.
CompiledGraph layer() {
    Graph graph;
    const Array weights = floats({2, 1}, {1, 10});
    const int product = graph.node(
        "matmul", {graph.input(NDOPS_FLOAT32, {kAnyLength, 2}), graph.constant(weights)});
    weights.assign({0, 0});  // The graph has a copy.
    return graph.compile({graph.node("add", {product, graph.constant(floats({}, {1}))})});
}

testing::AssertionResult runsOnRows(const CompiledGraph &layer, int64_t rows) {
    return holds(layer.run({Array::counting(NDOPS_FLOAT32, {rows, 2})}).at(0),
                 tabulate(rows, [](int64_t row) { return 22 * (row + 1); }));
}

TEST(Graph, OutlivesItsBuilderAndItsOutputsOutliveIt) {
    const Arrays z = layer().run({floats({2, 2}, {1, 2, 3, 4})});
    EXPECT_TRUE(holds(z.at(0), {22, 44}));
}

TEST(Graph, IsCompiledAsItThenIs) {
    Graph graph;
    const int negated = graph.node("negative", {graph.input(NDOPS_FLOAT32, {1})});
    const CompiledGraph first = graph.compile({negated});
    const CompiledGraph second = graph.compile({graph.node("square", {negated})});
    EXPECT_EQ(ndops_graph_run(first.get(), nullptr, 0, nullptr, 0), 1);
    EXPECT_TRUE(holds(first.run({floats({1}, {3})}).at(0), {-3}));
    EXPECT_TRUE(holds(second.run({floats({1}, {3})}).at(1), {9}));
}

TEST(Graph, TakesMoreShapesThanItKeepsPlansFor) {
    const CompiledGraph compiled = layer();
    for (int64_t run = 0; run < 24; run++) EXPECT_TRUE(runsOnRows(compiled, run * 5 % 12));
}

TEST(Graph, RunsOnManyThreadsWithDifferingShapes) {
    const CompiledGraph compiled = layer();
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 6; thread++) {
        // Eleven shapes in all, so that plans are dropped while others run them.
        threads.emplace_back([&, thread] {
            for (int run = 0; run < 30; run++)
                EXPECT_TRUE(runsOnRows(compiled, (thread + run) % 11 * 20));
        });
    }
    for (std::thread &thread : threads) thread.join();
}

TEST(Graph, ReadsOneShapeInManyLayouts) {
    const CompiledGraph compiled = layer();
    const Array storage = Array::counting(NDOPS_FLOAT32, {6});
    EXPECT_TRUE(holds(compiled.run({storage.view({2, 2}, {2, 1})}).at(0), {22, 44}));
    EXPECT_TRUE(holds(compiled.run({storage.view({2, 2}, {1, 2})}).at(0), {32, 43}));
    EXPECT_TRUE(holds(compiled.run({storage.view({2, 2}, {-3, -1}, 5)}).at(0), {57, 24}));
    EXPECT_TRUE(holds(compiled.run({storage.view({2, 2}, {0, 0}, 1)}).at(0), {23, 23}));
}

TEST(Graph, HasShapesThatDependOnValues) {
    Graph graph;
    const int magnitudes = graph.node("abs", {graph.input(NDOPS_FLOAT32, {4})});
    const int distinct = graph.node("unique", {magnitudes}, {}, 2), places = distinct + 1;
    const int squares = graph.node("square", {distinct});
    const CompiledGraph compiled =
        graph.compile({squares, graph.node("gather", {squares, places}), magnitudes});

    Arrays z = compiled.run({floats({4}, {3, -3, 1, 3})});
    EXPECT_TRUE(holds(z.at(0), {9, 1}));
    EXPECT_TRUE(holds(z.at(1), {9, 9, 1, 9}));
    EXPECT_TRUE(holds(z.at(2), {3, 3, 1, 3}));

    const Operands into(z.begin(), z.end());
    EXPECT_EQ(compiled.runInto({floats({4}, {2, 2, -5, 5})}, into), 0);
    EXPECT_TRUE(holds(z[0], {4, 25}));
    EXPECT_EQ(compiled.runInto({floats({4}, {1, 2, 3, 3})}, into), -1);
    EXPECT_TRUE(refusedNaming({"z0", "[2]", "[3]"}));
    EXPECT_TRUE(holds(z[1], {4, 4, 25, 25}));
}

TEST(Graph, GivesEachOutputMemoryOfItsOwn) {
    Graph graph;
    const int x = graph.input(NDOPS_FLOAT32, {2}), known = graph.constant(floats({2}, {7, 8}));
    const int negated = graph.node("negative", {x});
    const CompiledGraph compiled =
        graph.compile({x, known, negated, negated, graph.node("negative", {x})});
    const Array input = floats({2}, {1, 2});
    const Values expected[] = {{1, 2}, {7, 8}, {-1, -2}, {-1, -2}, {-1, -2}};
    for (int run = 0; run < 2; run++) {
        const Arrays z = compiled.run({input});
        for (size_t i = 0; i < 5; i++) {
            EXPECT_TRUE(holds(z.at(i), expected[i]));
            z[i].assign({0, 0});
        }
    }
}

TEST(Graph, DrawsAfreshForEachNodeAndRun) {
    Graph graph;
    const int shape = graph.constant(Array::vector(NDOPS_INT64, {16}));
    const auto draw = [&] { return graph.node("randomuniform", {shape}, {real("max", 1)}); };
    const CompiledGraph compiled = graph.compile({draw(), draw()});
    const Arrays first = compiled.run({}), second = compiled.run({});
    EXPECT_NE(first.at(0).values(), first.at(1).values());
    EXPECT_NE(first.at(0).values(), second.at(0).values());
}

// Both outputs read both inputs.
CompiledGraph sumAndDifference() {
    Graph graph;
    const int x = graph.inputOfAnyRank(NDOPS_FLOAT32), y = graph.inputOfAnyRank(NDOPS_FLOAT32);
    return graph.compile({graph.node("add", {x, y}), graph.node("subtract", {x, y})});
}

TEST(GraphOutputs, MayHaveAnyStrides) {
    const Array sums = Array::zeros(NDOPS_FLOAT32, {8}),
                differences = Array::zeros(NDOPS_FLOAT32, {4});
    EXPECT_EQ(sumAndDifference().runInto(
                  {floats({2, 2}, {10, 20, 30, 40}), floats({2}, {1, 2})},
                  {sums.view({2, 2}, {-4, -2}, 7), differences.view({2, 2}, {1, 2})}),
              0);
    EXPECT_TRUE(holds(sums, {0, 42, 0, 31, 0, 22, 0, 11}));
    EXPECT_TRUE(holds(differences, {9, 29, 18, 38}));
}

// The longer arrays are taken block by block.
TEST(GraphOutputs, MayBeTheInputs) {
    for (int64_t length : {3, 40'000}) {
        const Array x = Array::full(NDOPS_FLOAT32, {length}, 5),
                    y = Array::full(NDOPS_FLOAT32, {length}, 2);
        EXPECT_EQ(sumAndDifference().runInto({x, y}, {x, y}), 0);
        EXPECT_TRUE(holds(x, Values(length, 7)));
        EXPECT_TRUE(holds(y, Values(length, 3)));
    }
}

TEST(GraphOutputs, MayPartlyOverlapAnInput) {
    const Array storage = floats({4}, {10, 20, 30, 40}), differences = floats({3}, {0, 0, 0});
    EXPECT_EQ(sumAndDifference().runInto({storage.view({3}, {1}), floats({}, {1})},
                                         {storage.view({3}, {1}, 1), differences}),
              0);
    EXPECT_TRUE(holds(storage, {10, 11, 21, 31}));
    EXPECT_TRUE(holds(differences, {9, 19, 29}));
}

TEST(GraphOutputs, AreUntouchedByARefusal) {
    const CompiledGraph compiled = sumAndDifference();
    const Array x = floats({2}, {1, 2}), z = floats({2}, {7, 8}), other = floats({3}, {0, 0, 0});
    const Array whole = Array::zeros(NDOPS_INT32, {2}), repeated = other.view({2}, {0});
    const std::pair<Operands, Strings> calls[] = {
        {{z}, {"1 outputs", "has 2"}},      {{z, z}, {"outputs 0 and 1 overlap"}},
        {{z, other}, {"z1", "[3]", "[2]"}}, {{z, whole}, {"z1", "int32", "float32"}},
        {{z, repeated}, {"overlap"}},
    };
    for (const auto &[outputs, fragments] : calls) {
        EXPECT_EQ(compiled.runInto({x, x}, outputs), -1);
        EXPECT_TRUE(refusedNaming(fragments));
        EXPECT_TRUE(holds(z, {7, 8}));
    }
}

TEST(GraphRefusal, OfABadAdditionLeavesTheGraphAsItWas) {
    Graph graph;
    const int x = graph.input(NDOPS_FLOAT32, {2});
    const std::pair<std::function<int()>, Strings> calls[] = {
        {[&] { return graph.input(NDOPS_FLOAT32, {-2}); }, {"[-2]"}},
        {[&] { return graph.input(NDOPS_UTF8, {2}); }, {"utf8"}},
        {[&] { return graph.constant(Array::strings({1}, {"a"})); }, {"utf8"}},
        {[&] { return graph.node("no_such_op", {x}); }, {"no_such_op"}},
        {[&] { return graph.node("abs", {1}); }, {"abs", "no value 1"}},
        {[&] { return graph.node("abs", {-1}); }, {"abs", "-1"}},
        {[&] { return graph.node("abs", {x, x}); }, {"abs", "2 inputs"}},
        {[&] { return graph.node("abs", {x}, {integer("axis", 0)}); }, {"abs", "axis"}},
        {[&] { return graph.node("abs", {x}, {}, 0); }, {"abs", "result_count is 0"}},
        {[&] { return ndops_graph_output(graph.get(), "z", 1); }, {"no value 1"}},
        {[&] { return ndops_graph_output(graph.get(), nullptr, x); }, {"name", "null"}},
    };
    for (const auto &[call, fragments] : calls) {
        EXPECT_EQ(call(), -1);
        EXPECT_TRUE(refusedNaming(fragments));
    }
    EXPECT_EQ(graph.node("abs", {x}), 1);
    EXPECT_TRUE(holds(graph.compile({1}).run({floats({2}, {-1, 2})}).at(0), {1, 2}));
}

TEST(GraphRefusal, ComesFromCompilingIfShapesAreFixed) {
    Graph graph;
    const int x = graph.input(NDOPS_FLOAT32, {2, 3});
    EXPECT_EQ(graph.compile({}).get(), nullptr);
    EXPECT_TRUE(refusedNaming({"no outputs"}));
    EXPECT_EQ(graph.compile({graph.node("matmul", {x, x})}).get(), nullptr);
    EXPECT_TRUE(refusedNaming({"value 1", "matmul", "[2, 3]"}));

    Graph greedy;
    const int twoResults = greedy.node("abs", {greedy.input(NDOPS_FLOAT32, {})}, {}, 2);
    EXPECT_EQ(greedy.compile({twoResults}).get(), nullptr);
    EXPECT_TRUE(refusedNaming({"2 results", "has 1"}));
}

TEST(GraphRefusal, OfARunLeavesTheGraphUsable) {
    Graph graph;
    const int x = graph.input(NDOPS_FLOAT32, {kAnyLength}), indices = graph.input(NDOPS_INT32, {2});
    const CompiledGraph compiled =
        graph.compile({graph.node("gather", {graph.node("negative", {x}), indices})});
    const Array values = floats({3}, {1, 2, 3}), ends = Array::vector(NDOPS_INT32, {2, 0});
    const Array row = values.view({1, 3}, {3, 1}), few = Array::vector(NDOPS_INT32, {0}),
                beyond = Array::vector(NDOPS_INT32, {0, 77});
    const std::pair<Operands, Strings> calls[] = {
        {{values}, {"1 inputs", "has 2"}},        {{ends, ends}, {"x0", "int32", "float32"}},
        {{row, ends}, {"x0", "[1, 3]", "[any]"}}, {{values, few}, {"x1", "[1]", "[2]"}},
        {{values, beyond}, {"gather", "77"}},
    };
    for (const auto &[inputs, fragments] : calls) {
        EXPECT_TRUE(compiled.run(inputs).empty());
        EXPECT_TRUE(refusedNaming(fragments));
        EXPECT_TRUE(holds(compiled.run({values, ends}).at(0), {-3, -1}));
    }
    EXPECT_EQ(compiled.typeOf(x).first, 0);
    EXPECT_TRUE(refusedNaming({"not fixed"}));
}

TEST(GraphRefusal, OfTooLittleRoomStoresNothing) {
    const Handles in({floats({}, {1}), floats({}, {2})});
    NdopsArray *result = nullptr;
    EXPECT_EQ(ndops_graph_run(sumAndDifference().get(), in.table(), 2, &result, 1), -1);
    EXPECT_TRUE(refusedNaming({"2 results", "only 1"}));
    EXPECT_EQ(result, nullptr);
}

}  // namespace
