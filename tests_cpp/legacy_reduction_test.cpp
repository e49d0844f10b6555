// The reduce, index-reduce, reduce3 and summary-statistics entry points.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include <climits>
#include <cmath>

#include "support/support.h"

namespace {

Array oneToTwentyFive() {
    return Array::counting(NDOPS_FLOAT32, {5, 5});
}

TEST(Reduce, AveragesTheWholeArray) {  // ReduceTest_1
    const Array z = Array::scalar(NDOPS_FLOAT32, -1);
    legacy::reduceFloat(reduce_float::kMean, oneToTwentyFive(), z);
    EXPECT_TRUE(holds(z, {13}));
}

TEST(Reduce, SumsTheWholeArray) {  // ReduceTest_2
    const Array z = Array::scalar(NDOPS_FLOAT32, -1);
    legacy::reduceSame(reduce_same::kSum, oneToTwentyFive(), z);
    EXPECT_TRUE(holds(z, {325}));
}

TEST(Reduce, TellsWhetherAllElementsAreNonZero) {  // ReduceTest_3
    const Array z = Array::scalar(NDOPS_BOOL, false);
    legacy::reduceBool(reduce_bool::kAll, oneToTwentyFive(), z);
    EXPECT_TRUE(holds(z, {true}));
    legacy::reduceBool(reduce_bool::kAll, floats({3}, {1, 2, 0}), z);
    EXPECT_TRUE(holds(z, {false}));
}

TEST(Reduce, CountsNonZeroElements) {  // ReduceTest_4
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::reduceLong(reduce_long::kCountNonZero, floats({2, 3}, {1, 0, NAN, -0.0, 0.5, -2}), z);
    EXPECT_TRUE(holds(z, {4}));
}

TEST(Reduce, CountsElementsThatMatchACondition) {
    constexpr float kGreaterThan = 3;
    float condition[] = {20, 0, kGreaterThan};
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::reduceLong(reduce_long::kMatchCondition, oneToTwentyFive(), z, condition);
    EXPECT_TRUE(holds(z, {5}));
}

TEST(Reduce, AveragesIntegersAsFloats) {
    const Array z = Array::scalar(NDOPS_FLOAT64);
    legacy::reduceFloat(reduce_float::kMean, Array::vector(NDOPS_INT8, {127, 126}), z);
    EXPECT_TRUE(holds(z, {126.5}));
}

TEST(ReduceAlongAxes, GivesOneResultWhenAllAreListed) {  // ReduceTest_5, ReduceTest_7 to 9
    const Array x = oneToTwentyFive(), both = axes({0, 1});
    const Array real = Array::scalar(NDOPS_FLOAT32), count = Array::scalar(NDOPS_INT64);
    const Array truth = Array::scalar(NDOPS_BOOL);
    legacy::reduceLong2(reduce_long::kCountNonZero, x, count, both);
    EXPECT_TRUE(holds(count, {25}));
    legacy::reduceFloat2(reduce_float::kMean, x, real, both);
    EXPECT_TRUE(holds(real, {13}));
    legacy::reduceSame2(reduce_same::kSum, x, real, both);
    EXPECT_TRUE(holds(real, {325}));
    legacy::reduceBool2(reduce_bool::kAll, x, truth, both);
    EXPECT_TRUE(holds(truth, {true}));
}

TEST(ReduceAlongAxes, CountsWithinEachRow) {  // ReduceTest_6
    const Array z = Array::full(NDOPS_INT64, {3}, -1);
    legacy::reduceLong2(reduce_long::kCountNonZero, floats({3, 3}, {1, 2, 3, 0, 5, 6, 0, 0, 9}), z,
                        axes({1}));
    EXPECT_TRUE(holds(z, {3, 2, 1}));
}

TEST(ReduceAlongAxes, TakesThemInAnyOrderAndFromTheEnd) {
    for (const Values &list : {Values{0, 2}, Values{2, 0}, Values{-1, -3}}) {
        const Array z = Array::zeros(NDOPS_FLOAT32, {3});
        legacy::reduceSame2(reduce_same::kSum, Array::counting(NDOPS_FLOAT32, {2, 3, 2}), z,
                            axes(list));
        EXPECT_TRUE(holds(z, {18, 26, 34})) << testing::PrintToString(list);
    }
}

TEST(ReduceAlongAxes, TakesNoneOrIntMaxAsTheWholeArray) {
    for (const Values &list : {Values{}, Values{INT_MAX}}) {
        const Array z = Array::scalar(NDOPS_FLOAT32);
        legacy::reduceSame2(reduce_same::kSum, oneToTwentyFive(), z, axes(list));
        EXPECT_TRUE(holds(z, {325})) << testing::PrintToString(list);
    }
}

TEST(ReduceAlongAxes, AcceptsAnyOutputOfTheRightLength) {
    for (const Shape &shape : {Shape{2}, Shape{2, 1}, Shape{1, 2}}) {
        const Array z = Array::zeros(NDOPS_FLOAT32, shape);
        legacy::reduceSame2(reduce_same::kMax, Array::counting(NDOPS_FLOAT32, {2, 3}), z,
                            axes({1}));
        EXPECT_TRUE(holds(z, {3, 6})) << testing::PrintToString(shape);
    }
}

TEST(IndexReduce, FindsTheLargestElement) {  // ExecIndexReduce_1
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::indexReduceScalar(index_reduce::kMax, floats({5}, {3, -9, 1, 8, 8}), z);
    EXPECT_TRUE(holds(z, {3}));
}

TEST(IndexReduce, FindsTheLargestMagnitude) {  // Test_IAMax_1
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::indexReduceScalar(index_reduce::kAbsoluteMax, floats({4}, {0.5, 0.25, -0.75, 0}), z);
    EXPECT_TRUE(holds(z, {2}));
}

TEST(IndexReduce, IgnoresTheAxesForAScalarOutput) {  // ExecIndexReduce_2
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::indexReduce(index_reduce::kMax, oneToTwentyFive(), z, Array::scalar(NDOPS_INT32, 0));
    EXPECT_TRUE(holds(z, {24}));
}

TEST(IndexReduce, CountsPositionsInRowMajorOrder) {
    const Array x = Array::of(NDOPS_FLOAT32, {2, 3}, {0, 0, 9, 9, 0, 0}, 'f');
    const Array z = Array::scalar(NDOPS_INT64, -1);
    legacy::indexReduceScalar(index_reduce::kMax, x, z);
    EXPECT_TRUE(holds(z, {2}));
}

TEST(IndexReduce, WritesOnlyFourBytesToAnInt32Output) {
    const Array pair = Array::full(NDOPS_INT32, {2}, -1);
    legacy::indexReduceScalar(index_reduce::kMax, oneToTwentyFive(), pair.view({}, {}));
    EXPECT_TRUE(holds(pair, {24, -1}));
}

TEST(Reduce3, EveryEntryPointGivesTheWholeDotProduct) {  // Reduce3Test_1 to 4
    const Array x = oneToTwentyFive(), y = Array::full(NDOPS_FLOAT32, {5, 5}, 4);
    const Array results = Array::zeros(NDOPS_FLOAT32, {4});
    legacy::reduce3(reduce3::kDot, x, y, results.view({}, {}, 0));
    legacy::reduce3Scalar(reduce3::kDot, x, y, results.view({}, {}, 1));
    legacy::reduce3Tad(reduce3::kDot, x, y, results.view({}, {}, 2), axes({0, 1}));
    legacy::reduce3All(reduce3::kDot, x, y, results.view({}, {}, 3), axes({0, 1}));
    EXPECT_TRUE(holds(results, {1300, 1300, 1300, 1300}));
}

TEST(Reduce3, PairsTadsEachByItsOwnStrides) {
    const Array y = Array::of(NDOPS_FLOAT32, {2, 3}, {1, 10, 100, 0, 0, 1}, 'f');
    const Array z = Array::zeros(NDOPS_FLOAT32, {2});
    legacy::reduce3Tad(reduce3::kDot, Array::counting(NDOPS_FLOAT32, {2, 3}), y, z, axes({1}));
    EXPECT_TRUE(holds(z, {321, 6}));
}

TEST(Reduce3, MeetsEachTadWithAShorterOperand) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2});
    legacy::reduce3Tad(reduce3::kDot, Array::counting(NDOPS_FLOAT32, {2, 3}),
                       floats({3}, {1, 10, 100}), z, axes({1}));
    EXPECT_TRUE(holds(z, {321, 654}));
}

