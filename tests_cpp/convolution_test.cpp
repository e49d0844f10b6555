// Convolution and pooling. A trailing comment names the libnd4j test whose scenario a test covers.
#include <algorithm>
#include <cmath>
#include <limits>

#include "support/support.h"

namespace {

Array run(const char *op, const Operands &inputs, Array z, std::vector<int64_t> ints) {
    RawCall call(inputs, {z});
    call.ints = std::move(ints);
    EXPECT_EQ(call.run(op), kOk);
    return z;
}

// Weights that count up as [out, in, 1, 1], seen as [1, 1, in, out].
Array permutedWeights(int64_t out, int64_t in) {
    return Array::counting(NDOPS_FLOAT32, {out, in}).view({1, 1, in, out}, {1, 1, 1, in});
}

TEST(SeparableConvolution, MixesChannelsAndAddsTheBias) {  // TestSconv2d_1
    const Array x = Array::counting(NDOPS_FLOAT32, {3, 3, 8, 8}), bias = floats({2}, {1, 2});
    const Array depthwise = permutedWeights(1, 3), pointwise = permutedWeights(2, 3);
    const Array z = run("sconv2d", {x, depthwise, pointwise, bias},
                        Array::zeros(NDOPS_FLOAT32, {3, 2, 8, 8}), {1, 1, 1, 1, 0, 0, 1, 1, 0});
    EXPECT_EQ(z.values()[0], 1423);
    EXPECT_TRUE(holds(z, tabulate(3 * 2 * 64, [](int64_t at) {
                          const int64_t image = at / 128, out = at / 64 % 2;
                          double sum = out + 1;
                          for (int in = 0; in < 3; in++) {
                              sum += (image * 192 + in * 64 + at % 64 + 1) * (in + 1) *
                                     (3 * out + in + 1);
                          }
                          return sum;
                      })));
}

TEST(SeparableConvolution, NeedsNoPointwiseWeights) {  // TestSconv2d_2
    const Array x = Array::counting(NDOPS_FLOAT32, {3, 3, 8, 8}), depthwise = permutedWeights(1, 3);
    const Array z = run("sconv2d", {x, depthwise}, Array::zeros(NDOPS_FLOAT32, {3, 3, 8, 8}),
                        {1, 1, 1, 1, 0, 0, 1, 1, 0});
    EXPECT_TRUE(holds(z, tabulate(576, [](int64_t at) { return (at + 1) * (at / 64 % 3 + 1); })));
}

TEST(ColumnsToImage, SkipsCellsOutsideTheImage) {  // TestCol2Im_1
    const Array columns = Array::counting(NDOPS_FLOAT32, {1, 2, 2, 2, 4, 5});
    const Array z = run("col2im", {columns}, Array::full(NDOPS_FLOAT32, {1, 2, 4, 5}, 9),
                        {1, 1, 1, 1, 4, 5, 1, 1, 1});
    Values expected(40);
    for (int at = 0; at < 160; at++) {
        const int row = at / 5 % 4 + at / 40 % 2 - 1, col = at % 5 + at / 20 % 2 - 1;
        if (row >= 0 && col >= 0) {
            expected[at / 80 * 20 + row * 5 + col] += at + 1;
        }
    }
    EXPECT_TRUE(holds(z, expected));
}

TEST(MaxPooling, SameModePadsAfterTheImage) {  // TestMaxPooling2d_1
    const Array x = Array::counting(NDOPS_FLOAT32, {1, 2, 4, 5});
    const Array z = run("maxpool2d", {x}, Array::zeros(NDOPS_FLOAT32, {1, 2, 4, 5}),
                        {2, 2, 1, 1, 0, 0, 1, 1, 1});
    EXPECT_TRUE(holds(z, tabulate(40, [](int64_t at) {
                          return at + 1 + 5 * (at / 5 % 4 < 3) + (at % 5 < 4);
                      })));
}

TEST(MaxPooling, SameModeIgnoresExplicitPadding) {  // Test_MaxPool2D_float_1
    const Array x = Array::counting(NDOPS_FLOAT32, {1, 1, 4, 5});
    const Array z = run("maxpool2d", {x}, Array::zeros(NDOPS_FLOAT32, {1, 1, 4, 5}),
                        {2, 2, 1, 1, 1, 1, 2, 2, 1, 0, 0});
    EXPECT_TRUE(
        holds(z, {7, 8, 9, 10, 9, 12, 13, 14, 15, 14, 17, 18, 19, 20, 19, 12, 13, 14, 15, 14}));
}

TEST(NormPooling, TakesTheOrderFromTheTenthArgument) {  // TestPNorm_1
    const Array x = Array::counting(NDOPS_FLOAT32, {1, 3, 4, 4});
    const Array z = run("pnormpool2d", {x}, Array::zeros(NDOPS_FLOAT32, {1, 3, 3, 3}),
                        {2, 2, 1, 1, 0, 0, 1, 1, 0, 2, 0});
    const Values expected = tabulate(27, [](int64_t at) {
        const double first = at / 9 * 16 + at / 3 % 3 * 4 + at % 3 + 1;
        return std::hypot(std::hypot(first, first + 1), std::hypot(first + 4, first + 5));
    });
    EXPECT_TRUE(holds(z, expected, 1e-5));
}

// Test_AveragePooling_FF_TF_double, Test_AveragePooling_FF_TF_float
TEST(MeanPooling, LeavesPaddingOutWithChannelsLast) {
    for (int dtype : {NDOPS_FLOAT64, NDOPS_FLOAT32}) {
        const Array x = Array::random(dtype, {4, 10, 10, 3}, 1);
        const Array z = run("avgpool2d", {x}, Array::zeros(dtype, {4, 4, 4, 3}),
                            {3, 3, 3, 3, 0, 0, 1, 1, 1, 0, 1});
        const Values values = x.values();
        Values means(192);
        const auto width = [](int window) { return window % 3 == 0 ? 2 : 3; };
        for (int at = 0; at < 1200; at++) {
            const int row = (at / 30 % 10 + 1) / 3, col = (at / 3 % 10 + 1) / 3;
            means[at / 300 * 48 + row * 12 + col * 3 + at % 3] +=
                values[at] / (width(row) * width(col));
        }
        EXPECT_TRUE(holds(z, means, 1e-6));
    }
}

TEST(MaxPoolingGradient, StaysWithinAWorkspaceFullOfNaN) {  // test_workspace_backed_arrays_1
    constexpr int kImages = 4 * 3 * 4 * 4, kWindows = 4 * 3 * 3 * 3, kStart = 64;
    std::vector<double> workspace(2048, std::numeric_limits<double>::quiet_NaN());
    std::fill_n(&workspace[kStart + kImages], kWindows, 1);
    const auto carve = [&](int offset, const Shape &shape) {
        Buffer buffer(allocateDataBuffer(0, NDOPS_FLOAT64, false));
        dbSetPrimaryBuffer(buffer.get(), &workspace[kStart + offset], lengthOf(shape));
        return Array(NDOPS_FLOAT64, std::move(buffer),
                     wordsOf(Array::zeros(NDOPS_FLOAT64, shape).info()));
    };
    const Array x = carve(0, {4, 3, 4, 4}), gradient = carve(kImages, {4, 3, 3, 3});
    const Array z = carve(kImages + kWindows, {4, 3, 4, 4});
    EXPECT_EQ(Context({x, gradient}, {z}).ints({2, 2, 1, 1, 0, 0, 1, 1, 0, 0, 0}).run("maxpool2d_bp"),
              kOk);
    // The first NaN of each window takes its gradient.
    EXPECT_TRUE(holds(z, tabulate(kImages, [](int64_t at) { return at % 4 < 3 && at % 16 < 12; })));
    const auto isNan = [](double value) { return std::isnan(value); };
    EXPECT_EQ(std::count_if(workspace.begin(), workspace.end(), isNan), 2048 - kImages - kWindows);
}

}  // namespace
