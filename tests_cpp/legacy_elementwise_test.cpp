// The pairwise, broadcast, scalar and transform entry points.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include <cmath>

#include "support/support.h"

namespace {

TEST(Pairwise, AddsElementByElement) {  // ExecPairwise_1
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    legacy::pairwiseTransform(pairwise::kAdd, Array::counting(NDOPS_FLOAT32, {2, 3}),
                              floats({2, 3}, {10, 20, 30, 40, 50, 60}), z);
    EXPECT_TRUE(holds(z, {11, 22, 33, 44, 55, 66}));
}

TEST(Pairwise, AndsTwoBoolArrays) {  // ExecPairwise_2
    const Array z = Array::full(NDOPS_BOOL, {2, 2}, true);
    legacy::pairwiseTransformBool(comparison::kAnd, Array::of(NDOPS_BOOL, {2, 2}, {0, 0, 1, 1}),
                                  Array::of(NDOPS_BOOL, {2, 2}, {0, 1, 0, 1}), z);
    EXPECT_TRUE(holds(z, {0, 0, 0, 1}));
}

TEST(Pairwise, TakesAnyNonZeroByteAsTrue) {
    const Array z = Array::zeros(NDOPS_BOOL, {3});
    legacy::pairwiseTransformBool(comparison::kAnd, Array::vector(NDOPS_BOOL, {2, 255, 0}),
                                  Array::vector(NDOPS_BOOL, {1, 4, 8}), z);
    EXPECT_TRUE(holds(z, {1, 1, 0}));
}

TEST(Pairwise, ComputesMixedDtypesInThePromotedType) {  // Test_Mixed_Add_1
    const Array z = Array::zeros(NDOPS_FLOAT64, {3});
    legacy::pairwiseTransform(pairwise::kAdd, Array::vector(NDOPS_INT32, {1, -2, 16'777'217}),
                              Array::vector(NDOPS_FLOAT64, {0.5, 0.25, 0.125}), z);
    EXPECT_TRUE(holds(z, {1.5, -1.75, 16'777'217.125}));
}

TEST(Pairwise, PairsByRowMajorPositionWhenOnlyTheLengthsAgree) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {6});
    legacy::pairwiseTransform(pairwise::kMultiply, Array::counting(NDOPS_FLOAT32, {2, 3}, 'f'),
                              Array::counting(NDOPS_FLOAT32, {3, 2}, 'f'), z);
    EXPECT_TRUE(holds(z, {1, 4, 9, 16, 25, 36}));
}

TEST(Pairwise, RepeatsAScalarSecondOperand) {
    const Array x = floats({3}, {1, 2, 3});
    legacy::pairwiseTransform(pairwise::kAdd, x, Array::scalar(NDOPS_FLOAT32, 10), x);
    EXPECT_TRUE(holds(x, {11, 12, 13}));
}

TEST(Pairwise, ReadsExtraParamsInTheOutputsDtype) {
    const Array z = Array::zeros(NDOPS_FLOAT64, {2});
    double alpha = 0.5;
    legacy::pairwiseTransform(pairwise::kAxpy, Array::vector(NDOPS_FLOAT64, {2, 6}),
                              Array::vector(NDOPS_FLOAT64, {10, 20}), z, &alpha);
    EXPECT_TRUE(holds(z, {11, 23}));
}

TEST(Pairwise, IntegerDivisionNeverTraps) {
    const Array z = Array::full(NDOPS_INT32, {3}, 9);
    legacy::pairwiseTransform(pairwise::kDivide, Array::vector(NDOPS_INT32, {-7, 7, INT32_MIN}),
                              Array::vector(NDOPS_INT32, {2, 0, -1}), z);
    EXPECT_TRUE(holds(z, {-3, 0, INT32_MIN}));
}

TEST(Broadcast, SpansTheListedAxis) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 2}), y = floats({2}, {10, 20});
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 2});
    legacy::broadcast(broadcast::kAdd, x, y, z, axes({0}));
    EXPECT_TRUE(holds(z, {11, 12, 23, 24}));
    legacy::broadcast(broadcast::kAdd, x, y, z, axes({1}));
    EXPECT_TRUE(holds(z, {11, 22, 13, 24}));
    legacy::broadcast(broadcast::kSubtract, x, y, z, axes({-2}));
    EXPECT_TRUE(holds(z, {-9, -8, -17, -16}));
}

