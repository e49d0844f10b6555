// execCustomOp, which takes raw data pointers.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include "support/support.h"

namespace {

TEST(RawCall, DividesInReverse) {  // Test_RDiv_1
    const Array x = Array::vector(NDOPS_FLOAT64, {2, 4, 8}),
                y = Array::vector(NDOPS_FLOAT64, {6, 6, 6});
    const Array z = Array::zeros(NDOPS_FLOAT64, {3});
    EXPECT_EQ(RawCall({x, y}, {z}).run("reversedivide"), kOk);
    EXPECT_TRUE(holds(z, {3, 1.5, 0.75}));
}

TEST(RawCall, ComparisonOverwritesAnOutputOfTrues) {  // Test_Greater_1, Test_Greater_2
    const Array x = floats({2, 2}, {5, 5, 5, 5}), y = floats({2, 2}, {4, 5, 6, -6});
    const Array z = Array::full(NDOPS_BOOL, {2, 2}, true);
    EXPECT_EQ(RawCall({x, y}, {z}).run("greater"), kOk);
    EXPECT_TRUE(holds(z, {1, 0, 0, 1}));
}

TEST(RawCall, WritesAColumnMajorOutputAndLeavesItsShapeInfoAlone) {  // Test_Inplace_Outputs_2
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), y = Array::scalar(NDOPS_FLOAT32, 10);
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3}, 'f');
    const Words before = wordsOf(z.info());
    EXPECT_EQ(RawCall({x, y}, {z}).run("add"), kOk);
    EXPECT_TRUE(holds(z.view({6}, {1}), {11, 14, 12, 15, 13, 16}));
    EXPECT_EQ(wordsOf(z.info()), before);
}

TEST(RawCall, DoesNotZeroAnOutputThatIsAlsoAnInput) {  // Test_Add_1
    const Array x = Array::vector(NDOPS_INT32, {1, 2, 3}),
                y = Array::vector(NDOPS_INT32, {10, 20, 30});
    EXPECT_EQ(RawCall({x, y}, {x}).run("add"), kOk);
    EXPECT_TRUE(holds(x, {11, 22, 33}));
}

TEST(RawCall, InPlaceNeedsNoOutputs) {  // TestInplace_1
    const Array x = Array::full(NDOPS_FLOAT32, {2, 4}, 3);
    RawCall call({x});
    call.inPlace = true;
    EXPECT_EQ(call.run("softmax"), kOk);
    EXPECT_TRUE(holds(x, Values(8, 0.25)));
}

TEST(RawCall, ReadsOnlyTheCountedSlotsAndArguments) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), z = Array::zeros(NDOPS_FLOAT32, {3});
    void *inputs[] = {x.data(), junk<void>()}, *inputInfos[] = {x.info(), junk<void>()};
    void *outputs[] = {z.data(), junk<void>()}, *outputInfos[] = {z.info(), junk<void>()};
    int64_t axisThenJunk[] = {0, 99};
    EXPECT_EQ(execCustomOp(nullptr, ndops_op_hash("reduce_sum"), inputs, inputInfos, 1, outputs,
                           outputInfos, 1, nullptr, 0, axisThenJunk, 1, nullptr, 0, false),
              kOk);
    EXPECT_TRUE(holds(z, {5, 7, 9}));
}

TEST(RawCall, LeavesTheGapsOfAStridedOutputAlone) {
    const Array x = floats({3}, {1, 2, 3}), parent = Array::full(NDOPS_FLOAT32, {6}, 7);
    EXPECT_EQ(RawCall({x, x}, {parent.view({3}, {2})}).run("multiply"), kOk);
    EXPECT_TRUE(holds(parent, {1, 7, 4, 7, 9, 7}));
}

TEST(RawCall, MatmulWithABetaSeesAZeroedOutput) {
    const Array x = floats({2, 2}, {1, 2, 3, 4}), z = Array::full(NDOPS_FLOAT32, {2, 2}, 100);
    RawCall call({x, x}, {z});
    call.reals = {1, 1};
    EXPECT_EQ(call.run("matmul"), kOk);
    EXPECT_TRUE(holds(z, {7, 10, 15, 22}));
}

}  // namespace
