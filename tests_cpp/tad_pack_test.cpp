// A TAD ("tensor along dimension") is a sub-array that spans the listed axes.
#include <climits>
#include <set>

#include "support/support.h"

namespace {

TadPack tadsOf(const Words &info, std::vector<int> axes) {
    return TadPack(tadOnlyShapeInfo(info.data(), axes.data(), axes.size()));
}

Words dense(const Shape &shape, char order = 'c') {
    return shapeInfo(NDOPS_INT32, shape, denseStrides(shape, order), order);
}

Words offsetsOf(const TadPack &pack) {
    const int64_t *offsets = getPrimaryOffsets(pack.get());
    return Words(offsets, offsets + getNumberOfTads(pack.get()));
}

TEST(TadPack, DescribesTheSubArraysAlongAMiddleAxis) {  // TadPackTest_1
    const TadPack pack = tadsOf(dense({2, 3, 4}), {1});
    EXPECT_EQ(wordsOf(getPrimaryShapeInfo(pack.get())),
              (Words{1, 3, 4, dtypeBits(NDOPS_INT32), 4, 'c'}));
    EXPECT_EQ(getShapeInfoLength(pack.get()), 6);
    EXPECT_EQ(offsetsOf(pack), (Words{0, 1, 2, 3, 12, 13, 14, 15}));
    EXPECT_EQ(getSpecialShapeInfo(pack.get()), nullptr);
    EXPECT_EQ(getSpecialOffsets(pack.get()), nullptr);
}

TEST(TadPack, SortsAndWrapsTheAxes) {
    const TadPack pack = tadsOf(dense({2, 3, 4}), {-1, 0});
    EXPECT_EQ(wordsOf(getPrimaryShapeInfo(pack.get())), shapeInfo(NDOPS_INT32, {2, 4}, {12, 1}));
    EXPECT_EQ(offsetsOf(pack), (Words{0, 4, 8}));
}

TEST(TadPack, NumbersTadsInRowMajorOrderWhateverTheLayout) {
    EXPECT_EQ(offsetsOf(tadsOf(dense({2, 3, 4}, 'f'), {2})), (Words{0, 2, 4, 1, 3, 5}));
    EXPECT_EQ(offsetsOf(tadsOf(shapeInfo(NDOPS_INT32, {3, 2}, {-2, 1}), {1})), (Words{0, -2, -4}));
}

TEST(TadPack, NoAxesAllAxesAndIntMaxMeanTheWholeArray) {
    for (const std::vector<int> &list : {std::vector<int>{}, {0, 1}, {INT_MAX}}) {
        SCOPED_TRACE(testing::PrintToString(list));
        const TadPack pack = tadsOf(dense({2, 3}), list);
        EXPECT_EQ(wordsOf(getPrimaryShapeInfo(pack.get())), dense({2, 3}));
        EXPECT_EQ(offsetsOf(pack), Words{0});
    }
}

TEST(TadPack, TablesAreInternedAndOutliveTheirHandle) {
    TadPack pack = tadsOf(dense({2, 5, 3}), {1});
    const int64_t *info = getPrimaryShapeInfo(pack.get()), *offsets = getPrimaryOffsets(pack.get());
    pack.reset();
    EXPECT_EQ(shapeOf(info), Shape{5});
    EXPECT_EQ(Words(offsets, offsets + 6), (Words{0, 1, 2, 15, 16, 17}));

    pack = tadsOf(dense({2, 5, 3}), {1});
    EXPECT_EQ(getPrimaryShapeInfo(pack.get()), info);
    EXPECT_EQ(getPrimaryOffsets(pack.get()), offsets);
}

// A table for each row count would make memory grow with the square of the largest.
TEST(TadPack, EvenlySpacedOffsetsShareAFewTables) {
    constexpr int64_t kMostRows = 20'000, kColumns = 37;
    std::vector<const int64_t *> tables;
    for (int64_t rows = 1; rows <= kMostRows; rows++) {
        const TadPack pack = tadsOf(dense({rows, kColumns}), {1});
        ASSERT_EQ(getNumberOfTads(pack.get()), rows);
        tables.push_back(getPrimaryOffsets(pack.get()));
    }
    EXPECT_LE(std::set(tables.begin(), tables.end()).size(), 32u);
    // Tables that were outgrown must still be readable.
    for (int64_t row = 0; row < kMostRows; row++) ASSERT_EQ(tables[row][row], row * kColumns);
}

// libnd4j returns a handle even on error, and ND4J deletes it.
void expectRefusal(const TadPack &pack, const std::string &culprit) {
    EXPECT_TRUE(refusedNaming({"tadOnlyShapeInfo", culprit}));
    ASSERT_NE(pack, nullptr);
    EXPECT_EQ(getNumberOfTads(pack.get()), 0);
    EXPECT_EQ(offsetsOf(tadsOf(dense({2, 3}), {1})), (Words{0, 3}));
}

TEST(TadPackRefusal, AxisOutOfRange) {
    expectRefusal(tadsOf(dense({2, 3}), {41}), "41");
    expectRefusal(tadsOf(dense({2, 3}), {-3}), "-3");
}

TEST(TadPackRefusal, MalformedShapeInfo) {
    for (const auto &[words, culprit] : malformedShapeInfos())
        expectRefusal(tadsOf(words, {0}), culprit);
}

TEST(TadPackRefusal, NullPointerOrNegativeCount) {
    int axis = 0;
    expectRefusal(TadPack(tadOnlyShapeInfo(nullptr, &axis, 1)), "null");
    expectRefusal(TadPack(tadOnlyShapeInfo(dense({2, 3}).data(), nullptr, 1)), "null");
    expectRefusal(TadPack(tadOnlyShapeInfo(dense({2, 3}).data(), &axis, -9)), "-9");
    EXPECT_EQ(getPrimaryOffsets(nullptr), nullptr);
    EXPECT_TRUE(refusedNaming({"getPrimaryOffsets", "null"}));
}

TEST(TadPackRefusal, MoreOffsetsThanMemoryCanHold) {
    const int64_t rows = int64_t{1} << 55;
    expectRefusal(tadsOf(dense({rows, 2}), {1}), "alloc");
}

}  // namespace
