// Ops registered from C callbacks.
#include <atomic>
#include <thread>

#include "support/owned_array.h"
#include "support/support.h"

namespace {

const char *twice(const NdopsCall *call, NdopsArray *const *outputs, int) {
    const auto *x = static_cast<const float *>(ndops_array_data(call->inputs[0]));
    auto *z = static_cast<float *>(ndops_array_data(outputs[0]));
    const int64_t length = ndops_array_length(outputs[0]);
    // Backwards through x, so that any overlap would show.
    for (int64_t i = 0; i < length; i++) z[i] = 2 * x[length - 1 - i];
    return nullptr;
}

int registerTwice(const std::string &name, NdopsInfer infer = nullptr) {
    const std::string declaration = R"({"name": ")" + name + R"(", "doc": "Reversed and doubled.",
        "inputs": [{"name": "x", "dtypes": ["float32"]}], "outputs": [{"name": "z"}]})";
    return ndops_register_op(declaration.c_str(), infer, twice, nullptr);
}

TEST(UserOp, RunsByEveryRoute) {
    ASSERT_EQ(registerTwice("user_routes"), 0);
    const Array x = floats({3}, {1, 2, 3});
    EXPECT_TRUE(holds(plain(evaluate("user_routes", {owned(x).get()}).at(0)), {6, 4, 2}));

    const Context context({x}, {x});
    EXPECT_EQ(context.run("user_routes"), kOk);
    EXPECT_TRUE(holds(x, {6, 4, 2}));
    EXPECT_EQ(RawCall({x}, {x}).run("user_routes"), kOk);
    EXPECT_TRUE(holds(x, {4, 8, 12}));
    const Plan plan(ndops_plan_create(ndops_op_hash("user_routes"), context.get(), nullptr));
    EXPECT_EQ(ndops_plan_run(plan.get(), context.get()), kOk);
    EXPECT_TRUE(holds(x, {24, 16, 8}));
    EXPECT_EQ(shapeOf(getShape(RawCall({x}).inferFromShapes("user_routes").get(), 0)), Shape{3});
}

TEST(UserOp, SeesOnlyPlainArrays) {
    ASSERT_EQ(registerTwice("user_layouts"), 0);
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}, 'f');
    const Array storage = Array::zeros(NDOPS_INT16, {12});
    EXPECT_EQ(Context({x}, {storage.view({2, 3}, {6, 2})}).run("user_layouts"), kOk);
    EXPECT_TRUE(holds(storage, {12, 0, 10, 0, 8, 0, 6, 0, 4, 0, 2, 0}));

    EXPECT_EQ(Context({storage}, {storage}).run("user_layouts"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"user_layouts", "int16", "float32"}));
}

TEST(UserOp, IsListedAndEarlierListsStayValid) {
    const char *ops = getAllCustomOps(), *schema = ndops_schema();
    const std::string opsBefore = ops, schemaBefore = schema;
    ASSERT_EQ(registerTwice("user_listed"), 0);
    EXPECT_EQ(getAllCustomOps(),
              opsBefore + "user_listed:" + std::to_string(ndops_op_hash("user_listed")) + ":1:1:0:-2:-2:;");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("name":"user_listed")", ndops_schema());
    EXPECT_EQ(ops, opsBefore);
    EXPECT_EQ(schema, schemaBefore);
}

TEST(UserOp, GetsItsStateAndEveryArgument) {
    static Values seen;
    const NdopsCompute note = [](const NdopsCall *call, NdopsArray *const *, int) -> const char * {
        Values &values = *static_cast<Values *>(call->state);
        const NdopsArgument *given = call->arguments;
        values = {double(given[1].integer), given[2].real, double(given[3].integer),
                  double(given[4].integer)};
        values.insert(values.end(), given[0].list, given[0].list + given[0].length);
        return nullptr;
    };
    ASSERT_EQ(ndops_register_op(R"({"name": "user_arguments", "inputs": [{"name": "x"}],
        "outputs": [{"name": "z"}], "arguments": [
            {"name": "sizes", "type": "ints"}, {"name": "count", "type": "int", "default": 3},
            {"name": "scale", "type": "float"}, {"name": "flag", "type": "bool", "default": true},
            {"name": "type", "type": "dtype", "default": "int8"}]})",
                                nullptr, note, &seen),
              0);
    const Array x = floats({1}, {0});
    evaluate("user_arguments", {owned(x).get()}, {real("scale", 0.5), list("sizes", {8, 9})});
    EXPECT_EQ(seen, (Values{3, 0.5, 1, NDOPS_INT8, 8, 9}));
    Context({x}, {x}).ints({4, 5}).reals({2}).flag(false).dtypes({NDOPS_BOOL}).run("user_arguments");
    EXPECT_EQ(seen, (Values{4, 2, 0, NDOPS_BOOL, 5}));
    EXPECT_TRUE(evaluate("user_arguments", {owned(x).get()}).empty());
    EXPECT_TRUE(refusedNaming({"scale is missing"}));
}

