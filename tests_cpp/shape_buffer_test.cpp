#include <thread>

#include "support/support.h"

namespace {

// Drops the handle at once and keeps the words, as ND4J does.
const void *intern(int dtype, Shape shape, Strides strides, char order = 'c', int64_t ews = 1,
                   bool empty = false) {
    const ShapeBuffer handle(
        shapeBuffer(shape.size(), shape.data(), strides.data(), dtype, order, ews, empty));
    return handle ? getConstantShapeBufferPrimary(handle.get()) : nullptr;
}

TEST(ShapeBuffer, HasLibnd4jsLayout) {
    EXPECT_EQ(wordsOf(intern(NDOPS_FLOAT32, {2, 3}, {3, 1})), (Words{2, 2, 3, 3, 1, 8192, 1, 99}));
    EXPECT_EQ(wordsOf(intern(NDOPS_FLOAT64, {2, 3}, {1, 2}, 'f')),
              (Words{2, 2, 3, 1, 2, 16384, 1, 102}));
    EXPECT_EQ(wordsOf(intern(NDOPS_FLOAT32, {2, 2}, {3, 1}, 'c', 0)),
              (Words{2, 2, 2, 3, 1, 8192, 0, 99}));
    EXPECT_EQ(wordsOf(intern(NDOPS_INT64, {}, {})), (Words{0, 262144, 1, 99}));
}

TEST(ShapeBuffer, TakesAnyOrderAsC) {
    EXPECT_EQ(wordsOf(intern(NDOPS_INT64, {}, {}, 'a')), (Words{0, 262144, 1, 99}));
}

TEST(ShapeBuffer, EncodesEveryDtype) {
    for (int dtype : {NDOPS_BOOL, NDOPS_FLOAT16, NDOPS_BFLOAT16, NDOPS_FLOAT32, NDOPS_FLOAT64,
                      NDOPS_INT8, NDOPS_INT16, NDOPS_INT32, NDOPS_INT64, NDOPS_UINT8, NDOPS_UINT16,
                      NDOPS_UINT32, NDOPS_UINT64, NDOPS_UTF8}) {
        EXPECT_EQ(wordsOf(intern(dtype, {4}, {1})), shapeInfo(dtype, {4}, {1}))
            << "dtype " << dtype;
    }
}

TEST(ShapeBuffer, IsEmptyOnRequestOrWithAZeroDimension) {
    EXPECT_EQ(wordsOf(intern(NDOPS_FLOAT32, {}, {}, 'c', 1, true)), (Words{0, 8200, 1, 99}));
    const auto *info = static_cast<const int64_t *>(intern(NDOPS_BOOL, {1, 0, 2}, {0, 0, 0}));
    EXPECT_EQ(shapeOf(info), (Shape{1, 0, 2}));
    EXPECT_EQ(extrasOf(info), dtypeBits(NDOPS_BOOL) | kEmptyBit);
}

TEST(ShapeBuffer, ExtrasJoinTheDtypeBits) {
    const ShapeBuffer handle(shapeBufferEx(0, nullptr, nullptr, NDOPS_FLOAT32, 'c', 1, kEmptyBit));
    EXPECT_EQ(wordsOf(getConstantShapeBufferPrimary(handle.get())), (Words{0, 8200, 1, 99}));
    EXPECT_EQ(getConstantShapeBufferSpecial(handle.get()), nullptr);
}

TEST(ShapeBuffer, KnowsItsLengthInWords) {
    EXPECT_EQ(lengthForShapeBufferPointer(shapeInfo(NDOPS_INT8, {}, {}).data()), 4);
    EXPECT_EQ(
        lengthForShapeBufferPointer(shapeInfo(NDOPS_INT8, Shape(32, 1), Strides(32, 1)).data()),
        68);
}

TEST(ShapeBuffer, EqualShapesShareWordsThatNeverMove) {
    const void *first = intern(NDOPS_FLOAT32, {7, 9}, {9, 1});
    for (int64_t length = 1; length <= 5000; length++) {
        ASSERT_NE(intern(NDOPS_FLOAT32, {length}, {1}), first);
    }
    EXPECT_EQ(intern(NDOPS_FLOAT32, {7, 9}, {9, 1}), first);
    EXPECT_NE(intern(NDOPS_INT32, {7, 9}, {9, 1}), first);
    EXPECT_EQ(wordsOf(first), shapeInfo(NDOPS_FLOAT32, {7, 9}, {9, 1}));
}

TEST(ShapeBuffer, RacingThreadsGetTheSameWords) {
    const auto internMany = [](std::vector<const void *> *found) {
        for (int64_t rows = 1; rows <= 2000; rows++)
            found->push_back(intern(NDOPS_INT16, {rows, 11}, {11, 1}));
    };
    std::vector<const void *> mine, theirs;
    std::thread other(internMany, &theirs);
    internMany(&mine);
    other.join();
    EXPECT_EQ(mine, theirs);
}

TEST(ShapeBufferRefusal, RankAbove32) {
    EXPECT_EQ(intern(NDOPS_FLOAT32, Shape(33, 1), Strides(33, 1)), nullptr);
    EXPECT_TRUE(refusedNaming({"shapeBuffer", "33"}));
    EXPECT_NE(intern(NDOPS_FLOAT32, Shape(32, 1), Strides(32, 1)), nullptr);
}

TEST(ShapeBufferRefusal, ImpossibleDimension) {
    for (int64_t dimension : {int64_t{-6}, INT64_MAX}) {
        EXPECT_EQ(intern(NDOPS_FLOAT32, {dimension, 4}, {4, 1}), nullptr);
        EXPECT_TRUE(refusedNaming({"shapeBuffer", std::to_string(dimension)}));
    }
}

TEST(ShapeBufferRefusal, UnknownDtype) {
    EXPECT_EQ(intern(73, {4}, {1}), nullptr);
    EXPECT_TRUE(refusedNaming({"shapeBuffer", "73"}));
}

TEST(ShapeBufferRefusal, NullPointer) {
    EXPECT_EQ(shapeBuffer(2, nullptr, nullptr, NDOPS_FLOAT32, 'c', 1, false), nullptr);
    EXPECT_TRUE(refusedNaming({"shapeBuffer", "null"}));
    EXPECT_EQ(getConstantShapeBufferPrimary(nullptr), nullptr);
    EXPECT_TRUE(refusedNaming({"getConstantShapeBufferPrimary", "null"}));
    lengthForShapeBufferPointer(nullptr);
    EXPECT_TRUE(refusedNaming({"lengthForShapeBufferPointer", "null"}));
}

}  // namespace
