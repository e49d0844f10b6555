// calculateOutputShapes, from shapes alone, and calculateOutputShapes2, which also sees values.
#include "support/support.h"

namespace {

using Infos = std::vector<Words>;

Words dense(int dtype, const Shape &shape) {
    return shapeInfo(dtype, shape, denseStrides(shape));
}

Infos infosIn(const ShapeList &list) {
    if (!list) throw std::runtime_error(lastErrorMessage());
    Infos infos;
    for (int64_t i = 0; i < getShapeListSize(list.get()); i++)
        infos.push_back(wordsOf(getShape(list.get(), i)));
    return infos;
}

TEST(ShapeInference, NeedsNoDataForAnOpThatOnlyNeedsShapes) {
    const Words a = dense(NDOPS_FLOAT32, {5, 2}), b = dense(NDOPS_FLOAT32, {5, 3});
    RawCall call({{nullptr, a.data()}, {nullptr, b.data()}});
    call.ints = {1, 0};  // Transpose the first operand.
    EXPECT_EQ(infosIn(call.inferFromShapes("matmul")), Infos{dense(NDOPS_FLOAT32, {2, 3})});
}

// TestShapeExposure1, CalculateOutputShapeTests_1, CalculateOutputShapeTests_2
TEST(ShapeInference, ConvolutionInSameModeKeepsTheImageSize) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {1, 2, 5, 4});
    const Array weights = Array::zeros(NDOPS_FLOAT32, {2, 2, 2, 3});
    RawCall call({x, weights});
    call.ints = {2, 2, 1, 1, 0, 0, 1, 1, 1};  // Window, strides, padding, dilation, same mode.
    const Infos expected{dense(NDOPS_FLOAT32, {1, 3, 5, 4})};
    EXPECT_EQ(infosIn(call.inferFromShapes("conv2d")), expected);
    EXPECT_EQ(infosIn(call.inferFromValues("conv2d")), expected);
}

TEST(ShapeInference, ComparisonBroadcastsToBool) {  // Test_Boolean_Broadcastables_1
    const Array x = Array::zeros(NDOPS_FLOAT64, {4, 1}), y = Array::zeros(NDOPS_FLOAT64, {4, 6});
    EXPECT_EQ(infosIn(RawCall({x, y}).inferFromValues("greater_equal")),
              Infos{dense(NDOPS_BOOL, {4, 6})});
}

TEST(ShapeInference, ReadsDtypeArguments) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {2, 3});
    RawCall call({x});
    call.dtypes = {NDOPS_UINT16};
    EXPECT_EQ(infosIn(call.inferFromValues("cast")), Infos{dense(NDOPS_UINT16, {2, 3})});
}

TEST(ShapeInference, ReadsAxesGivenAsAnInput) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {2, 3, 4}), outer = axes({0, 2});
    EXPECT_EQ(infosIn(RawCall({x, outer}).inferFromValues("reduce_sum")),
              Infos{dense(NDOPS_FLOAT32, {3})});
}

TEST(ShapeInference, CountsDistinctValuesForUnique) {
    const Array x = floats({5}, {4, 4, 1, 9, 1});
    EXPECT_EQ(infosIn(RawCall({x}).inferFromValues("unique")),
              (Infos{dense(NDOPS_FLOAT32, {3}), dense(NDOPS_INT64, {5})}));
}

TEST(ShapeInference, CountsPiecesForAStringSplit) {
    const Array x = Array::strings({2}, {"a b c", "d"}), space = Array::strings({}, {" "});
    EXPECT_EQ(infosIn(RawCall({x, space}).inferFromValues("compat_string_split")),
              (Infos{dense(NDOPS_INT64, {8}), dense(NDOPS_UTF8, {4})}));
}

TEST(ShapeInference, NeverReadsTheDataSlotOfAnEmptyInput) {
    const Array empty = Array::zeros(NDOPS_FLOAT32, {0, 3}), row = Array::zeros(NDOPS_FLOAT32, {3});
    RawCall call({empty, row});
    call.inputData[0] = junk<void>();
    const Words info = infosIn(call.inferFromValues("add")).at(0);
    EXPECT_EQ(shapeOf(info.data()), (Shape{0, 3}));
    EXPECT_EQ(extrasOf(info.data()), dtypeBits(NDOPS_FLOAT32) | kEmptyBit);
}

TEST(ShapeInferenceRefusal, OpThatNeedsValuesItWasNotGiven) {
    const Array x = floats({2}, {1, 2});
    EXPECT_EQ(RawCall({x}).inferFromShapes("unique"), nullptr);
    EXPECT_TRUE(refusedNaming({"unique"}));
}

TEST(ShapeInferenceRefusal, ShapesThatDoNotFit) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {2, 13}), y = Array::zeros(NDOPS_FLOAT32, {17, 2});
    EXPECT_EQ(RawCall({x, y}).inferFromShapes("matmul"), nullptr);
    EXPECT_TRUE(refusedNaming({"matmul", "13", "17"}));
    EXPECT_EQ(infosIn(RawCall({y, x}).inferFromShapes("matmul")),
              Infos{dense(NDOPS_FLOAT32, {17, 13})});
}

TEST(ShapeInferenceRefusal, ResultWhoseLengthOverflows) {
    const int64_t huge = int64_t{1} << 40;
    const Words column = dense(NDOPS_INT8, {huge, 1}), row = dense(NDOPS_INT8, {1, huge});
    EXPECT_EQ(RawCall({{nullptr, column.data()}, {nullptr, row.data()}}).inferFromShapes("add"),
              nullptr);
    EXPECT_TRUE(refusedNaming({"add", std::to_string(huge)}));
}

TEST(ShapeInferenceRefusal, WrongDtype) {
    const Array x = Array::zeros(NDOPS_INT16, {2});
    EXPECT_EQ(RawCall({x}).inferFromValues("softmax"), nullptr);
    EXPECT_TRUE(refusedNaming({"softmax", "int16"}));
}

TEST(ShapeInferenceRefusal, UnknownHash) {
    const Array x = floats({2}, {1, 2});
    const std::string hash = std::to_string(ndops_op_hash("no_such_op"));
    EXPECT_EQ(RawCall({x}).inferFromShapes("no_such_op"), nullptr);
    EXPECT_TRUE(refusedNaming({"calculateOutputShapes", hash}));
    EXPECT_EQ(RawCall({x}).inferFromValues("no_such_op"), nullptr);
    EXPECT_TRUE(refusedNaming({"calculateOutputShapes2", hash}));
}

TEST(ShapeInferenceRefusal, NullOrMalformedShapeInfo) {
    EXPECT_EQ(RawCall({Operand{nullptr, nullptr}}).inferFromShapes("softmax"), nullptr);
    EXPECT_TRUE(refusedNaming({"calculateOutputShapes", "null"}));
    for (const auto &[words, culprit] : malformedShapeInfos()) {
        EXPECT_EQ(RawCall({Operand{nullptr, words.data()}}).inferFromShapes("softmax"), nullptr);
        EXPECT_TRUE(refusedNaming({"calculateOutputShapes", culprit}));
    }
}

TEST(ShapeInferenceRefusal, IndexOutsideTheList) {
    const Array x = floats({2}, {1, 2});
    const ShapeList list = RawCall({x}).inferFromShapes("softmax");
    for (int64_t index : {-1, 1, 41}) {
        EXPECT_EQ(getShape(list.get(), index), nullptr);
        EXPECT_TRUE(refusedNaming({"getShape", std::to_string(index)}));
    }
    EXPECT_EQ(shapeOf(getShape(list.get(), 0)), Shape{2});
}

}  // namespace
