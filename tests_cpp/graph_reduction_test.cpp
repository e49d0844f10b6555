// MegEngine's reduction scenarios, as compiled graphs. A trailing comment names its test.
#include <cmath>

#include "support/graph.h"
#include "support/reduction.h"
#include "support/support.h"

namespace {

using Type = std::pair<int, Shape>;

NamedArguments by(Mode mode, Precision precision = kLikeInput) {
    return {integer("mode", mode), integer("precision", precision)};
}

int cast(Graph &graph, int x, int dtype) {
    return graph.node("cast", {x}, {integer("dtype", dtype)});
}

// MegEngine's MarkDynamicVar: x again, in a shape that waits for the elements of `source`.
int madeDynamic(Graph &graph, int x, int source) {
    const int total = graph.node("reduce_sum", {cast(graph, source, NDOPS_INT64)});
    const int zero = graph.node("subtract", {total, total});
    return graph.node("reshape", {x, graph.node("add", {graph.node("shape_of", {x}), zero})});
}

// The target is the second input's elements if it is dynamic, and otherwise that input's shape.
CompiledGraph sumToTarget(bool hasDynamicInput, bool hasDynamicTarget) {
    Graph graph;
    int x = graph.inputOfAnyRank(NDOPS_FLOAT32), target = graph.inputOfAnyRank(NDOPS_INT32);
    if (hasDynamicInput) x = madeDynamic(graph, x, x);
    if (!hasDynamicTarget) target = graph.node("shape_of", {target});
    return graph.compile({graph.node("reduce_to_shape", {x, target})});
}

TEST(GraphReduction, FollowsChangingShapesAndTargets) {  // BaseImpl00, 01, 10 and 11
    const CompiledGraph sums[] = {sumToTarget(false, false), sumToTarget(false, true),
                                  sumToTarget(true, false), sumToTarget(true, true)};
    for (const auto &[shape, target] : sumsToTry()) {
        const Array x = Array::random(NDOPS_FLOAT32, shape, 1);
        const Array targets[] = {Array::zeros(NDOPS_INT32, target), asArray(target)};
        const Values expected = reference(kSum, x, target);
        for (int i = 0; i < 4; i++) {
            const Arrays z = sums[i].run({x, targets[i % 2]});
            EXPECT_EQ(z.at(0).shape(), target);
            EXPECT_TRUE(holds(z.at(0), expected, 1e-5));
        }
    }
}

TEST(GraphReduction, KnowsWhatItsKnownOperandsDecide) {  // BaseImpl00, 01, 10 and 11
    Graph graph;
    const Array values = Array::counting(NDOPS_FLOAT32, {10});
    const int x = graph.input(NDOPS_FLOAT32, {10}), target = graph.input(NDOPS_INT32, {1});
    const int knownX = graph.constant(values), knownTarget = graph.constant(asArray({1}));
    const int ofBoth = graph.node("reduce_to_shape", {knownX, knownTarget}),
              ofTarget = graph.node("reduce_to_shape", {x, knownTarget}),
              ofX = graph.node("reduce_to_shape", {knownX, target});
    const CompiledGraph sums = graph.compile({ofBoth, ofTarget, ofX});

    EXPECT_TRUE(holds(plain(sums.constant(ofBoth)), {55}));
    EXPECT_EQ(sums.typeOf(ofTarget), Type(NDOPS_FLOAT32, {1}));
    EXPECT_EQ(sums.constant(ofTarget), nullptr);
    EXPECT_TRUE(refusedNaming({"value " + std::to_string(ofTarget), "not constant"}));
    EXPECT_EQ(sums.typeOf(ofX).first, 0);
    EXPECT_TRUE(refusedNaming({"value " + std::to_string(ofX), "depends on the inputs' values"}));

    const Arrays z = sums.run({values, asArray({1})});
    ASSERT_EQ(z.size(), 3u);
    for (const Array &sum : z) EXPECT_TRUE(holds(sum, {55}));
}

TEST(GraphReduction, KeepsTheAxisCountedFromEitherEnd) {  // AxisOnly, NegativeAxis
    const Array values = Array::random(NDOPS_FLOAT32, {2, 6, 7, 8}, 1);
    for (bool isDynamic : {false, true}) {
        Graph graph;
        int x = graph.input(NDOPS_FLOAT32, values.shape());
        if (isDynamic) x = madeDynamic(graph, x, x);
        std::vector<int> sums;
        for (int axis = -4; axis < 4; axis++) {
            sums.push_back(graph.node("reduce_axis", {x}, {integer("axis", axis)}));
        }
        const Arrays z = graph.compile(sums).run({values});
        for (int i = 0; i < 8; i++) {
            const Shape target = collapsed(values.shape(), {i % 4});
            EXPECT_EQ(z.at(i).shape(), target);
            EXPECT_TRUE(holds(z.at(i), reference(kSum, values, target), 1e-6));
        }
    }
}

TEST(GraphReduction, HasEachModesGradientAsANode) {  // SUM, SUM_SQR, PRODUCT, MAX, MIN, MEAN
    for (Mode mode : kModes) {
        SCOPED_TRACE(mode);
        Graph graph;
        const int x = graph.inputOfAnyRank(NDOPS_FLOAT32), dz = graph.inputOfAnyRank(NDOPS_FLOAT32);
        const int n = graph.inputOfAnyRank(NDOPS_INT32);
        const NamedArguments along = {integer("mode", mode), integer("axis", 1)};
        const CompiledGraph all = graph.compile({graph.node("reduce_axis", {x}, along),
                                                 graph.node("reduce_axis_bp", {x, dz}, along),
                                                 graph.node("reduce_axis", {n}, along)});

        for (const Shape &shape : std::vector<Shape>{{2, 3, 4}, {2, 2, 3, 4}, {2, 3, 4, 3}}) {
            const Shape target = collapsed(shape, {1});
            const Array values = Array::random(NDOPS_FLOAT32, shape, 1), whole = integers(shape);
            const Array weights = Array::random(NDOPS_FLOAT32, target, 2);
            const Arrays z = all.run({values, weights, whole});
            EXPECT_TRUE(holds(z.at(0), reference(mode, values, target), 1e-6));
            EXPECT_TRUE(holds(z.at(1), referenceGradient(mode, values, weights), 1e-6));
            Values truncated = reference(mode, whole, target);
            for (double &value : truncated) value = std::trunc(value);
            EXPECT_TRUE(holds(z.at(2), truncated));
        }
    }
}

TEST(GraphReduction, ReadsABroadcastValue) {  // NonCont, NonContFwd
    for (int dynamic = 0; dynamic < 4; dynamic++) {
        Graph graph;
        int x = graph.node("broadcast_to",
                           {graph.input(NDOPS_FLOAT32, {2, 1}), graph.constant(asArray({2, 4}))});
        int one = graph.constant(asArray({1})), own = graph.node("shape_of", {x});
        if (dynamic & 1) x = madeDynamic(graph, x, x);
        if (dynamic & 2) one = madeDynamic(graph, one, x), own = madeDynamic(graph, own, x);
        const Arrays z = graph
                             .compile({graph.node("reduce_to_shape", {x, one}),
                                       graph.node("reduce_to_shape", {x, own})})
                             .run({floats({2, 1}, {1.5, -4})});
        EXPECT_TRUE(holds(z.at(0), {-10}));
        EXPECT_EQ(z.at(1).shape(), (Shape{2, 4}));
        EXPECT_TRUE(holds(z.at(1), {1.5, 1.5, 1.5, 1.5, -4, -4, -4, -4}));
    }
}

TEST(GraphReduction, ReadsABroadcastScalar) {  // NonContPerform
    Graph graph;
    const int x = graph.input(NDOPS_FLOAT32, {5, 5});
    const int to = graph.input(NDOPS_INT32, {kAnyLength});
    const CompiledGraph sums =
        graph.compile({graph.node("reduce_to_shape", {x, to}, by(kSum)),
                       graph.node("reduce_to_shape", {x, to}, by(kSumOfSquares))});
    for (const Shape &target : std::vector<Shape>{{5, 1}, {1, 5}, {1, 1}, {1}, {5, 5}}) {
        const Arrays z = sums.run({floats({1}, {2.5}).view({5, 5}, {0, 0}), asArray(target)});
        const int64_t results = lengthOf(target), terms = 25 / results;
        EXPECT_TRUE(holds(z.at(0), Values(results, 2.5 * terms)));
        EXPECT_TRUE(holds(z.at(1), Values(results, 6.25 * terms)));
    }
}

// One target is x's own shape. The other is ones but for x's second length, or else a single one.
TEST(GraphReduction, ComputesItsTargetsAndAddsTheirGradients) {  // SideEffect
    for (bool isScalar : {false, true}) {
        Graph graph;
        const int x = graph.inputOfAnyRank(NDOPS_FLOAT32), one = graph.constant(asArray({1}));
        const int own = graph.node("shape_of", {x});
        const int second = graph.node(
            "scatter_upd", {graph.node("ones_as", {own}), one, graph.node("gather", {own, one})});
        std::vector<int> outputs, gradients;
        for (int target : {own, isScalar ? one : second}) {
            const int dz = graph.inputOfAnyRank(NDOPS_FLOAT32);
            outputs.push_back(graph.node("reduce_to_shape", {x, target}, by(kSumOfSquares)));
            gradients.push_back(
                graph.node("reduce_to_shape_bp", {x, dz, target}, by(kSumOfSquares)));
        }
        outputs.push_back(graph.node("add", gradients));
        const CompiledGraph all = graph.compile(outputs);

        for (const Shape &shape :
             std::vector<Shape>{{2, 3, 4}, {2, 2, 3, 4}, {3, 3, 2, 3}, {1, 1}}) {
            Shape target(isScalar ? 1 : shape.size(), 1);
            if (!isScalar) target[1] = shape[1];
            const Array values = Array::random(NDOPS_FLOAT32, shape, 1),
                        dz0 = Array::random(NDOPS_FLOAT32, shape, 2),
                        dz1 = Array::random(NDOPS_FLOAT32, target, 3);
            const Arrays z = all.run({values, dz0, dz1});
            EXPECT_TRUE(holds(z.at(0), reference(kSumOfSquares, values, shape), 1e-6));
            EXPECT_EQ(z.at(1).shape(), target);
            EXPECT_TRUE(holds(z.at(1), reference(kSumOfSquares, values, target), 1e-5));
            const Values dx0 = referenceGradient(kSumOfSquares, values, dz0),
                         dx1 = referenceGradient(kSumOfSquares, values, dz1);
            const Values dx = tabulate(lengthOf(shape), [&](int64_t i) { return dx0[i] + dx1[i]; });
            EXPECT_TRUE(holds(z.at(2), dx, 1e-6));
        }
    }
}

TEST(GraphReduction, ReducesTheLeadingAxesThatTheTargetLacks) {  // DifferentNDim
    const Shape target = {64, 22, 22};
    for (Mode mode : kModes) {
        Graph graph;
        const int x = graph.node("relu", {graph.input(NDOPS_FLOAT32, {kAnyLength, 64, 22, 22})});
        const int lower = graph.input(NDOPS_INT32, {3}), equal = graph.input(NDOPS_INT32, {4});
        const CompiledGraph both = graph.compile(
            {graph.node("reduce_to_shape", {x, lower}, by(mode)),
             graph.node("reshape", {graph.node("reduce_to_shape", {x, equal}, by(mode)), lower})});
        for (int64_t batch : {1, 2}) {
            const Array values =
                Array::repeating(NDOPS_FLOAT32, {batch, 64, 22, 22}, {1, -2, 3, 4, 5});
            const Arrays z = both.run({values, asArray(target), asArray({1, 64, 22, 22})});
            EXPECT_EQ(z.at(0).shape(), target);
            EXPECT_EQ(z.at(1).shape(), target);
            EXPECT_EQ(z.at(0).bytes(), z.at(1).bytes());
            // An image's length is one more than a multiple of five, so the second is one place on.
            const Array rectified = floats({2, 5}, {1, 0, 3, 4, 5, 0, 3, 4, 5, 1});
            const Values pattern = reference(mode, rectified.view({batch, 5}, {5, 1}), {5});
            EXPECT_EQ(z.at(0).bytes(), Array::repeating(NDOPS_FLOAT32, target, pattern).bytes());
        }
    }
}

TEST(GraphReduction, HalvesGiveWhatTheirFloat32CopiesDo) {  // MultiType
    const Array values = Array::random(NDOPS_FLOAT32, {1, 64, 22, 22}, 1);
    for (Mode mode : kModes) {
        SCOPED_TRACE(mode);
        Graph graph;
        const int x = graph.input(NDOPS_FLOAT32, values.shape()),
                  to = graph.input(NDOPS_INT32, {4});
        const int halves = graph.node("relu", {cast(graph, x, NDOPS_FLOAT16)});
        const int wide = graph.node("reduce_to_shape", {halves, to}, by(mode, kToFloat32));
        const CompiledGraph all = graph.compile(
            {wide,
             graph.node("reduce_to_shape", {cast(graph, halves, NDOPS_FLOAT32), to}, by(mode)),
             cast(graph, wide, NDOPS_FLOAT16),
             graph.node("reduce_to_shape", {halves, to}, by(mode, kToFloat16))});

        const Arrays channels = all.run({values, asArray({1, 64, 1, 1})});
        EXPECT_TRUE(holds(channels.at(0), channels.at(1).values(), 1e-4));
        EXPECT_EQ(channels.at(2).bytes(), channels.at(3).bytes());
        const Arrays each = all.run({values, asArray(values.shape())});
        EXPECT_EQ(each.at(0).bytes(), each.at(1).bytes());
        EXPECT_EQ(each.at(2).bytes(), each.at(3).bytes());
    }
}

// Partial sums reach 200,000, which float16 cannot hold. MegEngine has 32 channels like these two.
TEST(GraphReduction, HalvesAccumulateInFloat32) {  // C32VsC16
    const Array values = Array::repeating(NDOPS_FLOAT32, {1, 2, 100000, 2}, {-1, 2.5, 1.5, 0});
    Graph graph;
    const int halves = graph.node(
        "relu", {cast(graph, graph.input(NDOPS_FLOAT32, values.shape()), NDOPS_FLOAT16)});
    const int x =
        graph.node("concat", {halves, graph.node("negative", {halves})}, {integer("axis", 0)});
    const int to = graph.input(NDOPS_INT32, {4});
    std::vector<int> sums = {graph.node("reduce_to_shape", {cast(graph, x, NDOPS_FLOAT32), to})};
    for (Precision precision : {kToFloat32, kToFloat16, kLikeInput}) {
        sums.push_back(graph.node("reduce_to_shape", {x, to}, by(kSum, precision)));
    }
    const Arrays z = graph.compile(sums).run({values, asArray({1, 2, 1, 1})});
    ASSERT_EQ(z.size(), 4u);
    for (const Array &sum : z) EXPECT_TRUE(holds(sum, {0, 0}));
}

TEST(GraphReduction, TakesItsTargetFromAnotherInputsShape) {  // AutoCheck
    // Distinct, so that the extremes have derivatives, and exact in float16.
    const Array values =
        floats({22, 21}, tabulate(462, [](int64_t i) { return (i * 101 % 462 + 800) / 1024.0; }));
    const Array whole =
        Array::repeating(NDOPS_FLOAT32, {22, 21}, {1, -1, 1, 1, 2, -1, 1, 1, 1, -1, 1});
    for (Mode mode : {kSum, kMax, kMin, kProduct, kMean}) {
        SCOPED_TRACE(mode);
        Graph graph;
        const int x = cast(graph, graph.input(NDOPS_FLOAT32, {22, 21}), NDOPS_FLOAT16);
        const int n = cast(graph, graph.input(NDOPS_FLOAT32, {22, 21}), NDOPS_INT32);
        const int dz = graph.input(NDOPS_FLOAT32, {kAnyLength, 1}),
                  to = graph.node("shape_of", {dz});
        const NamedArguments wide = by(mode, kToFloat32);
        const CompiledGraph all = graph.compile(
            {graph.node("reduce_to_shape", {x, to}, wide),
             graph.node("reduce_to_shape", {n, to}, wide),
             cast(graph, graph.node("reduce_to_shape_bp", {x, dz, to}, wide), NDOPS_FLOAT32)});

        for (const Shape &target : std::vector<Shape>{{22, 1}, {1, 1}, {22, 1}}) {
            const Array weights = Array::random(NDOPS_FLOAT32, target, 2);
            const Arrays z = all.run({values, whole, weights});
            EXPECT_TRUE(holds(z.at(0), reference(mode, values, target), 1e-5));
            EXPECT_TRUE(holds(z.at(1), reference(mode, whole, target), 1e-7));
            EXPECT_TRUE(holds(z.at(2), referenceGradient(mode, values, weights), 1e-3));
        }
    }
}

TEST(GraphReduction, RunsTwiceAfterItsBuilderIsGone) {  // CompSeqRecordLevel2
    const CompiledGraph squares = [] {
        Graph graph;
        const int x =
            graph.node("relu", {cast(graph, graph.input(NDOPS_FLOAT32, {1}), NDOPS_FLOAT16)});
        const int to = graph.input(NDOPS_INT32, {1});
        return graph.compile(
            {graph.node("reduce_to_shape", {cast(graph, x, NDOPS_FLOAT32), to}, by(kSumOfSquares)),
             graph.node("reduce_to_shape", {x, to}, by(kSumOfSquares, kToFloat32))});
    }();
    for (double value : {300.0, 0.5}) {
        const Arrays z = squares.run({floats({1}, {value}), asArray({1})});
        EXPECT_TRUE(holds(z.at(0), {value * value}));
        EXPECT_TRUE(holds(z.at(1), {value * value}));
    }
}

// MegEngine can read an input before a run. Here an array that is known then is a constant.
TEST(GraphReduction, InfersAValueWithoutARun) {  // StaticInferValue
    const Array values = Array::random(NDOPS_FLOAT32, {2, 3, 4, 5}, 1);
    Graph graph;
    const int x = graph.constant(values);
    const int lastTwo =
        graph.node("gather", {graph.node("shape_of", {x})}, {list("listed_indices", {-2, -1})});
    const int y = graph.node("reduce_to_shape", {x, lastTwo});
    const CompiledGraph compiled = graph.compile({y});
    EXPECT_TRUE(holds(plain(compiled.constant(lastTwo)), {4, 5}));
    EXPECT_EQ(compiled.typeOf(y), Type(NDOPS_FLOAT32, {4, 5}));
    EXPECT_TRUE(holds(plain(compiled.constant(y)), reference(kSum, values, {4, 5}), 1e-6));
}

TEST(GraphReduction, InfersTheDtypeThatThePrecisionGives) {  // StaticInferValueDType
    for (int dtype : {NDOPS_FLOAT32, NDOPS_FLOAT16}) {
        const std::pair<Precision, int> results[] = {
            {kLikeInput, dtype}, {kToFloat32, NDOPS_FLOAT32}, {kToFloat16, NDOPS_FLOAT16}};
        for (const auto &[precision, expected] : results) {
            Graph graph;
            const int x =
                cast(graph, graph.constant(Array::full(NDOPS_FLOAT32, {2, 3, 4, 5}, 0.5)), dtype);
            const int y = graph.node("reduce_to_shape", {x, graph.constant(asArray({1}))},
                                     by(kSum, precision));
            const Owned inferred = graph.compile({y}).constant(y);
            EXPECT_EQ(ndops_array_dtype(inferred.get()), expected);
            EXPECT_TRUE(holds(plain(inferred), {60}));
        }
    }
}

}  // namespace
