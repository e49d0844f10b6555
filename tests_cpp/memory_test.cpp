// Raw memory, mapped files, strings and constants.
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "support/support.h"

namespace {

TEST(HostMemory, IsAlignedAndWritable) {  // MallocTest_1
    for (int64_t bytes : {0, 1, 16, 100'000}) {
        void *memory = mallocHost(bytes, 0);
        ASSERT_NE(memory, nullptr);
        EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 64, 0u);
        std::memset(memory, 1, bytes);
        EXPECT_EQ(freeHost(memory), 1);
    }
    EXPECT_EQ(mallocDevice(16, 0, 0), nullptr);
    EXPECT_EQ(freeDevice(nullptr, 0), 0);
}

TEST(HostMemory, ImpossibleSizesAreRefused) {
    EXPECT_EQ(mallocHost(-5, 0), nullptr);
    EXPECT_TRUE(refusedNaming({"mallocHost", "-5", "negative"}));
    EXPECT_EQ(mallocHost(int64_t{1} << 60, 0), nullptr);
    EXPECT_TRUE(refusedNaming({"mallocHost", "cannot allocate 1152921504606846976"}));
}

// A memory checker sees whether these free what they are given.
TEST(HostMemory, ArrayDeletersTakeMallocsMemoryOrNull) {
    for (auto release : {deleteCharArray, deleteIntArray, deleteLongArray, deletePointerArray}) {
        release(std::malloc(8));
        release(nullptr);
    }
    EXPECT_EQ(freeHost(nullptr), 1);
    EXPECT_EQ(lastErrorCode(), 0);
}

TEST(Bytes, AreCopiedAndSet) {  // MemTest_1
    for (auto copy : {memcpySync, memcpyAsync}) {
        char text[] = "abcdef";
        EXPECT_EQ(copy(text + 1, text, 4, 0, junk<void>()), 0);
        EXPECT_STREQ(text, "aabcdf");
        EXPECT_EQ(copy(nullptr, nullptr, 0, 0, nullptr), 0);
    }
    for (auto set : {memsetSync, memsetAsync}) {
        char text[] = "abcdef";
        EXPECT_EQ(set(text + 1, 256 + 119, 4, 0, junk<void>()), 0);
        EXPECT_STREQ(text, "awwwwf");
    }
    EXPECT_EQ(memcpyConstantAsync(8, junk<void>(), 8, 0, nullptr), 0);
}

TEST(Bytes, NullAndNegativeSizesAreRefused) {
    char text[] = "abc";
    EXPECT_EQ(memcpySync(text, nullptr, 3, 0, nullptr), 1);
    EXPECT_TRUE(refusedNaming({"memcpySync", "source", "null"}));
    EXPECT_EQ(memsetAsync(text, 0, -3, 0, nullptr), 1);
    EXPECT_TRUE(refusedNaming({"memsetAsync", "-3", "negative"}));
    tryPointer(nullptr, text, -3);
    EXPECT_TRUE(refusedNaming({"tryPointer", "-3", "negative"}));
    EXPECT_STREQ(text, "abc");
}

TEST(Bytes, ReadableOnesPassTheProbe) {  // PointerTests_1
    const Array x = floats({5}, {1, 2, 3, 4, 5});
    tryPointer(nullptr, x.data(), 4);
    EXPECT_TRUE(holds(x, {1, 2, 3, 4, 5}));
    EXPECT_EQ(pointerForAddress(reinterpret_cast<intptr_t>(x.data())), x.data());
}

class MappedFile : public testing::Test {
  protected:
    MappedFile() { std::ofstream(path) << "abcdef"; }
    ~MappedFile() override { unlink(path.c_str()); }

