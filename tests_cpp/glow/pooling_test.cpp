#include "reference.h"

namespace glow {
namespace {

Tensor mean(const Tensor &x, const Window &window) {
    return unary(window.kernel.size() == 2 ? "avgpool2d" : "avgpool3dnew", x,
                 window.arguments() + Arguments{{"counts_padding", 1}});
}

Tensor maximum(const Tensor &x, const Window &window) {
    return op("maxpool2d", {x}, window.arguments());
}

using Pool = Tensor (*)(const Tensor &, const Window &);

Row counted(const char *name, Pool pool, Window window, Shape result, Values z) {
    return {name, [=] { expect(pool(counting(f32, {1, 4, 4, 1}, 1), window), result, z); }};
}

// Glow's padding acts as zeros do on a positive image, even where a window holds nothing else.
Row padded_unevenly(const char *name, Pool pool) {
    return {name, [=] {
                const Tensor x = counting(f32, {1, 4, 4, 1}, 1);
                const Tensor padded =
                    tensor(f32, {1, 5, 9, 1}, tabulate({5, 9}, [&](const Shape &p) {
                               return at(x, {0, p[0], p[1] - 2, 0});
                           }));
                const Tensor z = pool(x, {{2, 2}, {1, 1}, {0, 2, 1, 3}});
                expect(pool == maximum ? op("relu", {z}) : z, {1, 4, 8, 1},
                       pool(padded, square(2, 2)).values, kEqual);
            }};
}

void adaptive(const Tensor &x, int64_t height, int64_t width, const Values &z) {
    expect(unary("adaptive_avgpool2d", x,
                 {{"output_height", height}, {"output_width", width}, {"channels_last", 1}}),
           {1, height, width, 1}, z, kEqual);
}

Tensors with_positions(const Tensor &x, const Window &window) {
    return results("max_pool_with_argmax", {x},
                   window.arguments() + Arguments{{"counts_batch", 1}, {"takes_last", 1}});
}

void positions_among_channels(DType type) {
    const Tensor x =
        tensor(type, {1, 3, 4, 4},
               tabulate({3, 16}, [](const Shape &p) { return p[1] == 10 ? 11 * (p[0] + 1) : 0; }));
    const Tensors z = with_positions(permute(x, {0, 2, 3, 1}), square(2, 4, 4));
    expect(permute(z[0], {0, 3, 1, 2}), {1, 3, 1, 1}, {11, 22, 33});
    expect(permute(z[1], {0, 3, 1, 2}), {1, 3, 1, 1}, {30, 31, 32});
}

Tensor resize(const Tensor &x, int is_linear, const Tensor &target) {
    return op("resize", {x, target},
              {{"mode", is_linear}, {"coordinate_mode", 1}, {"nearest_mode", 0}});
}

Row resizing(const char *name, int is_linear, bool by_sizes, Values z) {
    return {name, "Float Float16 BFloat16 Int8 Int16 Int32", [=](DType type) {
                const Tensor x = tensor(type, {1, 2, 2, 1}, {2, 4, 8, 16});
                expect_close(
                    resize(x, is_linear,
                           by_sizes ? vector(i64, {1, 4, 3, 1}) : vector(f32, {1, 2, 1.5, 1})),
                    {1, 4, 3, 1}, z);
                expect(resize(x, is_linear,
                              by_sizes ? vector(i64, {1, 1, 1, 1}) : vector(f32, {1, 0.9, 0.6, 1})),
                       {1, 1, 1, 1}, {2});
            }};
}

const Values kNearest = {2, 2, 4, 2, 2, 4, 8, 8, 16, 8, 8, 16};
const Values kLinear = {2, 3.333333, 4, 5, 8.333333, 10, 8, 13.33333, 16, 8, 13.33333, 16};

Row upsampling(const char *name, Shape shape) {
    return {name, "Float Int8", [=](DType type) {
                const Tensor x = uniform(type, shape, -10, 10);
                Shape doubled = shape;
                for (size_t axis = 1; axis < shape.size(); ++axis) doubled[axis] *= 2;
                expect(resize(x, 0, vector(i64, Values(doubled.begin(), doubled.end()))), doubled,
                       tabulate(doubled, [&](Shape p) {
                           for (size_t axis = 1; axis < p.size(); ++axis) p[axis] /= 2;
                           return at(x, p);
                       }));
            }};
}

const char *const kTypes = "- FP16 BFloat16 Int8";
const Window kWide = {{2, 3}, {1, 1}, Shape(4)}, kStriding = {{2, 2}, {3, 2}, {0, 0, 1, 1}};

const std::vector<Row> kRows = {
    {"#AvgPool", kTypes,
     [](DType type) {
         expect(mean(counting(type, {1, 3, 3, 1}), square(2, 2)), {1, 2, 2, 1}, {2, 3, 5, 6},
                kEqual);
     }},
    {"#MaxPool", kTypes,
     [](DType type) {
         expect(maximum(counting(type, {1, 3, 3, 1}), square(2, 2)), {1, 2, 2, 1}, {4, 5, 7, 8});
     }},
    {"#AvgPool3D", "FP16 BFloat16 Int8",
     [](DType type) {
         const Tensor x =
             permute(tensor(type, {1, 1, 3, 3, 3}, counting(type, {9}).values), {0, 2, 3, 4, 1});
         expect(permute(mean(x, square(3, 2)), {0, 4, 1, 2, 3}), {1, 1, 2, 2, 2}, {2, 3, 5, 6},
                kEqual);
     }},
    counted("NonSquareKernelAveragePool", mean, kWide, {1, 3, 2, 1}, {4, 5, 8, 9, 12, 13}),
    counted("NonSquareKernelMaxPool", maximum, kWide, {1, 3, 2, 1}, {7, 8, 11, 12, 15, 16}),
    counted("NonSquareStrideAveragePool", mean, kStriding, {1, 2, 2, 1}, {3.5, 5.5, 6.75, 7.75}),
    counted("NonSquareStrideMaxPool", maximum, kStriding, {1, 2, 2, 1}, {6, 8, 14, 16}),
    padded_unevenly("NonSquarePaddingAveragePool", mean),
    padded_unevenly("NonSquarePaddingMaxPool", maximum),
    {"#AdaptiveAvgPool", "- FP16 BFloat16",
     [](DType type) {
         adaptive(counting(type, {1, 4, 4, 1}), 3, 3,
                  {2.5, 3.5, 4.5, 6.5, 7.5, 8.5, 10.5, 11.5, 12.5});
     }},
    {"Int8AdaptiveAvgPool",
     [] { adaptive(counting(q8, {1, 4, 4, 1}), 3, 3, {3, 4, 5, 7, 8, 9, 11, 12, 13}); }},
    {"AdaptiveAvgPoolNonSquare",
     [] { adaptive(counting(f32, {1, 5, 3, 1}), 3, 2, {2, 3, 6.5, 7.5, 11, 12}); }},
    {"#MaxPoolWithArgmax", "Float Quantized",
     [](DType type) {
         const Tensors z =
             with_positions(tensor(type, {1, 3, 3, 1}, {0, 3, 7, 6, 5, 1, 2, 8, 4}), square(2, 2));
         expect(z[0], {1, 2, 2, 1}, {6, 7, 8, 8});
         expect(z[1], {1, 2, 2, 1}, {3, 2, 7, 7});
     }},
    {"#MaxPoolWithArgmaxTransposed", "Float Quantized", positions_among_channels},

    resizing("ResizeNearest_#", 0, false, kNearest),
    resizing("ResizeNearest_#_outTy", 0, true, kNearest),
    resizing("ResizeBilinear_#", 1, false, kLinear),
    resizing("ResizeBilinear_#_outTy", 1, true, kLinear),
    upsampling("Upsample2D_#", {2, 3, 4}),
    upsampling("Upsample3D_#", {3, 2, 3, 4}),
};

const Table table("GlowPooling", kRows);

}  // namespace
}  // namespace glow
