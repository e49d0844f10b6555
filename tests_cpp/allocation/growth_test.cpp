// Memory levels off in a program that keeps meeting new views and shapes.
#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

TEST(Growth, AMillionRowViewsLeaveNothingBehind) {
    const Array matrix = Array::zeros(NDOPS_FLOAT32, {1000, 3});
    const int64_t length = 3, stride = 1, rowBytes = 12;
    const HeapUse use = heapUseOf([&] {
        for (int64_t row = 0; row < 1'000'000; row++) {
            const Buffer view(dbCreateView(matrix.buffer(), rowBytes, row % 1000 * rowBytes));
            const ShapeBuffer shape(shapeBuffer(1, &length, &stride, NDOPS_FLOAT32, 'c', 1, false));
        }
    });
    EXPECT_LT(use.peakBytes, 4096);
    EXPECT_EQ(dbUseCount(matrix.buffer()), 1);
}

// A table of offsets for each row count would take 1.6 GB.
TEST(Growth, EverLongerMatricesShareTheirTadTables) {
    constexpr int64_t kMostRows = 20'000;
    const ThreadCount threads(2);
    const Array storage = Array::full(NDOPS_FLOAT32, {kMostRows, 3}, 1), alongRows = axes({1});
    const Array sums = Array::zeros(NDOPS_FLOAT32, {kMostRows});
    const HeapUse use = heapUseOf([&] {
        for (int64_t rows = 1; rows <= kMostRows; rows++) {
            const Array x = storage.view({rows, 3}, {3, 1});
            const int axis = 1;
            const TadPack pack(tadOnlyShapeInfo(x.info(), &axis, 1));
            legacy::reduceSame2(reduce_same::kSum, x, sums.view({rows}, {1}), alongRows);
        }
    });
    EXPECT_LT(use.peakBytes, 2 << 20);
    EXPECT_TRUE(holds(sums, Values(kMostRows, 3)));
}

}  // namespace