    const std::string path = testing::TempDir() + "ndops_mapped_" + std::to_string(getpid());
};

TEST_F(MappedFile, SharesItsBytesUntilReleased) {
    int64_t *mapping = mmapFile(nullptr, path.c_str(), 6);
    ASSERT_NE(mapping, nullptr);
    char *bytes = reinterpret_cast<char *>(mapping[0]);
    const int descriptor = static_cast<int>(mapping[1]);
    EXPECT_EQ(std::string(bytes, 6), "abcdef");
    EXPECT_NE(fcntl(descriptor, F_GETFD), -1);
    bytes[2] = 'X';
    munmapFile(nullptr, mapping, 6);
    EXPECT_EQ(fcntl(descriptor, F_GETFD), -1);

    std::string content;
    std::ifstream(path) >> content;
    EXPECT_EQ(content, "abXdef");
    munmapFile(nullptr, nullptr, 0);
}

TEST_F(MappedFile, MustExistAndBeLongEnough) {
    for (int64_t bytes : {-1, 0, 7}) {
        EXPECT_EQ(mmapFile(nullptr, path.c_str(), bytes), nullptr);
        EXPECT_TRUE(refusedNaming({"mmapFile", path, "is " + std::to_string(bytes), "6 bytes"}));
    }
    EXPECT_EQ(mmapFile(nullptr, (path + ".missing").c_str(), 1), nullptr);
    EXPECT_TRUE(refusedNaming({"mmapFile", ".missing", "No such file"}));
    EXPECT_EQ(mmapFile(nullptr, nullptr, 1), nullptr);
    EXPECT_TRUE(refusedNaming({"mmapFile", "null"}));
}

TEST(Utf8String, KeepsItsBytesAndEndsThemWithNul) {
    for (const std::string &text : Strings{"", "größe", {"a\0b", 3}}) {
        void *string = createUtf8String(nullptr, (text + "more").c_str(), int(text.size()));
        EXPECT_EQ(getUtf8StringLength(nullptr, string), int64_t(text.size()));
        EXPECT_EQ(std::string(getUtf8StringBuffer(nullptr, string), text.size() + 1), text + '\0');
        deleteUtf8String(nullptr, string);
    }
    deleteUtf8String(nullptr, nullptr);
}

TEST(Utf8String, NullAndNegativeLengthsAreRefused) {
    EXPECT_EQ(createUtf8String(nullptr, "text", -4), nullptr);
    EXPECT_TRUE(refusedNaming({"createUtf8String", "-4", "negative"}));
    EXPECT_EQ(createUtf8String(nullptr, nullptr, 4), nullptr);
    EXPECT_TRUE(refusedNaming({"createUtf8String", "null"}));
    EXPECT_EQ(getUtf8StringBuffer(nullptr, nullptr), nullptr);
    EXPECT_TRUE(refusedNaming({"getUtf8StringBuffer", "null"}));
}

using Constant = std::unique_ptr<OpaqueConstantDataBuffer, DeleteWith<deleteConstantDataBuffer>>;

template <typename T>
std::vector<T> valuesOf(const Constant &buffer) {
    const T *values = static_cast<T *>(getConstantDataBufferPrimary(buffer.get()));
    return {values, values + getConstantDataBufferLength(buffer.get())};
}

TEST(ConstantBuffer, HoldsTheValuesInTheGivenDtype) {
    const int64_t longs[] = {1, -2, INT64_MAX};
    const double doubles[] = {0.5, -2};
    const Constant whole(constantBufferLong(NDOPS_INT64, longs, 3));
    EXPECT_EQ(valuesOf<int64_t>(whole), (Words{1, -2, INT64_MAX}));
    EXPECT_EQ(getConstantDataBufferSpecial(whole.get()), nullptr);
    EXPECT_EQ(valuesOf<float>(Constant(constantBufferDouble(NDOPS_FLOAT32, doubles, 2))),
              (std::vector<float>{0.5, -2}));
    EXPECT_TRUE(valuesOf<float>(Constant(constantBufferLong(NDOPS_FLOAT32, nullptr, 0))).empty());
}

TEST(ConstantBuffer, BadArgumentsAreRefused) {
    const int64_t longs[] = {1};
    EXPECT_EQ(constantBufferLong(NDOPS_UTF8, longs, 1), nullptr);
    EXPECT_TRUE(refusedNaming({"constantBufferLong", "utf8", "numeric"}));
    EXPECT_EQ(constantBufferDouble(NDOPS_FLOAT32, nullptr, 1), nullptr);
    EXPECT_TRUE(refusedNaming({"constantBufferDouble", "null"}));
    EXPECT_EQ(getConstantDataBufferLength(nullptr), 0);
    EXPECT_TRUE(refusedNaming({"getConstantDataBufferLength", "null"}));
}

}  // namespace
