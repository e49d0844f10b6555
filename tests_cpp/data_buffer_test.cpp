#include <algorithm>
#include <cmath>

#include "support/support.h"

namespace {

Buffer allocateFloats(int64_t count) {
    return Buffer(allocateDataBuffer(count, NDOPS_FLOAT32, false));
}

Buffer viewOfFloats(const Buffer &parent, int64_t first, int64_t count) {
    return Buffer(dbCreateView(parent.get(), count * sizeof(float), first * sizeof(float)));
}

float *floatsIn(const Buffer &buffer) {
    return static_cast<float *>(dbPrimaryBuffer(buffer.get()));
}

Values firstFloats(const Buffer &buffer, int count) {
    return Values(floatsIn(buffer), floatsIn(buffer) + count);
}

TEST(DataBuffer, StartsZeroedEvenWhereMemoryIsReused) {  // interop_databuffer_tests_1
    for (auto allocate : {allocateDataBuffer, dbAllocateDataBuffer, allocateDataBuffer}) {
        const Buffer buffer(allocate(100, NDOPS_INT64, false));
        auto *elements = static_cast<int64_t *>(dbPrimaryBuffer(buffer.get()));
        ASSERT_NE(elements, nullptr);
        EXPECT_EQ(Words(elements, elements + 100), Words(100, 0));
        std::fill_n(elements, 100, -1);
    }
}

TEST(DataBuffer, OfNoElementsHasAHandleButNoStorage) {
    const Buffer buffer = allocateFloats(0);
    ASSERT_NE(buffer, nullptr);
    EXPECT_EQ(floatsIn(buffer), nullptr);
}

TEST(DataBuffer, ViewsCountBytesFromTheStartOfTheStorage) {
    const Buffer parent = allocateFloats(10);
    const Buffer view = viewOfFloats(parent, 4, 6), viewOfView = viewOfFloats(view, 5, 2);
    EXPECT_EQ(floatsIn(view), floatsIn(parent) + 4);
    EXPECT_EQ(floatsIn(viewOfView), floatsIn(parent) + 5);
}

TEST(DataBuffer, UseCountFollowsViewsAndContexts) {
    const Array array = Array::zeros(NDOPS_FLOAT32, {4});
    EXPECT_EQ(dbUseCount(array.buffer()), 1);
    {
        const Array view = array.view({2}, {1}, 2);
        EXPECT_EQ(dbUseCount(array.buffer()), 2);
        const Context context({array}, {view});
        EXPECT_EQ(dbUseCount(view.buffer()), 4);
    }
    EXPECT_EQ(dbUseCount(array.buffer()), 1);
    EXPECT_EQ(dbUseCount(nullptr), 0);
}

TEST(DataBuffer, ViewOutlivesItsParent) {
    // Large enough that freed storage would be unmapped, not just reused.
    const int64_t length = 10'000'000;
    const Array tail = Array::full(NDOPS_FLOAT32, {length}, 3).view({2}, {1}, length - 2);
    EXPECT_EQ(dbUseCount(tail.buffer()), 1);
    legacy::transformSame(transform_same::kSquare, tail, tail);
    EXPECT_TRUE(holds(tail, {9, 9}));
}

TEST(DataBuffer, ContextKeepsStorageAlive) {
    const int64_t length = 10'000'000;
    const Array sum = Array::scalar(NDOPS_FLOAT32);
    const Context context({Array::full(NDOPS_FLOAT32, {length}, 1)}, {sum});
    EXPECT_EQ(context.run("reduce_sum"), kOk);
    EXPECT_TRUE(holds(sum, {length}));
}

TEST(DataBuffer, ExternalMemoryIsUsedInPlaceAndNeverFreed) {
    float memory[] = {1, 2, 3};
    {
        const Array x(NDOPS_FLOAT32,
                      Buffer(dbCreateExternalDataBuffer(3, NDOPS_FLOAT32, memory, nullptr)),
                      shapeInfo(NDOPS_FLOAT32, {3}, {1}));
        EXPECT_EQ(x.data(), memory);
        legacy::transformSame(transform_same::kSquare, x, x);
        dbClose(x.buffer());
    }
    EXPECT_EQ(Values(memory, memory + 3), (Values{1, 4, 9}));
}

TEST(DataBuffer, SlicesOfOneWorkspaceServeAsOperands) {  // test_workspace_backed_arrays_1
    double workspace[] = {-1, 1, 2, 10, 20, NAN, NAN, -1};
    const auto slice = [&](int first) {
        Buffer buffer(allocateDataBuffer(0, NDOPS_FLOAT64, false));
        dbSetPrimaryBuffer(buffer.get(), workspace + first, 2);
        return Array(NDOPS_FLOAT64, std::move(buffer), shapeInfo(NDOPS_FLOAT64, {2}, {1}));
    };
    EXPECT_EQ(Context({slice(1), slice(3)}, {slice(5)}).run("add"), kOk);
    EXPECT_EQ(Values(workspace, workspace + 8), (Values{-1, 1, 2, 10, 20, 11, 22, -1}));
}

TEST(DataBuffer, ViewsFollowAChangeOfMemory) {
    float memory[4] = {};
    const Buffer parent = allocateFloats(4), view = viewOfFloats(parent, 1, 3);
    dbSetPrimaryBuffer(parent.get(), memory, 4);
    EXPECT_EQ(floatsIn(view), memory + 1);
}

TEST(DataBuffer, ExpandingKeepsContentsZeroesTheRestAndMovesViews) {
    for (auto expand : {dbExpand, dbExpandBuffer}) {
        const Buffer parent = allocateFloats(2), view = viewOfFloats(parent, 1, 1);
        std::fill_n(floatsIn(parent), 2, 5);
        expand(parent.get(), 1000);
        Values expected(1000, 0);
        expected[0] = expected[1] = 5;
        EXPECT_EQ(firstFloats(parent, 1000), expected);
        EXPECT_EQ(floatsIn(view), floatsIn(parent) + 1);
    }
}

TEST(DataBuffer, ExpandingNeverShrinks) {
    const Array x = floats({3}, {1, 2, 3});
    dbExpand(x.buffer(), 1);
    legacy::transformSame(transform_same::kSquare, x, x);
    EXPECT_TRUE(holds(x, {1, 4, 9}));
}

TEST(DataBuffer, ExpandingExternalMemoryCopiesIt) {
    float memory[] = {1, 2};
    const Buffer buffer(dbCreateExternalDataBuffer(2, NDOPS_FLOAT32, memory, nullptr));
    dbExpand(buffer.get(), 3);
    EXPECT_NE(floatsIn(buffer), memory);
    EXPECT_EQ(firstFloats(buffer, 3), (Values{1, 2, 0}));
}

TEST(DataBuffer, ContextFollowsAnExpansion) {
    const Array x = floats({2}, {1, 2});
    const Context doubling({x, x}, {x});
    dbExpand(x.buffer(), 1'000'000);
    EXPECT_EQ(doubling.run("add"), kOk);
    EXPECT_TRUE(holds(x, {2, 4}));
}

TEST(DataBuffer, ClosingFreesTheStorageOfEveryViewAndMayBeRepeated) {
    const Buffer parent = allocateFloats(4), view = viewOfFloats(parent, 0, 2);
    dbClose(parent.get());
    dbClose(parent.get());
    dbClose(view.get());
    EXPECT_EQ(floatsIn(parent), nullptr);
    EXPECT_EQ(floatsIn(view), nullptr);
}

TEST(DataBuffer, DeviceFunctionsAnswerAsACpuDoes) {
    const Array x = floats({2}, {1, 2});
    for (auto noOp :
         {dbSyncToSpecial, dbSyncToPrimary, dbTickHostRead, dbTickHostWrite, dbTickDeviceRead,
          dbTickDeviceWrite, dbAllocateSpecialBuffer, dbAllocatePrimaryBuffer}) {
        noOp(x.buffer());
    }
    dbSetSpecialBuffer(x.buffer(), junk<void>(), 2);
    EXPECT_TRUE(holds(x, {1, 2}));
    EXPECT_EQ(dbSpecialBuffer(x.buffer()), nullptr);
    EXPECT_EQ(dbLocality(x.buffer()), 0);
}

TEST(DataBuffer, DeviceIdBelongsToTheStorage) {
    const Buffer parent = allocateFloats(4), view = viewOfFloats(parent, 1, 1);
    EXPECT_EQ(dbDeviceId(view.get()), 0);
    dbSetDeviceId(parent.get(), 3);
    EXPECT_EQ(dbDeviceId(view.get()), 3);
}

TEST(DataBufferRefusal, ImpossibleLength) {
    for (int64_t length : {int64_t{-7}, int64_t{1} << 60, INT64_MAX}) {
        EXPECT_EQ(allocateDataBuffer(length, NDOPS_INT8, false), nullptr);
        EXPECT_TRUE(refusedNaming({"allocateDataBuffer", std::to_string(length)}));
    }
    EXPECT_NE(allocateFloats(1), nullptr);
}

TEST(DataBufferRefusal, LengthWhoseBytesOverflow) {
    const int64_t wrapsToOneElement = (int64_t{1} << 61) + 1;
    EXPECT_EQ(allocateDataBuffer(wrapsToOneElement, NDOPS_FLOAT64, false), nullptr);
    EXPECT_TRUE(refusedNaming({"allocateDataBuffer", std::to_string(wrapsToOneElement)}));
}

TEST(DataBufferRefusal, UnknownDtype) {
    float memory = 0;
    EXPECT_EQ(allocateDataBuffer(1, 73, false), nullptr);
    EXPECT_TRUE(refusedNaming({"allocateDataBuffer", "73"}));
    EXPECT_EQ(dbCreateExternalDataBuffer(1, 73, &memory, nullptr), nullptr);
    EXPECT_TRUE(refusedNaming({"dbCreateExternalDataBuffer", "73"}));
}

TEST(DataBufferRefusal, ExpansionTooLargeKeepsTheContents) {
    const Array x = Array::vector(NDOPS_INT8, {1, 2});
    const int64_t length = int64_t{1} << 60;
    dbExpand(x.buffer(), length);
    EXPECT_TRUE(refusedNaming({"dbExpand", std::to_string(length)}));
    EXPECT_TRUE(holds(x, {1, 2}));
}

TEST(DataBufferRefusal, ViewThatStartsOutsideTheStorage) {
    const Buffer parent = allocateFloats(4);
    for (int64_t offset : {-8, 20}) {
        EXPECT_EQ(dbCreateView(parent.get(), 4, offset), nullptr);
        EXPECT_TRUE(refusedNaming({"dbCreateView", std::to_string(offset)}));
    }
    EXPECT_EQ(dbUseCount(parent.get()), 1);
}

TEST(DataBufferRefusal, OverlongViewOnlyWhenAnOpWouldLeaveTheStorage) {
    const Array parent = floats({4}, {1, 2, 3, 4});
    const Array overlong = parent.view({100}, {1}, 2);
    legacy::transformSame(transform_same::kSquare, overlong, overlong);
    EXPECT_TRUE(refusedNaming({"execTransformSame", "100"}));

    const Words twoFloats = shapeInfo(NDOPS_FLOAT32, {2}, {1});
    const Operand inside = {overlong.buffer(), twoFloats.data()};
    legacy::transformSame(transform_same::kSquare, inside, inside);
    EXPECT_TRUE(holds(parent, {1, 2, 9, 16}));
}

TEST(DataBufferRefusal, OpOnClosedStorage) {
    const Array x = floats({2}, {1, 2}), z = floats({2}, {7, 7});
    const Context setBeforeClosing({x, x}, {z});
    dbClose(x.buffer());
    legacy::transformSame(transform_same::kSquare, x, z);
    EXPECT_TRUE(refusedNaming({"execTransformSame"}));
    EXPECT_EQ(setBeforeClosing.run("add"), kValidationFailure);
    EXPECT_TRUE(refusedNaming({"add"}));
    EXPECT_TRUE(holds(z, {7, 7}));
}

TEST(DataBufferRefusal, NullHandle) {
    EXPECT_EQ(dbCreateView(nullptr, 4, 0), nullptr);
    EXPECT_TRUE(refusedNaming({"dbCreateView", "null"}));
    dbExpand(nullptr, 4);
    EXPECT_TRUE(refusedNaming({"dbExpand", "null"}));
    dbSetPrimaryBuffer(nullptr, nullptr, 0);
    EXPECT_TRUE(refusedNaming({"dbSetPrimaryBuffer", "null"}));
}

}  // namespace
