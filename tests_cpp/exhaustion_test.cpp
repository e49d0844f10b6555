// With no memory left, or no threads to be had, a call fails or works alone, and the process lives.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "support/support.h"

namespace {

class Exhaustion : public testing::Test {
  protected:
    void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

    static void capMemory(rlim_t headroom) {
        rlim_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        const rlimit limit{pages * getpagesize() + headroom, RLIM_INFINITY};
        setrlimit(RLIMIT_AS, &limit);
    }

    // Makes handles until one is refused, frees them, and expects to be able to make one again.
    template <class Make, class Delete>
    [[noreturn]] static void exhaust(Make make, Delete free) {
        std::vector<decltype(make())> handles;
        handles.reserve(1 << 22);
        free(make());
        capMemory(16 << 20);
        while (auto *handle = make()) handles.push_back(handle);
        const bool reported = lastErrorCode() != 0;
        std::cerr << lastErrorMessage();
        for (auto *handle : handles) free(handle);
        std::_Exit(reported && handles.size() > 1000 && make() != nullptr ? 0 : 1);
    }

    template <class Restrict>
    [[noreturn]] static void addWithoutThreads(Restrict restrict) {
        const int64_t length = 1 << 22;
        const Array x = Array::full(NDOPS_FLOAT32, {length}, 1);
        const Array z = Array::zeros(NDOPS_FLOAT32, {length});
        setOmpNumThreads(8);
        restrict();
        for (int round = 0; round < 3; round++) legacy::pairwiseTransform(pairwise::kAdd, x, z, z);
        const auto *sums = static_cast<float *>(z.data());
        std::cerr << "running " << std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
        std::_Exit(lastErrorCode() == 0 && std::count(sums, sums + length, 3.0f) == length ? 0 : 1);
    }
};

TEST_F(Exhaustion, OfSmallArraysIsAnError) {
    const int64_t length = 3;
    EXPECT_EXIT(exhaust([&] { return ndops_array_zeros(NDOPS_FLOAT32, 1, &length, 'c'); }, ndops_array_delete),
                testing::ExitedWithCode(0), "cannot allocate");
}

TEST_F(Exhaustion, OfOtherHandlesIsAnError) {
    EXPECT_EXIT(exhaust([] { return createGraphContext(0); }, deleteGraphContext), testing::ExitedWithCode(0),
                "cannot allocate");
    EXPECT_EXIT(exhaust(ndops_graph_create, ndops_graph_delete), testing::ExitedWithCode(0), "cannot allocate");
    EXPECT_EXIT(exhaust([] { return allocateDataBuffer(5, NDOPS_FLOAT32, false); }, deleteDataBuffer),
                testing::ExitedWithCode(0), "cannot allocate");
}

TEST_F(Exhaustion, WithNoRoomForStacksTheCallerWorksAlone) {
    EXPECT_EXIT(addWithoutThreads([] { capMemory(3 << 20); }), testing::ExitedWithCode(0), "running 1$");
}

TEST_F(Exhaustion, WithNoThreadsAllowedTheCallerWorksAlone) {
    const auto forbidThreads = [] {
        const rlimit none{0, 0};
        // The limit does not bind root.
        if (setrlimit(RLIMIT_NPROC, &none) != 0 || (getuid() == 0 && setuid(65534) != 0)) std::_Exit(2);
    };
    EXPECT_EXIT(addWithoutThreads(forbidThreads), testing::ExitedWithCode(0), "running 1$");
}

}  // namespace
