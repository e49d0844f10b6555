#include "reference.h"

namespace glow {
namespace {

const Values kMatrix = {1, 1.2, 2.3, 3.4, 4.5, 5.7}, kPicks = {0, 1, 0, 1, 1, 2, 2, 0};

void gathers(DType type, DType index_type) {
    const Tensor indices = tensor(index_type, {2, 4}, kPicks);
    if (ndops::is_float(type)) {
        expect(op("gather", {tensor(type, {3, 2}, kMatrix), indices}), {2, 4, 2},
               {1, 1.2, 2.3, 3.4, 1, 1.2, 2.3, 3.4, 2.3, 3.4, 4.5, 5.7, 4.5, 5.7, 1, 1.2});
    } else {
        expect(op("gather", {counting(type, {3, 2}, 1), indices}), {2, 4, 2},
               {1, 2, 3, 4, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6, 1, 2});
    }
}

void gathers_ranges(DType type, DType index_type) {
    const Tensors z =
        results("gather_ranges",
                {counting(type, {6}, 1), tensor(index_type, {2, 2, 2}, {0, 1, 2, 2, 4, 1, 5, 1})},
                {{"size", 5}});
    expect(z[0], {5}, {1, 3, 4, 5, 6});
    expect(z[1], {2}, {3, 2});
}

// Glow's partial tensor is an ordinary one whose end is padding.
void gathers_with_padding(DType index_type) {
    Values picks = {0, 1, 0, 1, 2, 0};
    picks.resize(10000);
    expect(slice(op("gather", {vector(f32, {1, 2.3, 4.5}), vector(index_type, picks)}), {0}, {6}),
           {6}, {1, 2.3, 1, 2.3, 4.5, 1});
}

Row scatters(const char *name, const char *op_name, Shape tuples, Values updates, Values z) {
    return {name, [=] {
                const Tensor indices = tensor(i64, tuples, {1, 0, 1, 1});
                expect(op(op_name, {counting(f32, {3, 2}, 1), indices, vector(f32, updates)}),
                       {3, 2}, z);
            }};
}

void scatters_matrices() {
    const Tensor x = counting(f32, {2, 4, 4, 3});
    const Values z = each(x.values, [](double i) {
        return i >= 36 && i < 48 ? 35 - i : i >= 60 && i < 72 ? 47 - i : i;
    });
    expect(op("scatter_nd_update",
              {x, tensor(i64, {2, 2}, {0, 3, 1, 1}), counting(f32, {2, 4, 3}, -1, -1)}),
           x.shape, z);
}

void replaces_rows(const std::function<Tensor(const Tensor &)> &store, double tolerance) {
    const Tensor z =
        op("scatter_nd_update", {store(counting(f32, {5, 2}, 1)), tensor(i64, {2, 1}, {1, 3}),
                                 store(tensor(f32, {2, 2}, {-3, -4, -7, -8}))});
    expect(dequantize(z), {5, 2}, {1, 2, -3, -4, 5, 6, -7, -8, 9, 10}, tolerance);
}

Tensor within_11(const Tensor &x) { return quantize(x, q8, spanning({-11, 11}, q8)); }

void adds_to_rows_of_codes() {
    const Tensor x = within_11(tensor(f32, {5, 2}, {1, 2, -3, -8, 5, 6, 7, 8, 9, 10}));
    const Tensor updates = within_11(tensor(f32, {2, 2}, {3, -8, -7, 8}));
    const Tensor sums =
        op("scatter_nd_add", {dequantize(x), tensor(i64, {2, 1}, {1, 3}), dequantize(updates)});
    expect(dequantize(within_11(sums)), {5, 2}, {1, 2, 0, -11, 5, 6, 0, 11, 9, 10}, 0.05);
}

void sparse_to_dense(DType type) {
    const Tensor indices = tensor(i64, {4, 1}, {1, 3, 1, 9}),
                 values = uniform(type, {4, 10, 5}, -3, 3);
    const Values z = tabulate({10, 10, 5}, [&](const Shape &p) {
        double total = 0;
        for (int64_t i = 0; i < 4; ++i) {
            if (at(indices, {i, 0}) == static_cast<double>(p[0]))
                total += at(values, {i, p[1], p[2]});
        }
        return total;
    });
    expect(op("scatter_nd", {indices, values, vector(i64, {10, 10, 5})}), {10, 10, 5}, z, kEqual);
}

const char *const kGathered = "Float Float16 BFloat16 Int8",
                  *const kRanged = "Int64 Float Float16 BFloat16 Int8Q";

const std::vector<Row> kRows = {
    {"GatherData#IdxInt32", kGathered, [](DType type) { gathers(type, i32); }},
    {"GatherData#IdxInt64", kGathered, [](DType type) { gathers(type, i64); }},
    {"GatherSizeT", [] { gathers(i64, i64); }},
    {"GatherWith#PartialTensors", "Int64 Int32", gathers_with_padding},
    {"BatchedGather",
     [] {
         const Tensor x =
             tensor(f32, {3, 4}, {1, 1.2, 2.4, 4.5, 2.3, 3.4, 3.6, 2.3, 4.5, 5.7, 1.2, 4.5});
         expect(op("gather", {x, vector(i64, {0, 2})}, {{"axis", 1}}), {3, 2},
                {1, 2.4, 2.3, 3.6, 4.5, 1.2});
     }},
    {"GatherRangesData#IdxInt32", kRanged, [](DType type) { gathers_ranges(type, i32); }},
    {"GatherRangesData#IdxInt64", kRanged, [](DType type) { gathers_ranges(type, i64); }},

    {"ScatterData", [] { replaces_rows(dequantize, 0); }},
    {"ScatterDataQuantized", [] { replaces_rows(within_11, 0.05); }},
    {"ScatterDataNDimensional", scatters_matrices},
    {"ScatterAddQuantized", adds_to_rows_of_codes},
    scatters("ScatterDataNDimensionalSimple", "scatter_nd_update", {2, 2}, {-3, -4},
             {1, 2, -3, -4, 5, 6}),
    scatters("ScatterAddNDimensionalSimple", "scatter_nd_add", {2, 2}, {-3, -4},
             {1, 2, 0, 0, 5, 6}),
    scatters("ScatterAddNDimensionalDuplicatingIndices", "scatter_nd_add", {4, 2}, {-3, -4, -3, -4},
             {1, 2, -3, -4, 5, 6}),

    {"SparseToDense_#", "Float Int64", sparse_to_dense},
    {"SparseToDenseMask1",
     [] {
         const Tensors inputs = {vector(i64, {4, 42, 13, 0, 100, 13}),
                                 vector(f32, {-5.5, 0.7, 11, 1e6, 2, 3.5}), tensor(f32, {}, {1.1}),
                                 vector(i32, {4, 2})};
         expect(op("sparse_to_dense_mask", inputs, {{"mask", Shape{2, 1, 0, 13, 42, 43}}}), {2, 6},
                {1.1, 1.1, 1e6, 11, 0.7, 1.1, 1.1, 1.1, 1.1, 3.5, 1.1, 1.1});
     }},
    {"SparseToDenseMask2",
     [] {
         const Tensors inputs = {
             vector(i64, {300, 100, 101, 299}),
             tensor(f32, {4, 2, 2},
                    {-0.1, -0.2, -0.3, -0.4, 2, -2, 2, 9, 15, 4.2, 10.3, 30.4, 0, 2, 3, 4.4}),
             tensor(f32, {2, 2}, {0.1, 0.2, 0.3, 0.4}), tensor(i32, {}, {4})};
         expect(op("sparse_to_dense_mask", inputs, {{"mask", Shape{100, 300, 1}}}), {3, 2, 2},
                {2, -2, 2, 9, -0.1, -0.2, -0.3, -0.4, 0.1, 0.2, 0.3, 0.4});
     }},
    {"BatchOneHotData#", "Float Float16 BFloat16 Int64 Int32 Int8",
     [](DType type) {
         expect(op("batch_one_hot", {tensor(type, {3, 2}, {5, 0, 11, 3, 0, 5}), vector(i32, {4, 2}),
                                     vector(type, {5, 0, 11, 0, 5, 0})}),
                {3, 6}, {1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 0});
     }},
    {"LengthsSum",
     [] {
         const Tensor x =
             tensor(f32, {6, 2}, {1, 1.2, 2.3, 3.4, 4.5, 3.7, 3, 2.9, 1.1, 1.4, 2.8, 8.4});
         expect(op("lengths_sum", {x, vector(i32, {2, 0, 3, 1})}), {4, 2},
                {3.3, 4.6, 0, 0, 8.6, 8, 2.8, 8.4}, kEqual);
     }},
    {"LengthsToRanges",
     [] {
         expect(op("lengths_to_ranges", {vector(i32, {1, 3, 0, 2})}), {4, 2},
                {0, 1, 1, 3, 4, 0, 4, 2});
     }},
    {"LengthsRangeFill",
     [] {
         expect(op("lengths_range_fill", {vector(i32, {4, 3, 1})}, {{"size", 8}}), {8},
                {0, 1, 2, 3, 0, 1, 2, 0});
     }},
};

const Table table("GlowIndexing", kRows);

}  // namespace
}  // namespace glow
