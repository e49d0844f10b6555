// The memory that a window op takes does not depend on the batch.
#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

TEST(WindowScratch, DoesNotGrowWithTheBatch) {
    const ThreadCount threads{2};
    constexpr int64_t kBatch = 256, kChannels = 32, kSide = 32;  // Each array takes 33 MB.
    const Array x = Array::full(NDOPS_FLOAT32, {kBatch, kChannels, kSide, kSide}, 1);
    const Array z = Array::zeros(NDOPS_FLOAT32, x.shape());
    const Array dense = Array::full(NDOPS_FLOAT32, {3, 3, kChannels, kChannels}, 1);
    const Array depthwise = Array::full(NDOPS_FLOAT32, {3, 3, kChannels, 1}, 1);
    const Array pointwise = Array::full(NDOPS_FLOAT32, {1, 1, kChannels, kChannels}, 1);
    const struct {
        const char *op;
        Operands inputs;
        int64_t tenthArgument;
        double corner;
    } calls[] = {
        {"conv2d", {x, dense}, 0, 4 * kChannels},
        {"depthwise_conv2d", {x, depthwise}, 0, 4},
        {"sconv2d", {x, depthwise, pointwise}, 0, 4 * kChannels},
        {"maxpool2d", {x}, 0, 1},
        {"pnormpool2d", {x}, 2, 2},
        {"maxpool2d_bp", {x, x}, 0, 4},
    };
    for (const auto &call : calls) {
        Context context(call.inputs, {z});
        context.ints({3, 3, 1, 1, 1, 1, 1, 1, 0, call.tenthArgument});
        EXPECT_LT(heapUseOf([&] { context.run(call.op); }).peakBytes, 4'000'000) << call.op;
        EXPECT_TRUE(holds(z.view({kBatch}, {kChannels * kSide * kSide}), Values(kBatch, call.corner)))
            << call.op;
    }
}

}  // namespace
