#include <algorithm>

#include "reference.h"

namespace glow {
namespace {

const char *const kFloatsAndCodes = "Float Float16 BFloat16 Int8";

Tensor reshape(const Tensor &x, const Shape &shape) {
    return op("reshape", {x}, {{"shape", shape}});
}

void transposes(const Tensor &x) {
    Shape order(x.shape.size());
    for (size_t axis = 0; axis < order.size(); ++axis) order[axis] = static_cast<int64_t>(axis);
    do {
        Shape shape, source = order;
        for (const int64_t axis : order) shape.push_back(x.shape[static_cast<size_t>(axis)]);
        expect(permute(x, order), shape, tabulate(shape, [&](const Shape &p) {
                   for (size_t axis = 0; axis < p.size(); ++axis)
                       source[static_cast<size_t>(order[axis])] = p[axis];
                   return at(x, source);
               }));
    } while (std::next_permutation(order.begin(), order.end()));
}

void flips(DType type, const Shape &shape, size_t axis) {
    const Tensor x = counting(type, shape, 1);
    expect(op("reverse", {x}, {{"axes", Shape{static_cast<int64_t>(axis)}}}), shape,
           tabulate(shape, [&](Shape p) {
               p[axis] = shape[axis] - 1 - p[axis];
               return at(x, p);
           }));
}

std::vector<Row> flips_of_each_axis() {
    std::vector<Row> rows;
    for (size_t rank = 1; rank <= 6; ++rank) {
        for (size_t axis = 0; axis < rank; ++axis) {
            rows.emplace_back(
                "Flip" + std::to_string(rank) + "D_Axis" + std::to_string(axis) + "_Float",
                [=] { flips(f32, Shape(rank, 2), axis); });
        }
    }
    return rows;
}

void reshapes(const Tensor &x, const Shape &shape) { expect(reshape(x, shape), shape, x.values); }

void flattens(DType type) {
    const Tensor x = uniform(type, {3, 2, 4, 3}, 0, 100), line = uniform(type, {15}, 0, 100);
    const int64_t rows[] = {3, 6, 24, 72};
    for (int axis = 1; axis <= 4; ++axis) {
        expect(op("flatten_2d", {x}, {{"axis", axis}}), {rows[axis - 1], 72 / rows[axis - 1]},
               x.values);
    }
    expect(op("flatten_2d", {line}, {{"axis", 1}}), {15, 1}, line.values);
}

Row squeezes(const char *name, Shape axes, Shape result) {
    return {name, [=] {
                const Tensor x = counting(f32, {1, 2, 1, 5}, 1);
                expect(op("squeeze", {x}, {{"axes", axes}}), result, x.values);
            }};
}

// Glow lines the operand up from an axis on, so it first gains axes of length 1 at its end.
Row broadcasts(const char *name, Shape own, Shape shape, Values codes) {
    return {name, [=] {
                for (const Tensor &x : {tensor(f32, own, {20, 10}), tensor(q8, own, codes)}) {
                    const Tensor z = op(
                        "broadcast_to",
                        {reshape(x, {2, 1, 1}), vector(i64, Values(shape.begin(), shape.end()))});
                    expect(z, shape, tabulate({2, 8}, [&](const Shape &p) {
                               return x.values[static_cast<size_t>(p[0])];
                           }));
                }
            }};
}

void tiles(const Tensor &x, double tolerance) {
    for (const Shape &repeats : {Shape{3, 1}, Shape{1, 3}}) {
        const Shape shape = {4 * repeats[0], 5 * repeats[1]};
        expect(dequantize(op("tile", {x}, {{"repeats", repeats}})), shape,
               tabulate(shape, [](const Shape &p) { return p[0] % 4 * 5 + p[1] % 5; }), tolerance);
    }
}

void joins_repeated_parts(DType type) {
    const Tensor a = tensor(type, {10}, {1}), b = tensor(type, {20}, {2});
    expect(concat({b, a, a, a, b, b, a, a, b}, 0), {130}, tabulate({130}, [](const Shape &p) {
               return p[0] < 20 || (p[0] >= 50 && p[0] < 90) || p[0] >= 110 ? 2 : 1;
           }));
}

void joins_codes() {
    const Tensor x = uniform(f32, {5, 3}, -1, 1);
    const Affine z = spanning(x.values, q8);
    const auto part = [&](int64_t start, int64_t end) {
        return requantize(converted(slice(x, {start, 0}, {end, 3}), q8), z);
    };
    expect(dequantize(concat({part(0, 3), part(3, 5)}, 0)), {5, 3}, x.values, 0.05);
}

void slices(DType type) {
    const Tensor x = counting(type, {3, 30});
    expect(slice(x, {0, 10}, {3, 13}), {3, 3}, {10, 11, 12, 40, 41, 42, 70, 71, 72});
    expect(slice(x, {1, 0}, {2, 30}), {1, 30}, counting(type, {30}, 30).values);
    expect(slice(x, {2, 10}, {3, 12}), {1, 2}, {70, 71});
}

void slices_and_joins(DType type) {
    const Tensor x =
        tensor(type, {5, 4}, tabulate({5, 4}, [](const Shape &p) { return 10 * p[0] + p[1]; }));
    const Tensor rest = slice(x, {1, 0}, {5, 4});
    const Tensor top = concat({slice(x, {0, 0}, {1, 4}), slice(rest, {0, 0}, {2, 4})}, 0);
    const Tensor corners = concat({slice(rest, {0, 0}, {2, 2}), slice(rest, {2, 2}, {4, 4})}, 1);
    expect(concat({slice(rest, {2, 0}, {4, 4}), corners, top}, 0), {7, 4},
           {30, 31, 32, 33, 40, 41, 42, 43, 10, 11, 32, 33, 20, 21,
            42, 43, 0,  1,  2,  3,  10, 11, 12, 13, 20, 21, 22, 23});
}

void splits(DType type) {
    const Tensor x = counting(type, {1, 2, 6}, 1);
    const Tensors halves = results("split", {x}, {{"count", 2}, {"axis", 2}});
    const Tensors unequal = results("split_v", {x, vector(i64, {2, 4})}, {{"axis", 2}});
    expect(halves[0], {1, 2, 3}, {1, 2, 3, 7, 8, 9});
    expect(halves[1], {1, 2, 3}, {4, 5, 6, 10, 11, 12});
    expect(unequal[0], {1, 2, 2}, {1, 2, 7, 8});
    expect(unequal[1], {1, 2, 4}, {3, 4, 5, 6, 9, 10, 11, 12});
}

Row blocks(const char *name, int size, Shape shape, Values x, Values z) {
    return {name, "int8 Float", [=](DType type) {
                const Tensor moved =
                    op("space_to_depth", {permute(tensor(type, shape, x), {0, 2, 3, 1})},
                       {{"block_size", size}, {"channels_last", 1}});
                expect(permute(moved, {0, 3, 1, 2}), {shape[0], 2 * size * size, 2, 2}, z);
            }};
}

Tensor insert(const Tensor &x, const Shape &part, double value, const Shape &starts,
              int count = 1) {
    return op("insert_tensor", {x, tensor(f32, part, {value})},
              {{"starts", starts}, {"count", count}, {"axis", -1}});
}

const Values kFramed = {0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0};

const Table flipping("GlowShapes", flips_of_each_axis());

const std::vector<Row> kRows = {
    {"Flip1D_#", "Int8 Int32 Int64", [](DType type) { flips(type, {4}, 0); }},
    {"#Transpose2Dims", "- FP16 BFloat16 Bool",
     [](DType type) { transposes(uniform(type, {20, 13}, -3, 3)); }},
    {"Transpose3Dims_#", kFloatsAndCodes,
     [](DType type) { transposes(uniform(type, {20, 13, 7}, -3, 3)); }},
    {"QuantizedTranspose",
     [] {
         const Tensor x = converted(tensor(f32, {2, 3}, {1, 1.2, 0.5, 1.3, 2.7, 3.1}), q8);
         expect(dequantize(permute(x, {1, 0})), {3, 2}, {1, 1.3, 1.2, 2.7, 0.5, 3.1}, 0.0045);
     }},

    {"#Reshape", "FP16 BFloat16",
     [](DType type) { reshapes(uniform(type, {20, 13}, -3, 3), {13, 20, 1}); }},
    {"Reshape", [] { reshapes(uniform(f32, {5, 7}, -3, 3), {7, 5, 1}); }},
    {"ReshapeInt", [] { reshapes(uniform(i64, {5, 7}, 0, 100), {7, 5, 1}); }},
    {"Flatten_#", "FloatTy Float16Ty BFloat16Ty Int8", flattens},
    squeezes("SqueezeOneAxis", {0}, {2, 1, 5}),
    squeezes("SqueezeTwoAxes", {0, 2, 2}, {2, 5}),
    {"SqueezeExpand",
     [] {
         const Tensor scalar = op("squeeze", {vector(f32, {42})}, {{"axes", Shape{0}}});
         expect(scalar, {}, {42});
         expect(op("expand_dims", {scalar}, {{"axis", 0}}), {1}, {42});
     }},
    {"ExpandDims_#", kFloatsAndCodes,
     [](DType type) {
         Tensor x = counting(type, {2, 2}, 1);
         for (const int axis : {0, 1, 3, 5}) x = op("expand_dims", {x}, {{"axis", axis}});
         expect(x, {1, 1, 2, 1, 2, 1}, {1, 2, 3, 4});
     }},
    broadcasts("broadcastSimple", {2, 1, 1}, {2, 4, 2}, {35, -18}),
    broadcasts("broadcast", {2, 1}, {3, 2, 4, 2}, {-8, 41}),
    {"Tile", [] { tiles(counting(f32, {4, 5}), 0); }},
    {"QuantizedTile",
     [] { tiles(quantize(counting(f32, {4, 5}), q8, spanning({0, 20}, q8)), 0.05); }},

    {"concatVectors_#", "Int64 Int32 Int8 Bool Float Float16 BFloat16",
     [](DType type) {
         expect(
             concat({counting(type, {10}), counting(type, {20}, 10), counting(type, {30}, 30)}, 0),
             {60}, counting(type, {60}).values);
     }},
    {"concatVectorsRepeated_#", "Int64 Int32 Int8 Bool Float Float16 BFloat16",
     joins_repeated_parts},
    {"IntConcat", joins_codes},
    {"sliceVectors_#", "Int64 Float Float16 BFloat16 Int8 Int32Q Int32I", slices},
    {"sliceConcatVectors_#", "Int64 Int8 Float Float16 BFloat16", slices_and_joins},
    {"sliceReshape_#", "Float Float16 BFloat16 Int8 Int32",
     [](DType type) {
         const Tensor row = slice(counting(type, {3, 3}), {2, 0}, {3, 3});
         expect(reshape(row, {3}), {3}, {6, 7, 8});
         expect(reshape(slice(row, {0, 2}, {1, 3}), {1}), {1}, {8});
     }},
    {"Split_#", kFloatsAndCodes, splits},

    {"ChannelShuffle",
     [] {
         expect(
             op("channel_shuffle", {counting(f32, {1, 12, 1, 1}, 1)}, {{"groups", 3}, {"axis", 1}}),
             {1, 12, 1, 1}, {1, 5, 9, 2, 6, 10, 3, 7, 11, 4, 8, 12});
     }},
    blocks("spaceToDepth_block2_#", 2, {2, 2, 4, 4},
           {0, 1,   2,   3,   4,  5,  6,   7,   8,  9,  10,  11,  12,  13,  14,  15,
            0, -1,  -2,  -3,  -4, -5, -6,  -7,  -8, -9, -10, -11, -12, -13, -14, -15,
            0, 7,   9,   23,  24, 25, 26,  27,  8,  9,  10,  33,  12,  13,  14,  15,
            0, -21, -22, -23, -4, -5, -26, -27, -8, -9, -10, -11, -12, -13, -14, -15},
           {0,  2,  8,  10, 0,  -2,  -8,  -10, 1,  3,  9,  11, -1,  -3,  -9,  -11,
            4,  6,  12, 14, -4, -6,  -12, -14, 5,  7,  13, 15, -5,  -7,  -13, -15,
            0,  9,  8,  10, 0,  -22, -8,  -10, 7,  23, 9,  33, -21, -23, -9,  -11,
            24, 26, 12, 14, -4, -26, -12, -14, 25, 27, 13, 15, -5,  -27, -13, -15}),
    blocks(
        "spaceToDepth_block3_#", 3, {1, 2, 6, 6},
        {0,   1,   2,   3,   16,  17,  4,   5,   6,   7,   18,  19,  8,   9,   10,  11,  20,  21,
         12,  13,  14,  15,  22,  23,  24,  25,  26,  27,  28,  29,  30,  31,  32,  33,  34,  35,
         0,   -1,  -2,  -3,  -16, -17, -4,  -5,  -6,  -7,  -18, -19, -8,  -9,  -10, -11, -20, -21,
         -12, -13, -14, -15, -22, -23, -24, -25, -26, -27, -28, -29, -30, -31, -32, -33, -34, -35},
        {0,   3,   12,  15,  0,   -3,  -12, -15, 1,   16,  13,  22,  -1,  -16, -13, -22, 2,   17,
         14,  23,  -2,  -17, -14, -23, 4,   7,   24,  27,  -4,  -7,  -24, -27, 5,   18,  25,  28,
         -5,  -18, -25, -28, 6,   19,  26,  29,  -6,  -19, -26, -29, 8,   11,  30,  33,  -8,  -11,
         -30, -33, 9,   20,  31,  34,  -9,  -20, -31, -34, 10,  21,  32,  35,  -10, -21, -32, -35}),

    {"insertTensorTest",
     [] { expect(insert(tensor(f32, {4, 6}, {0}), {2, 2}, 1, {1, 1}, 2), {4, 6}, kFramed); }},
    {"insertTensorTest3D",
     [] {
         expect(insert(tensor(f32, {2, 4, 6}, {0}), {2, 2, 2}, 1, {0, 1, 1}, 2), {2, 4, 6},
                kFramed);
     }},
    {"insertTensorCrossDimensions",
     [] {
         const Tensor first = insert(tensor(f32, {3, 2, 5}, {0}), {3, 2, 1}, 1, {0, 0, 0});
         expect(insert(first, {3, 2, 2}, 2, {0, 0, 2}), {3, 2, 5}, {1, 0, 2, 2, 0});
     }},
    {"insertTensorPartialSliceInnerDim",
     [] {
         const Tensor first = insert(tensor(f32, {3, 3, 5}, {0}), {3, 1, 2}, 1, {0, 0, 0});
         expect(insert(first, {3, 1, 3}, 2, {0, 1, 1}), {3, 3, 5},
                {1, 1, 0, 0, 0, 0, 2, 2, 2, 0, 0, 0, 0, 0, 0});
     }},
};

const Table table("GlowShapes", kRows);

}  // namespace
}  // namespace glow
