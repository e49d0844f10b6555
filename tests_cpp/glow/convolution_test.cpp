#include <algorithm>
#include <cmath>

#include "reference.h"

namespace glow {
namespace {

const char *name_for(const Window &window) {
    return window.kernel.size() == 2 ? "conv2d" : "conv3dnew";
}

Arguments layout(const Window &window, int groups) {
    return window.arguments() + Arguments{{"weights_format", 2}, {"groups", groups}};
}

Tensor zeros_for(const Tensor &filter) {
    return tensor(is_quantised(filter.type) ? f32 : filter.type, {filter.shape[0]}, {0});
}

Tensor convolve(const Tensor &x, const Tensor &filter, const Window &window, int groups = 1) {
    return op(name_for(window), {x, filter, zeros_for(filter)}, layout(window, groups));
}

// Glow's filter is [z's channels, kernel.., x's channels], and format 2 has those two the other way
// round.
Tensor deconvolve(const Tensor &x, const Tensor &filter, const Tensor &bias, const Window &window) {
    return op("deconv2d", {x, permute(filter, {3, 1, 2, 0}), bias}, layout(window, 1));
}

Tensor on_codes(const Tensor &x, const Tensors &filter, const Tensor &bias, DType bias_type,
                Affine z, const Window &window, int groups = 1) {
    return dequantize(
        quantised_layer(name_for(window), x, filter, bias, bias_type, z, layout(window, groups)));
}

// On an image that counts from 1, with a filter that does too.
Row counted(const char *name, Window window, Shape result, Values z) {
    return {name, [=] {
                Shape image(result.size(), 4), filter = {1};
                image.front() = image.back() = 1;
                filter.insert(filter.end(), window.kernel.begin(), window.kernel.end());
                filter.push_back(1);
                expect(convolve(counting(f32, image, 1), counting(f32, filter, 1), window), result,
                       z);
            }};
}

const Window kUneven = {{1, 2, 3}, {1, 1, 1}, Shape(6)};
const Values kUnevenSums = {106, 127, 190, 211, 274, 295, 442,  463,  526,  547,  610,  631,
                            778, 799, 862, 883, 946, 967, 1114, 1135, 1198, 1219, 1282, 1303};

void padded_unevenly(const Shape &image, const Shape &filter_shape, const Window &window,
                     const Shape &result) {
    const Tensor x = counting(f32, image, 1);
    const Tensor filter =
        tensor(f32, filter_shape,
               each(counting(f32, filter_shape).values, [](double i) { return std::exp2(i); }));
    expect(convolve(x, filter, window), result,
           convolution(x, filter, zeros_for(filter), window, result), kEqual);
}

void in_two_groups(const Shape &image, int axes) {
    Shape shape(static_cast<size_t>(axes) + 2, 1), result = image;
    shape.front() = result.back() = 6, shape.back() = 4;
    const Tensor x = counting(f32, image, 1);
    const Tensor filter =
        tensor(f32, shape, tabulate(shape, [](const Shape &p) { return std::pow(10, p[0]); }));
    const Values totals = sums(x.values, 4);
    expect_close(convolve(x, filter, square(axes, 1), 2), result,
                 tabulate({static_cast<int64_t>(totals.size()) / 2, 6}, [&](const Shape &p) {
                     return totals[static_cast<size_t>(2 * p[0] + p[1] / 3)] * std::pow(10, p[1]);
                 }));
}

void deep(int64_t depth, DType type, DType bias_type, double tolerance) {
    const DType drawn = is_quantised(type) ? f32 : type;
    const Tensor x = uniform(drawn, {1, 10, 10, 3}, -1, 1),
                 filter = uniform(drawn, {depth, 5, 5, 3}, -0.2, 0.2);
    const Tensor bias = uniform(drawn, {depth}, -2, 2);
    const Window window = square(2, 5);
    const Values z = convolution(x, filter, bias, window, {1, 6, 6, depth});
    expect(is_quantised(type) ? on_codes(converted(x, type), {converted(filter, type)}, bias,
                                         bias_type, spanning(z, type), window)
                              : op("conv2d", {x, filter, bias}, layout(window, 1)),
           {1, 6, 6, depth}, z, tolerance);
}

void quantised_volume(DType type, DType bias_type) {
    const Tensor x = uniform(f32, {1, 4, 4, 4, 1}, -1, 1),
                 filter = uniform(f32, {1, 1, 2, 3, 1}, -1, 1), bias = uniform(f32, {1}, -1, 1);
    const Affine unit = spanning({-1, 1}, type);
    expect(on_codes(quantize(x, type, unit), {quantize(filter, type, unit)}, bias, bias_type,
                    spanning({-4, 4}, type), kUneven),
           {1, 4, 3, 2, 1}, convolution(x, filter, bias, kUneven, {1, 4, 3, 2, 1}), 0.03);
}

// Glow's variants differ in who quantises the filter and the bias. Here the caller always does the
// filter, and passes a bias of floats or of codes.
void channelwise(DType bias_type, bool is_profiled) {
    const Tensor x = uniform(f32, {5, 10, 10, 4}, -1, 1),
                 filter = uniform(f32, {8, 3, 3, 2}, -1, 1), bias = uniform(f32, {8}, -1, 1);
    const Window window = square(2, 3, 1, 0, 2);
    const Values z = convolution(x, filter, bias, window, {5, 6, 6, 8});
    expect(on_codes(quantize(x, q8, spanning(is_profiled ? x.values : Values{-1, 1}, q8)),
                    per_channel(filter, q8, 0), bias, bias_type,
                    spanning(is_profiled ? z : Values{-6, 6}, q8), window, 2),
           {5, 6, 6, 8}, z, 0.05);
}

std::vector<Row> channelwise_rows() {
    std::vector<Row> rows;
    for (const std::string variant : {"FFF", "FFT", "FTF", "FTT", "TFF", "TFT", "TTF", "TTT"}) {
        rows.emplace_back("ChannelwiseQuantizedConv2D_Int8_Bias#_" + variant,
                          variant.substr(1) == "FF" ? "Int32" : "Int8 Int32", [=](DType bias) {
                              channelwise(bias == i32 && variant[1] == 'T' ? f32 : bias, false);
                          });
    }
    return rows;
}

Tensors with_unit_scales(const Tensor &filter) {
    return {filter, tensor(f32, {filter.shape[0]}, {1}), tensor(i32, {filter.shape[0]}, {0})};
}

void listed_channelwise(Affine x, const Values &bias, DType bias_type, Affine z,
                        const Values &expected) {
    expect_close(on_codes(quantize(counting(f32, {1, 2, 3, 2}, 1), q8, x),
                          with_unit_scales(tensor(q8, {4, 2, 1, 1}, {1, 2})),
                          tensor(f32, {4}, bias), bias_type, z, {{2, 1}, {1, 1}, Shape(4)}, 2),
                 {1, 1, 3, 4}, expected);
}

void transposed(const Tensor &x, const Tensor &filter, const Window &window, const Shape &result,
                const Values &z) {
    const Tensor bias = vector(f32, {1.1, 2.2});
    expect_close(deconvolve(x, filter, bias, window), result, zip(z, bias.values, std::plus<>()));
}

// At stride 1, it is the convolution with the filter reversed and the rest of the padding.
Row transposed_as_plain(const char *name, int64_t kernel, int64_t pad, int64_t size) {
    return {name, [=] {
                const Tensor x = uniform(f32, {1, size, size, 1}, -10, 10),
                             filter = uniform(f32, {1, kernel, kernel, 1}, -10, 10);
                const Tensor reversed = op("reverse", {filter}, {{"axes", Shape{1, 2}}});
                const Window plain = square(2, kernel, 1, kernel - pad - 1);
                const Tensor z = convolve(x, filter, plain);
                expect_close(deconvolve(x, reversed, zeros_for(filter), square(2, kernel, 1, pad)),
                             z.shape, z.values);
                expect(z, z.shape, convolution(x, filter, zeros_for(filter), plain, z.shape),
                       kEqual);
            }};
}

const Table by_variant("GlowConvolutions", channelwise_rows());

const std::vector<Row> kRows = {
    {"convTest",
     [] {
         const Tensor filter = tensor(f32, {1, 3, 3, 1}, {0, 0, 0, 1, 1, 1, 0, 0, 0});
         expect(convolve(tensor(f32, {1, 3, 3, 1}, {1}), filter, square(2, 3, 1, 1)), {1, 3, 3, 1},
                {2, 3, 2}, kEqual);
     }},
    {"convTest_#", "Float16 BFloat16",
     [](DType type) {
         const Tensor filter =
             tensor(type, {1, 3, 3, 1}, {0.25, 0.5, 0.25, 1, 1, 1, 0.25, 0.5, 0.25});
         expect(convolve(counting(type, {1, 3, 3, 1}, 1.1, 0.1), filter, square(2, 3, 1, 1)),
                {1, 3, 3, 1}, {3.375, 5.102, 3.676, 5.051, 7.5, 5.449, 4.574, 6.898, 4.875},
                type == f16 ? 0.001 : 0.05);
     }},
    counted("NonSquareKernelConvolution", {{2, 3}, {1, 1}, Shape(4)}, {1, 3, 2, 1},
            {106, 127, 190, 211, 274, 295}),
    counted("NonSquareStrideConvolution", {{2, 2}, {3, 2}, {0, 0, 1, 1}}, {1, 2, 2, 1},
            {44, 64, 41, 47}),
    counted("NonCubicKernelConv3D", kUneven, {1, 4, 3, 2, 1}, kUnevenSums),
    counted("NonCubicStrideConv3D", {{2, 2, 2}, {3, 3, 2}, {0, 0, 0, 1, 1, 1}}, {1, 2, 2, 2, 1},
            {560, 632, 366, 394, 524, 544, 185, 191}),
    {"NonSquarePaddingConvolution",
     [] {
         padded_unevenly({1, 4, 4, 1}, {2, 2, 2, 1}, {{2, 2}, {1, 1}, {0, 2, 1, 3}}, {1, 4, 8, 2});
     }},
    {"NonCubicPaddingConv3D",
     [] {
         padded_unevenly({1, 4, 4, 4, 1}, {2, 2, 2, 2, 1},
                         {{2, 2, 2}, {1, 1, 1}, {5, 0, 2, 4, 1, 3}}, {1, 12, 4, 8, 2});
     }},
    {"GroupConvolution", [] { in_two_groups({1, 2, 1, 8}, 2); }},
    {"GroupConv3D", [] { in_two_groups({1, 2, 1, 2, 8}, 3); }},
    {"DilatedConvolution",
     [] {
         const Tensor ring = tensor(f32, {1, 3, 3, 1}, {1, 1, 1, 1, 0, 1, 1, 1, 1});
         expect(convolve(counting(f32, {1, 4, 1, 1}, 1), ring, square(2, 3, 1, 2, 2)), {1, 4, 1, 1},
                {3, 4, 1, 2});
     }},
    {"GroupDilatedConvolution",
     [] {
         expect(convolve(counting(f32, {1, 4, 4, 2}), tensor(f32, {2, 2, 2, 1}, {1}),
                         square(2, 2, 1, 1, 2), 2),
                {1, 4, 4, 2}, {10, 11, 20, 22, 24, 26, 12, 13, 20, 22, 40, 44, 48, 52, 24, 26,
                               36, 38, 72, 76, 80, 84, 40, 42, 18, 19, 36, 38, 40, 42, 20, 21});
     }},

    {"#ConvolutionDepth8", "FP16 BFloat16 Int8 Int16",
     [](DType type) { deep(8, type, i32, is_quantised(type) ? 0.03 : 0.015); }},
    {"#ConvolutionDepth10", "FP16 BFloat16 Int8 Int16",
     [](DType type) {
         deep(10, type, i32, type == q8 ? 0.045 : type == q16 ? 0.03 : 0.015);
     }},
    {"ConvolutionDepth10_Int8_Bias#", "Int8 Int32", [](DType bias) { deep(10, q8, bias, 0.03); }},
    {"ConvolutionDepth10_Int16_Bias#", "Int16 Int32",
     [](DType bias) { deep(10, q16, bias, 0.0003); }},
    {"Conv3DQuantizedTest_Int8_Bias#", "Int8 Int32 Float",
     [](DType bias) { quantised_volume(q8, bias); }},
    {"Conv3DQuantizedTest_Int16_Bias#", "Int16 Int32",
     [](DType bias) { quantised_volume(q16, bias); }},
    {"NonCubicKernelConv3DQuantized",
     [] {
         const Tensor x = quantize(counting(f32, {1, 4, 4, 4, 1}, 1), q16, {0.1});
         const Tensor filter = quantize(counting(f32, {1, 1, 2, 3, 1}, 1), q16, {0.1});
         expect(on_codes(x, {filter}, zeros_for(filter), i32, {0.1}, kUneven), {1, 4, 3, 2, 1},
                kUnevenSums, 0.5);
     }},

    {"ChannelwiseQuantizedConv2D_Int8_Bias#", "Int8 Int32",
     [](DType bias) { channelwise(bias, true); }},
    {"ChannelwiseQuantizedConv2D",
     [] {
         listed_channelwise({}, {0}, i32, {}, {15, 15, 18, 18, 21, 21, 24, 24, 27, 27, 30, 30});
     }},
    {"ChannelwiseQuantizedConv2D_NonZero_#Bias", "Float Quantized",
     [](DType bias) {
         listed_channelwise({2.5, 3}, {1, 2, 3, 4}, bias == f32 ? f32 : i32, {2, 2},
                            {16, 18, 20, 22, 22, 26, 28, 30, 26, 28, 32, 36});
     }},
    {"ChannelwiseQuantizedConv3D",
     [] {
         const Tensor x = counting(f32, {1, 2, 2, 3, 2}, 1),
                      filter = tensor(q8, {2, 1, 1, 1, 1}, {1});
         expect(on_codes(quantize(x, q8, {}), with_unit_scales(filter), zeros_for(filter), i32, {},
                         square(3, 1), 2),
                x.shape, x.values);
     }},

    {"sanityConvTranspose",
     [] {
         const Tensor filter =
             tensor(f32, {2, 3, 3, 1}, {2, 3, 4, 5, 6, 7, 8, 9, 10, 3, 4, 5, 6, 7, 8, 9, 10, 11});
         transposed(counting(f32, {1, 2, 2, 1}, 2), filter, square(2, 3), {1, 4, 4, 2},
                    {4,  6,  12, 17,  17,  22,  12, 15, 18, 24, 49, 63, 63, 77, 41, 49,
                     36, 42, 91, 105, 105, 119, 65, 73, 32, 36, 76, 85, 85, 94, 50, 55});
     }},
    {"ConvTransposedAsymmetric",
     [] {
         transposed(counting(f32, {1, 4, 4, 3}), counting(f32, {2, 3, 2, 3}, 0, 2),
                    {{3, 2}, {1, 2}, {0, 3, 1, 2}}, {1, 5, 3, 2},
                    {100,  532,   46,   802,   172,  928,   632,  2792,  416,  3224,
                     884,  3692,  2028, 7212,  1542, 7698,  2568, 8724,  4188, 13260,
                     3054, 13098, 4728, 14772, 5096, 12440, 4232, 12224, 5564, 13556});
     }},
    transposed_as_plain("ConvTransposeonvolutionCompareSimpleK8S1P0I3", 8, 0, 3),
    transposed_as_plain("ConvTransposeConvolutionCompareSimpleK6S1P1I4", 6, 1, 4),
    transposed_as_plain("ConvTransposeConvolutionCompareSimpleK5S1P2I3", 5, 2, 3),
};

const Table table("GlowConvolutions", kRows);

}  // namespace
}  // namespace glow