TEST(Broadcast, SpansSeveralAxes) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3, 2});
    legacy::broadcast(broadcast::kMultiply, Array::full(NDOPS_FLOAT32, {2, 3, 2}, 2),
                      Array::counting(NDOPS_FLOAT32, {2, 2}), z, axes({0, 2}));
    EXPECT_TRUE(holds(z, {2, 4, 2, 4, 2, 4, 6, 8, 6, 8, 6, 8}));
}

TEST(Broadcast, LaysAColumnAlongTheRowsWhenTheAxesSaySo) {  // ExecBroadcast_1
    const Array z = Array::zeros(NDOPS_FLOAT32, {3, 3});
    legacy::broadcast(broadcast::kAdd, Array::counting(NDOPS_FLOAT32, {3, 3}),
                      floats({3, 1}, {10, 20, 30}), z, axes({1}));
    EXPECT_TRUE(holds(z, {11, 22, 33, 14, 25, 36, 17, 28, 39}));
}

TEST(Broadcast, ComparesEachColumnWithAColumnOfHigherRank) {  // ExecBroadcast_2
    const Array z = Array::zeros(NDOPS_BOOL, {3, 3});
    legacy::broadcastBool(comparison::kEqualTo, Array::counting(NDOPS_FLOAT32, {3, 3}),
                          floats({3, 1}, {2, 4, 6}), z, axes({0}));
    EXPECT_TRUE(holds(z, {0, 1, 0, 1, 0, 0, 0, 0, 0}));
}

TEST(Scalar, MultipliesEveryElement) {  // ScalarTest_1
    const Array z = Array::zeros(NDOPS_FLOAT32, {5, 5});
    legacy::scalar(scalar::kMultiply, Array::counting(NDOPS_FLOAT32, {5, 5}),
                   Array::scalar(NDOPS_FLOAT32, -3), z);
    EXPECT_TRUE(holds(z, tabulate(25, [](int64_t i) { return -3 * (i + 1); })));
}

TEST(Scalar, ComparesEveryElement) {  // ScalarTest_2
    const Array z = Array::full(NDOPS_BOOL, {2, 3}, true);
    legacy::scalarBool(comparison::kGreaterThan, Array::counting(NDOPS_FLOAT32, {2, 3}),
                       Array::scalar(NDOPS_FLOAT32, 4), z);
    EXPECT_TRUE(holds(z, {0, 0, 0, 0, 1, 1}));
}

TEST(ScalarTad, TakesARankZeroScalarForASingleTad) {  // ScalarTadTest_1
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    const Array factor = Array::scalar(NDOPS_FLOAT32, 7), both = axes({0, 1});
    const TadPack tads(tadOnlyShapeInfo(x.info(), static_cast<int *>(both.data()), 2));
    const int64_t *info = getPrimaryShapeInfo(tads.get()), *offsets = getPrimaryOffsets(tads.get());
    execScalarTad(nullptr, scalar::kMultiply, SPREAD(x), SPREAD(z), SPREAD(factor), nullptr,
                  SPREAD(both), info, offsets, info, offsets);
    EXPECT_TRUE(holds(z, {7, 14, 21, 28, 35, 42}));
}

TEST(ScalarTad, AndsBoolsWithOneScalar) {  // ScalarTadTest_2
    const Array z = Array::full(NDOPS_BOOL, {2, 2}, true);
    legacy::scalarBoolTad(comparison::kAnd, Array::of(NDOPS_BOOL, {2, 2}, {0, 1, 1, 0}),
                          Array::scalar(NDOPS_BOOL, true), z, axes({0, 1}));
    EXPECT_TRUE(holds(z, {0, 1, 1, 0}));
}

TEST(ScalarTad, GivesEachTadItsOwnScalar) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    legacy::scalarTad(scalar::kMultiply, Array::counting(NDOPS_FLOAT32, {2, 3}),
                      floats({2}, {10, 100}), z, axes({1}));
    EXPECT_TRUE(holds(z, {10, 20, 30, 400, 500, 600}));
}

