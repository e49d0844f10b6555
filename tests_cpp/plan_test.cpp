// Stored plans: an op planned once and run many times.
#include <thread>

#include "support/support.h"

namespace {

Plan planOf(const char *op, const Context &context, const bool *constant = nullptr) {
    return Plan(ndops_plan_create(ndops_op_hash(op), context.get(), constant));
}

int run(const Plan &plan, const Context &context) {
    return ndops_plan_run(plan.get(), context.get());
}

// Small whole numbers, whose products and sums are exact in float32.
Array wholeNumbers(const Shape &shape, int period) {
    return Array::repeating(NDOPS_FLOAT32, shape,
                            tabulate(period, [&](int64_t i) { return i - period / 2; }));
}

constexpr bool kSecondIsConstant[] = {false, true};

TEST(Plan, RunsTwiceOnDifferentData) {
    const Array x = floats({2, 2}, {1, 2, 3, 4}), y = floats({2}, {10, 20});
    const Array z = Array::zeros(NDOPS_FLOAT32, {2, 2});
    const Plan plan = planOf("add", Context({x, y}));
    EXPECT_EQ(run(plan, Context({x, y}, {z})), kOk);
    EXPECT_TRUE(holds(z, {11, 22, 13, 24}));
    EXPECT_EQ(run(plan, Context({z, floats({2}, {100, 200})}, {x})), kOk);
    EXPECT_TRUE(holds(x, {111, 222, 113, 224}));
}

TEST(Plan, RunsOnAnyLayoutOfThePlannedShape) {
    const Plan plan =
        planOf("reduce_sum", Context({Array::zeros(NDOPS_FLOAT32, {2, 3})}).ints({1}));
    const Array z = Array::zeros(NDOPS_FLOAT32, {2});
    EXPECT_EQ(run(plan, Context({Array::counting(NDOPS_FLOAT32, {2, 3}, 'f')}, {z})), kOk);
    EXPECT_TRUE(holds(z, {6, 15}));
}

TEST(Plan, UsesItsOwnArgumentsNotTheContexts) {
    const Array x = floats({2, 2}, {1, 2, 3, 4}), z = Array::zeros(NDOPS_FLOAT32, {2});
    Context context({x}, {z});
    const Plan plan = planOf("reduce_sum", context.ints({1}));
    EXPECT_EQ(run(plan, context.ints({0})), kOk);
    EXPECT_TRUE(holds(z, {3, 7}));
}

TEST(Plan, MatmulWithAPrepackedOperandMatchesTheTextbookProduct) {
    // Lone rows, ragged edges, and a depth of several packed blocks.
    for (const Shape &sizes :
         {Shape{1, 40, 33}, Shape{3, 2, 1}, Shape{37, 53, 71}, Shape{13, 1100, 70}}) {
        const int64_t rows = sizes[0], depth = sizes[1], columns = sizes[2];
        const Array weights = wholeNumbers({depth, columns}, 17),
                    z = Array::zeros(NDOPS_FLOAT32, {rows, columns});
        const Plan plan =
            planOf("matmul", Context({Array::zeros(NDOPS_FLOAT32, {rows, depth}), weights}),
                   kSecondIsConstant);
        for (int period : {7, 19}) {
            const Array x = wholeNumbers({rows, depth}, period);
            EXPECT_EQ(run(plan, Context({x, weights}, {z})), kOk);
            EXPECT_TRUE(holds(z, referenceProduct(x, weights))) << testing::PrintToString(sizes);
        }
    }
}

TEST(Plan, MatmulPacksATransposedOperand) {
    const Array x = wholeNumbers({20, 30}, 7), weights = wholeNumbers({40, 30}, 17);
    const Array z = Array::zeros(NDOPS_FLOAT32, {20, 40});
    Context context({x, weights}, {z});
    const Plan plan = planOf("matmul", context.ints({0, 1}), kSecondIsConstant);
    EXPECT_EQ(run(plan, context), kOk);
    EXPECT_TRUE(holds(z, referenceProduct(x, weights.view({30, 40}, {1, 30}))));
}

TEST(Plan, MatmulRereadsAnOperandThatIsNotConstant) {
    const Array x = wholeNumbers({40, 40}, 7), z = Array::zeros(NDOPS_FLOAT32, {40, 40});
    const Plan plan = planOf("matmul", Context({x, x}));
    const Array weights = wholeNumbers({40, 40}, 17);
    EXPECT_EQ(run(plan, Context({x, weights}, {z})), kOk);
    EXPECT_TRUE(holds(z, referenceProduct(x, weights)));
}

TEST(Plan, ServesSeveralThreadsAtOnce) {
    const Array weights = wholeNumbers({64, 64}, 17);
    const Plan plan = planOf("matmul", Context({weights, weights}), kSecondIsConstant);
    const auto multiplyRepeatedly = [&](int period) {
        const Array x = wholeNumbers({64, 64}, period), z = Array::zeros(NDOPS_FLOAT32, {64, 64});
        const Values expected = referenceProduct(x, weights);
        for (int round = 0; round < 50; round++) {
            ASSERT_EQ(run(plan, Context({x, weights}, {z})), kOk);
            ASSERT_TRUE(holds(z, expected));
        }
    };
    std::thread other(multiplyRepeatedly, 7);
    multiplyRepeatedly(19);
    other.join();
}

TEST(Plan, UniqueFindsItsOutputShapeOnEachRun) {
    const Array x = floats({4}, {5, 3, 5, 5}), positions = Array::zeros(NDOPS_INT64, {4});
    const Array two = Array::zeros(NDOPS_FLOAT32, {2}), three = Array::zeros(NDOPS_FLOAT32, {3});
    const Plan plan = planOf("unique", Context({x}));
    EXPECT_EQ(run(plan, Context({x}, {two, positions})), kOk);
    EXPECT_TRUE(holds(two, {5, 3}));
    EXPECT_TRUE(holds(positions, {0, 1, 0, 0}));

    x.assign({9, 1, 4, 1});
    EXPECT_NE(run(plan, Context({x}, {two, positions})), kOk);
    EXPECT_TRUE(refusedNaming({"unique", "[2]", "[3]"}));
    EXPECT_TRUE(holds(two, {5, 3}));

    EXPECT_EQ(run(plan, Context({x}, {three, positions})), kOk);
    EXPECT_TRUE(holds(three, {9, 1, 4}));
    EXPECT_TRUE(holds(positions, {0, 1, 2, 1}));
}

TEST(PlanRefusal, InputsOtherThanThosePlanned) {
    const Array x = floats({2}, {1, 2}), z = floats({2}, {7, 7});
    const Plan plan = planOf("add", Context({x, x}));
    EXPECT_NE(run(plan, Context({x, floats({1}, {1})}, {z})), kOk);
    EXPECT_TRUE(refusedNaming({"add", "[1]"}));
    EXPECT_NE(run(plan, Context({x, Array::zeros(NDOPS_FLOAT64, {2})}, {z})), kOk);
    EXPECT_TRUE(refusedNaming({"add", "float64"}));
    EXPECT_NE(run(plan, Context({x}, {z})), kOk);
    EXPECT_TRUE(refusedNaming({"add", "input"}));
    EXPECT_TRUE(holds(z, {7, 7}));

    EXPECT_EQ(run(plan, Context({x, x}, {z})), kOk);
    EXPECT_TRUE(holds(z, {2, 4}));
}

TEST(PlanRefusal, CallThatCouldNeverRun) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {2, 17});
    EXPECT_EQ(planOf("matmul", Context({x, x})), nullptr);
    EXPECT_TRUE(refusedNaming({"matmul", "[2, 17]"}));
    EXPECT_EQ(planOf("no_such_op", Context({x})), nullptr);
    EXPECT_TRUE(refusedNaming({"ndops_plan_create", std::to_string(ndops_op_hash("no_such_op"))}));
}

TEST(PlanRefusal, OperandTooLargeToPack) {
    const int64_t side = int64_t{1} << 28;
    const Array one = floats({}, {1}), huge = one.view({side, side}, {0, 0});
    EXPECT_EQ(planOf("matmul", Context({one.view({64, side}, {0, 0}), huge}), kSecondIsConstant),
              nullptr);
    EXPECT_TRUE(refusedNaming({"matmul", "alloc"}));
}

TEST(PlanRefusal, NullPointer) {
    const Array x = floats({2}, {1, 2});
    const Context context({x, x}, {x});
    EXPECT_EQ(ndops_plan_create(ndops_op_hash("add"), nullptr, nullptr), nullptr);
    EXPECT_TRUE(refusedNaming({"ndops_plan_create", "null"}));
    EXPECT_NE(ndops_plan_run(nullptr, context.get()), kOk);
    EXPECT_TRUE(refusedNaming({"ndops_plan_run", "null"}));
    EXPECT_NE(ndops_plan_run(planOf("add", context).get(), nullptr), kOk);
    EXPECT_TRUE(refusedNaming({"ndops_plan_run", "null"}));
}

}  // namespace
