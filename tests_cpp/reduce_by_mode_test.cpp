// reduce_axis and reduce_to_shape, with their gradients.
// A trailing comment names the MegEngine test whose scenario a test covers.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/support.h"

namespace {

enum Mode { kSum, kSumOfSquares, kProduct, kMin, kMax, kMean };
enum Precision { kLikeInput, kToFloat32, kToFloat16 };
constexpr Mode kModes[] = {kSum, kSumOfSquares, kProduct, kMin, kMax, kMean};

double fold(Mode mode, const Values &group) {
    const double sum = std::accumulate(group.begin(), group.end(), 0.0);
    switch (mode) {
        case kSum: return sum;
        case kSumOfSquares:
            return std::inner_product(group.begin(), group.end(), group.begin(), 0.0);
        case kProduct: return std::accumulate(group.begin(), group.end(), 1.0, std::multiplies());
        case kMin: return *std::min_element(group.begin(), group.end());
        case kMax: return *std::max_element(group.begin(), group.end());
        default: return sum / group.size();
    }
}

// The position in `target` that a position in `shape` is reduced into.
int64_t groupOf(int64_t position, const Shape &shape, const Shape &target) {
    int64_t group = 0, stride = 1;
    for (size_t back = 1; back <= target.size(); back++) {
        const int64_t length = shape[shape.size() - back], kept = target[target.size() - back];
        group += position % length % kept * stride;
        position /= length;
        stride *= kept;
    }
    return group;
}

std::vector<Values> groupsOf(const Array &x, const Shape &target) {
    const Values values = x.values();
    const Shape shape = x.shape();
    std::vector<Values> groups(lengthOf(target));
    for (size_t i = 0; i < values.size(); i++)
        groups[groupOf(i, shape, target)].push_back(values[i]);
    return groups;
}

Values reference(Mode mode, const Array &x, const Shape &target) {
    const std::vector<Values> groups = groupsOf(x, target);
    return tabulate(groups.size(), [&](int64_t i) { return fold(mode, groups[i]); });
}

// Central differences of the reference, weighted by dz. The step is below any gap between elements.
Values referenceGradient(Mode mode, const Array &x, const Array &dz) {
    constexpr double kStep = 1e-7;
    const Shape shape = x.shape(), target = dz.shape();
    const std::vector<Values> groups = groupsOf(x, target);
    const Values weights = dz.values();
    std::vector<size_t> seen(groups.size());
    return tabulate(lengthOf(shape), [&](int64_t i) {
        const int64_t group = groupOf(i, shape, target);
        Values above = groups[group], below = groups[group];
        above[seen[group]] += kStep;
        below[seen[group]++] -= kStep;
        return weights[group] * (fold(mode, above) - fold(mode, below)) / (2 * kStep);
    });
}

Array asArray(const Shape &shape) {
    return Array::vector(NDOPS_INT32, Values(shape.begin(), shape.end()));
}

Shape collapsed(Shape shape, const std::vector<int> &axes) {
    for (int axis : axes) shape[axis] = 1;
    return shape;
}

// Runs an op into the array that shape inference asks for, which must have `dtype`.
Array evaluate(const char *op, const Operands &inputs, const Words &ints, int dtype) {
    RawCall call(inputs);
    call.ints = ints;
    const ShapeList shapes = call.inferFromValues(op);
    const int64_t *inferred = getShape(shapes.get(), 0);
    EXPECT_EQ(extrasOf(inferred), dtypeBits(dtype));
    Array z = Array::zeros(dtype, shapeOf(inferred));
    EXPECT_EQ(Context(inputs, {z}).ints(ints).run(op), kOk);
    return z;
}

Array reduceTo(Mode mode, const Array &x, const Shape &target, Precision precision = kLikeInput,
               int dtype = NDOPS_FLOAT32) {
    Array z = evaluate("reduce_to_shape", {x, asArray(target)}, {mode, precision}, dtype);
    EXPECT_EQ(z.shape(), target);
    return z;
}

Array cast(const Array &x, int dtype) {
    return evaluate("cast", {x}, {dtype}, dtype);
}

Array rectified(int dtype, const Shape &shape) {
    const Array x = Array::random(NDOPS_FLOAT32, shape, 1);
    EXPECT_EQ(Context({x, Array::scalar(NDOPS_FLOAT32, 0)}, {x}).run("maximum"), kOk);
    return cast(x, dtype);
}

// Whole numbers from -8 to 8.
Array integers(const Shape &shape) {
    return Array::of(NDOPS_INT32, shape,
                     tabulate(lengthOf(shape), [](int64_t i) { return i * i * 7 % 17 - 8; }));
}

// Each input shape, and a target for it.
std::vector<std::pair<Shape, Shape>> sumsToTry() {
    std::vector<std::pair<Shape, Shape>> sums = {{{1, 2}, {1}},
                                                 {{1, 2}, {1, 2}},
                                                 {{1}, {1}},
                                                 {{1, 1, 1}, {1}},
                                                 {{2, 3, 4, 5, 6}, {1}},
                                                 {{1, 2, 3, 4}, {1, 2, 3, 4}},
                                                 {{100, 100, 32}, {100, 1, 32}}};
    for (const Shape &shape :
         std::vector<Shape>{{2}, {2, 3}, {2, 3, 4}, {2, 3, 4, 5}, {2, 3, 4, 5, 6}}) {
        sums.push_back({shape, Shape(shape.size(), 1)});
    }
    for (const Shape &shape : std::vector<Shape>{{3, 2, 5, 6}, {4, 2, 6, 7}, {4, 5, 2, 7, 2}}) {
        for (int set = 0; set < 1 << shape.size(); set++) {
            Shape target = shape;
            for (size_t axis = 0; axis < shape.size(); axis++) {
                if (set >> axis & 1) target[axis] = 1;
            }
            sums.push_back({shape, target});
        }
    }
    return sums;
}

// The target, the input, both or neither are known when the plan is made.
TEST(ReduceToShape, SumsOverAnySetOfAxes) {  // BaseImpl00, BaseImpl01, BaseImpl10, BaseImpl11
    for (const auto &[shape, target] : sumsToTry()) {
        const Array x = Array::random(NDOPS_FLOAT32, shape, 1), lengths = asArray(target);
        const Array eager = reduceTo(kSum, x, target);
        EXPECT_TRUE(holds(eager, reference(kSum, x, target), 1e-5));
        for (int known = 0; known < 4; known++) {
            const bool constant[] = {known % 2 == 1, known / 2 == 1};
            const Array z = Array::zeros(NDOPS_FLOAT32, target);
            const Context context({x, lengths}, {z});
            const Plan plan(
                ndops_plan_create(ndops_op_hash("reduce_to_shape"), context.get(), constant));
            EXPECT_EQ(ndops_plan_run(plan.get(), context.get()), kOk);
            EXPECT_EQ(z.bytes(), eager.bytes());
        }
    }
}

TEST(ReduceToShape, OnePlanFollowsAChangingTarget) {  // BaseImpl01
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3});
    const Array rows = Array::zeros(NDOPS_FLOAT32, {2, 1}),
                cols = Array::zeros(NDOPS_FLOAT32, {1, 3});
    const Context toRows({x, asArray({2, 1})}, {rows}), toCols({x, asArray({1, 3})}, {cols});
    const Plan plan(ndops_plan_create(ndops_op_hash("reduce_to_shape"), toRows.get(), nullptr));
    EXPECT_EQ(ndops_plan_run(plan.get(), toRows.get()), kOk);
    EXPECT_EQ(ndops_plan_run(plan.get(), toCols.get()), kOk);
    EXPECT_TRUE(holds(rows, {6, 15}));
    EXPECT_TRUE(holds(cols, {5, 7, 9}));
}

