// compat_string_split, whose output needs a number of bytes that no shape info can state.
#include "support/support.h"

namespace {

class StringOutput : public testing::Test {
  protected:
    const Array lines = Array::strings({2}, {"naïve Bayes", "regression"});
    const Array space = Array::strings({}, {" "});
    const Array indices = Array::full(NDOPS_INT64, {6}, 7);
    const Strings expected = {"naïve", "Bayes", "regression"};
};

TEST_F(StringOutput, GrowsThroughItsBuffer) {  // test_expandable_array_op_1
    const Array words = Array::strings({3}, {"", "", ""});
    ASSERT_EQ(Context({}, {indices, words})
                  .rawInput(0, lines)
                  .rawInput(1, space)
                  .run("compat_string_split"),
              kOk);
    EXPECT_TRUE(holds(indices, {0, 0, 0, 1, 1, 0}));
    EXPECT_EQ(words.strings(), expected);
}

TEST_F(StringOutput, GrowsFromNoStorageAtAll) {
    const Array words(NDOPS_UTF8, Buffer(allocateDataBuffer(0, NDOPS_INT8, false)),
                      shapeInfo(NDOPS_UTF8, {3}, {1}));
    ASSERT_EQ(Context({lines, space}, {indices, words}).run("compat_string_split"), kOk);
    EXPECT_EQ(words.strings(), expected);
}

TEST_F(StringOutput, LeavesExternalMemoryThatIsTooSmallBehind) {
    Words memory(6, 0);
    const Array words(NDOPS_UTF8,
                      Buffer(dbCreateExternalDataBuffer(32, NDOPS_INT8, memory.data(), nullptr)),
                      shapeInfo(NDOPS_UTF8, {3}, {1}));
    ASSERT_EQ(Context({lines, space}, {indices, words}).run("compat_string_split"), kOk);
    EXPECT_EQ(words.strings(), expected);
    EXPECT_EQ(memory, Words(6, 0));
}

TEST_F(StringOutput, MayShareTheInputsBuffer) {
    const Words threeStrings = shapeInfo(NDOPS_UTF8, {3}, {1});
    const Array words(NDOPS_UTF8, Buffer(dbCreateView(lines.buffer(), 1, 0)), threeStrings);
    ASSERT_EQ(Context({lines, space}, {indices, words}).run("compat_string_split"), kOk);
    EXPECT_EQ(words.strings(), expected);
}

TEST_F(StringOutput, IsRefusedThroughARawPointerWhoseSizeIsUnknown) {
    const Strings roomy(3, std::string(100, '.'));
    const Array words = Array::strings({3}, roomy);
    EXPECT_NE(Context({lines, space}, {indices}).rawOutput(1, words).run("compat_string_split"),
              kOk);
    EXPECT_TRUE(refusedNaming({"compat_string_split"}));
    EXPECT_NE(RawCall({lines, space}, {indices, words}).run("compat_string_split"), kOk);
    EXPECT_TRUE(refusedNaming({"compat_string_split"}));
    EXPECT_TRUE(holds(indices, Values(6, 7)));
    EXPECT_EQ(words.strings(), roomy);
}

TEST_F(StringOutput, IsUntouchedWhenAnInputsOffsetsAreCorrupt) {
    const Array words = Array::strings({3}, {"a", "b", "c"});
    for (int64_t end : {-5, 3, 9999}) {
        static_cast<int64_t *>(lines.data())[2] = end;
        EXPECT_NE(Context({lines, space}, {indices, words}).run("compat_string_split"), kOk);
        EXPECT_TRUE(refusedNaming({"compat_string_split", std::to_string(end)}));
    }
    EXPECT_TRUE(holds(indices, Values(6, 7)));
    EXPECT_EQ(words.strings(), (Strings{"a", "b", "c"}));
}

}  // namespace
