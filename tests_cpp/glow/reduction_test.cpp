#include <cmath>

#include "reference.h"

namespace glow {
namespace {

const char *const kFloats = "Float Float16 BFloat16";
const Values kTens = {10, 20, 30, 40, 1, 2, 3, 4};

Tensor reduced(const char *name, const Tensor &x, const Shape &axes) {
    return unary(name, x, {{"axes", axes}});
}

Row sum_of_tens(const char *name, Shape shape, int64_t axis, Shape result, Values z) {
    return {name, [=] {
                expect(reduced("reduce_sum", tensor(f32, shape, kTens), {axis}), result, z, kEqual);
            }};
}

Row position(const char *name, const char *op_name, int64_t axis, int keep, Shape result,
             Values z) {
    return {name, "Float Quantized", [=](DType type) {
                const Tensor x =
                    tensor(type, {2, 3, 2, 2}, {11, 24, 33, 41, 15, 26, 37, 48, 12, 28, 31, 42,
                                                13, 24, 35, 46, 12, 28, 39, 40, 11, 22, 33, 47});
                expect(op(op_name, {x}, {{"axes", Shape{axis}}, {"keep_dims", keep}}), result, z);
            }};
}

Row position_in_floats(const char *name, const char *op_name, int64_t axis, Values z) {
    const Values along_1 = {-2.0031254,  1.6150867,  -0.7161922,  -0.25389647, -2.3863597,
                            1.3052065,   -1.2064048, -0.12670185, 1.4289513,   0.38050872,
                            -0.15112245, 1.360533,   -1.9638863,  -0.7602536,  0.68145376,
                            1.1685915,   0.35476854, 1.0272173,   -1.554366,   -1.6835353,
                            -1.4499142,  0.9042695,  1.0751117,   -1.0798755};
    const Values along_2 = {-0.11289205, -0.13215652, -1.184799,  0.2295995,   0.03064479,
                            -0.28138036, -0.51807016, 0.89983666, -0.46122625, -0.70558083,
                            0.43882176,  -0.6988644,  2.0838234,  -0.22806482, -0.6829437,
                            0.70269305,  -0.8199907,  0.25597557, 0.3598691,   -0.9919779,
                            2.069314,    -1.8825238,  1.2604765,  -0.78306365};
    return {name, [=] {
                expect(reduced(op_name, tensor(f32, {1, 2, 3, 4}, axis == 1 ? along_1 : along_2),
                               {axis}),
                       {1, 4 - axis, 4}, z);
            }};
}

Row top(const char *name, DType type, Values x, int k, Values values, Values positions) {
    return {name, [=] {
                const Tensors z = results("top_k", {tensor(type, {3, 1, 5}, x)}, {{"k", k}});
                expect(z[0], {3, 1, k}, values);
                expect(z[1], {3, 1, k}, positions);
            }};
}

Row top_one(const char *name) {
    return top(name, f32, {0, 18, 7, 16, 5, 14, 33, 2, 41, 0, 1, -23, 34, 4, -5}, 1, {18, 41, 34},
               {1, 3, 2});
}

void joined_tops() {
    const Tensors a =
        results("top_k", {tensor(f32, {2, 1, 3}, {1, 2, 3, 17.4, -0.1, -10.1})}, {{"k", 2}});
    const Tensors b =
        results("top_k", {tensor(f32, {2, 1, 3}, {1, 2, -3, -17.4, -0.1, -10.1})}, {{"k", 2}});
    expect(concat({a[0], b[0]}, 0), {4, 1, 2}, {3, 2, 17.4, -0.1, 2, 1, -0.1, -10.1});
    expect(concat({a[1], b[1]}, 0), {4, 1, 2}, {2, 1, 0, 1, 1, 0, 1, 2});
}

void running_sum(DType type, int exclusive, int reverse, const Values &z) {
    expect(op("cumsum", {counting(type, {4}, 1)}, {{"exclusive", exclusive}, {"reverse", reverse}}),
           {4}, z, kEqual);
}

void layer_norm(DType type) {
    const Tensor x = converted(uniform(f32, {1, 4, 5, 5}, 0, 1), type);
    const Tensor gain = converted(uniform(f32, {5, 5}, 0, 1), type),
                 bias = converted(uniform(f32, {5, 5}, 0, 1), type);
    const auto means = [&](const Values &terms) {
        const Values totals = sums(terms, 25);
        return tabulate(x.shape,
                        [&](const Shape &p) { return totals[static_cast<size_t>(p[1])] / 25; });
    };
    const Values centred = zip(x.reals(), means(x.reals()), std::minus<>());
    const Values standard =
        zip(centred, means(zip(centred, centred, std::multiplies<>())),
            [](double value, double variance) { return value / std::sqrt(variance + 1e-5); });
    const Values z =
        zip(zip(standard, gain.reals(), std::multiplies<>()), bias.reals(), std::plus<>());
    const Tensor actual = op("layer_norm", {dequantize(x), dequantize(gain), dequantize(bias)},
                             {{"axes", Shape{2, 3}}, {"epsilon", 1e-5}});
    expect(dequantize(converted(actual, type)), x.shape, z,
           type == f32  ? 1e-4
           : type == q8 ? 0.04
                        : 0.01);
}

void sigmoid_cross_entropy() {
    const Tensor logits =
        tensor(f32, {2, 2, 3}, {1, 1.2, -0.5, 0.1, 0.6, 0.5, -0.1, -2, 0.3, 1, 2, 3});
    const Tensor targets =
        tensor(f32, {2, 2, 3}, {0.7, 0.7, 0.7, -0.7, -0.99, 1, 0, 0, 0, 1, 2, 3});
    const Tensor terms =
        op("weighted_cross_entropy_with_logits", {targets, logits, tensor(f32, {}, {1})});
    expect(reduced("reduce_mean", terms, {-1}), {2, 2},
           {0.68687367, 0.97332054, 0.5418933, -2.50374103}, kEqual);
}

const std::vector<Row> kRows = {
    {"batchedReduceAdd_#", kFloats, [](DType type) {
        expect(reduced("reduce_sum", tensor(type, {2, 4}, kTens), {0}), {4}, {11, 22, 33, 44}, kEqual);
    }},
    sum_of_tens("batchedReduceAdd_outerAxis", {2, 2, 4}, 0, {2, 4}, {20, 40, 60, 80, 2, 4, 6, 8}),
    sum_of_tens("batchedReduceAdd_innerAxis", {2, 2, 4}, 1, {2, 4}, {11, 22, 33, 44}),
    sum_of_tens("batchedReduceAdd_lastAxis", {2, 2, 4}, 2, {2, 2}, {100, 10}),
    sum_of_tens("batchedReduceAdd_4Dinput", {2, 2, 2, 4}, 0, {2, 2, 4}, {20, 40, 60, 80, 2, 4, 6, 8}),
    sum_of_tens("batchedReduceAdd_5Dinput", {2, 2, 2, 2, 4}, 2, {2, 2, 2, 4}, {20, 40, 60, 80, 2, 4, 6, 8}),
    {"batchedReduceAddWithAxis_#", "Float Float16 BFloat16 Int8Q", [](DType type) {
        expect(reduced("reduce_sum", counting(type, {2, 3, 2}), {1}), {2, 2}, {6, 9, 24, 27}, kEqual);
        expect(reduced("reduce_sum", counting(type, {2, 3, 2}), {2}), {2, 3}, {1, 5, 9, 13, 17, 21}, kEqual);
    }},
    {"batchedReduceZeroDimResult_#", "Float Float16 BFloat16 Int8", [](DType type) {
        expect(reduced("reduce_sum", counting(type, {4}, 2, 2), {0}), {}, {20}, 0.001);
        expect(reduced("reduce_mean", counting(type, {4}, 2, 2), {0}), {}, {5}, 0.001);
    }},
    {"batchedReduceMin_#", "Float Int32 Int64", [](DType type) {
        expect(reduced("reduce_min", tensor(type, {2, 4}, kTens), {0}), {4}, {1, 2, 3, 4});
    }},
    {"batchedReduceMinMultiAxis_#", "Float Int32 Int64", [](DType type) {
        const Tensor x = tensor(type, {2, 2, 2, 2}, {1, -2, 3, -4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
        expect(reduced("reduce_min", x, {1, 3}), {2, 2}, {-2, -4, 9, 11});
    }},
    {"batchedReduceMean", [] {
        expect(reduced("reduce_mean", tensor(f32, {2, 4}, kTens), {0}), {4}, {5.5, 11, 16.5, 22}, 0.001);
    }},
    {"batchedReduceMeanWithAxis", [] {
        expect(reduced("reduce_mean", counting(f32, {2, 3, 2}), {1}), {2, 2}, {2, 3, 8, 9}, 0.001);
    }},
    {"batchedReduceMeanUsingAvgPool", [] {
        const Tensor x = uniform(f32, {3, 20, 4, 8}, 1, 100);
        expect(reduced("reduce_mean", x, {2, 3}), {3, 20}, zip(sums(x.values, 32), {32}, std::divides<>()), 0.001);
    }},
    {"TransposeIntoReshapeOptim", [] {
        expect(reduced("reduce_mean", permute(counting(f32, {1, 3, 2, 4}, 1), {1, 2, 0, 3}), {2, 3}), {3, 2},
               {2.5, 6.5, 10.5, 14.5, 18.5, 22.5});
    }},

    position("#ArgMaxKeepDim", "argmax", 0, 1, {1, 3, 2, 2}, {1, 0, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1}),
    position("#ArgMinKeepDim", "argmin", 0, 1, {1, 3, 2, 2}, {0, 0, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0}),
    position("#ArgMaxNoKeepDim", "argmax", 1, 0, {2, 2, 2}, {1, 2, 1, 1, 0, 1, 1, 2}),
    position("#ArgMinNoKeepDim", "argmin", 1, 0, {2, 2, 2}, {0, 0, 2, 0, 2, 2, 2, 1}),
    position_in_floats("FloatArgMaxNoKeepDimWithAxis1", "argmax", 1, {1, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0}),
    position_in_floats("FloatArgMinNoKeepDimWithAxis1", "argmin", 1, {0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 1}),
    position_in_floats("FloatArgMaxNoKeepDimWithAxis2", "argmax", 2, {1, 0, 2, 1, 0, 1, 2, 0}),
    position_in_floats("FloatArgMinNoKeepDimWithAxis2", "argmin", 2, {2, 2, 0, 2, 1, 2, 0, 1}),
    top("TopK", f32, {28, 4, 411, 19, 42, 0.4, 0.4, 0.4, -0.4, 0.45, 7, 5, 9, 8, 100}, 3,
        {411, 42, 28, 0.45, 0.4, 0.4, 100, 9, 8}, {2, 4, 0, 4, 0, 1, 4, 2, 3}),
    top("QuantizedTopK", q8, {-12, -28, -7, 8, -93, 0, 10, 3, -1, 10, -2, 3, -2, 3, 3}, 3,
        {8, -7, -12, 10, 10, 3, 3, 3, 3}, {3, 2, 0, 1, 4, 2, 1, 3, 4}),
    top_one("TopK1"),
    top_one("TopK1int32"),
    {"ConcatTopK", joined_tops},

    {"CumSum_#", "Float Float16 BFloat16 Int32 Int64", [](DType type) { running_sum(type, 0, 0, {1, 3, 6, 10}); }},
    {"CumSum_Exclusive", [] { running_sum(f32, 1, 0, {0, 1, 3, 6}); }},
    {"CumSum_Reverse", [] { running_sum(f16, 0, 1, {10, 9, 7, 4}); }},
    {"CumSum_Reverse_BFloat16", [] { running_sum(bf16, 0, 1, {10, 9, 7, 4}); }},
    {"CumSum_ExclusiveReverse", [] { running_sum(i32, 1, 1, {9, 7, 4, 0}); }},
    {"CumSum_WithZeroes", [] {
        expect(op("cumsum", {vector(i64, {0, 0, 1, 0, 0, 2, 0, 0, 3})}), {9}, {0, 0, 1, 1, 1, 3, 3, 3, 6});
    }},

    {"#SoftMax", "- FP16 BFloat16", [](DType type) {
        expect(op("softmax", {tensor(type, {1, 6}, {1, 3, 2.5, 5, 4, 2})}), {1, 6},
               {0.011, 0.082, 0.05, 0.605, 0.222, 0.03}, 0.001);
    }},
    {"LayerNorm_#", "Float Float16 BFloat16 Int8", layer_norm},
    {"EntropyLossTest", [] {
        expect_close(op("cross_entropy_loss", {tensor(f32, {2, 3}, {0.2, 0.5, 0.3, 0.4, 0.3, 0.3}), vector(i64, {1, 2})}),
                     {}, {-std::log(0.5) - std::log(0.3)});
    }},
    {"SigmoidCrossEntropyWithLogits", sigmoid_cross_entropy},
};

const Table table("GlowReductions", kRows);

}  // namespace
}  // namespace glow