TEST(Reduce3, AllMeetsEveryTadWithEveryOther) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    legacy::reduce3All(reduce3::kDot, Array::counting(NDOPS_FLOAT32, {2, 2}),
                       floats({3, 2}, {1, 0, 0, 1, 10, 100}), z, axes({1}));
    EXPECT_TRUE(holds(z, {1, 2, 210, 3, 4, 430}));
}

TEST(Reduce3, CosineSimilarityOfZerosIsNaN) {  // Test_Reduce3_EdgeCase
    const Array zeros = Array::zeros(NDOPS_FLOAT32, {3, 4, 5}),
                z = Array::zeros(NDOPS_FLOAT32, {5});
    legacy::reduce3Tad(reduce3::kCosineSimilarity, zeros, zeros, z, axes({0, 1}));
    EXPECT_TRUE(holds(z, Values(5, NAN)));
}

TEST(SummaryStats, EveryEntryPointGivesTheWholeVariance) {  // SummaryStatsScalarTest_1 to 3
    for (int dtype : {NDOPS_FLOAT32, NDOPS_FLOAT64}) {
        const Array x = Array::of(dtype, {2, 4}, {2, 4, 4, 4, 5, 5, 7, 9});
        const Array results = Array::zeros(dtype, {3});
        const int op = summary_stats::kVariance;
        legacy::summaryStatsScalar(op, x, results.view({}, {}, 0), false);
        legacy::summaryStats(op, x, results.view({}, {}, 1), false);
        legacy::summaryStatsTad(op, x, results.view({}, {}, 2), axes({0, 1}), false);
        EXPECT_TRUE(holds(results, {4, 4, 4})) << "dtype " << dtype;
    }
}

TEST(SummaryStats, CorrectsTheBiasOfEachRow) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2});
    legacy::summaryStatsTad(summary_stats::kStandardDeviation, floats({2, 3}, {1, 2, 3, 0, 10, 20}),
                            z, axes({1}), true);
    EXPECT_TRUE(holds(z, {1, 10}));
}

TEST(SummaryStats, VarianceOfOneElementIsZero) {
    const Array z = Array::scalar(NDOPS_FLOAT32, -1);
    legacy::summaryStatsScalar(summary_stats::kVariance, floats({1}, {5}), z, true);
    EXPECT_TRUE(holds(z, {0}));
}

}  // namespace
