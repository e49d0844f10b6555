// The pool starts no more threads than the process may use, and none for small calls.
#include <sched.h>

#include <filesystem>

#include "support/support.h"

namespace {

// The library decides once, so each check runs in a new process, and reports on stderr.
class ThreadBudget : public testing::Test {
  protected:
    void SetUp() override {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        ASSERT_EQ(sched_getaffinity(0, sizeof allowed_, &allowed_), 0);
    }

    int allowedCpus() const { return CPU_COUNT(&allowed_); }

    void keepToCpus(int count) {
        unsetenv("NDOPS_NUM_THREADS");
        unsetenv("OMP_NUM_THREADS");
        for (int cpu = 0; allowedCpus() > count; cpu++) CPU_CLR(cpu, &allowed_);
        sched_setaffinity(0, sizeof allowed_, &allowed_);
    }

    [[noreturn]] static void addAndReport(int64_t length, int rounds) {
        const Array x = Array::full(NDOPS_FLOAT32, {length}, 1);
        const Array z = Array::zeros(NDOPS_FLOAT32, {length});
        for (int round = 0; round < rounds; round++) {
            legacy::pairwiseTransform(pairwise::kAdd, x, z, z);
        }
        const std::filesystem::directory_iterator tasks("/proc/self/task");
        const auto running = std::distance(tasks, {});
        std::cerr << "limit " << ompGetMaxThreads() << ", running " << running;
        std::_Exit(static_cast<float *>(z.data())[length - 1] == rounds ? 0 : 1);
    }

  private:
    cpu_set_t allowed_;
};

TEST_F(ThreadBudget, SmallCallsStartNoThreads) {
    EXPECT_EXIT((setOmpNumThreads(64), addAndReport(1000, 10'000)), testing::ExitedWithCode(0),
                "limit 64, running 1$");
}

TEST_F(ThreadBudget, LargeCallsStartThreads) {
    EXPECT_EXIT((setOmpNumThreads(3), addAndReport(10'000'000, 3)), testing::ExitedWithCode(0),
                "limit 3, running 3$");
}

TEST_F(ThreadBudget, OneAllowedCpuMeansOneThread) {
    EXPECT_EXIT((keepToCpus(1), addAndReport(10'000'000, 3)), testing::ExitedWithCode(0),
                "limit 1, running 1$");
}

// A CPU quota may lower the count further.
TEST_F(ThreadBudget, TwoAllowedCpusMeanAtMostTwoThreads) {
    EXPECT_EXIT((keepToCpus(2), addAndReport(10'000'000, 3)), testing::ExitedWithCode(0),
                "limit 1, running 1$|limit 2, running 2$");
}

}  // namespace
