#include <algorithm>
#include <cmath>

#include "reference.h"

namespace glow {
namespace {

const Values kBothSigns = {1, 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6};

void small_products(DType type, int copies) {
    const Tensor x = counting(type, {3, 2}, 1), y = tensor(type, {2, 1}, {7, 10});
    for (int copy = 0; copy < copies; ++copy)
        expect(op("matmul", {x, y}), {3, 1}, {27, 61, 95}, 0.001);
}

void small_product(DType type) { small_products(type, 1); }

Row batched(const char *name, int64_t count, Shape y_shape, Values z) {
    return {name, [=] {
                expect(op("matmul", {tensor(f32, {count, 3, 2}, kBothSigns),
                                     tensor(f32, y_shape, {7, 10, 12, -1})}),
                       {count, 3, 1}, z, 0.001);
            }};
}

Tensor product_of_codes(const Tensor &x, const Tensor &y, Affine z) {
    return dequantize(
        quantised_layer("matmul", x, {y}, tensor(f32, {y.shape.back()}, {0}), f32, z));
}

void random_product(DType type, const Shape &x_shape, const Shape &y_shape, double bound,
                    double tolerance) {
    const DType drawn = type == q8 ? f32 : type;
    const Tensor x = uniform(drawn, x_shape, -bound, bound),
                 y = uniform(drawn, y_shape, -bound, bound);
    const Values z = product(x, y);
    Shape shape = x_shape;
    shape.back() = y_shape.back();
    expect(type == q8 ? product_of_codes(converted(x, q8), converted(y, q8), spanning(z, q8))
                      : op("matmul", {x, y}),
           shape, z, tolerance);
}

void rotations() {
    const double half = std::sqrt(0.5);
    const Tensor turn = tensor(f32, {2, 2}, {half, -half, half, half});
    expect_close(op("matmul", {tensor(f32, {1, 2}, {1, 4}), turn}), {1, 2}, {3.5355339, 2.1213205});
    expect_close(op("matmul", {tensor(f32, {1, 2}, {14, 2}), turn}), {1, 2},
                 {11.313709, -8.485281});
    expect_close(op("matmul", {tensor(f32, {1, 2}, {5, 2}), turn}), {1, 2},
                 {4.9497476, -2.1213202});
}

void listed_codes() {
    const Tensor x = quantize(tensor(f32, {3, 3}, {1, 2, 3, 4, 5, -5, -4, -3, 9}), q8, {0.075, -2});
    const Tensor y =
        quantize(tensor(f32, {3, 3}, {0.1, -0.2, 0.3, 9, -8, 7, 6, 5, 9}), q8, {0.075, 2});
    expect(product_of_codes(x, y, {0.6, 4}), {3, 3},
           {36.1, -1.2, 41.3, 15.4, -65.8, -8.8, 26.6, 69.8, 58.8}, 1);
}

Tensor rows_of(const Tensor &x) { return op("flatten_2d", {x}, {{"axis", 1}}); }

void fully_connected(DType type, DType bias_type, double tolerance) {
    const DType drawn = is_quantised(type) ? f32 : type;
    const Tensor x = rows_of(uniform(drawn, {1, 10, 10, 3}, -0.5, 0.5));
    const Tensor weights = uniform(drawn, {300, 30}, -0.7, 0.7),
                 bias = uniform(drawn, {30}, 0, 1e-5);
    const Values z = zip(product(x, weights), bias.values, std::plus<>());
    expect(is_quantised(type) ? dequantize(quantised_layer("matmul", converted(x, type),
                                                           {converted(weights, type)}, bias,
                                                           bias_type, spanning(z, type)))
                              : op("xw_plus_b", {x, weights, bias}),
           {1, 30}, z, tolerance);
}

void rowwise_fully_connected(DType bias_type, int schema) {
    const Tensor x = uniform(f32, {2, 100}, -1, 1), weights = uniform(f32, {100, 5}, -1.1, 1.1),
                 bias = uniform(f32, {5}, 0, 0.1);
    const Values z = zip(product(x, weights), bias.values, std::plus<>());
    const Tensor codes = quantised_layer(
        "matmul", converted(x, q8, schema), per_channel(permute(weights, {1, 0}), q8, 0, schema),
        bias, bias_type, spanning(z, q8, schema), {{"transpose_weights", 1}});
    expect(dequantize(codes), {2, 5}, z, schema == 0 ? 0.06 : 0.07);
}

// In Glow a predicate lets a node skip rows, and the result is not checked. Here they are zeroed.
void predicated_layers() {
    const Tensor counters = counting(f32, {10}), x = uniform(f32, {10, 10, 10}, -10, 10);
    const Tensor is_wanted = comparison("less_equal", splat(counters, 5), counters);
    Tensor layer = rows_of(x), reference = tensor(f32, {10, 100}, x.values);
    for (const int64_t width : {128, 64, 32}) {
        const Tensor weights = uniform(f32, {layer.shape[1], width}, -0.2, 0.2),
                     bias = tensor(f32, {width}, {0.1});
        const Tensor full = op("xw_plus_b", {layer, weights, bias});
        layer = op("relu", {op("select", {is_wanted, full, splat(full, 0)})});

        Values z = zip(zip(product(reference, weights), bias.values, std::plus<>()), {0}, larger);
        std::fill_n(z.begin(), 5 * width, 0);
        reference = tensor(f32, {10, width}, z);
    }
    expect(layer, {10, 32}, reference.values, kEqual);
}

void dots_of_rows(DType type) {
    const Tensor x = uniform(type, {10, 14}, -3, 3), y = uniform(type, {10, 14}, -3, 3);
    const Values terms =
        zip(x.values, y.values, [=](double a, double b) { return stored(type, a * b); });
    expect(unary("reduce_sum", binary("multiply", x, y), {{"axes", Shape{1}}}), {10},
           sums(terms, 14), 1e-5);
}

void pairwise_dots() {
    Tensors matrices;
    for (const double first : {1, 2, 3, 4}) {
        matrices.push_back(tensor(f32, {2, 6}, tabulate({2, 6}, [=](const Shape &p) {
                                      return first + static_cast<double>(p[0]);
                                  })));
    }
    expect(op("pairwise_dot", matrices), {2, 6}, {12, 18, 36, 24, 48, 72, 36, 48, 72, 60, 90, 120},
           1e-5);
}

const char *const kFloatsAndCodes = "Float Float16 BFloat16 Int8";

const std::vector<Row> kRows = {
    {"matmul#", "-", small_product},
    {"matmul_ParCloneTest10", [] { small_products(f32, 10); }},
    {"#Matmul", "FP16 BFloat16", small_product},
    {"matmul2", rotations},
    {"IntMatMul", listed_codes},
    {"matmulQuantized_InterpCompareParClone", [] { random_product(q8, {3, 2}, {2, 1}, 1, 0.006); }},
    batched("BroadcastedBatchMatMul", 2, {2, 1}, {27, 61, 95, -27, -61, -95}),
    batched("NonBroadcastedBatchMatMul", 1, {2, 1}, {27, 61, 95}),
    batched("ParallelBatchMatMul", 2, {2, 2, 1}, {27, 61, 95, -10, -32, -54}),
    {"ParallelBatchMatMul_#", "Float16 BFloat16 Int8",
     [](DType type) {
         random_product(type, {10, 50, 100}, {10, 100, 80}, 0.1, type == q8 ? 0.002 : 0.0005);
     }},

    {"FCWithFlatten",
     [] {
         const Tensor weights = tensor(f32, {3, 4}, {1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12});
         expect_close(op("xw_plus_b", {rows_of(counting(f32, {2, 1, 3}, 1)), weights,
                                       counting(f32, {4}, 0.1, 0.1)}),
                      {2, 4}, {14.1, 32.2, 50.3, 68.4, 32.1, 77.2, 122.3, 167.4});
     }},
    {"TestFP32Accumulator",
     [] {
         const Tensor x = tensor(f16, {1, 3}, {1, 9.7e-4, 9.7e-4}),
                      weights = tensor(f16, {3, 2}, {1, 1, 0.5, 1, 0.5, 1});
         expect(op("xw_plus_b", {x, weights, tensor(f16, {2}, {0})}), {1, 2}, {1.00098, 1.00194});
     }},
    {"simplePredication", predicated_layers},
    {"FC_#", "Float16 BFloat16", [](DType type) { fully_connected(type, type, 0.02); }},
    {"IntFC", [] { fully_connected(q8, i32, 0.05); }},
    {"FullyConnected_Int8_Bias#", "Int8 Int32",
     [](DType bias) { fully_connected(q8, bias, 0.05); }},
    {"FullyConnected_Int16_Bias#", "Int16 Int32",
     [](DType bias) { fully_connected(q16, bias, 0.0005); }},
    {"rowwiseQuantizedFCTest_Int8_Bias#", "Int8 Int32",
     [](DType bias) { rowwise_fully_connected(bias, 0); }},
    {"rowwiseQuantizedFCTestSymmetric", [] { rowwise_fully_connected(i32, 1); }},
    {"rowwiseQuantizedFCTestSymmetric_Int8_BiasFloat32", [] { rowwise_fully_connected(f32, 1); }},
    {"rowwiseQuantizedFCTestAsymmetric_Int8_BiasFloat32", [] { rowwise_fully_connected(f32, 0); }},

    {"dotProduct1D_#", kFloatsAndCodes,
     [](DType type) {
         const Tensor x = uniform(type, {10}, -10, 10), y = uniform(type, {10}, -10, 10);
         expect(binary("multiply", x, y), {10}, zip(x.values, y.values, std::multiplies<>()), 1e-5);
     }},
    {"dotProduct2D_#", kFloatsAndCodes, dots_of_rows},
    {"batchedPairwiseDotProduct", pairwise_dots},
};

const Table table("GlowProducts", kRows);

}  // namespace
}  // namespace glow
