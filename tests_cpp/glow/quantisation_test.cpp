#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "reference.h"

namespace glow {
namespace {

Values codes_of(const Values &reals, Affine affine) {
    return each(reals,
                [=](double real) { return std::round(real / affine.scale + affine.offset); });
}

const std::pair<const char *, Combination> kOperations[] = {
    {"maximum", larger},
    {"minimum", smaller},
    {"add", std::plus<>()},
    {"subtract", std::minus<>()},
    {"multiply", std::multiplies<>()},
    {"divide", std::divides<>()},
};

void arithmetic_then_rescaling() {
    const Tensor a = uniform(f32, {100}, -10, 10), b = uniform(f32, {100}, -10, 10),
                 c = uniform(f32, {100}, 1, 10);
    const Tensor qa = quantize(a, q8, {0.2}), qb = quantize(b, q8, {0.1}),
                 qc = quantize(c, q8, {0.3});
    const double first[] = {1.1, 0.8, 0.9, 1, 1.2, 0.7}, second[] = {1, 0.9, 1.1, 1.2, 1, 1.1};
    for (int i = 0; i < 6; ++i) {
        const auto &[name, formula] = kOperations[i];
        const Tensor z =
            i < 5 ? binary(name, qa, qb, {first[i]}) : binary(name, qb, qc, {first[i]});
        expect(dequantize(requantize(z, {second[i]})), {100},
               i < 5 ? zip(a.values, b.values, formula) : zip(b.values, c.values, formula), 2);
    }
}

void arithmetic_on_codes() {
    const Tensor a = uniform(q8, {1000}, -10, 10, {1.1, -1}),
                 b = uniform(q8, {1000}, -10, 10, {0.9, 2});
    const Tensor c = uniform(q8, {1000}, -10, 10, {1.2, -11});
    const Affine outputs[] = {{1.4, 3}, {0.8, 2}, {1.7, 5}, {0.3, -7}, {1.2, 3}, {1, -2}};
    for (int i = 0; i < 6; ++i) {
        const Tensor &x = i < 5 ? a : b, &y = i < 5 ? b : c;
        expect(binary(kOperations[i].first, x, y, outputs[i]), {1000},
               codes_of(zip(x.reals(), y.reals(), kOperations[i].second), outputs[i]), 1);
    }
}

void comparing_then_selecting() {
    const auto codes = [](Affine affine) { return uniform(q8, {1000}, -128, 127, affine); };
    const Tensor a = codes({1.1, -3}), b = codes({0.9, 5}), c = codes({0.8, 3}),
                 d = codes({1.2, -4});
    const Affine affine = {1.5, -2};
    const Tensor z =
        op("quantized_select", {comparison("less_equal", a, b), c, d},
           parameters("x_", c.affine) + parameters("y_", d.affine) + parameters("z_", affine));
    const Values holds = zip(a.reals(), b.reals(), std::less_equal<>());
    const Values x = codes_of(c.reals(), affine), y = codes_of(d.reals(), affine);
    verify(z, [=](const Tensor &chosen) {
        int different = 0, far = 0;
        for (size_t i = 0; i < holds.size(); ++i) {
            const double distance = std::abs(chosen.values[i] - (holds[i] != 0 ? x[i] : y[i]));
            different += distance > 0, far += distance > 1;
        }
        EXPECT_LE(different, 6);
        EXPECT_LE(far, 4);
    });
}

void rescaling_in_sequence() {
    const Tensor x = uniform(f32, {100}, -12, 12);
    Tensor z = quantize(x, q8, {});
    for (const Affine step : {Affine{}, {0.9, 2}, {0.1, -3}}) z = requantize(z, step);
    z = binary("add", splat(z, 0), z, z.affine);
    for (const Affine step : {Affine{0.1, 7}, {0.3, -3}, {}}) z = requantize(z, step);
    expect(dequantize(z), {100}, x.values, 1);
}

void batched_add() {
    const Tensor x = tensor(f32, {1, 3, 3}, {8.7, 6.5, 4.3, 2.1, 1, -5.1, -4, -12, 0.2});
    const Tensor y = tensor(f32, {3, 3}, {-9.1, -0.4, 1.3, 2.2, -8.1, 7.6, -6.4, 10, 9.1});
    expect(dequantize(
               binary("add", quantize(x, q8, {0.11, 4}), quantize(y, q8, {0.14, -2}), {0.1, 1})),
           x.shape, {-0.4, 6.1, 5.6, 4.3, -7.1, 2.5, -10.4, -2, 9.3}, 0.105);
}

Row clipping(const char *name, Values x, Arguments limits, int offset, Values z) {
    return {name, [=] {
                const Tensor codes = quantize(vector(f32, x), q8, {1, 5});
                expect(dequantize(unary("clip", codes, limits, {0.5, offset})), codes.shape, z);
            }};
}

Row total(const char *name, const char *reduction, Shape shape, size_t count, size_t step,
          Shape result) {
    return {name, [=] {
                const Tensor x =
                    tensor(q8, shape, {27, -31, 16,  7,  20, 34, -2, 8,   -10, 83, 29,  -17,
                                       19, 13,  -11, -9, 50, 58, 0,  -20, -72, 43, -25, -1},
                           {0.5, 3});
                const double divisor =
                    reduction == std::string("reduce_mean") ? static_cast<double>(count) : 1;
                const Values z = zip(sums(x.reals(), count, step), {divisor}, std::divides<>());
                expect(unary(reduction, x, {{"axes", Shape{-2}}}, {2, -1}), result,
                       codes_of(z, {2, -1}), 1);
            }};
}

const std::vector<Row> kRows = {
    {"QuantizeSimple#", "Int8 Int16 Int32",
     [](DType type) {
         expect(dequantize(
                    requantize(quantize(tensor(f32, {1, 1}, {21}), type, {0.25, 4}), {0.5, 11})),
                {1, 1}, {21}, 0.001);
     }},
    {"RescaleNode",
     [] {
         const Tensor x = tensor(q8, {4, 10}, {40}, {0.4, -3});
         expect(requantize(requantize(requantize(x, {0.7, 5}), {0.3, -4}), {0.4, -4}), x.shape,
                {40}, 1);
     }},
    {"TestQuantizedRescaleSequence", rescaling_in_sequence},
    {"QuantizedArithmeticRescaled", arithmetic_then_rescaling},
    {"QuantizedArithmeticUnrescaled", arithmetic_on_codes},
    {"QuantizedCmpLTEAndSelect", comparing_then_selecting},
    {"IntBatchedArith", batched_add},
    {"IntSplat",
     [] {
         const Tensor zeros = tensor(q8, {3}, {5}, {1, 5});
         expect(dequantize(binary("add", zeros, splat(zeros, 10), zeros.affine)), {3}, {10});
     }},
    clipping("Relu_Int8", {-2, -1, 0, 1, 2}, {{"min", 0.0}}, -128, {0, 0, 0, 1, 2}),
    clipping("Clip_Int8", {-3, -2, -1, 0, 1, 2, 3, 4}, {{"min", -2.0}, {"max", 3.0}}, -3,
             {-2, -2, -1, 0, 1, 2, 3, 3}),
    {"IntLookupTable",
     [] {
         expect(op("quantized_lookup", {counting(q8, {6}), counting(q8, {256}, -128)}), {6},
                {0, 1, 2, 3, 4, 5});
     }},
    total("batchedReduceAddQuantized", "reduce_sum", {3, 8}, 3, 8, {8}),
    total("batchedReduceAddQuantizedWithAxis", "reduce_sum", {2, 3, 4}, 3, 4, {2, 4}),
    total("batchedReduceMeanQuantized", "reduce_mean", {3, 8}, 3, 8, {8}),
    total("batchedReduceMeanQuantizedWithAxis", "reduce_mean", {2, 3, 4}, 3, 4, {2, 4}),
    {"batchedReduceMeanUsingAvgPoolQuantized",
     [] {
         const Tensor x = uniform(q8, {2, 3, 3, 4}, 1, 100);
         expect(unary("reduce_mean", x, {{"axes", Shape{2, 3}}}), {2, 3},
                codes_of(sums(x.values, 12), {12}), 1);
     }},
};

const Table table("GlowQuantisation", kRows);

}  // namespace
}  // namespace glow