TEST(UserOp, InfersFromValuesOnlyWhereDeclared) {
    const NdopsInfer infer = [](const NdopsCall *call, NdopsShapes *shapes) -> const char * {
        if (ndops_array_data(call->inputs[0]) != nullptr) return "x has data";
        const auto *lengths = static_cast<const int64_t *>(ndops_array_data(call->inputs[1]));
        for (int64_t i = 0; i < ndops_array_length(call->inputs[1]); i++) {
            if (ndops_shapes_add(shapes, NDOPS_FLOAT32, 1, lengths + i) < 0) {
                return lastErrorMessage();
            }
        }
        return nullptr;
    };
    const NdopsCompute fill = [](const NdopsCall *call, NdopsArray *const *outputs, int count) {
        for (int i = 0; i < count; i++)
            runInto("assign", {outputs[i], call->inputs[0]}, {outputs[i]});
        return static_cast<const char *>(nullptr);
    };
    ASSERT_EQ(
        ndops_register_op(R"({"name": "user_fills", "outputs": [{"name": "z", "count": "variadic"}],
        "inputs": [{"name": "x"}, {"name": "lengths", "dtypes": ["int64"], "decides_shapes": true}]})",
                          infer, fill, nullptr),
        0);
    const Owned x = owned(floats({}, {7}));
    const auto z = evaluate("user_fills", {x.get(), owned(Array::vector(NDOPS_INT64, {1, 0, 2})).get()});
    ASSERT_EQ(z.size(), 3u);
    EXPECT_TRUE(holds(plain(z[2]), {7, 7}));
    EXPECT_TRUE(
        evaluate("user_fills", {x.get(), owned(Array::vector(NDOPS_INT64, {-4})).get()}).empty());
    EXPECT_TRUE(refusedNaming({"user_fills", "[-4]"}));
}

TEST(UserOp, MustInferWhatItDeclares) {
    ASSERT_EQ(
        registerTwice("user_silent",
                      [](const NdopsCall *, NdopsShapes *) -> const char * { return nullptr; }),
        0);
    EXPECT_TRUE(evaluate("user_silent", {owned(floats({1}, {0})).get()}).empty());
    EXPECT_TRUE(refusedNaming({"user_silent", "0 outputs were inferred"}));
}

TEST(UserOp, CannotTakeANameThatIsInUse) {
    ASSERT_EQ(registerTwice("user_taken"), 0);
    EXPECT_EQ(registerTwice("user_taken"), -1);
    EXPECT_TRUE(refusedNaming({"taken by the op user_taken"}));
    for (const char *reserved : {"add", "an_op_of_some_later_release"}) {
        EXPECT_EQ(registerTwice(reserved), -1);
        EXPECT_TRUE(refusedNaming({reserved, "user_"}));
    }
}

TEST(UserOp, ABadDeclarationNamesItsFault) {
    const std::string start = R"({"name": "bad", "outputs": [{"name": "z"}], )";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"{", "not JSON"},
        {std::string(100'000, '['), "not JSON"},
        {"[]", "not a JSON object"},
        {R"({"name": "a:b"})", "C identifier"},
        {R"({"name": "bad"})", "no outputs"},
        {start + R"("input": []})", "\"input\" is not a known key"},
        {start + R"("inputs": []})", "needs an infer callback"},
        {start + R"("inputs": [{"name": "x", "dtypes": ["utf8"]}]})", "inputs[0]: dtypes is"},
        {start + R"("inputs": [{"name": "x"}, {"name": "x"}]})", "two inputs are named x"},
        {start + R"("inputs": [{"name": "x", "count": "optional"}, {"name": "y"}]})",
         "y follows x"},
        {start + R"("inputs": [{"name": "x", "count": "optional", "like_first_input": true}]})",
         "may be absent"},
        {start + R"("arguments": [{"name": "a"}]})", "type is missing"},
        {start + R"("arguments": [{"name": "a", "type": "int", "default": 0.5}]})", "an integer"},
        {start + R"("arguments": [{"name": "a", "type": "ints"}, {"name": "b", "type": "ints"}]})",
         "at most one"}};
    for (const auto &[declaration, fault] : cases) {
        EXPECT_EQ(ndops_register_op(declaration.c_str(), nullptr, twice, nullptr), -1);
        EXPECT_TRUE(refusedNaming({"ndops_register_op", fault}));
    }
}

TEST(UserOp, ThreadsMayRegisterAndRunAtOnce) {
    std::atomic<int> registered = 0, ran = 0;
    const Owned x = owned(floats({1}, {1}));
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([&] {
            for (int op = 0; op < 50; op++) {
                const std::string name = "user_raced_" + std::to_string(op);
                registered += registerTwice(name) == 0;
                ran += countOf(evaluate(name.c_str(), {x.get()}));
            }
        });
    }
    for (std::thread &thread : threads) thread.join();
    EXPECT_EQ(registered, 50);
    EXPECT_EQ(ran, 200);
}

}  // namespace
