// Ops called by name, and the count of ops that have run.
#include <thread>

#include "support/owned_array.h"
#include "support/support.h"

namespace {

class NamedCall : public testing::Test {
  protected:
    const Owned x = owned(Array::counting(NDOPS_FLOAT32, {2, 3}));
};

TEST_F(NamedCall, FillsTheArgumentsBetweenWithDefaults) {
    const auto z =
        evaluate("mmul", {x.get(), x.get()}, {integer("transpose_y", 1), real("beta", 7)});
    EXPECT_TRUE(holds(plain(z.at(0)), {14, 32, 32, 77}));
}

TEST_F(NamedCall, TakesAWholeFloatAsAnInteger) {
    const auto z =
        evaluate("matmul", {x.get(), x.get()}, {integer("alpha", -1), integer("transpose_y", 1)});
    EXPECT_TRUE(holds(plain(z.at(0)), {-14, -32, -32, -77}));
}

TEST_F(NamedCall, AViewIsNotCopied) {
    const auto z = evaluate("transpose", {x.get()});
    EXPECT_EQ(ndops_array_data(z.at(0).get()), ndops_array_data(x.get()));
    EXPECT_TRUE(holds(plain(z[0]), {1, 4, 2, 5, 3, 6}));
}

TEST_F(NamedCall, StringResultsGrow) {
    const Owned text = owned(Array::strings({2}, {"a rather long first string", "b"}));
    const auto z =
        evaluate("compat_string_split", {text.get(), owned(Array::strings({}, {" "})).get()});
    EXPECT_EQ(plain(z.at(1)).strings(), (Strings{"a", "rather", "long", "first", "string", "b"}));
}

TEST_F(NamedCall, CountsResultsWithoutRunningAndNeedsRoomForAll) {
    const NdopsArray *input = x.get();
    NdopsArray *result = nullptr;
    const uint64_t before = ndops_ops_executed();
    EXPECT_EQ(ndops_run("unique", &input, 1, nullptr, 0, nullptr, 0), 2);
    EXPECT_EQ(ndops_run("unique", &input, 1, nullptr, 0, &result, 1), -1);
    EXPECT_TRUE(refusedNaming({"unique", "2 results", "only 1"}));
    EXPECT_EQ(result, nullptr);
    EXPECT_EQ(ndops_ops_executed(), before);
}

TEST_F(NamedCall, WritesInPlaceAndIntoOtherLayouts) {
    EXPECT_EQ(runInto("multiply", {x.get(), x.get()}, {x.get()}), 0);
    const Array z = Array::zeros(NDOPS_INT64, {3, 2}, 'f');
    EXPECT_EQ(
        runInto("add", {evaluate("transpose", {x.get()}).at(0).get(), owned(floats({}, {1})).get()},
                {owned(z).get()}),
        0);
    EXPECT_TRUE(holds(z, {2, 17, 5, 26, 10, 37}));
}

TEST_F(NamedCall, ABadCallNamesItsFault) {
    const Owned axis = owned(Array::vector(NDOPS_INT32, {0}));
    const Shape first = {0};
    struct Case {
        const char *op;
        Inputs inputs;
        NamedArguments arguments;
        std::string fault;
    };
    for (const Case &bad : std::vector<Case>{
             {nullptr, {}, {}, "name is null"},
             {"pow", {}, {}, "did you mean \"Pow\"?"},
             {"no such op", {}, {}, "no op is named \"no such op\""},
             {"add", {x.get()}, {}, "needs 2"},
             {"add", {x.get(), x.get(), x.get()}, {}, "3 inputs were given; it takes 2"},
             {"add", {x.get(), nullptr}, {}, "input 1: the array is null"},
             {"softmax", {x.get()}, {integer("axes", 0)}, "the op takes axis"},
             {"softmax", {x.get()}, {integer(nullptr, 0)}, "name is null"},
             {"softmax", {x.get()}, {real("axis", 1)}, "`integer`"},
             {"softmax", {x.get()}, {integer("axis", 0), integer("axis", 1)}, "twice"},
             {"reduce_sum", {x.get()}, {integer("axes", 0)}, "`list`"},
             {"reduce_sum", {x.get(), axis.get()}, {list("axes", first)}, "from an input"},
             {"cast", {x.get()}, {}, "dtype is missing"},
             {"cast", {x.get()}, {integer("dtype", (int64_t{1} << 32) + 5)}, "4294967301"},
             {"adam_updater", {x.get(), x.get(), x.get()}, {real("beta1", 1)}, "learning_rate"}}) {
        EXPECT_TRUE(evaluate(bad.op, bad.inputs, bad.arguments).empty());
        EXPECT_TRUE(refusedNaming({"ndops_run", bad.fault}));
    }
}

TEST_F(NamedCall, ABadOutputIsLeftAlone) {
    const Array z = Array::full(NDOPS_FLOAT32, {3, 2}, 9);
    EXPECT_EQ(runInto("add", {x.get(), x.get()}, {owned(z).get()}), -1);
    EXPECT_TRUE(refusedNaming({"[3, 2]", "[2, 3]"}));
    EXPECT_EQ(runInto("add", {x.get(), x.get()}, {x.get(), owned(z).get()}), -1);
    EXPECT_TRUE(refusedNaming({"2 outputs", "has 1"}));
    EXPECT_TRUE(holds(z, Values(6, 9)));
}

TEST_F(NamedCall, EachRouteCountsOneOp) {
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 3});
    const Context context({z, z}, {z});
    const Plan plan(ndops_plan_create(ndops_op_hash("add"), context.get(), nullptr));
    const uint64_t before = ndops_ops_executed();
    evaluate("add", {x.get(), x.get()});
    evaluate("transpose", {x.get()});
    runInto("add", {x.get(), x.get()}, {x.get()});
    context.run("add");
    ndops_plan_run(plan.get(), context.get());
    legacy::pairwiseTransform(pairwise::kAdd, z, z, z);
    legacy::reduceSame(reduce_same::kSum, z, Array::scalar(NDOPS_FLOAT32));
    sort(nullptr, z.data(), z.info(), nullptr, nullptr, false);
    EXPECT_EQ(ndops_ops_executed() - before, 8u);
}

TEST_F(NamedCall, AConvolutionNeedsNoArguments) {
    const Array image = Array::counting(NDOPS_FLOAT32, {1, 1, 2, 3});
    const Array weights = Array::full(NDOPS_FLOAT32, {2, 2, 1, 1}, 1);
    const auto z = evaluate("conv2d", {owned(image).get(), owned(weights).get()});
    EXPECT_TRUE(holds(plain(z.at(0)), {12, 16}));

    // By position, libnd4j's least number of arguments still holds.
    const Array output = Array::zeros(NDOPS_FLOAT32, {1, 1, 1, 2});
    EXPECT_EQ(Context({image, weights}, {output}).ints({2, 2}).run("conv2d"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"conv2d", "2 iArgs", "9"}));
}

TEST_F(NamedCall, TheCountKeepsWhatFinishedThreadsRan) {
    const uint64_t before = ndops_ops_executed();
    for (int round = 0; round < 3; round++) {
        std::vector<std::thread> threads;
        for (int i = 0; i < 4; i++) {
            threads.emplace_back([&] {
                for (int call = 0; call < 500; call++) evaluate("add", {x.get(), x.get()});
            });
        }
        for (std::thread &thread : threads) thread.join();
    }
    EXPECT_EQ(ndops_ops_executed() - before, 6000u);
}

}  // namespace