TEST(ReduceAxis, KeepsTheAxisCountedFromEitherEnd) {  // AxisOnly, NegativeAxis
    const Array x = Array::random(NDOPS_FLOAT32, {2, 6, 7, 8}, 1);
    for (int axis = -4; axis < 4; axis++) {
        const Shape target = collapsed(x.shape(), {(axis + 4) % 4});
        const Array z = evaluate("reduce_axis", {x}, {kSum, kLikeInput, axis}, NDOPS_FLOAT32);
        EXPECT_EQ(z.shape(), target);
        EXPECT_TRUE(holds(z, reference(kSum, x, target), 1e-6));
    }
}

TEST(ReduceAxis, GivesEachModeAndItsGradient) {  // SUM, SUM_SQR, PRODUCT, MAX, MIN, MEAN
    for (const Shape &shape : std::vector<Shape>{{2, 3, 4}, {2, 2, 3, 4}, {2, 3, 4, 3}}) {
        const Shape target = collapsed(shape, {1});
        const Array x = Array::random(NDOPS_FLOAT32, shape, 1), whole = integers(shape);
        const Array dz = Array::random(NDOPS_FLOAT32, target, 2);
        for (Mode mode : kModes) {
            SCOPED_TRACE(mode);
            const Words ints = {mode, kLikeInput, 1};
            EXPECT_TRUE(holds(evaluate("reduce_axis", {x}, ints, NDOPS_FLOAT32),
                              reference(mode, x, target), 1e-6));
            EXPECT_TRUE(holds(evaluate("reduce_axis_bp", {x, dz}, ints, NDOPS_FLOAT32),
                              referenceGradient(mode, x, dz), 1e-6));
            Values truncated = reference(mode, whole, target);
            for (double &value : truncated) value = std::trunc(value);
            EXPECT_TRUE(holds(evaluate("reduce_axis", {whole}, ints, NDOPS_INT32), truncated));
        }
    }
}

