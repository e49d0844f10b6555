// Large elementwise ops and reductions work through blocks, and never copy a whole operand.
#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

class Scratch : public testing::Test {
  protected:
    static constexpr int64_t kSide = 2048;  // The smallest operand, of int8, takes 4 MB.

    static void expectBlockSized(const std::function<void()> &work) {
        EXPECT_LT(heapUseOf(work).peakBytes, 2'000'000);
    }

    static Array square(int dtype, double value) {
        return Array::full(dtype, {kSide, kSide}, value);
    }

    static Array transposed(int dtype, double value) {
        return square(dtype, value).view({kSide, kSide}, {1, kSide});
    }

    static Array everyOtherColumn(int dtype, double value) {
        return Array::full(dtype, {kSide, 2 * kSide}, value).view({kSide, kSide}, {2 * kSide, 2});
    }

    static testing::AssertionResult isAll(const Array &array, double value) {
        return holds(array, Values(lengthOf(array.shape()), value));
    }

    // Scratch is per thread, so the bound must not depend on the machine.
    const ThreadCount threads{2};
};

TEST_F(Scratch, StridedMixedDtypeLegacyAdd) {
    const Array x = transposed(NDOPS_INT8, 3), y = everyOtherColumn(NDOPS_FLOAT16, 0.5);
    const Array z = everyOtherColumn(NDOPS_FLOAT64, 0);
    expectBlockSized([&] { legacy::pairwiseTransform(pairwise::kAdd, x, y, z); });
    EXPECT_TRUE(isAll(z, 3.5));
}

TEST_F(Scratch, PairingArraysOfDifferentShapes) {
    const Array x = transposed(NDOPS_FLOAT32, 3);
    const Array y = square(NDOPS_FLOAT32, 2).view({kSide / 2, kSide * 2}, {1, kSide / 2});
    const Array z = Array::zeros(NDOPS_FLOAT32, {kSide * kSide});
    expectBlockSized([&] { legacy::pairwiseTransform(pairwise::kMultiply, x, y, z); });
    EXPECT_TRUE(isAll(z, 6));
}

TEST_F(Scratch, MixedDtypeBroadcastInPlace) {
    const Array x = everyOtherColumn(NDOPS_FLOAT32, 3), row = Array::full(NDOPS_INT16, {kSide}, 2);
    const Context context({x, row}, {x});
    expectBlockSized([&] { context.run("multiply"); });
    EXPECT_TRUE(isAll(x, 6));
}

TEST_F(Scratch, TransposingCast) {
    const Array x = transposed(NDOPS_BFLOAT16, 3), z = square(NDOPS_INT32, 0);
    expectBlockSized([&] { legacy::transformAny(transform_any::kAssign, x, z); });
    EXPECT_TRUE(isAll(z, 3));
}

TEST_F(Scratch, WideningReductionsOfAStridedArray) {
    const Array x = everyOtherColumn(NDOPS_INT8, 3), total = Array::scalar(NDOPS_INT64);
    expectBlockSized([&] { legacy::reduceSame(reduce_same::kSum, x, total); });
    EXPECT_TRUE(isAll(total, 3 * kSide * kSide));
    for (double axis : {0, 1}) {
        const Array means = Array::zeros(NDOPS_FLOAT64, {kSide});
        expectBlockSized(
            [&] { legacy::reduceFloat2(reduce_float::kMean, x, means, axes({axis})); });
        EXPECT_TRUE(isAll(means, 3));
    }
}

TEST_F(Scratch, ReductionWithMillionsOfResults) {
    const Array x = Array::full(NDOPS_FLOAT16, {2, kSide, kSide}, 3),
                z = transposed(NDOPS_FLOAT16, 0);
    expectBlockSized([&] { legacy::reduceSame2(reduce_same::kSum, x, z, axes({0})); });
    EXPECT_TRUE(isAll(z, 6));
}

TEST_F(Scratch, VarianceArgmaxAndDotOfStridedArrays) {
    const Array x = transposed(NDOPS_FLOAT16, 3), y = everyOtherColumn(NDOPS_FLOAT16, 2);
    const Array real = Array::scalar(NDOPS_FLOAT32, -1), position = Array::scalar(NDOPS_INT64, -1);
    expectBlockSized([&] { legacy::summaryStatsScalar(summary_stats::kVariance, y, real, false); });
    EXPECT_TRUE(isAll(real, 0));
    expectBlockSized([&] { legacy::indexReduceScalar(index_reduce::kMax, x, position); });
    EXPECT_TRUE(isAll(position, 0));
    expectBlockSized([&] { legacy::reduce3(reduce3::kDot, x, y, real); });
    EXPECT_TRUE(isAll(real, 6 * kSide * kSide));
}

}  // namespace
