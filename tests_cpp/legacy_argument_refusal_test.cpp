// Dtypes and extra parameters that only some legacy families refuse.
#include "support/support.h"

namespace {

class LegacyArgumentRefusal : public testing::Test {
  protected:
    void TearDown() override {
        for (const Array *output : {&reals, &shorts, &bools}) EXPECT_TRUE(holds(*output, {7}));
        legacy::pairwiseTransform(pairwise::kAdd, x, x, reals);
        EXPECT_TRUE(holds(reals, {6}));
    }

    const Array x = Array::scalar(NDOPS_FLOAT32, 3);
    const Array reals = Array::scalar(NDOPS_FLOAT32, 7);
    const Array shorts = Array::scalar(NDOPS_INT16, 7);
    const Array bools = Array::scalar(NDOPS_BOOL, 7);
};

TEST_F(LegacyArgumentRefusal, ComparisonIntoNumbers) {
    legacy::pairwiseTransformBool(comparison::kEqualTo, x, x, shorts);
    EXPECT_TRUE(refusedNaming({"execPairwiseTransformBool", "int16"}));
    legacy::scalarBool(comparison::kEqualTo, x, x, shorts);
    EXPECT_TRUE(refusedNaming({"execScalarBool", "int16"}));
    legacy::broadcastBool(comparison::kEqualTo, x, x, shorts, axes({}));
    EXPECT_TRUE(refusedNaming({"execBroadcastBool", "int16"}));
}

TEST_F(LegacyArgumentRefusal, MixedDtypesWhereLibnd4jRefusesThem) {
    const Array y = Array::scalar(NDOPS_FLOAT64, 3);
    legacy::pairwiseTransformBool(comparison::kEqualTo, x, y, bools);
    EXPECT_TRUE(refusedNaming({"execPairwiseTransformBool", "float64"}));
    legacy::scalar(scalar::kAdd, x, y, reals);
    EXPECT_TRUE(refusedNaming({"execScalar", "float64"}));
    legacy::scalarBool(comparison::kEqualTo, x, y, bools);
    EXPECT_TRUE(refusedNaming({"execScalarBool", "float64"}));
}

TEST_F(LegacyArgumentRefusal, TransformIntoTheWrongKindOfDtype) {
    legacy::transformFloat(transform_float::kSqrt, x, shorts);
    EXPECT_TRUE(refusedNaming({"execTransformFloat", "int16"}));
    legacy::transformBool(transform_bool::kIsPositive, x, shorts);
    EXPECT_TRUE(refusedNaming({"execTransformBool", "int16"}));
}

TEST_F(LegacyArgumentRefusal, StrictTransformOfIntegers) {
    legacy::transformStrict(transform_strict::kExp, shorts, shorts);
    EXPECT_TRUE(refusedNaming({"execTransformStrict", "int16"}));
}

TEST_F(LegacyArgumentRefusal, ReductionIntoTheWrongKindOfDtype) {
    legacy::reduceFloat(reduce_float::kMean, x, shorts);
    EXPECT_TRUE(refusedNaming({"execReduceFloat", "int16"}));
    legacy::reduceBool(reduce_bool::kAny, x, shorts);
    EXPECT_TRUE(refusedNaming({"execReduceBool", "int16"}));
    legacy::reduceLong(reduce_long::kCountNonZero, x, reals);
    EXPECT_TRUE(refusedNaming({"execReduceLong", "float32"}));
    legacy::indexReduceScalar(index_reduce::kMax, x, reals);
    EXPECT_TRUE(refusedNaming({"execIndexReduceScalar", "float32"}));
    legacy::reduce3(reduce3::kDot, x, x, shorts);
    EXPECT_TRUE(refusedNaming({"execReduce3", "int16"}));
    legacy::summaryStats(summary_stats::kVariance, x, shorts, false);
    EXPECT_TRUE(refusedNaming({"execSummaryStats", "int16"}));
}

TEST_F(LegacyArgumentRefusal, NullExtraParamsForAnOpThatNeedsThem) {
    legacy::pairwiseTransform(pairwise::kAxpy, x, x, reals);
    EXPECT_TRUE(refusedNaming({"execPairwiseTransform", "extraParams"}));
    legacy::transformSame(transform_same::kClipByValue, x, reals);
    EXPECT_TRUE(refusedNaming({"execTransformSame", "extraParams"}));
}

TEST_F(LegacyArgumentRefusal, UnknownConditionMode) {
    const Array count = Array::scalar(NDOPS_INT64, 7);
    float condition[] = {0, 0, 16};
    legacy::reduceLong(reduce_long::kMatchCondition, x, count, condition);
    EXPECT_TRUE(refusedNaming({"execReduceLong", "16"}));
    EXPECT_TRUE(holds(count, {7}));
}

}  // namespace
