// The library among other threads, and across fork.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/support.h"

namespace {

// The bits of a product, followed by the bits of its sum.
std::string productAndSum(const Array &a, const Array &b) {
    const Array product = Array::zeros(NDOPS_FLOAT32, a.shape()),
                sum = Array::scalar(NDOPS_FLOAT32);
    EXPECT_EQ(Context({a, b}, {product}).run("matmul"), kOk);
    EXPECT_EQ(Context({product}, {sum}).run("reduce_sum"), kOk);
    return product.bytes() + sum.bytes();
}

template <typename Compute>
auto withThreads(int count, Compute compute) {
    const ThreadCount threads(count);
    return compute();
}

TEST(Threads, ConcurrentCallersGetTheBitsOfASerialRun) {
    const Array a = Array::random(NDOPS_FLOAT32, {256, 256}, 1),
                b = Array::random(NDOPS_FLOAT32, {256, 256}, 2);
    const std::string serial = withThreads(1, [&] { return productAndSum(a, b); });
    for (int count : {1, 2, 8}) {
        const ThreadCount threads(count);
        const auto call = [&] {
            for (int round = 0; round < 10; round++) {
                EXPECT_TRUE(productAndSum(a, b) == serial) << count << " library threads";
            }
        };
        std::thread callers[] = {std::thread(call), std::thread(call), std::thread(call),
                                 std::thread(call)};
        for (std::thread &caller : callers) caller.join();
    }
}

TEST(Threads, LongSumsHaveTheSameBitsOnAnyCount) {
    const Array x = Array::random(NDOPS_FLOAT32, {1003, 1003}, 3);
    const auto sums = [&] {
        const Array all = Array::scalar(NDOPS_FLOAT32);
        const Array rows = Array::zeros(NDOPS_FLOAT32, {1003}),
                    columns = Array::zeros(NDOPS_FLOAT32, {1003});
        legacy::reduceSame(reduce_same::kSum, x, all);
        legacy::reduceSame2(reduce_same::kSum, x, rows, axes({1}));
        legacy::reduceSame2(reduce_same::kSum, x, columns, axes({0}));
        return all.bytes() + rows.bytes() + columns.bytes();
    };
    const std::string serial = withThreads(1, sums);
    for (int count : {2, 3, 8})
        EXPECT_TRUE(withThreads(count, sums) == serial) << count << " threads";
}

TEST(Threads, CountMayChangeWhileOpsRun) {
    const ThreadCount restored(2);
    const Array a = Array::random(NDOPS_FLOAT32, {256, 256}, 4);
    const std::string expected = productAndSum(a, a);
    std::atomic<bool> finished = false;
    std::thread meddler([&] {
        for (int turn = 0; !finished; turn++) {
            setOmpNumThreads(1 + turn % 4);
            std::this_thread::yield();
        }
    });
    for (int round = 0; round < 30; round++) EXPECT_TRUE(productAndSum(a, a) == expected);
    finished = true;
    meddler.join();
}

TEST(Threads, ViewsMayBeMadeAndDeletedOnAnyThread) {
    const Array parent = Array::zeros(NDOPS_INT8, {8});
    const auto churn = [&] {
        for (int i = 0; i < 100'000; i++) deleteDataBuffer(dbCreateView(parent.buffer(), 1, i % 8));
    };
    std::thread other(churn);
    churn();
    other.join();
    EXPECT_EQ(dbUseCount(parent.buffer()), 1);
}

testing::AssertionResult squaresOnes() {
    const Array ones = Array::full(NDOPS_FLOAT32, {256, 256}, 1),
                z = Array::zeros(NDOPS_FLOAT32, {256, 256});
    Context({ones, ones}, {z}).run("matmul");
    return holds(z, Values(256 * 256, 256));
}

// Returns the child's wait status, which is 0 if it finished with the right answer.
int squareOnesInAChild() {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);  // Turns a hang into a failure.
        _exit(squaresOnes() ? 0 : 1);
    }
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    return status;
}

TEST(Fork, ChildAndParentBothFinishAThreadedProduct) {
    const ThreadCount threads(4);
    EXPECT_TRUE(squaresOnes());
    EXPECT_EQ(squareOnesInAChild(), 0);
    EXPECT_TRUE(squaresOnes());
}

TEST(Fork, ChildFinishesThoughAnotherThreadWasInsideAnOp) {
    const ThreadCount threads(4);
    const Array ones = Array::full(NDOPS_FLOAT32, {256, 256}, 1);
    const Context product({ones, ones}, {Array::zeros(NDOPS_FLOAT32, {256, 256})});
    std::atomic<bool> finished = false;
    std::thread busy([&] {
        while (!finished) EXPECT_EQ(product.run("matmul"), kOk);
    });
    for (int round = 0; round < 10 && !HasFailure(); round++) EXPECT_EQ(squareOnesInAChild(), 0);
    finished = true;
    busy.join();
}

}  // namespace
