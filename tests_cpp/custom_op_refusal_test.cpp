// Bad calls to custom ops, each made through a context and through raw pointers.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include "support/support.h"

namespace {

enum class Route { kContext, kRawPointers };

void PrintTo(Route route, std::ostream *out) {
    *out << (route == Route::kContext ? "Context" : "RawPointers");
}

class CustomOpRefusal : public testing::TestWithParam<Route> {
  protected:
    int run(const char *op, const Operands &inputs, const Operands &outputs,
            const Words &ints = {}) {
        if (GetParam() == Route::kContext) return Context(inputs, outputs).ints(ints).run(op);
        RawCall call(inputs, outputs);
        call.ints = ints;
        return call.run(op);
    }

    // Whatever a test tried, z is untouched and the next call works.
    void TearDown() override {
        EXPECT_TRUE(holds(z, Values(6, 7)));
        EXPECT_EQ(run("add", {x, x}, {z}), kOk);
        EXPECT_TRUE(holds(z, {2, 4, 6, 8, 10, 12}));
    }

    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3});
    const Array z = Array::full(NDOPS_FLOAT32, {2, 3}, 7);
};

TEST_P(CustomOpRefusal, UnknownHash) {
    EXPECT_NE(run("no_such_op", {x}, {z}), kOk);
    EXPECT_TRUE(refusedNaming({"execCustomOp", std::to_string(ndops_op_hash("no_such_op"))}));
}

TEST_P(CustomOpRefusal, TooFewInputs) {
    EXPECT_EQ(run("add", {x}, {z}), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "input"}));
    EXPECT_EQ(run("concat", {}, {z}, {0}), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"concat", "input"}));
}

TEST_P(CustomOpRefusal, MissingOutput) {
    EXPECT_NE(run("add", {z, x}, {}), kOk);
    EXPECT_TRUE(refusedNaming({"add", "output"}));
}

TEST_P(CustomOpRefusal, MissingArgument) {
    EXPECT_NE(run("adam_updater", {x, x, x},
                  {z, Array::zeros(NDOPS_FLOAT32, {2, 3}), Array::zeros(NDOPS_FLOAT32, {2, 3})}),
              kOk);
    EXPECT_TRUE(refusedNaming({"adam_updater"}));
}

TEST_P(CustomOpRefusal, IntegerInputToSoftmax) {  // Test_FastPath_Validation_1
    const Array integers = Array::full(NDOPS_INT32, {4}, 3),
                output = Array::full(NDOPS_INT32, {4}, 7);
    EXPECT_EQ(run("softmax", {integers}, {output}), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"softmax", "int32"}));
    EXPECT_TRUE(holds(output, Values(4, 7)));
}

TEST_P(CustomOpRefusal, IntegerOutputFromSoftmax) {  // Test_FastPath_Validation_2
    const Array output = Array::full(NDOPS_INT32, {2, 3}, 7);
    EXPECT_EQ(run("softmax", {x}, {output}), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"softmax", "int32"}));
    EXPECT_TRUE(holds(output, Values(6, 7)));
}

TEST_P(CustomOpRefusal, CastToAnUnknownDtype) {
    EXPECT_NE(run("cast", {x}, {z}, {73}), kOk);
    EXPECT_TRUE(refusedNaming({"cast", "73"}));
}

TEST_P(CustomOpRefusal, ShapesThatDoNotBroadcast) {
    EXPECT_NE(run("add", {x, Array::zeros(NDOPS_FLOAT32, {17})}, {z}), kOk);
    EXPECT_TRUE(refusedNaming({"add", "[2, 3]", "[17]"}));
}

TEST_P(CustomOpRefusal, MatricesThatDoNotChain) {
    EXPECT_NE(run("matmul", {x, Array::zeros(NDOPS_FLOAT32, {17, 3})}, {z}), kOk);
    EXPECT_TRUE(refusedNaming({"matmul", "[2, 3]", "[17, 3]"}));
}

