// Contexts, which collect operands and arguments for execCustomOp2.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include <cmath>

#include "support/support.h"

namespace {

TEST(Context, AddsRawArrays) {  // CustomOpTests_2, Test_Fastpath_3
    const Array x = Array::counting(NDOPS_FLOAT32, {3, 2}),
                y = Array::full(NDOPS_FLOAT32, {3, 2}, 10);
    const Array z = Array::zeros(NDOPS_FLOAT32, {3, 2});
    Context context;
    context.rawInput(0, x).rawInput(1, y).rawOutput(0, z);
    EXPECT_EQ(ndops_context_input_count(context.get()), 2);
    EXPECT_EQ(context.run("add"), kOk);
    EXPECT_TRUE(holds(z, {11, 12, 13, 14, 15, 16}));
}

TEST(Context, MultipliesMatrices) {  // Test_Fastpath_5
    const Array x = Array::counting(NDOPS_FLOAT32, {3, 3}),
                z = Array::full(NDOPS_FLOAT32, {3, 3}, NAN);
    EXPECT_EQ(Context().rawInput(0, x).rawInput(1, x).rawOutput(0, z).run("matmul"), kOk);
    EXPECT_TRUE(holds(z, {30, 36, 42, 66, 81, 96, 102, 126, 150}));
}

TEST(Context, MatmulWithABetaAddsToTheOutput) {
    const Array x = floats({2, 2}, {1, 2, 3, 4}), z = Array::full(NDOPS_FLOAT32, {2, 2}, 100);
    EXPECT_EQ(Context({x, x}, {z}).reals({2, 1}).run("matmul"), kOk);
    EXPECT_TRUE(holds(z, {114, 120, 130, 144}));
}

TEST(Context, ConcatenatesAVectorAndAScalar) {  // Test_Fastpath_7
    const Array z = Array::zeros(NDOPS_FLOAT32, {3});
    EXPECT_EQ(Context({floats({2}, {4, 5}), floats({}, {6})}, {z}).ints({0}).run("concat"), kOk);
    EXPECT_TRUE(holds(z, {4, 5, 6}));
}

TEST(Context, HoldsAnyNumberOfInputs) {
    const int count = 1000;
    const Array z = Array::zeros(NDOPS_FLOAT32, {count});
    Context context({}, {z});
    for (int i = 0; i < count; i++) context.input(i, Array::full(NDOPS_FLOAT32, {1}, i));
    EXPECT_EQ(context.ints({0}).run("concat"), kOk);
    EXPECT_TRUE(holds(z, tabulate(count, [](int64_t i) { return i; })));
}

TEST(Context, TakesOperandsInAnyOrderAndKeepsTheLatest) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {3});
    Context context;
    context.input(2, floats({1}, {30})).output(0, z).input(0, floats({1}, {-1}));
    context.input(1, floats({1}, {20})).input(0, floats({1}, {10})).ints({0});
    EXPECT_EQ(ndops_context_input_count(context.get()), 3);
    EXPECT_EQ(context.run("concat"), kOk);
    EXPECT_TRUE(holds(z, {10, 20, 30}));
}

TEST(Context, CopiesShapeInfosAndArgumentsWhenTheyAreSet) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 2}), z = Array::zeros(NDOPS_FLOAT32, {2});
    Words info = wordsOf(x.info());
    int64_t axis = 1;
    const Context context({Operand{x.buffer(), info.data()}}, {z});
    setGraphContextIArguments(context.get(), &axis, 1);
    info.assign(info.size(), -1);
    axis = 0;
    EXPECT_EQ(context.run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(z, {3, 7}));
}

TEST(Context, EachRunSeesTheCurrentDataOpAndArguments) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 2}), z = Array::zeros(NDOPS_FLOAT32, {2});
    Context context({x}, {z});
    EXPECT_EQ(context.ints({0}).run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(z, {4, 6}));
    EXPECT_EQ(context.ints({1}).run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(z, {3, 7}));
    EXPECT_EQ(context.run("reduce_prod"), kOk);
    EXPECT_TRUE(holds(z, {2, 12}));
    x.assign({5, 6, 7, 8});
    EXPECT_EQ(context.run("reduce_prod"), kOk);
    EXPECT_TRUE(holds(z, {30, 56}));
    EXPECT_EQ(context.input(0, Array::counting(NDOPS_FLOAT32, {2, 3}, 'f')).run("reduce_prod"),
              kOk);
    EXPECT_TRUE(holds(z, {6, 120}));
}

TEST(Context, PassesBoolAndDtypeArguments) {
    const Array x = floats({2, 2}, {1, 9, 8, 2}), z = Array::zeros(NDOPS_INT32, {2, 1});
    const bool keepDims = true;
    EXPECT_EQ(Context({x}, {z}).ints({1}).flag(keepDims).dtypes({NDOPS_INT32}).run("argmax"), kOk);
    EXPECT_TRUE(holds(z, {1, 0}));
}

TEST(Context, WritesTheOutputsDtypeNotTheInferredOne) {
    const Array x = floats({2}, {1.5, 2.5}), z = Array::zeros(NDOPS_FLOAT64, {2});
    EXPECT_EQ(Context({x, x}, {z}).run("multiply"), kOk);
    EXPECT_TRUE(holds(z, {2.25, 6.25}));
}

