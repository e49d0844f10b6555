#include <cstdio>
#include <cstdlib>
#include <set>

#include "support/support.h"

namespace {

void expectKeepsOnlyPositiveValues(void (*set)(int), int (*get)()) {
    const int original = get();
    for (int value : {6, 0, -1}) {
        set(value);
        EXPECT_EQ(get(), 6) << "after setting " << value;
    }
    set(original);
}

TEST(Environment, KeepsAPositiveElementThreshold) {  // ThresholdTests_1
    EXPECT_EQ(ndops_element_threshold(), 1024);
    expectKeepsOnlyPositiveValues(setElementThreshold, ndops_element_threshold);
}

TEST(Environment, KeepsAPositiveTadThreshold) {  // ThresholdTests_2
    EXPECT_EQ(ndops_tad_threshold(), 1);
    expectKeepsOnlyPositiveValues(setTADThreshold, ndops_tad_threshold);
}

TEST(Environment, ReportsTheThreadCountThatWasSet) {  // OMPTest_1
    EXPECT_GE(ompGetMaxThreads(), 1);
    const ThreadCount threads(3);
    setOmpMinThreads(5);
    EXPECT_EQ(ompGetMaxThreads(), 3);
    EXPECT_EQ(ompGetNumThreads(), 1);
}

TEST(Environment, NamesItsVersionAndBuild) {
    unsigned major, minor, patch;
    EXPECT_EQ(std::sscanf(ndops_version(), "%u.%u.%u", &major, &minor, &patch), 3);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, ndops_version(), buildInfo());
}

TEST(Environment, DescribesTheCpuLevelInUse) {
    const std::string level = ndops_cpu_level();
    EXPECT_EQ((std::set<std::string>{"baseline", "avx2", "avx512", "neon"}).count(level), 1u)
        << level;
    EXPECT_EQ(binaryLevel() == 2, level == "avx2");
    EXPECT_EQ(binaryLevel() == 3, level == "avx512");
    EXPECT_LE(binaryLevel(), optimalLevel());
    EXPECT_TRUE(isMinimalRequirementsMet());
    EXPECT_EQ(isOptimalRequirementsMet(), binaryLevel() == optimalLevel());
}

TEST(Environment, AnswersTheQuestionsOfNd4jsStartUp) {
    EXPECT_FALSE(isExperimentalEnabled());
    EXPECT_TRUE(isBlasVersionMatches(0, 3, 19));
    EXPECT_GE(getCachedMemory(0), 0);
    enableDebugMode(false);
    enableVerboseMode(false);
    setVedaDeviceLibFolder("unused");
    EXPECT_EQ(lastErrorCode(), 0);
}

TEST(Environment, NeverCallsTheBlasThatItIsOffered) {
    std::vector<void *> functions(10, junk<void>());
    initializeFunctions(functions.data());
    const Array x = floats({2, 2}, {1, 2, 3, 4}), z = Array::zeros(NDOPS_FLOAT32, {2, 2});
    EXPECT_EQ(Context({x, x}, {z}).run("matmul"), kOk);
    EXPECT_TRUE(holds(z, {7, 10, 15, 22}));
}

// The library reads its variables once, so each of these checks runs in a new process.
class EnvironmentVariables : public testing::Test {
  protected:
    void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

    [[noreturn]] static void exitWithThreadCount(const char *ndopsValue, const char *ompValue) {
        ndopsValue ? setenv("NDOPS_NUM_THREADS", ndopsValue, 1) : unsetenv("NDOPS_NUM_THREADS");
        setenv("OMP_NUM_THREADS", ompValue, 1);
        std::exit(ompGetMaxThreads());
    }

    [[noreturn]] static void exitWithCpuLevel(const char *cap) {
        setenv("NDOPS_CPU", cap, 1);
        std::fputs(ndops_cpu_level(), stderr);
        std::exit(0);
    }
};

TEST_F(EnvironmentVariables, NdopsNumThreadsOutranksOmpNumThreads) {
    EXPECT_EXIT(exitWithThreadCount("5", "7"), testing::ExitedWithCode(5), "");
}

TEST_F(EnvironmentVariables, OmpNumThreadsIsTheFallback) {
    EXPECT_EXIT(exitWithThreadCount(nullptr, "7"), testing::ExitedWithCode(7), "");
    EXPECT_EXIT(exitWithThreadCount("many", "7"), testing::ExitedWithCode(7), "");
}

TEST_F(EnvironmentVariables, NdopsCpuCapsTheLevel) {
    EXPECT_EXIT(exitWithCpuLevel("baseline"), testing::ExitedWithCode(0), "baseline");
}

}  // namespace