TEST(ReduceToShape, ReadsABroadcastInput) {  // NonCont, NonContFwd
    const Array x = floats({2, 1}, {1.5, -4}).view({2, 4}, {1, 0});
    EXPECT_TRUE(holds(reduceTo(kSum, x, {1}), {-10}));
    EXPECT_TRUE(holds(reduceTo(kSum, x, {2, 4}), {1.5, 1.5, 1.5, 1.5, -4, -4, -4, -4}));
}

TEST(ReduceToShape, ReadsABroadcastScalar) {  // NonContPerform
    const Array x = floats({1}, {2.5}).view({5, 5}, {0, 0});
    for (const Shape &target : std::vector<Shape>{{5, 1}, {1, 5}, {1, 1}, {1}, {5, 5}}) {
        const int64_t results = lengthOf(target), terms = 25 / results;
        EXPECT_TRUE(holds(reduceTo(kSum, x, target), Values(results, 2.5 * terms)));
        EXPECT_TRUE(holds(reduceTo(kSumOfSquares, x, target), Values(results, 6.25 * terms)));
    }
}

TEST(ReduceToShape, SquaresEvenWhereNoAxisIsReduced) {  // SideEffect
    for (const Shape &shape : std::vector<Shape>{{2, 3, 4}, {2, 2, 3, 4}, {3, 3, 2, 3}, {1, 1}}) {
        const Array x = Array::random(NDOPS_FLOAT32, shape, 1);
        Shape secondAxis(shape.size(), 1);
        secondAxis[1] = shape[1];
        for (const Shape &target : {shape, secondAxis, Shape{1}}) {
            const Array dz = Array::random(NDOPS_FLOAT32, target, 2);
            const Array dx = evaluate("reduce_to_shape_bp", {x, dz, asArray(target)},
                                      {kSumOfSquares}, NDOPS_FLOAT32);
            EXPECT_TRUE(holds(reduceTo(kSumOfSquares, x, target),
                              reference(kSumOfSquares, x, target), 1e-5));
            EXPECT_TRUE(holds(dx, referenceGradient(kSumOfSquares, x, dz), 1e-6));
        }
    }
}

TEST(ReduceToShape, ReducesTheLeadingAxesThatTheTargetLacks) {  // DifferentNDim
    for (int64_t batch : {1, 2}) {
        const Array x = rectified(NDOPS_FLOAT32, {batch, 64, 22, 22});
        for (Mode mode : kModes) {
            const Array z = reduceTo(mode, x, {64, 22, 22});
            EXPECT_EQ(z.bytes(), reduceTo(mode, x, {1, 64, 22, 22}).bytes());
            EXPECT_TRUE(holds(z, reference(mode, x, z.shape()), 1e-6));
        }
    }
}

TEST(ReduceToShape, TakesPartOfAnArraysOwnShapeAsTheTarget) {  // StaticInferValue
    const Array x = Array::random(NDOPS_FLOAT32, {2, 3, 4, 5}, 1);
    const Array lastTwo = evaluate("shape_of", {x}, {}, NDOPS_INT64).view({2}, {1}, 2);
    const Array z = evaluate("reduce_to_shape", {x, lastTwo}, {}, NDOPS_FLOAT32);
    EXPECT_EQ(z.shape(), (Shape{4, 5}));
    EXPECT_TRUE(holds(z, reference(kSum, x, {4, 5}), 1e-6));
}

TEST(ReducePrecision, DecidesTheResultsDtype) {  // StaticInferValueDType
    for (int dtype : {NDOPS_FLOAT32, NDOPS_FLOAT16}) {
        const Array x = Array::full(dtype, {2, 3, 4, 5}, 0.5);
        EXPECT_TRUE(holds(reduceTo(kSum, x, {1}, kLikeInput, dtype), {60}));
        EXPECT_TRUE(holds(reduceTo(kSum, x, {1}, kToFloat32, NDOPS_FLOAT32), {60}));
        EXPECT_TRUE(holds(reduceTo(kSum, x, {1}, kToFloat16, NDOPS_FLOAT16), {60}));
    }
}

