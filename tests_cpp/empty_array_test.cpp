#include <cmath>

#include "support/support.h"

namespace {

class EmptyArray : public testing::Test {
  protected:
    const Array empty = Array::zeros(NDOPS_FLOAT32, {3, 0});
    const Array result = Array::scalar(NDOPS_FLOAT32, 7);
};

TEST_F(EmptyArray, LegacyReductionsGiveTheValueOfNoTerms) {
    legacy::reduceSame(reduce_same::kSum, empty, result);
    EXPECT_TRUE(holds(result, {0}));
    legacy::reduceSame(reduce_same::kProd, empty, result);
    EXPECT_TRUE(holds(result, {1}));
    legacy::reduceFloat(reduce_float::kMean, empty, result);
    EXPECT_TRUE(holds(result, {NAN}));
    legacy::reduce3(reduce3::kDot, empty, empty, result);
    EXPECT_TRUE(holds(result, {0}));
}

TEST_F(EmptyArray, CustomReductionsGiveTheValueOfNoTerms) {
    const std::pair<const char *, double> cases[] = {
        {"reduce_sum", 0}, {"reduce_prod", 1}, {"reduce_mean", NAN}};
    for (const auto &[op, expected] : cases) {
        EXPECT_EQ(Context({empty}, {result}).run(op), kOk);
        EXPECT_TRUE(holds(result, {expected})) << op;
    }
}

TEST_F(EmptyArray, ProductOfEachEmptyRowIsOne) {
    const Array byNumber = Array::zeros(NDOPS_FLOAT32, {3}),
                byName = Array::zeros(NDOPS_FLOAT32, {3});
    legacy::reduceSame2(reduce_same::kProd, empty, byNumber, axes({1}));
    EXPECT_TRUE(holds(byNumber, {1, 1, 1}));
    EXPECT_EQ(Context({empty}, {byName}).ints({1}).run("reduce_prod"), kOk);
    EXPECT_TRUE(holds(byName, {1, 1, 1}));
}

TEST_F(EmptyArray, SoftmaxIsEmptyToo) {
    const ShapeList shapes = RawCall({empty}).inferFromValues("softmax");
    EXPECT_EQ(shapeOf(getShape(shapes.get(), 0)), (Shape{3, 0}));
    EXPECT_EQ(Context({empty}, {Array::zeros(NDOPS_FLOAT32, {3, 0})}).run("softmax"), kOk);
}

TEST_F(EmptyArray, CastNeedsNoData) {  // Test_empty_cast_1
    const Array x = Array::zeros(NDOPS_BOOL, {1, 0, 2}), z = Array::zeros(NDOPS_INT64, {1, 0, 2});
    ASSERT_EQ(x.data(), nullptr);
    EXPECT_EQ(Context().rawInput(0, x).rawOutput(0, z).ints({NDOPS_INT64}).run("cast"), kOk);
}

TEST_F(EmptyArray, NeedsNoBuffer) {
    const Operand bare = {nullptr, empty.info()};
    legacy::pairwiseTransform(pairwise::kAdd, bare, bare, bare);
    legacy::transformStrict(transform_strict::kExp, bare, bare);
    EXPECT_EQ(lastErrorCode(), 0);
    EXPECT_EQ(Context({bare, bare}, {bare}).run("add"), kOk);
}

TEST_F(EmptyArray, MayHaveRankZero) {
    const int64_t info[] = {0, dtypeBits(NDOPS_FLOAT32) | kEmptyBit, 1, 'c'};
    legacy::reduceSame(reduce_same::kSum, {nullptr, info}, result);
    EXPECT_TRUE(holds(result, {0}));
}

TEST_F(EmptyArray, MatmulOverNoTermsIsZero) {
    const Array z = Array::full(NDOPS_FLOAT32, {3, 2}, 7);
    EXPECT_EQ(Context({empty, Array::zeros(NDOPS_FLOAT32, {0, 2})}, {z}).run("matmul"), kOk);
    EXPECT_TRUE(holds(z, Values(6, 0)));
}

}  // namespace
