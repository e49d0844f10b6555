#include <cmath>

#include "reference.h"

namespace glow {
namespace {

struct Operation {
    std::string name, op;
    Combination formula;
};

const Operation kAdd = {"Add", "add", std::plus<>()},
                kMul = {"Mul", "multiply", std::multiplies<>()};
const Operation kMax = {"Max", "maximum", larger}, kMin = {"Min", "minimum", smaller};
const Operation kOperations[] = {
    kAdd,
    kMul,
    kMax,
    kMin,
    {"Sub", "subtract", std::minus<>()},
    {"Div", "divide", std::divides<>()},
};

void check(const Operation &operation, const Tensor &x, const Tensor &y) {
    expect(op(operation.op, {x, y}), x.shape, zip(x.values, y.values, operation.formula));
}

void on_random_images(const Operation &operation, DType type) {
    const Tensor x = uniform(type, {1, 3, 3, 1}, -3, 3);
    check(operation, x, uniform(type, x.shape, -3, 3));
}

void on_listed_values(const Operation &operation, DType type) {
    Tensor x = tensor(type, {2, 2, 4, 4}, {1, 2, 3, 6, 4, 5, 6, 3, 7, 8, 9, 2, 3, 5, 7, 1});
    Tensor y = tensor(type, x.shape, {3, 4, 5, 7, 2, 1, 0, 6, 4, 2, 1, 8, 5, 9, 2, 6});
    x.values[0] = 3, y.values[5] = 5;
    check(operation, x, y);
}

void in_lower_precision(const Operation &operation, DType type) {
    const DType given = type == q8 ? f32 : type;
    const Tensor x = tensor(given, {1, 4}, {1, -1.2, 0.5, -1.3});
    const Tensor y = tensor(given, {1, 4}, {1.8, -0.2, -2.4, 2.7});
    const Values z = zip(x.values, y.values, operation.formula);
    expect(
        dequantize(binary(operation.op, converted(x, type), converted(y, type), spanning(z, q8))),
        x.shape, z, type == q8 ? 0.035 : 0.01);
}

std::vector<Row> rows_of_each_operation() {
    std::vector<Row> rows;
    for (const Operation &each : kOperations) {
        rows.emplace_back("Basic" + each.name + "NetFloatVs#", "Int8 Float16 BFloat16",
                          [&](DType type) { in_lower_precision(each, type); });
        rows.emplace_back(each.name + "ArithFloatTest", [&] {
            const Tensor x = uniform(f32, {50}, -10, 10);
            check(each, x, uniform(f32, {50}, 0.01, 10));
        });
        if (each.name == "Div") continue;
        rows.emplace_back("Arith" + each.name + "_#", "int32_t int64_t float float16_t bfloat16_t",
                          [&](DType type) {
                              check(each, tensor(type, {1, 4}, {3, 17, 7, 23}),
                                    tensor(type, {1, 4}, {13, 5, 19, 11}));
                          });
    }
    return rows;
}

void powers() {
    const Tensor bases = vector(f32, {2, 100});
    expect(op("Pow", {tensor(f32, {1, 1, 3}, {5, 0.1, -3}), tensor(f32, {}, {2})}), {1, 1, 3},
           {25, 0.01, 9}, 1e-5);
    expect(op("Pow", {bases, tensor(f32, {}, {0.5})}), {2}, {std::sqrt(2), 10}, 1e-5);
    expect(op("Pow", {bases, vector(f32, {2, -1})}), {2}, {4, 0.01}, 1e-5);
}

Row modulo(const char *name, const char *op_name, Values z) {
    return {name, "Int64 Int32", [=](DType type) {
                expect(op(op_name, {counting(type, {3, 5}, -7), tensor(type, {}, {3})}), {3, 5}, z);
            }};
}

void adding_slice_by_slice(const Tensor &x, const Tensor &y, const Values &z, double tolerance) {
    Tensors sums;
    for (int64_t at = 0; at < 10; ++at) {
        sums.push_back(binary("add", slice(x, {at, 0, 0}, {at + 1, 10, 10}), y, x.affine));
    }
    expect(dequantize(concat(sums, 0)), x.shape, z, tolerance);
}

void weighted_sum() {
    const Tensor first = op("multiply", {counting(f32, {2, 2}, 1), vector(f32, {0.1})});
    const Tensor second = op("multiply", {counting(f32, {2, 2}, 5), vector(f32, {10})});
    expect(op("mergeadd", {first, second}), {2, 2}, {50.1, 60.2, 70.3, 80.4}, 1e-5);
}

void elementwise_linear() {
    const Tensor x = uniform(f32, {20, 10}, -3, 3), w = uniform(f32, {20}, -3, 3),
                 b = uniform(f32, {20}, -3, 3);
    const Values z =
        tabulate(x.shape, [&](const Shape &p) { return at(x, p) * at(w, {p[0]}) + at(b, {p[0]}); });
    const auto column = [](const Tensor &each) { return op("expand_dims", {each}, {{"axis", 1}}); };
    expect(op("add", {op("multiply", {x, column(w)}), column(b)}), x.shape, z, 1e-5);
    expect(permute(op("add", {op("multiply", {permute(x, {1, 0}), w}), b}), {1, 0}), x.shape, z,
           1e-5);
}

const Table by_operation("GlowArithmetic", rows_of_each_operation());

const std::vector<Row> kRows = {
    {"#Add", "FP16 BFloat16", [](DType type) { on_random_images(kAdd, type); }},
    {"#Max", "FP16 BFloat16", [](DType type) { on_random_images(kMax, type); }},
    {"BroadCastMax", [] { on_random_images(kMax, i64); }},
    {"BroadCastMin", [] { on_random_images(kMin, i64); }},
    {"add_#", "int32 int64 float", [](DType type) { on_listed_values(kAdd, type); }},
    {"mul_#", "int32 int64 float", [](DType type) { on_listed_values(kMul, type); }},
    {"DivSizeT",
     [] {
         expect(op("divide",
                   {counting(i64, {3, 2}, 10, 10), tensor(i64, {3, 2}, {2, 20, 100, 41, 3, 59})}),
                {3, 2}, {5, 1, 0, 0, 16, 1});
     }},
    {"pow", powers},
    modulo("Modulo#NoSignFollow", "fmod", {-1, 0, -2, -1, 0, -2, -1, 0, 1, 2, 0, 1, 2, 0, 1}),
    modulo("Modulo#SignFollow", "floormod", {2, 0, 1}),

    {"BatchedAdd",
     [] {
         check(kAdd,
               tensor(f32, {2, 3, 3}, {9, 8, 7, 6, 5, 4, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}),
               tensor(f32, {3, 3}, {1}));
     }},
    {"#BatchAdd", "- FP16 BFloat16",
     [](DType type) {
         const Tensor x = uniform(type, {13, 3, 3}, -3, 3);
         check(kAdd, x, uniform(type, {3, 3}, -3, 3));
     }},
    {"testBatchAdd_#", "Float Float16 BFloat16",
     [](DType type) {
         const Tensor x = uniform(type, {10, 10, 10}, -10, 10),
                      y = uniform(type, {10, 10}, -10, 10);
         adding_slice_by_slice(x, y, zip(x.values, y.values, kAdd.formula), 1e-5);
     }},
    {"testQuantizedBatchAdd_#", "Int8 Int32",
     [](DType type) {
         const Tensor x = uniform(f32, {10, 10, 10}, -5, 5), y = uniform(f32, {10, 10}, -5, 5);
         adding_slice_by_slice(quantize(x, q8, {0.1}), quantize(y, type, {0.1}),
                               zip(x.values, y.values, kAdd.formula), 0.1);
     }},
    {"BroadcastAdd2x",
     [] {
         const Tensor bias = op("tile", {tensor(f32, {1, 1}, {42})}, {{"repeats", Shape{10, 1}}});
         expect(op("add", {counting(f32, {10, 1}), bias}), {10, 1}, counting(f32, {10}, 42).values);
     }},
    {"#Splat", "Fp16 BFloat16",
     [](DType type) {
         const Tensor zeros = tensor(type, {3}, {0});
         expect(op("add", {zeros, splat(zeros, 10)}), {3}, {10});
     }},
    {"weightedSum", weighted_sum},
    {"elementwiseLinear", elementwise_linear},
};

const Table table("GlowArithmetic", kRows);

}  // namespace
}  // namespace glow
