// Ops that measure, index and cut up arrays.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include "support/support.h"

namespace {

TEST(ShapeOf, InfersItsOutputWithoutData) {  // TestShapeExposure2
    const ShapeList shapes =
        RawCall({Array::zeros(NDOPS_FLOAT32, {1, 2, 5, 4})}).inferFromShapes("shape_of");
    ASSERT_EQ(getShapeListSize(shapes.get()), 1);
    EXPECT_EQ(shapeOf(getShape(shapes.get(), 0)), Shape{4});
}

TEST(ShapeOf, MeasuresStringsToo) {
    const Array x = Array::strings({1, 3}, {"a", "bc", ""});
    const Array shape = Array::zeros(NDOPS_INT64, {2}), size = Array::scalar(NDOPS_INT64);
    EXPECT_EQ(Context({x}, {shape}).run("shape_of"), kOk);
    EXPECT_EQ(Context({x}, {size}).run("size"), kOk);
    EXPECT_TRUE(holds(shape, {1, 3}));
    EXPECT_TRUE(holds(size, {3}));
}

TEST(Size, WritesAFloatOutput) {  // test_size_dtype_1
    const Array x = floats({3}, {9, 9, 9}), z = Array::scalar(NDOPS_FLOAT32);
    EXPECT_EQ(Context().rawInput(0, x).rawOutput(0, z).run("size"), kOk);
    EXPECT_TRUE(holds(z, {3}));
}

TEST(Squeeze, TurnsARowIntoAVector) {  // Test_Squeeze_1, CustomOpTest_1
    const Array x = Array::counting(NDOPS_FLOAT32, {1, 6}), z = Array::zeros(NDOPS_FLOAT32, {6});
    EXPECT_EQ(RawCall({x}, {z}).run("squeeze"), kOk);
    EXPECT_TRUE(holds(z, {1, 2, 3, 4, 5, 6}));
}

TEST(OutputReshape, LeavesTheCallersShapeInfoAlone) {  // Test_Inplace_Outputs_1
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    const Words before = wordsOf(z.info());
    EXPECT_EQ(RawCall({x}, {z}).run("test_output_reshape"), kOk);
    EXPECT_TRUE(holds(z, x.values()));
    EXPECT_EQ(wordsOf(z.info()), before);
}

TEST(Split, InfersItsOutputsFromTheValuesOfTheSizes) {  // TestShapeExposure3
    const Array x = Array::zeros(NDOPS_FLOAT32, {5, 30});
    const Array sizes = Array::vector(NDOPS_INT32, {4, 15, 11});
    RawCall call({x, sizes});
    call.ints = {1};
    const ShapeList shapes = call.inferFromValues("split_v");
    ASSERT_EQ(getShapeListSize(shapes.get()), 3);
    EXPECT_EQ(shapeOf(getShape(shapes.get(), 0)), (Shape{5, 4}));
    EXPECT_EQ(shapeOf(getShape(shapes.get(), 1)), (Shape{5, 15}));
    EXPECT_EQ(shapeOf(getShape(shapes.get(), 2)), (Shape{5, 11}));

    call.inferFromShapes("split_v");
    EXPECT_TRUE(refusedNaming({"split_v", "values of input 1"}));
}

TEST(Unstack, GivesEachRowAnOutput) {  // Test_Unstack_1
    const Array x = Array::counting(NDOPS_FLOAT64, {5, 5});
    std::vector<Array> rows;
    for (int row = 0; row < 5; row++) rows.push_back(Array::zeros(NDOPS_FLOAT64, {5}));
    RawCall call({x}, Operands(rows.begin(), rows.end()));
    call.ints = {0};
    EXPECT_EQ(call.run("unstack"), kOk);
    for (int row = 0; row < 5; row++) {
        EXPECT_TRUE(holds(rows[row], tabulate(5, [&](int64_t i) { return 5 * row + i + 1; })));
    }
}

TEST(Gather, WritesAColumnMajorOutput) {  // Test_Inplace_Outputs_3
    const Values picks = {2, 0, 1, 1, 2, 0};
    const Array x = Array::counting(NDOPS_FLOAT64, {2, 3, 4});
    const Array indices = Array::of(NDOPS_INT64, {1, 6}, picks);
    const Array z = Array::zeros(NDOPS_FLOAT64, {2, 1, 6, 4}, 'f');
    const Words before = wordsOf(z.info());
    RawCall call({x, indices}, {z});
    call.ints = {1};
    EXPECT_EQ(call.run("gather"), kOk);
    const auto element = [&](int64_t i) { return i / 24 * 12 + picks[i / 4 % 6] * 4 + i % 4 + 1; };
    EXPECT_TRUE(holds(z, tabulate(48, element)));
    EXPECT_EQ(wordsOf(z.info()), before);
}

// An unchecked index would end the process.
TEST(Gather, RefusesAnIndexBeyondEitherEndWithoutBeingAsked) {
    const Array x = Array::counting(NDOPS_FLOAT32, {4, 2});
    const Array z = Array::full(NDOPS_FLOAT32, {2, 2}, 77);
    const auto gatherRows = [&](const Values &rows) {
        return Context({x, Array::vector(NDOPS_INT32, rows)}, {z}).ints({0}).run("gather");
    };
    EXPECT_NE(gatherRows({1, 4}), kOk);
    EXPECT_TRUE(refusedNaming({"gather", "index 4", "length 4"}));
    EXPECT_NE(gatherRows({1, -9}), kOk);
    EXPECT_TRUE(refusedNaming({"gather", "index -9", "length 4"}));
    EXPECT_TRUE(holds(z, Values(4, 77)));

    EXPECT_EQ(gatherRows({-1, -4}), kOk);
    EXPECT_TRUE(holds(z, {7, 8, 1, 2}));
}

}  // namespace
