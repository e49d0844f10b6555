// Order, strides, alignment and overlap never change an answer.
#include "support/support.h"

namespace {

TEST(Layout, MatmulWritesIntoASliceOfAColumnMajorArray) {
    const Array parent = Array::zeros(NDOPS_FLOAT32, {2, 3, 1}, 'f');
    const Array slice = parent.view({3, 1}, {2, 6});
    const Context context({Array::counting(NDOPS_FLOAT32, {3, 2}), floats({2, 1}, {1, 10})},
                          {slice});
    EXPECT_EQ(context.run("matmul"), kOk);
    EXPECT_TRUE(holds(slice, {21, 43, 65}));
    EXPECT_TRUE(holds(parent.view({6}, {1}), {21, 0, 43, 0, 65, 0}));
}

TEST(Layout, InputsMayHaveNegativeAndZeroStrides) {
    const Array x = Array::counting(NDOPS_FLOAT32, {4}), z = Array::zeros(NDOPS_FLOAT32, {4});
    legacy::pairwiseTransform(pairwise::kMultiply, x.view({4}, {-1}, 3), x.view({4}, {0}, 1), z);
    EXPECT_TRUE(holds(z, {8, 6, 4, 2}));
}

TEST(Layout, StridesOutrankAWrongElementwiseStride) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), z = Array::scalar(NDOPS_FLOAT32);
    const int64_t leftColumnsClaimingToBeDense[] = {2, 2,  2, 3, 1, dtypeBits(NDOPS_FLOAT32),
                                                    1, 'c'};
    legacy::reduceSame(reduce_same::kSum, {x.buffer(), leftColumnsClaimingToBeDense}, z);
    EXPECT_TRUE(holds(z, {1 + 2 + 4 + 5}));
}

TEST(Layout, DataNeedNotBeAligned) {
    const int64_t length = 1000;
    const Array bytes = Array::zeros(NDOPS_INT8, {8 * length + 1});
    const Array x(NDOPS_FLOAT64, Buffer(dbCreateView(bytes.buffer(), 8 * length, 1)),
                  shapeInfo(NDOPS_FLOAT64, {length}, {1}));
    x.assign(tabulate(length, [](int64_t i) { return i; }));
    legacy::pairwiseTransform(pairwise::kAdd, x, x, x);
    EXPECT_TRUE(holds(x, tabulate(length, [](int64_t i) { return 2 * i; })));

    const Array sum = Array::scalar(NDOPS_FLOAT64);
    legacy::reduceSame(reduce_same::kSum, x, sum);
    EXPECT_TRUE(holds(sum, {length * (length - 1)}));
}

TEST(Layout, RankMayBe32) {
    Shape shape(32, 1);
    shape.front() = 2;
    shape.back() = 3;
    const Array z = Array::zeros(NDOPS_FLOAT32, {2});
    legacy::reduceSame2(reduce_same::kSum, Array::counting(NDOPS_FLOAT32, shape, 'f'), z,
                        axes({31}));
    EXPECT_TRUE(holds(z, {6, 15}));
}

TEST(Overlap, OutputShiftedAlongItsInputSeesTheOldValues) {
    const int64_t length = 100'000;
    const Array x = Array::counting(NDOPS_FLOAT32, {length + 1});
    const Array ahead = x.view({length}, {1}, 1);
    legacy::scalar(scalar::kMultiply, x.view({length}, {1}), Array::scalar(NDOPS_FLOAT32, 2),
                   ahead);
    EXPECT_TRUE(holds(ahead, tabulate(length, [](int64_t i) { return 2 * (i + 1); })));
}

TEST(Overlap, MatrixMayBeAddedToItsOwnTranspose) {
    const int64_t side = 150;
    const Array x = Array::counting(NDOPS_FLOAT32, {side, side});
    EXPECT_EQ(Context({x, x.view({side, side}, {1, side})}, {x}).run("add"), kOk);
    EXPECT_TRUE(holds(x, tabulate(side * side, [](int64_t i) {
                          return (side + 1) * (i / side + i % side) + 2;
                      })));
}

TEST(Overlap, RowMayBeSubtractedFromItsOwnMatrix) {
    const Array x = Array::counting(NDOPS_FLOAT32, {3, 2});
    legacy::broadcast(broadcast::kSubtract, x, x.view({2}, {1}), x, axes({1}));
    EXPECT_TRUE(holds(x, {0, 0, 2, 2, 4, 4}));
}

TEST(Overlap, MatrixMayBeSquaredOrTransposedOntoItself) {
    const Array x = floats({2, 2}, {1, 2, 3, 4});
    EXPECT_EQ(Context({x, x}, {x}).run("matmul"), kOk);
    EXPECT_TRUE(holds(x, {7, 10, 15, 22}));
    EXPECT_EQ(Context({x}, {x}).run("transpose"), kOk);
    EXPECT_TRUE(holds(x, {7, 15, 10, 22}));
}

TEST(Overlap, ReductionMayWriteIntoItsInput) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 2});
    legacy::reduceSame2(reduce_same::kSum, x, x.view({2}, {1}, 2), axes({1}));
    EXPECT_TRUE(holds(x, {1, 2, 3, 7}));
}

}  // namespace
