// Sums accumulate in float32 whatever Glow is asked for, so its tests of both accumulators
// coincide.
#include "reference.h"

namespace glow {
namespace {

enum Storage { kPlain, kRowwise, kFused8, kFused4 };

struct Bags {
    Shape table_shape;
    Values table, indices, marks, weights, sums;
};

const Values kThreeRows = {1, 1.2, 2.3, 3.4, 4.5, 5.7};
const Bags kUnweighted = {{3, 2},          kThreeRows, {2, 0, 1, 2, 0, 0, 0, 0},
                          {2, 0, 2, 1, 3}, {},         {5.5, 6.9, 0, 0, 6.8, 9.1, 1, 1.2, 3, 3.6}};
const Bags kTwoColumns = {{3, 2},
                          kThreeRows,
                          kUnweighted.indices,
                          kUnweighted.marks,
                          {1, -1, 1.5, 0.5, -1.5, 2, -2, -0.5},
                          {3.5, 4.5, 0, 0, 5.7, 7.95, -1.5, -1.8, -0.5, -0.6}};
const Bags kSingles = {{3, 2},
                       kThreeRows,
                       {2, 0, 1, 2, 0},
                       {1, 1, 1, 1, 1},
                       {1, -1, 1.5, 0.5, -1.5},
                       {4.5, 5.7, -1, -1.2, 3.45, 5.1, 2.25, 2.85, -1.5, -1.8}};
const Bags kScalars = {{3},
                       {2, -0.5, 13},
                       {1, 0, 2, 0, 1, 2, 2, 0},
                       {3, 0, 3, 2},
                       {3, 1, 0, 0, 0, 0, 2, -0.5},
                       {0.5, 0, 0, 25}};
const Bags kColumn = {{3, 1},         kScalars.table,   kScalars.indices,
                      kScalars.marks, kScalars.weights, kScalars.sums};

// The same by offsets: with no end; with one, and indices after it; and with padding after both.
Bags by_offsets(Bags bags, size_t ends) {
    bags.marks = {0, 3, 3, 6, 8, 8};
    bags.marks.resize(4 + ends);
    if (ends > 0) {
        bags.indices.insert(bags.indices.end(), {13, 10});
        bags.weights.insert(bags.weights.end(), {42, 42});
        bags.indices.resize(10 * ends), bags.weights.resize(10 * ends), bags.sums.resize(3 + ends);
    }
    return bags;
}

Arguments format(Storage storage, DType type) {
    return storage < kFused8
               ? Arguments{}
               : Arguments{{"bits", storage == kFused8 ? 8 : 4}, {"scale_dtype", type}};
}

void sum(const std::string &name, const Bags &bags, Storage storage, DType type, double tolerance,
         DType index_type = i64, const Arguments &arguments = {}) {
    const Tensor table = tensor(storage == kPlain ? type : f32, bags.table_shape, bags.table);
    Tensors inputs = storage == kPlain ? Tensors{table}
                     : storage == kRowwise
                         ? results("quantize_rows", {table}, {{"scale_dtype", type}})
                         : results("pack_fused_rows", {table}, format(storage, type));
    inputs.insert(inputs.end(), {vector(index_type, bags.indices), vector(i32, bags.marks)});
    if (!bags.weights.empty()) inputs.push_back(vector(type, bags.weights));
    Shape shape = bags.table_shape;
    shape[0] = static_cast<int64_t>(bags.sums.size()) / (shape.size() > 1 ? shape[1] : 1);
    const char *const prefixes[] = {"", "rowwise_", "fused_", "fused_"};
    expect(op(prefixes[storage] + name, inputs, arguments + format(storage, type)), shape,
           bags.sums, tolerance);
}

void by_lengths(const Bags &bags, Storage storage, DType type, double tolerance,
                DType index_type = i64) {
    sum("sparse_lengths_sum", bags, storage, type, tolerance, index_type);
}

// The tolerances are for float32, float16 and bfloat16.
Row lengths(const char *name, const char *types, const Bags &bags, Storage storage,
            Values tolerances, DType index_type = i64) {
    return {name, types, [=](DType type) {
                by_lengths(bags, storage, type,
                           tolerances[(type == f32   ? 0u
                                       : type == f16 ? 1u
                                                     : 2u) %
                                      tolerances.size()],
                           index_type);
            }};
}

Row offsets(const char *name, const char *types, const Bags &bags, Storage storage, size_t ends) {
    return {name, types, [=](DType type) {
                sum("embedding_bag", by_offsets(bags, ends), storage, type, kEqual, i64,
                    {{"has_end_offset", ends > 0 ? 1 : 0}});
            }};
}

Row half_bytes(const char *name, int has_end) {
    Bags bags = {
        {7, 4},
        {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, -3, -2, -1, 0, 0, -1, -2, -3, 2, 2, 2, 2, 2, 2, 2, 2},
        {0, 1, 2, 4, 3, 5, 6, 100, 200},
        {0, 3, 5, 7, 7},
        {1, 2, 3, 2, 0.5, -0.5, 2, -42, 42},
        {0, 6, 12, 18, -1.5, -3, -4.5, -6, 3, 3, 3, 3, 0, 0, 0, 0}};
    if (!has_end) bags.indices.resize(7), bags.weights.resize(7), bags.marks.resize(4);
    return {name, "Float16", [=](DType type) {
                sum("embedding_bag", bags, kFused4, type, 0.005, i64,
                    {{"has_end_offset", has_end}});
            }};
}

// Fills in the sums, from the table's numbers as they are stored. Indices may be left over.
void against_reference(Bags bags, Storage storage, DType type, double tolerance) {
    Tensor table = tensor(type, bags.table_shape, bags.table);
    if (storage >= kFused8) {
        const Tensor packed = op("pack_fused_rows", {tensor(f32, bags.table_shape, bags.table)},
                                 format(storage, type));
        table = op("unpack_fused_rows", {packed}, format(storage, type));
    }
    size_t next = 0;
    for (const double length : bags.marks) {
        Values totals(static_cast<size_t>(table.shape[1]));
        for (const size_t end = next + static_cast<size_t>(length); next < end; ++next) {
            for (size_t col = 0; col < totals.size(); ++col) {
                totals[col] +=
                    stored(type, bags.weights.empty() ? 1 : bags.weights[next]) *
                    table.values[static_cast<size_t>(bags.indices[next]) * totals.size() + col];
            }
        }
        bags.sums.insert(bags.sums.end(), totals.begin(), totals.end());
    }
    sum("sparse_lengths_sum", bags, storage, type, tolerance, i64, {{"padded", 1}});
}

void constant_rows(double tolerance) {
    against_reference(
        {{20, 2},
         {0.1},
         {11, 8, 19, 8, 4, 11, 4, 19, 6, 18, 2, 6, 15, 5, 14, 14, 15, 13, 4, 6, 5},
         {15, 6},
         {0.44419134, 0.3419154,  0.28775468, 0.47224975, 0.05422213, 0.14346851, 0.05846643,
          0.3750175,  0.09190885, 0.3335992,  0.09665264, 0.4560224,  0.2244578,  0.44881952,
          0.42696562, 0.33007848, 0.4511249,  0.11568925, 0.02629679, 0.33864713, 0.42614424},
         {}},
        kRowwise, f16, tolerance);
}

void mostly_empty(size_t full, Storage storage, DType type) {
    Values marks(full, 20);
    marks.resize(1000);
    against_reference({{1000, 8},
                       uniform(f32, {8000}, -1, 1).values,
                       uniform(i64, {3000}, 0, 999).values,
                       marks,
                       Values(3000, 1),
                       {}},
                      storage, type, kEqual);
}

void one_bag_then_another() {
    const Values table = uniform(f32, {10000, 64}, -1, 1).values;
    const auto one_bag = [&](int row, size_t bag) {
        Bags bags = {{10000, 64}, table, Values(10000), Values(32), Values(10000), {}};
        bags.indices[0] = row, bags.weights[0] = 4.18067, bags.marks[bag] = 1;
        against_reference(bags, kFused8, f16, 0.02);
    };
    one_bag(4124, 30);
    run_again();
    one_bag(1256, 8);
}

void partial_then_padded() {
    Bags bags = {{1275, 1},
                 uniform(f32, {1275}, -1, 1).values,
                 uniform(i64, {20}, 0, 1274).values,
                 Values(20, 1),
                 {},
                 {}};
    against_reference(bags, kPlain, f32, 0);
    run_again();
    bags.indices.resize(20000);
    against_reference(bags, kPlain, f32, 0);
}

void constant_table() {
    Values marks(20, 16);
    for (const size_t shorter : {1u, 2u, 6u, 13u, 14u, 19u}) marks[shorter] = 15;
    const Values totals = {120,  345,  570,  856,  1112, 1368, 1515, 1864, 2120, 2376,
                           2632, 2888, 3144, 3180, 3405, 3880, 4136, 4392, 4648, 4590};
    by_lengths(
        {{1024, 32},
         tabulate({1024, 32}, [](const Shape &p) { return p[0]; }),
         counting(i64, {314}).values,
         marks,
         {},
         tabulate({20, 32}, [&](const Shape &p) { return totals[static_cast<size_t>(p[0])]; })},
        kPlain, f32, 0);
}

// One scale and minimum serve all rows.
Tensor sum_of_codes(const Tensor &table, const Bags &bags, const Tensors &weights) {
    const auto [scale, offset] = table.affine;
    Tensors inputs = {table, vector(f32, {scale}), vector(f32, {-scale * offset}),
                      vector(i64, bags.indices), vector(i32, bags.marks)};
    inputs.insert(inputs.end(), weights.begin(), weights.end());
    return quantize(op("rowwise_sparse_lengths_sum", inputs), q8, table.affine);
}

void unpacks(DType type) {
    const Tensor x = uniform(f32, {10, 20}, -0.5, 0.5);
    expect(converted(op("unpack_fused_rows", {op("pack_fused_rows", {x})}), type), x.shape,
           x.values, 0.002);
}

const char *const kFloats = "Float Float16 BFloat16";
const char *const kAccumulators = "Float Float16_AccumFloat Float16_AccumFloat16";

const std::vector<Row> kRows = {
    lengths("SparseLengthsSum_#", kFloats, kUnweighted, kPlain, {kEqual, 0.002, 0.05}),
    lengths("SparseLengthsSum_#_Int32", kFloats, kUnweighted, kPlain, {kEqual, 0.05, 0.05}, i32),
    lengths("SparseLengthsWeightedSum_1D_#", kFloats, kScalars, kPlain, {kEqual}),
    lengths("SparseLengthsWeightedSum_2D_#", kFloats, kColumn, kPlain, {kEqual}),
    lengths("SLWSTwoColumn_#", "Float Float16_AccumFloat", kTwoColumns, kPlain, {kEqual, 0.005}),
    lengths("SLWSAllLengthsOne_#", "Float Float16_AccumFloat", kSingles, kPlain, {kEqual, 0.005}),
    {"ConstantSLS", constant_table},
    {"SLSAllZeroLengths_#", "Float Float16", [](DType type) { mostly_empty(0, kPlain, type); }},
    {"RepeatedSLSWithPartialTensors", partial_then_padded},
    {"SparseLengthsSumI8",
     [] {
         expect(
             sum_of_codes(tensor(q8, {3, 2}, {11, 13, 24, 35, 46, 58}, {0.1, 1}), kUnweighted, {}),
             {5, 2}, {56, 70, 1, 1, 69, 92, 11, 13, 31, 37});
     }},
    {"SparseLengthsWeightedSumI8",
     [] {
         const Tensor weights = dequantize(vector(q8, {6, 2, 0, 0, 0, 0, 4, -1}, {0.5}));
         expect(sum_of_codes(vector(q8, {4, -1, 26}, {0.5}), kScalars, {weights}), {4},
                {1, 0, 0, 50});
     }},

    lengths("RowwiseQuantizedSparseLengthsSum_#", kAccumulators, kUnweighted, kRowwise,
            {0.015, 0.02}),
    lengths("RowwiseQuantizedSparseLengthsWeightedSum_#", kAccumulators, kScalars, kRowwise,
            {kEqual}),
    lengths("RowwiseQuantizedSparseLengthsWeightedSum_#_Int32", kAccumulators, kScalars, kRowwise,
            {kEqual}, i32),
    lengths("rowwiseQuantizedSLWSTest#", "-", kColumn, kFused8, {0.01}),
    {"RWQSLWSAllSame_Float16_AccumFP16", [] { constant_rows(0.0005); }},
    {"RWQSLWSAllSame_Float16_AccumFP32", [] { constant_rows(1e-6); }},

    lengths("FusedRowwiseQuantizedSparseLengthsSum_#", kAccumulators, kUnweighted, kFused8,
            {0.015, 0.02}),
    lengths("FusedRowwiseQuantizedSparseLengthsSum_Fused4Bit_#", "Float16_AccumFloat16",
            kUnweighted, kFused4, {0.15}),
    lengths("FusedRowwiseQuantizedSparseLengthsWeightedSum_#", kAccumulators, kColumn, kFused8,
            {kEqual}),
    lengths("FusedRowwiseQuantizedSparseLengthsWeightedSum_#_Int32", kAccumulators, kColumn,
            kFused8, {kEqual}, i32),
    lengths("FusedRowwiseQuantizedSparseLengthsWeightedSum_Converted#", "Float16", kColumn, kFused8,
            {0.02}),
    lengths("FusedRowwiseQuantizedSparseLengthsWeightedSum_ConvertedFloat16_NoFusedConvert#", "-",
            kColumn, kFused8, {0.02}),
    lengths("FusedRowwiseQuantizedSparseLengthsWeightedSum_ConvertedFloat16_NoFusedConvert_"
            "FP32Accum#",
            "-", kColumn, kFused8, {0.02}),
    {"FusedRowwiseQuantizedSparseLengthsWeightedSum_ConvertedFloat16_back_to_back",
     [] {
         by_lengths({{3, 1}, kColumn.table, {0}, {0, 0, 0, 1}, {1}, {0, 0, 0, 2}}, kFused8, f16,
                    0.02);
         run_again();
         by_lengths({{3, 1}, kColumn.table, {0}, {1, 0, 0, 0}, {1}, {2, 0, 0, 0}}, kFused8, f16,
                    0.02);
     }},
    {"FusedRowwiseQuantizedSparseLengthsWeightedSum_ConvertedFloat16_back_to_back2",
     one_bag_then_another},
    lengths("FusedRowwiseQuantizedSLWSTwoColumn_#", kAccumulators, kTwoColumns, kFused8, {0.015}),
    lengths("FusedRowwiseQuantizedSLWSTwoColumn_Fused4Bit_#", "Float16_AccumFloat16", kTwoColumns,
            kFused4, {0.1}),
    lengths("FusedRowwiseQuantizedSLWSAllLengthsOne_#", kAccumulators, kSingles, kFused8, {0.015}),
    lengths("FusedRowwiseQuantizedSLWSAllLengthsOne_Fused4Bit_#", "Float16_AccumFloat16", kSingles,
            kFused4, {0.1}),
    {"SLSWithZeroLengths", [] { mostly_empty(13, kFused8, f32); }},
    {"FusedRWQSLSAllZeroLengths_#", "Float Float16",
     [](DType type) { mostly_empty(0, kFused8, type); }},
    {"DequantizeFRWQ_#", "Float Float16", unpacks},

    offsets("EmbeddingBag_1D_#", kFloats, kScalars, kPlain, 0),
    offsets("EmbeddingBag_2D_#", kFloats, kColumn, kPlain, 0),
    offsets("EmbeddingBag_1D_#_End_Offset", kFloats, kScalars, kPlain, 1),
    offsets("EmbeddingBag_2D_#_End_Offset", kFloats, kColumn, kPlain, 1),
    offsets("EmbeddingBag_1D_#_End_Offset_Partial", "Float", kScalars, kPlain, 2),
    offsets("EmbeddingBag_2D_#_End_Offset_Partial", "Float", kColumn, kPlain, 2),
    offsets("EmbeddingBagByteRowwiseOffsets_#", kAccumulators, kColumn, kFused8, 0),
    offsets("EmbeddingBagByteRowwiseOffsets_#_End_Offset", kAccumulators, kColumn, kFused8, 1),
    offsets("EmbeddingBagByteRowwiseOffsets_#_End_Offset_Partial", kAccumulators, kColumn, kFused8,
            2),
    half_bytes("EmbeddingBag4BitRowwiseOffsets_#", 0),
    half_bytes("EmbeddingBag4BitRowwiseOffsets_#_AccumFloat", 0),
    half_bytes("EmbeddingBag4BitRowwiseOffsets_#_HasEndOffset", 1),
    half_bytes("EmbeddingBag4BitRowwiseOffsets_#_HasEndOffset_AccumFloat", 1),
};

const Table table("GlowEmbeddings", kRows);

}  // namespace
}  // namespace glow