TEST_P(CustomOpRefusal, ConcatOfRowsOfDifferentLengths) {
    const Array wide = Array::full(NDOPS_FLOAT32, {1, 5000}, 1),
                narrow = Array::full(NDOPS_FLOAT32, {1, 2}, 1);
    const Array output = Array::full(NDOPS_FLOAT32, {2, 5000}, 7);
    EXPECT_NE(run("concat", {wide, narrow}, {output}, {0}), kOk);
    EXPECT_TRUE(refusedNaming({"concat", "5000", "[1, 2]"}));
    EXPECT_TRUE(holds(output, Values(10'000, 7)));
}

TEST_P(CustomOpRefusal, OutputOfTheWrongShape) {
    const Array longer = Array::zeros(NDOPS_FLOAT32, {17, 3});
    EXPECT_NE(run("add", {longer, longer}, {z}), kOk);
    EXPECT_TRUE(refusedNaming({"add", "[2, 3]", "[17, 3]"}));
}

TEST_P(CustomOpRefusal, AxisOutOfRange) {
    // The last would pass for axis 1 if it were cut to 32 bits.
    for (int64_t axis : {int64_t{41}, int64_t{-3}, (int64_t{1} << 32) + 1}) {
        for (const char *op : {"softmax", "concat", "reduce_sum"}) {
            EXPECT_NE(run(op, {x}, {z}, {axis}), kOk);
            EXPECT_TRUE(refusedNaming({op, std::to_string(axis)}));
        }
    }
}

TEST_P(CustomOpRefusal, PermutationThatRepeatsAnAxis) {
    EXPECT_NE(run("permute", {x}, {z}, {1, 1}), kOk);
    EXPECT_TRUE(refusedNaming({"permute", "1"}));
}

TEST_P(CustomOpRefusal, NullData) {
    EXPECT_NE(run("add", {x, {nullptr, x.info()}}, {z}), kOk);
    EXPECT_TRUE(refusedNaming({"null"}));
    EXPECT_NE(run("add", {x, x}, {Operand{nullptr, z.info()}}), kOk);
    EXPECT_TRUE(refusedNaming({"null"}));
}

TEST_P(CustomOpRefusal, OutputThatOverlapsItself) {
    for (const Strides &strides : {Strides{0, 1}, Strides{2, 1}}) {
        EXPECT_NE(run("add", {x, x}, {z.view({2, 3}, strides)}), kOk);
        EXPECT_TRUE(refusedNaming({"add", "overlap"}));
    }
}

INSTANTIATE_TEST_SUITE_P(, CustomOpRefusal, testing::Values(Route::kContext, Route::kRawPointers),
                         testing::PrintToStringParamName());

TEST(ContextRefusal, BufferShorterThanItsShape) {
    const Array six = Array::full(NDOPS_FLOAT32, {2, 3}, 7),
                five = Array::full(NDOPS_FLOAT32, {5}, 7);
    const Operand tooShort = {five.buffer(), six.info()};
    EXPECT_EQ(Context({six, tooShort}, {six}).run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "20"}));
    EXPECT_EQ(Context({six, six}, {tooShort}).run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "20"}));
    EXPECT_TRUE(holds(six, Values(6, 7)));
    EXPECT_TRUE(holds(five, Values(5, 7)));
}

TEST(RawCallRefusal, MalformedShapeInfo) {
    const Array x = Array::full(NDOPS_FLOAT32, {2, 3}, 7);
    for (const auto &[words, culprit] : malformedShapeInfos()) {
        EXPECT_NE(RawCall({x, {x.buffer(), words.data()}}, {x}).run("add"), kOk);
        EXPECT_TRUE(refusedNaming({"execCustomOp", culprit}));
    }
    EXPECT_TRUE(holds(x, Values(6, 7)));
}

TEST(RawCallRefusal, NullListOrNegativeCount) {
    const Array x = floats({2}, {7, 7});
    void *data = x.data(), *info = x.info();
    const auto softmax = [&](void **inputs, int inputCount, int intCount) {
        return execCustomOp(nullptr, ndops_op_hash("softmax"), inputs, &info, inputCount, &data,
                            &info, 1, nullptr, 0, nullptr, intCount, nullptr, 0, false);
    };
    EXPECT_NE(softmax(nullptr, 1, 0), kOk);
    EXPECT_TRUE(refusedNaming({"execCustomOp", "null"}));
    EXPECT_NE(softmax(&data, -4, 0), kOk);
    EXPECT_TRUE(refusedNaming({"execCustomOp", "-4"}));
    EXPECT_NE(softmax(&data, 1, 1), kOk);
    EXPECT_TRUE(refusedNaming({"execCustomOp", "null"}));
    EXPECT_TRUE(holds(x, {7, 7}));
    EXPECT_EQ(softmax(&data, 1, 0), kOk);
    EXPECT_TRUE(holds(x, {0.5, 0.5}));
}

// As in libnd4j, where 20 is for wrong counts and dtypes alone.
TEST(RawCallRefusal, StatusIsOneForAShapeMismatch) {
    const Array x = floats({2}, {1, 2}), y = floats({3}, {1, 2, 3});
    EXPECT_EQ(RawCall({x, y}, {x}).run("add"), 1);
    EXPECT_TRUE(refusedNaming({"add"}));
}

}  // namespace
