#include "reference.h"

namespace glow {
namespace {

const Values kX = {1, 2, 3, 6, 4, 5, 6, 3, 7, 8, 9, 2, 3, 5, 7, 1};
const Values kY = {3, 4, 5, 7, 2, 1, 0, 6, 4, 2, 1, 8, 5, 9, 2, 6};
const Values kLess = {1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1};
const Shape kShape = {2, 2, 4, 4};

Row compared(const char *name, const char *types, const char *test, Values x, Values y, Values z) {
    return {name, types, [=](DType type) {
                const Tensor left = vector(type, x);
                expect(comparison(test, left, vector(type, y)), left.shape, z);
            }};
}

Row logical(const char *name, const char *connective, Values z) {
    return {name, [=] {
                expect(
                    op(connective, {vector(boolean, {0, 1, 0, 1}), vector(boolean, {0, 0, 1, 1})}),
                    {4}, z);
            }};
}

void less_in_rank_4(const Shape &y_shape) {
    expect(op("less", {tensor(f32, kShape, kX), tensor(f32, y_shape, kY)}), kShape, kLess);
}

void less_in_codes() {
    Tensor x = tensor(q8, kShape, kX), y = tensor(q8, kShape, kY),
           z = tensor(boolean, kShape, kLess);
    x.values[0] = 3, y.values[5] = 5, z.values[0] = 0;
    expect(comparison("less", x, y), kShape, z.values);
}

void where(const Tensor &condition, const Tensor &x, const Tensor &y, const Shape &shape,
           const Values &z) {
    const auto spread = [&](const Tensor &operand) {
        return op("broadcast_to", {operand, vector(i64, Values(shape.begin(), shape.end()))});
    };
    expect(is_quantised(x.type) ? op("quantized_select", {condition, x, y})
                                : op("select", {spread(condition), spread(x), spread(y)}),
           shape, z);
}

void where_by_matrix(DType type) {
    Values z = kX;
    z.insert(z.end(), kY.begin(), kY.end());
    where(tensor(boolean, {2, 2, 1, 1}, {1, 0}), tensor(type, kShape, kX), tensor(type, kShape, kY),
          kShape, z);
}

void doubling_while_counting_down() {
    Tensor counters = counting(f32, {10}), data = tensor(f32, {10}, {1});
    for (int step = 0; step < 10; ++step) {
        counters = op("subtract", {counters, splat(counters, 1)});
        const Tensor goes_on = op("less_equal", {splat(counters, 0), counters});
        data = op("select", {goes_on, op("multiply", {data, splat(data, 2)}), data});
    }
    expect(data, {10}, {1, 2, 4, 8, 16, 32, 64, 128, 256, 512}, 0.001);
}

const char *const kComparable = "FloatTy Int8QTy Int32ITy Int64ITy";

const std::vector<Row> kRows = {
    compared("less_#Cases", "float float16 bfloat16 int32 int64", "less", {1, 2, 3, 4, 5},
             {5, 4, 3, 2, 1}, {1, 1, 0, 0, 0}),
    {"less_int8", less_in_codes},
    {"less_float", [] { less_in_rank_4(kShape); }},
    {"less_broadcast_float", [] { less_in_rank_4({1, 2, 4, 4}); }},
    compared("CmpEQ_#", "Int64 Int32", "equals",
             {0, 1, 17, 876, 1000, 44444, 65535, 0, 1, 17, 876, 1000, 44444, 65535},
             {1, 2, 16, 900, 1111, 44544, 65534, 0, 1, 17, 876, 1000, 44444, 65535},
             {0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1}),
    compared("CmpNEQ_#", kComparable, "not_equals", {1, 1}, {1, 2}, {0, 1}),
    compared("CmpGT_#", kComparable, "greater", {1, 1, 2}, {1, 2, 1}, {0, 0, 1}),
    compared("CmpGTE_#", kComparable, "greater_equal", {1, 1, 2}, {1, 2, 1}, {1, 0, 1}),
    compared("CmpLTE#", "-", "less_equal", {0, 1, 2, 3, 4}, {0, 1.1, 1.5, 10.1, -1},
             {1, 1, 0, 1, 0}),

    {"Not", [] { expect(op("boolean_not", {vector(boolean, {0, 1})}), {2}, {1, 0}); }},
    logical("And", "logical_and", {0, 0, 0, 1}),
    logical("Or", "logical_or", {0, 1, 1, 1}),
    logical("Xor", "logical_xor", {0, 1, 1, 0}),

    {"where_2d_broadcast_x_y_i8",
     [] {
         where(tensor(boolean, {3, 1, 1}, {1, 0, 1}), tensor(q8, {1, 3, 1}, {3, 5, 7}),
               tensor(q8, {3, 1, 1}, {2, 4, 6}), {3, 3, 1}, {3, 5, 7, 4, 4, 4, 3, 5, 7});
     }},
    {"where_2d_wise_i8", [] { where_by_matrix(q8); }},
    {"where_2d_wise_float", [] { where_by_matrix(f32); }},
    {"where_row_wise_float",
     [] {
         where(tensor(boolean, {2, 4, 1}, {1, 1, 1, 0, 0, 1, 0, 0}), tensor(f32, {2, 4, 4}, kX),
               tensor(f32, {2, 4, 4}, kY), {2, 4, 4},
               {1, 2, 3, 6, 4, 5, 6, 3, 7, 8, 9, 2, 5, 9, 2, 6,
                3, 4, 5, 7, 4, 5, 6, 3, 4, 2, 1, 8, 5, 9, 2, 6});
     }},
    {"where_element_wise_float",
     [] {
         where(tensor(boolean, {1, 4, 4}, {1, 1, 1, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 0}),
               tensor(f32, {1, 4, 4}, kX), tensor(f32, {1, 4, 4}, kY), {1, 4, 4},
               {1, 2, 3, 7, 2, 5, 0, 6, 4, 8, 1, 2, 3, 9, 7, 6});
     }},
    {"Select",
     [] {
         const Tensor like = counting(f32, {5});
         where(vector(boolean, {0, 1, 1, 0, 0}), splat(like, 10), splat(like, 20), {5},
               {20, 10, 10, 20, 20});
     }},
    {"simpleCmpSelectPredication", doubling_while_counting_down},
};

const Table table("GlowComparisons", kRows);

}  // namespace
}  // namespace glow
