#include <algorithm>
#include <cmath>

#include "reference.h"

namespace glow {
namespace {

struct Curve {
    const char *op;
    double (*formula)(double);
};

const Curve kExp = {"exp", std::exp}, kLog = {"log", std::log}, kTanh = {"tanh", std::tanh};
const Curve kSigmoid = {"sigmoid", logistic};
const Curve kSwish = {"swish", [](double x) { return x * logistic(x); }};

Row in_floats(const char *name, const char *op_name, Values x, Values z) {
    return {name, [=] { expect_close(op(op_name, {vector(f32, x)}), vector(f32, z).shape, z); }};
}

Row in_codes(const char *name, const char *op_name, Values x, double x_scale, Values z,
             double z_scale) {
    return {name, [=] {
                expect(function(op_name, vector(q8, x, {x_scale}), {z_scale}), vector(q8, z).shape,
                       z);
            }};
}

void follows(Curve curve, const Tensor &x, double tolerance) {
    const Values z = each(x.reals(), curve.formula);
    expect(dequantize(function(curve.op, x, spanning(z, q8))), x.shape, z, tolerance);
}

void sigmoid_sweep(DType type) {
    const Tensor x = counting(type, {100}, -20, 0.4), z = op("sigmoid", {x});
    const double absolute = type == f16 ? 1e-5 : 1e-3, relative = type == f16 ? 2e-3 : 2e-2;
    for (int64_t i = 0; i < 100; ++i) {
        const double wanted = logistic(at(x, {i}));
        expect(slice(z, {i}, {i + 1}), {1}, {wanted}, std::max(absolute, relative * wanted));
    }
}

void saturates(const char *name, double low) {
    Values x = {1588.409912109375,  460.55999755859375, 1176.9149169921875, 1655.9249267578125,
                1580.1217041015625, 1680.279541015625,  1750.2677001953125, 1762.1697998046875,
                1616.599365234375,  1725.301025390625};
    expect(op(name, {vector(f32, x)}), {10}, {1}, 1e-6);
    expect(op(name, {vector(f32, each(x, std::negate<>()))}), {10}, {low}, 1e-6);
}

void logit(DType type) {
    const double tolerance = type == f32 ? 1e-5 : type == f16 ? 0.002 : 0.05;
    const Tensor x = uniform(type, {10}, 0, 1), complement = op("subtract", {splat(x, 1), x});
    for (const Tensor &p : {x, complement}) {
        const Tensor z = op("logit", {p}, {{"epsilon", 1e-6}});
        expect(z, {10}, each(p.values, [](double p) { return std::log(p / (1 - p)); }), tolerance);
        verify(z, [=](const Tensor &logits) {
            expect(vector(f32, each(logits.values, logistic)), {10}, p.values, tolerance);
        });
    }
}

void prelu(DType type) {
    const Tensor x = tensor(type, {1, 7}, {0, -1, -2, -3, 4, 5, 6}),
                 slopes = uniform(type, {7}, 0.1, 3);
    expect(
        op("prelu", {x, slopes}), {1, 7},
        zip(x.values, slopes.values, [](double x, double slope) { return x < 0 ? slope * x : x; }));
}

void box_cox(DType type, double tolerance, double highest, double highest_shift = 2) {
    const Tensor x = uniform(type, {10, 5}, 0, highest),
                 shifts = uniform(type, {5}, 1, highest_shift);
    const Tensor powers =
        vector(type, zip(uniform(type, {5}, 1, 2).values, {0, 1}, std::multiplies<>()));
    const auto formula = [](double base, double power) {
        return power == 0 ? std::log(base) : (std::pow(base, power) - 1) / power;
    };
    expect(op("box_cox", {x, powers, shifts}), x.shape,
           zip(zip(x.values, shifts.values, std::plus<>()), powers.values, formula), tolerance);
}

void bucketize() {
    const auto buckets = [](const Tensor &x) {
        return op("searchsorted", {vector(f32, {0.1, 2.5}), x}, {{"right", 1}});
    };
    expect(buckets(vector(f32, {2, 4, 1})), {3}, {1, 2, 1});
    expect(buckets(tensor(f32, {3, 2}, {2, 3, 4, 1, 2, 5})), {3, 2}, {1, 2, 2, 1, 1, 2});
}

std::vector<Row> conversions() {
    const auto convert = [](DType from, const std::vector<DType> &steps) {
        Tensor x = from == boolean ? tensor(from, {5, 3, 20}, {1, 0})
                                   : uniform(from, {5, 3, 20}, -1000, 1000);
        Values z = x.values;
        for (const DType to : steps) {
            x = op("cast", {x}, {{"dtype", to}});
            z = each(z, [to](double value) { return stored(to, value); });
        }
        expect(x, {5, 3, 20}, z);
    };
    std::vector<Row> rows = {
        {"ConvertFrom_FloatTy_To_BoolTy", [=] { convert(f32, {boolean}); }},
        {"ConvertFrom_BoolTy_To_#", "FloatTy Float16Ty BFloat16Ty",
         [=](DType to) { convert(boolean, {to}); }},
    };
    const char *const types = "FloatTy Float16Ty BFloat16Ty Int32ITy Int64ITy";
    for (const std::string word : {"FloatTy", "Float16Ty", "BFloat16Ty", "Int32ITy", "Int64ITy"}) {
        const DType from = type_named(word);
        rows.emplace_back("ConvertFrom_" + word + "_To_#", types,
                          [=](DType to) { convert(from, {to}); });
        rows.emplace_back("ConvertFrom_" + word + "_To_#_AndBack", types,
                          [=](DType to) { convert(from, {to, from}); });
    }
    return rows;
}

const char *const kFloats = "Float Float16 BFloat16";

const Table converting("GlowFunctions", conversions());

const std::vector<Row> kRows = {
    in_floats("Abs_FloatTy", "abs", {-1, 1}, {1, 1}),
    in_floats("Neg_FloatTy", "negative", {1, -1}, {-1, 1}),
    in_floats("Floor_FloatTy", "Floor", {-0.2, 1, 1.99}, {-1, 1, 1}),
    in_floats("Ceil_FloatTy", "ceil", {-0.2, 1, 1.99}, {0, 1, 2}),
    in_floats("Round_FloatTy", "rint", {0.9, 2.5, 2.3, 1.5, -4.5}, {1, 2, 2, 2, -4}),
    in_floats("Sqrt_FloatTy", "sqrt", {0, 1, 4, 9}, {0, 1, 2, 3}),
    in_floats("Rsqrt_FloatTy", "rsqrt", {1, 4, 16, 64}, {1, 0.5, 0.25, 0.125}),
    in_floats("Reciprocal_FloatTy", "reciprocal", {1, 2, 4, 8}, {1, 0.5, 0.25, 0.125}),
    in_floats("Sin_FloatTy", "sin", {-1, 0, 1, 2}, {std::sin(-1), 0, std::sin(1), std::sin(2)}),
    in_floats("Cos_FloatTy", "cos", {-1, 0, 1, 2}, {std::cos(-1), 1, std::cos(1), std::cos(2)}),
    in_codes("Abs_Int8QTy", "abs", {-1, 1}, 1, {1, 1}, 1),
    in_codes("Neg_Int8QTy", "negative", {-1, 1}, 1, {1, -1}, 1),
    in_codes("Floor_Int8QTy", "Floor", {-2, -1, 0, 1, 2}, 0.5, {-2, -2, 0, 0, 2}, 0.5),
    in_codes("Ceil_Int8QTy", "ceil", {-2, -1, 0, 1, 2}, 0.5, {-2, 0, 0, 2, 2}, 0.5),
    in_codes("Round_Int8QTy", "rint", {-8, -2, 0, 2, 8}, 0.1, {-10, 0, 0, 0, 10}, 0.1),
    in_codes("Sqrt_Int8QTy", "sqrt", {0, 1, 4, 9}, 1, {0, 1, 2, 3}, 1),
    in_codes("Rsqrt_Int8QTy", "rsqrt", {1, 4, 16, 64}, 1, {8, 4, 2, 1}, 0.125),
    in_codes("Reciprocal_Int8QTy", "reciprocal", {1, 2, 4, 8}, 1, {8, 4, 2, 1}, 0.125),
    in_codes("Sin_Int8QTy", "sin", {-1, 0, 1, 2}, 1, {-107, 0, 107, 115}, 1.0 / 127),
    in_codes("Cos_Int8QTy", "cos", {-1, 0, 1, 2}, 1, {69, 127, 69, -53}, 1.0 / 127),

    {"log", [] { follows(kLog, vector(f32, {210030, 600, 4, 0.7, 0.005, 0.000829}), 1e-5); }},
    {"Int8Log", [] { follows(kLog, converted(uniform(f32, {1000}, 1, 100), q8), 0.1); }},
    {"Exp", [] { follows(kExp, uniform(f32, {10}, -10, 10), 0.001); }},
    {"Exp_#", "Float16 BFloat16",
     [](DType type) { follows(kExp, uniform(type, {10}, -1, 1), 0.005); }},
    {"Tanh#", "- _Float16 _BFloat16",
     [](DType type) { follows(kTanh, uniform(type, {10}, -10, 10), 0.001); }},
    {"Int8Tanh", [] { follows(kTanh, converted(uniform(f32, {10}, -10, 10), q8), 0.005); }},
    {"TanHSweep_#", "Float16 BFloat16",
     [](DType type) {
         follows(kTanh, counting(type, {100}, -15, 0.3), type == f16 ? 1e-6 : 1e-2);
     }},
    {"TanhOverflowCPUStacking", [] { saturates("tanh", -1); }},
    {"Sigmoid_#", kFloats,
     [](DType type) {
         follows(kSigmoid, uniform(type, {10}, -10, 10), type == bf16 ? 0.01 : 0.001);
     }},
    {"Int8Sigmoid", [] { follows(kSigmoid, converted(uniform(f32, {10}, -10, 10), q8), 0.005); }},
    {"SigmoidSweep_#", "Float16 BFloat16", sigmoid_sweep},
    {"SigmoidOverflow", [] { expect(op("sigmoid", {vector(f32, {1000, -1000})}), {2}, {1, 0}); }},
    {"SigmoidOverflowCPUStacking", [] { saturates("sigmoid", 0); }},
    {"Swish_#", kFloats,
     [](DType type) { follows(kSwish, uniform(type, {10}, -5, 5), type == bf16 ? 0.2 : 0.002); }},
    {"Logit_#", kFloats, logit},

    {"ReluSimple_#", kFloats,
     [](DType type) {
         expect(op("relu", {vector(type, {0, -1, -2, -3, 4, 5, 6})}), {7}, {0, 0, 0, 0, 4, 5, 6});
     }},
    {"PReluSimple_#", kFloats, prelu},
    {"Clip",
     [] {
         const Tensor x = tensor(f32, {5, 5}, {45, 16, 59, 99, 48, 12, 44, 46, 82, 28, 1,  91, 18,
                                               9,  71, 24, 37, 61, 12, 81, 36, 38, 30, 84, 40});
         expect(op("clipbyvalue", {x}, {{"min", 20.0}, {"max", 60.0}}), {5, 5},
                {45, 20, 59, 60, 48, 20, 44, 46, 60, 28, 20, 60, 20,
                 20, 60, 24, 37, 60, 20, 60, 36, 38, 30, 60, 40});
     }},
    {"replaceNaN_#", kFloats,
     [](DType type) {
         expect(op("replace_nan", {vector(type, {1, NAN, 2, NAN, 3, NAN}), tensor(type, {}, {1})}),
                {6}, {1, 1, 2, 1, 3, 1});
     }},
    {"Bucketize", bucketize},
    {"BatchBoxCox_Float", [] { box_cox(f32, 0.001, 5); }},
    {"BatchBoxCox_Large_#", "Float16 BFloat16",
     [](DType type) { box_cox(type, type == f16 ? 0.032 : 0.32, 5); }},
    {"BatchBoxCox_Medium_#", "Float16 BFloat16",
     [](DType type) { box_cox(type, type == f16 ? 0.016 : 0.16, 3); }},
    {"BatchBoxCox_Small_#", "Float16 BFloat16",
     [](DType type) { box_cox(type, type == f16 ? 0.003 : 0.03, 1, 1.001); }},
};

const Table table("GlowFunctions", kRows);

}  // namespace
}  // namespace glow
