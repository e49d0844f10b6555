// After one call to warm up, small calls allocate nothing.
#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

int64_t allocationsWhenWarm(const std::function<void()> &call, int repeats = 1000) {
    call();
    return heapUseOf([&] {
               for (int i = 0; i < repeats; i++) call();
           })
        .allocations;
}

// Without this, the other tests would also pass if the counting were broken.
TEST(HeapWatch, SeesTheLibrarysAllocations) {
    const HeapUse use =
        heapUseOf([] { deleteDataBuffer(allocateDataBuffer(3'000'000, NDOPS_INT8, false)); });
    EXPECT_GE(use.allocations, 1);
    EXPECT_GE(use.peakBytes, 3'000'000);
}

TEST(SmallCall, SumOfTenDoublesAllocatesNothingInAMillionCalls) {
    const Array x = Array::vector(NDOPS_FLOAT64, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}),
                z = Array::scalar(NDOPS_FLOAT64);
    double &sum = *static_cast<double *>(z.data());
    int wrongSums = 0;
    const auto call = [&] {
        sum = 0;
        legacy::reduceSame(reduce_same::kSum, x, z);
        wrongSums += sum != 45;
    };
    EXPECT_EQ(allocationsWhenWarm(call, 1'000'000), 0);
    EXPECT_EQ(wrongSums, 0);
}

class SmallAdd : public testing::Test {
  protected:
    void TearDown() override {
        EXPECT_TRUE(holds(z, tabulate(16, [](int64_t i) { return i + 101; })));
    }

    const Array x = Array::counting(NDOPS_FLOAT32, {16}), y = Array::full(NDOPS_FLOAT32, {16}, 100);
    const Array z = Array::zeros(NDOPS_FLOAT32, {16});
};

TEST_F(SmallAdd, AllocatesNothingAsALegacyOp) {
    EXPECT_EQ(allocationsWhenWarm([&] { legacy::pairwiseTransform(pairwise::kAdd, x, y, z); }), 0);
}

TEST_F(SmallAdd, AllocatesNothingThroughAReusedContext) {
    const Context context({x, y}, {z});
    EXPECT_EQ(allocationsWhenWarm([&] { context.run("add"); }), 0);
}

TEST_F(SmallAdd, AllocatesNothingThroughAContextWhoseOperandsAreSetAgain) {
    Context context;
    const auto call = [&] {
        ctxPurge(context.get());
        context.input(0, x).input(1, y).output(0, z).run("add");
    };
    EXPECT_EQ(allocationsWhenWarm(call), 0);
}

TEST_F(SmallAdd, AllocatesNothingThroughAPlan) {
    const Context context({x, y}, {z});
    const Plan plan(ndops_plan_create(ndops_op_hash("add"), context.get(), nullptr));
    EXPECT_EQ(allocationsWhenWarm([&] { ndops_plan_run(plan.get(), context.get()); }), 0);
}

}  // namespace