TEST(Context, InPlaceLetsAnInputStandForAMissingOutput) {
    const Array x = floats({2}, {5, 7});
    const Context context({x, floats({2}, {1, 2})});
    markGraphContextInplace(context.get(), true);
    EXPECT_EQ(context.run("subtract"), kOk);
    EXPECT_TRUE(holds(x, {4, 5}));

    markGraphContextInplace(context.get(), false);
    EXPECT_EQ(context.run("subtract"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"subtract", "output"}));
    EXPECT_TRUE(holds(x, {4, 5}));
}

TEST(Context, OverrideAcceptsAnyOutputShapeOfTheRightLength) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}), z = Array::zeros(NDOPS_FLOAT32, {3, 2});
    Context context({x, x}, {z});
    EXPECT_EQ(context.run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "[3, 2]"}));

    ctxShapeFunctionOverride(context.get(), true);
    EXPECT_EQ(context.run("add"), kOk);
    EXPECT_TRUE(holds(z, {2, 4, 6, 8, 10, 12}));

    EXPECT_EQ(context.output(0, Array::zeros(NDOPS_FLOAT32, {5})).run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "[5]"}));
}

TEST(Context, PurgeForgetsOperandsButKeepsArguments) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 2}), z = Array::zeros(NDOPS_FLOAT32, {2});
    Context context({x, x}, {z});
    context.ints({1});
    ctxPurge(context.get());
    EXPECT_EQ(ndops_context_input_count(context.get()), 0);
    EXPECT_EQ(dbUseCount(x.buffer()), 1);
    EXPECT_EQ(dbUseCount(z.buffer()), 1);
    EXPECT_EQ(context.input(0, x).output(0, z).run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(z, {3, 7}));
}

TEST(Context, OwnsOneRandomGenerator) {
    const Context first, second;
    const auto *generator = getGraphContextRandomGenerator(first.get());
    EXPECT_NE(generator, nullptr);
    ctxPurge(first.get());
    EXPECT_EQ(getGraphContextRandomGenerator(first.get()), generator);
    EXPECT_NE(getGraphContextRandomGenerator(second.get()), generator);
}

TEST(Context, HintsForOtherBackendsChangeNothing) {
    const Array x = floats({2}, {1, 2});
    const Context context({x, x}, {x});
    ctxAllowHelpers(context.get(), true);
    ctxSetExecutionMode(context.get(), 99);
    setGraphContextCudaContext(context.get(), junk<void>(), junk<void>(), junk<void>());
    EXPECT_EQ(context.run("add"), kOk);
    EXPECT_TRUE(holds(x, {2, 4}));
}

TEST(ContextRefusal, GapAmongTheInputs) {
    const Array x = floats({2}, {1, 2});
    Context context({}, {x});
    EXPECT_EQ(context.input(1, x).run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add", "input 0"}));
    EXPECT_EQ(context.input(0, x).run("add"), kOk);
    EXPECT_TRUE(holds(x, {2, 4}));
}

TEST(ContextRefusal, ImpossibleIndex) {
    const Array x = floats({2}, {1, 2});
    Context context;
    context.input(-4, x);
    EXPECT_TRUE(refusedNaming({"setGraphContextInputBuffer", "-4"}));
    context.rawOutput(-4, x);
    EXPECT_TRUE(refusedNaming({"setGraphContextOutputArray", "-4"}));
    EXPECT_EQ(ndops_context_input_count(context.get()), 0);
}

TEST(ContextRefusal, NullOrMalformedShapeInfo) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {2, 3});
    Context().input(0, {x.buffer(), nullptr});
    EXPECT_TRUE(refusedNaming({"setGraphContextInputBuffer", "null"}));
    for (const auto &[words, culprit] : malformedShapeInfos()) {
        Context().output(0, {x.buffer(), words.data()});
        EXPECT_TRUE(refusedNaming({"setGraphContextOutputBuffer", culprit}));
    }
}

// ND4J checks for no error after a setter, so running on the earlier operand would go unnoticed.
TEST(ContextRefusal, RunningAfterAnOperandWasRefused) {
    const Array x = floats({2}, {1, 2}), z = floats({2}, {7, 7});
    Context context({x, x}, {z});
    context.input(1, {x.buffer(), nullptr});
    EXPECT_EQ(context.run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add"}));
    EXPECT_TRUE(holds(z, {7, 7}));
}

TEST(ContextRefusal, NullArgumentsOrANegativeCount) {
    const Context context;
    double real = 0;
    setGraphContextIArguments(context.get(), nullptr, 2);
    EXPECT_TRUE(refusedNaming({"setGraphContextIArguments", "null"}));
    setGraphContextTArguments(context.get(), &real, -4);
    EXPECT_TRUE(refusedNaming({"setGraphContextTArguments", "-4"}));
}

TEST(ContextRefusal, NullContext) {
    const Array x = floats({2}, {1, 2});
    EXPECT_EQ(execCustomOp2(nullptr, ndops_op_hash("add"), nullptr), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"execCustomOp2", "null"}));
    setGraphContextInputBuffer(nullptr, 0, x.buffer(), x.info(), nullptr);
    EXPECT_TRUE(refusedNaming({"setGraphContextInputBuffer", "null"}));
    ctxPurge(nullptr);
    EXPECT_TRUE(refusedNaming({"ctxPurge", "null"}));
}

}  // namespace
