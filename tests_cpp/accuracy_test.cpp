// Reductions that a plain running sum gets wrong, and NaN.
#include <cmath>

#include "support/support.h"

namespace {

TEST(Accuracy, MeanOfFloat16OnesIsOneThoughTheirTotalOverflows) {
    const Array ones = Array::full(NDOPS_FLOAT16, {400, 400}, 1);
    const Array byNumber = Array::scalar(NDOPS_FLOAT16), byName = Array::scalar(NDOPS_FLOAT16);
    legacy::reduceFloat(reduce_float::kMean, ones, byNumber);
    EXPECT_TRUE(holds(byNumber, {1}));
    EXPECT_EQ(Context({ones}, {byName}).run("reduce_mean"), kOk);
    EXPECT_TRUE(holds(byName, {1}));
}

TEST(Accuracy, Float32SumKeepsGrowingPastTwoToThe24) {
    const Array ones = Array::full(NDOPS_FLOAT32, {20'000'000}, 1);
    const Array byNumber = Array::scalar(NDOPS_FLOAT32), byName = Array::scalar(NDOPS_FLOAT32);
    legacy::reduceSame(reduce_same::kSum, ones, byNumber);
    EXPECT_TRUE(holds(byNumber, {20'000'000}));
    EXPECT_EQ(Context({ones}, {byName}).run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(byName, {20'000'000}));
}

TEST(Accuracy, Float32SumKeepsGrowingAlongAnOuterAxis) {
    const Array ones = Array::full(NDOPS_FLOAT32, {20'000'000, 2}, 1);
    const Array byNumber = Array::zeros(NDOPS_FLOAT32, {2}),
                byName = Array::zeros(NDOPS_FLOAT32, {2});
    legacy::reduceSame2(reduce_same::kSum, ones, byNumber, axes({0}));
    EXPECT_TRUE(holds(byNumber, {20'000'000, 20'000'000}));
    EXPECT_EQ(Context({ones}, {byName}).ints({0}).run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(byName, {20'000'000, 20'000'000}));
}

// Both routes to a whole-array statistic give `expected`.
void expectStatistic(int number, const char *name, const Array &x, int dtype, double expected,
                     double tolerance) {
    const Array byNumber = Array::scalar(dtype), byName = Array::scalar(dtype);
    legacy::summaryStatsScalar(number, x, byNumber, false);
    EXPECT_TRUE(holds(byNumber, {expected}, tolerance));
    EXPECT_EQ(Context({x}, {byName}).run(name), kOk);
    EXPECT_TRUE(holds(byName, {expected}, tolerance));
}

TEST(Accuracy, Float32StandardDeviationHoldsAtAHundredMillionElements) {
    const Array x = Array::repeating(NDOPS_FLOAT32, {100'000'000}, {1, 2, 3, 4, 5});
    const double twoUlps = 0x1p-22;
    expectStatistic(summary_stats::kStandardDeviation, "reduce_stdev", x, NDOPS_FLOAT32,
                    std::sqrt(2.0), twoUlps);
}

TEST(Accuracy, Float16VarianceDoesNotOverflow) {
    const Array x = Array::repeating(NDOPS_FLOAT16, {100'000}, {-1, 1});
    expectStatistic(summary_stats::kVariance, "reduce_variance", x, NDOPS_FLOAT16, 1, 0);
}

TEST(Accuracy, VarianceSurvivesALargeMean) {
    const Array x = Array::repeating(NDOPS_FLOAT64, {100'000}, {1e9 - 1, 1e9 + 1});
    // A stable method is off by about epsilon * mean; a sum of squares, by epsilon * mean^2.
    const double tolerance = 0x1p-52 * 1e9;
    expectStatistic(summary_stats::kVariance, "reduce_variance", x, NDOPS_FLOAT64, 1, tolerance);
}

TEST(NotANumber, WinsArgmaxAlongEitherAxis) {
    const Array x = floats({2, 3}, {2, 9, 4, NAN, 1, 7});
    const Values expected[] = {{1, 0, 1}, {1, 0}};
    for (int axis : {0, 1}) {
        const Shape shape = {x.shape()[1 - axis]};
        const Array byNumber = Array::zeros(NDOPS_INT64, shape),
                    byName = Array::zeros(NDOPS_INT64, shape);
        legacy::indexReduce(index_reduce::kMax, x, byNumber, Array::scalar(NDOPS_INT32, axis));
        EXPECT_TRUE(holds(byNumber, expected[axis]));
        EXPECT_EQ(Context({x}, {byName}).ints({axis}).run("argmax"), kOk);
        EXPECT_TRUE(holds(byName, expected[axis]));
    }
}

TEST(NotANumber, TheFirstOfSeveralWinsInALongArray) {
    const Array x = Array::full(NDOPS_FLOAT32, {1'000'000}, INFINITY);
    x.view({3}, {200'003}, 500'001).assign({NAN, NAN, NAN});
    const Array position = Array::scalar(NDOPS_INT64), largest = Array::scalar(NDOPS_FLOAT32);
    legacy::indexReduceScalar(index_reduce::kMax, x, position);
    EXPECT_TRUE(holds(position, {500'001}));
    legacy::reduceSame(reduce_same::kMax, x, largest);
    EXPECT_TRUE(holds(largest, {NAN}));
}

}  // namespace