TEST(ReducePrecision, HalvesGiveWhatTheirFloat32CopiesDo) {  // MultiType
    const Array halves = rectified(NDOPS_FLOAT16, {1, 64, 22, 22});
    const Array singles = cast(halves, NDOPS_FLOAT32);
    for (const Shape &target : {Shape{1, 64, 1, 1}, halves.shape()}) {
        for (Mode mode : kModes) {
            SCOPED_TRACE(mode);
            const Array wide = reduceTo(mode, halves, target, kToFloat32);
            EXPECT_TRUE(holds(wide, reduceTo(mode, singles, target).values(), 1e-4));
            EXPECT_EQ(reduceTo(mode, halves, target, kToFloat16, NDOPS_FLOAT16).bytes(),
                      cast(wide, NDOPS_FLOAT16).bytes());
        }
    }
}

// Partial sums reach 200,000, which float16 cannot hold. MegEngine's default mode overflows.
TEST(ReducePrecision, HalvesAccumulateInFloat32InEveryMode) {  // C32VsC16
    const Shape half = {1, 32, 100000, 2}, target = {1, 32, 1, 1};
    const Array x = evaluate("concat",
                             {Array::repeating(NDOPS_FLOAT16, half, {0, 2.5, 1.5, 0}),
                              Array::repeating(NDOPS_FLOAT16, half, {-2, 0, -0.5, -1})},
                             {0}, NDOPS_FLOAT16);
    const Values total(32, 25000), rounded(32, 24992);
    EXPECT_TRUE(holds(reduceTo(kSum, cast(x, NDOPS_FLOAT32), target), total));
    EXPECT_TRUE(holds(reduceTo(kSum, x, target, kToFloat32), total));
    EXPECT_TRUE(holds(reduceTo(kSum, x, target, kToFloat16, NDOPS_FLOAT16), rounded));
    EXPECT_TRUE(holds(reduceTo(kSum, x, target, kLikeInput, NDOPS_FLOAT16), rounded));
}

TEST(ReducePrecision, HalvesAndIntegersReduceToFloat32) {  // AutoCheck
    const Shape shape = {22, 21};
    // Distinct, so that the extremes have derivatives, and exact in float16.
    const Array halves =
        Array::of(NDOPS_FLOAT16, shape,
                  tabulate(462, [](int64_t i) { return (i * 101 % 462 + 800) / 1024.0; }));
    const Array whole = Array::repeating(NDOPS_INT32, shape, {1, -1, 1, 1, 2, -1, 1, 1, 1, -1, 1});
    for (const Shape &target : {Shape{22, 1}, Shape{1, 1}}) {
        const Array dz = Array::random(NDOPS_FLOAT32, target, 2);
        for (Mode mode : {kSum, kMax, kMin, kProduct, kMean}) {
            SCOPED_TRACE(mode);
            const Array dx = evaluate("reduce_to_shape_bp", {halves, dz, asArray(target)},
                                      {mode, kToFloat32}, NDOPS_FLOAT16);
            EXPECT_TRUE(holds(dx, referenceGradient(mode, halves, dz), 1e-3));
            EXPECT_TRUE(holds(reduceTo(mode, halves, target, kToFloat32),
                              reference(mode, halves, target), 1e-5));
            EXPECT_TRUE(holds(reduceTo(mode, whole, target, kToFloat32),
                              reference(mode, whole, target), 1e-7));
        }
    }
}

TEST(ReducePrecision, AStoredPlanOutlivesItsContextAndRunsTwice) {  // CompSeqRecordLevel2
    const Array x = Array::vector(NDOPS_FLOAT16, {300}), z = Array::zeros(NDOPS_FLOAT32, {1});
    const Array target = asArray({1});
    const Plan plan(ndops_plan_create(ndops_op_hash("reduce_to_shape"),
                                      Context({x, target}).ints({kSumOfSquares, kToFloat32}).get(),
                                      nullptr));
    for (double value : {300.0, -0.5}) {
        x.assign({value});
        EXPECT_EQ(ndops_plan_run(plan.get(), Context({x, target}, {z}).get()), kOk);
        EXPECT_TRUE(holds(z, {value * value}));
    }
}

}  // namespace