TEST(ScalarTad, ComputesTadsThatAreNotEvenlySpaced) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 2, 2});
    legacy::scalarTad(scalar::kAdd, Array::counting(NDOPS_FLOAT32, {2, 2, 2}),
                      floats({2}, {10, 20}), z, axes({0, 2}));
    EXPECT_TRUE(holds(z, {11, 12, 23, 24, 15, 16, 27, 28}));
}

TEST(Transform, TakesSquareRoots) {  // TransformTest_1
    const Array z = Array::zeros(NDOPS_FLOAT64, {2, 2});
    legacy::transformFloat(transform_float::kSqrt,
                           Array::of(NDOPS_FLOAT64, {2, 2}, {0, 2.25, 2, 625}), z);
    EXPECT_TRUE(holds(z, {0, 1.5, std::sqrt(2.0), 25}));
}

TEST(Transform, TakesSquareRootsOfIntegersAsFloats) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {3});
    legacy::transformFloat(transform_float::kSqrt, Array::vector(NDOPS_INT16, {9, 2, -1}), z);
    EXPECT_TRUE(holds(z, {3, std::sqrt(2.0f), NAN}));
}

TEST(Transform, Squares) {  // TransformTest_2
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 2});
    legacy::transformSame(transform_same::kSquare, floats({2, 2}, {-3, 0, 0.5, 25}), z);
    EXPECT_TRUE(holds(z, {9, 0, 0.25, 625}));
}

TEST(Transform, MarksPositiveElements) {  // TransformTest_3
    const Array z = Array::full(NDOPS_BOOL, {2, 2}, true);
    legacy::transformBool(transform_bool::kIsPositive, floats({2, 2}, {0.5, 0, -25, NAN}), z);
    EXPECT_TRUE(holds(z, {1, 0, 0, 0}));
}

TEST(Transform, TakesCosines) {  // TransformTest_4
    const Values angles = tabulate(25, [](int64_t i) { return 0.375 * (i - 8); });
    const Array z = Array::zeros(NDOPS_FLOAT64, {5, 5});
    legacy::transformStrict(transform_strict::kCosine, Array::of(NDOPS_FLOAT64, {5, 5}, angles), z);
    EXPECT_TRUE(holds(z, tabulate(25, [&](int64_t i) { return std::cos(angles[i]); }), 5e-16));
}

TEST(Transform, ReadsExtraParamsInTheInputsDtype) {
    const Array x = Array::vector(NDOPS_INT16, {-9, 0, 9});
    int16_t bounds[] = {-2, 5};
    legacy::transformSame(transform_same::kClipByValue, x, x, bounds);
    EXPECT_TRUE(holds(x, {-2, 0, 5}));
}

TEST(Transform, ConvertsBetweenEveryPairOfNumericDtypes) {
    const int dtypes[] = {NDOPS_FLOAT16, NDOPS_BFLOAT16, NDOPS_FLOAT32, NDOPS_FLOAT64,
                          NDOPS_INT8,    NDOPS_INT16,    NDOPS_INT32,   NDOPS_INT64,
                          NDOPS_UINT8,   NDOPS_UINT16,   NDOPS_UINT32,  NDOPS_UINT64};
    const Values values = {0, 1, 37, 127};
    for (int from : dtypes) {
        for (int to : dtypes) {
            const Array z = Array::full(to, {4}, 9);
            legacy::transformAny(transform_any::kAssign, Array::vector(from, values), z);
            EXPECT_TRUE(holds(z, values)) << "from dtype " << from << " to " << to;
        }
    }
}

TEST(Transform, SaturatesFloatsThatAnIntegerCannotHold) {
    const Array z = Array::full(NDOPS_INT8, {5}, 9);
    legacy::transformAny(transform_any::kAssign, floats({5}, {-1.9, 300, -1e30, INFINITY, NAN}), z);
    EXPECT_TRUE(holds(z, {-1, 127, -128, 127, 0}));
}

}  // namespace
