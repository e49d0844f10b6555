// Attention takes memory in proportion to the sequence, not to its square.
#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

constexpr int64_t kFeatures = 4, kHeads = 2;

// With equal operands every key has the same weight, so each result is the value that they share.
int64_t peakBytesOf(const char *op, int64_t steps, bool hasHeads) {
    const Array x = Array::full(NDOPS_FLOAT32, {1, kFeatures, steps}, 1);
    const Array mask = Array::full(NDOPS_FLOAT32, {1, steps}, 1);
    const Array in = Array::full(NDOPS_FLOAT32, {kHeads, kFeatures, kFeatures}, 1.0 / kFeatures);
    const Array out = Array::full(NDOPS_FLOAT32, {kHeads * kFeatures, kFeatures}, 1.0 / (kHeads * kFeatures));
    const Array z = Array::zeros(NDOPS_FLOAT32, x.shape());
    Context context(hasHeads ? Operands{x, x, x, in, in, in, out, mask} : Operands{x, x, x, mask}, {z});
    context.ints({1, 0});
    const int64_t bytes = heapUseOf([&] { context.run(op); }).peakBytes;
    EXPECT_TRUE(holds(z, Values(kFeatures * steps, 1))) << op;
    return bytes;
}

TEST(AttentionScratch, DoesNotGrowWithTheSquareOfTheSequence) {
    const ThreadCount threads{2};
    for (const int64_t steps : {2048, 8192}) {  // One head's weights would take 17 and 268 MB.
        EXPECT_LT(peakBytesOf("dot_product_attention", steps, false), 3000 * steps);
        EXPECT_LT(peakBytesOf("multi_head_dot_product_attention", steps, true), 3000 * steps);
    }
}

}  // namespace
