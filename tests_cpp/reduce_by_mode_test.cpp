// reduce_axis and reduce_to_shape, with their gradients.
// A trailing comment names the MegEngine test whose scenario a test covers.
#include <cmath>

#include "support/reduction.h"
#include "support/support.h"

namespace {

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
