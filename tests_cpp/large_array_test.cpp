// Arrays of more than 2^31 elements. Each test needs 2.2 GB of memory at most.
#include "support/support.h"

namespace {

class LargeArray : public testing::Test {
  protected:
    static constexpr int64_t kRows = 2'200'000, kColumns = 1000;

    Array row(int64_t index) const { return matrix.view({kColumns}, {1}, index * kColumns); }

    static void addOne(const Array &x) {
        legacy::scalar(scalar::kAdd, x, Array::scalar(NDOPS_INT8, 1), x);
    }

    static double sumOf(const Array &x) {
        const Array sum = Array::scalar(NDOPS_INT64, -1);
        legacy::reduceSame(reduce_same::kSum, x, sum);
        return sum.value();
    }

    const Array matrix = Array::zeros(NDOPS_INT8, {kRows, kColumns});
};

TEST_F(LargeArray, LateRowsHaveTheirOwnAddresses) {
    addOne(row(kRows - 1));
    EXPECT_EQ(static_cast<int8_t *>(matrix.data())[2'199'999'000], 1);
    EXPECT_EQ(sumOf(row(kRows - 1)), 1000);
    EXPECT_EQ(sumOf(row(kRows - 2)), 0);
    EXPECT_EQ(sumOf(row(0)), 0);
}

TEST_F(LargeArray, TadOffsetsExceed32Bits) {
    int axis = 1;
    const TadPack rows(tadOnlyShapeInfo(matrix.info(), &axis, 1));
    ASSERT_EQ(getNumberOfTads(rows.get()), kRows);
    EXPECT_EQ(getPrimaryOffsets(rows.get())[kRows - 1], 2'199'999'000);
}

TEST_F(LargeArray, OpsReachEveryElement) {
    addOne(row(kRows - 1));
    addOne(matrix);
    EXPECT_TRUE(holds(row(0), Values(kColumns, 1)));
    EXPECT_TRUE(holds(row(kRows - 1), Values(kColumns, 2)));
    EXPECT_EQ(sumOf(matrix), 2'200'001'000);

    const Array position = Array::scalar(NDOPS_INT64);
    legacy::indexReduceScalar(index_reduce::kMax, matrix, position);
    EXPECT_TRUE(holds(position, {2'199'999'000}));
}

}  // namespace
