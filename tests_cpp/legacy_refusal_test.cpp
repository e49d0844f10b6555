// Every legacy entry point, given each kind of bad input that applies to it.
#include <optional>

#include "support/support.h"

namespace {

struct Call {
    int op;
    Operand x, y, z, axes;
};

struct Output {
    int dtype;
    Shape shape;
    Values values;
};

// An entry point, and a good call to it. In that call x is float32 [[1, 4, 9], [16, 25, 36]], y is
// all fours, and the axes are {1}.
struct EntryPoint {
    const char *name;
    void (*invoke)(const Call &);
    int op;
    std::optional<Shape> yShape;
    bool takesAxes;
    Output output;
};

void PrintTo(const EntryPoint &entry, std::ostream *out) {
    *out << entry.name;
}

std::vector<EntryPoint> entryPoints() {
    const Shape matrix = {2, 3}, row = {3}, perRow = {2}, single = {};
    const std::optional<Shape> noY;
    const bool withAxes = true, noAxes = false;
    const Output plusFour = {NDOPS_FLOAT32, matrix, {5, 8, 13, 20, 29, 40}};
    const Output isFour = {NDOPS_BOOL, matrix, {0, 1, 0, 0, 0, 0}};

#define ENTRY(name, call) #name, [](const Call &c) { legacy::call; }
    // clang-format off
    return {
        {ENTRY(execPairwiseTransform, pairwiseTransform(c.op, c.x, c.y, c.z)),
         pairwise::kAdd, matrix, noAxes, plusFour},
        {ENTRY(execPairwiseTransformBool, pairwiseTransformBool(c.op, c.x, c.y, c.z)),
         comparison::kEqualTo, matrix, noAxes, isFour},
        {ENTRY(execBroadcast, broadcast(c.op, c.x, c.y, c.z, c.axes)),
         broadcast::kAdd, row, withAxes, plusFour},
        {ENTRY(execBroadcastBool, broadcastBool(c.op, c.x, c.y, c.z, c.axes)),
         comparison::kEqualTo, row, withAxes, isFour},
        {ENTRY(execScalar, scalar(c.op, c.x, c.y, c.z)),
         scalar::kAdd, single, noAxes, plusFour},
        {ENTRY(execScalarBool, scalarBool(c.op, c.x, c.y, c.z)),
         comparison::kEqualTo, single, noAxes, isFour},
        {ENTRY(execScalarTad, scalarTad(c.op, c.x, c.y, c.z, c.axes)),
         scalar::kAdd, perRow, withAxes, plusFour},
        {ENTRY(execScalarBoolTad, scalarBoolTad(c.op, c.x, c.y, c.z, c.axes)),
         comparison::kEqualTo, perRow, withAxes, isFour},
        {ENTRY(execTransformAny, transformAny(c.op, c.x, c.z)),
         transform_any::kAssign, noY, noAxes, {NDOPS_INT32, matrix, {1, 4, 9, 16, 25, 36}}},
        {ENTRY(execTransformBool, transformBool(c.op, c.x, c.z)),
         transform_bool::kIsPositive, noY, noAxes, {NDOPS_BOOL, matrix, {1, 1, 1, 1, 1, 1}}},
        {ENTRY(execTransformFloat, transformFloat(c.op, c.x, c.z)),
         transform_float::kSqrt, noY, noAxes, {NDOPS_FLOAT32, matrix, {1, 2, 3, 4, 5, 6}}},
        {ENTRY(execTransformSame, transformSame(c.op, c.x, c.z)),
         transform_same::kSquare, noY, noAxes, {NDOPS_FLOAT32, matrix, {1, 16, 81, 256, 625, 1296}}},
        {ENTRY(execTransformStrict, transformStrict(c.op, c.x, c.z)),
         transform_strict::kHardTanh, noY, noAxes, {NDOPS_FLOAT32, matrix, {1, 1, 1, 1, 1, 1}}},
        {ENTRY(execReduceBool, reduceBool(c.op, c.x, c.z)),
         reduce_bool::kAny, noY, noAxes, {NDOPS_BOOL, single, {1}}},
        {ENTRY(execReduceFloat, reduceFloat(c.op, c.x, c.z)),
         reduce_float::kNorm1, noY, noAxes, {NDOPS_FLOAT32, single, {91}}},
        {ENTRY(execReduceLong, reduceLong(c.op, c.x, c.z)),
         reduce_long::kCountNonZero, noY, noAxes, {NDOPS_INT64, single, {6}}},
        {ENTRY(execReduceSame, reduceSame(c.op, c.x, c.z)),
         reduce_same::kMax, noY, noAxes, {NDOPS_FLOAT32, single, {36}}},
        {ENTRY(execReduceBool2, reduceBool2(c.op, c.x, c.z, c.axes)),
         reduce_bool::kAny, noY, withAxes, {NDOPS_BOOL, perRow, {1, 1}}},
        {ENTRY(execReduceFloat2, reduceFloat2(c.op, c.x, c.z, c.axes)),
         reduce_float::kNorm1, noY, withAxes, {NDOPS_FLOAT32, perRow, {14, 77}}},
        {ENTRY(execReduceLong2, reduceLong2(c.op, c.x, c.z, c.axes)),
         reduce_long::kCountNonZero, noY, withAxes, {NDOPS_INT64, perRow, {3, 3}}},
        {ENTRY(execReduceSame2, reduceSame2(c.op, c.x, c.z, c.axes)),
         reduce_same::kMax, noY, withAxes, {NDOPS_FLOAT32, perRow, {9, 36}}},
        {ENTRY(execIndexReduceScalar, indexReduceScalar(c.op, c.x, c.z)),
         index_reduce::kMax, noY, noAxes, {NDOPS_INT64, single, {5}}},
        {ENTRY(execIndexReduce, indexReduce(c.op, c.x, c.z, c.axes)),
         index_reduce::kMax, noY, withAxes, {NDOPS_INT64, perRow, {2, 2}}},
        {ENTRY(execReduce3, reduce3(c.op, c.x, c.y, c.z)),
         reduce3::kDot, matrix, noAxes, {NDOPS_FLOAT32, single, {364}}},
        {ENTRY(execReduce3Scalar, reduce3Scalar(c.op, c.x, c.y, c.z)),
         reduce3::kDot, matrix, noAxes, {NDOPS_FLOAT32, single, {364}}},
        {ENTRY(execReduce3Tad, reduce3Tad(c.op, c.x, c.y, c.z, c.axes)),
         reduce3::kDot, matrix, withAxes, {NDOPS_FLOAT32, perRow, {56, 308}}},
        {ENTRY(execReduce3All, reduce3All(c.op, c.x, c.y, c.z, c.axes)),
         reduce3::kDot, matrix, withAxes, {NDOPS_FLOAT32, {2, 2}, {56, 56, 308, 308}}},
        {ENTRY(execSummaryStats, summaryStats(c.op, c.x, c.z, true)),
         summary_stats::kVariance, noY, noAxes, {NDOPS_FLOAT32, single, {5369.0f / 30}}},
        {ENTRY(execSummaryStatsScalar, summaryStatsScalar(c.op, c.x, c.z, true)),
         summary_stats::kVariance, noY, noAxes, {NDOPS_FLOAT32, single, {5369.0f / 30}}},
        {ENTRY(execSummaryStatsTad, summaryStatsTad(c.op, c.x, c.z, c.axes, true)),
         summary_stats::kVariance, noY, withAxes, {NDOPS_FLOAT32, perRow, {49.0f / 3, 301.0f / 3}}},
    };
    // clang-format on
#undef ENTRY
}

class LegacyRefusal : public testing::TestWithParam<EntryPoint> {
  protected:
    static constexpr double kUnwritten = 77;

    // The call names itself and `culprit` in an error, writes nothing, and harms no later call.
    void expectRefusal(const Call &bad, const std::string &culprit) {
        z.assign(Values(entry.output.values.size(), kUnwritten));
        entry.invoke(bad);
        EXPECT_TRUE(refusedNaming({entry.name, culprit}));
        EXPECT_TRUE(holds(z, Values(entry.output.values.size(), kUnwritten))) << culprit;
        entry.invoke(good);
        EXPECT_TRUE(holds(z, entry.output.values)) << "after " << culprit;
    }

    void expectRefusal(Operand Call::*role, Operand replacement, const std::string &culprit) {
        Call bad = good;
        bad.*role = replacement;
        expectRefusal(bad, culprit);
    }

    std::vector<Operand Call::*> roles() const {
        std::vector<Operand Call::*> used = {&Call::x, &Call::z};
        if (entry.yShape) used.push_back(&Call::y);
        return used;
    }

    const EntryPoint &entry = GetParam();
    const Array x = floats({2, 3}, {1, 4, 9, 16, 25, 36});
    const Array y = Array::full(NDOPS_FLOAT32, entry.yShape.value_or(Shape{}), 4);
    const Array z = Array::zeros(entry.output.dtype, entry.output.shape);
    const Array lastAxis = axes({1});
    const Call good = {entry.op, x, y, z, lastAxis};
};

TEST_P(LegacyRefusal, UnknownOpNumber) {
    for (int op : {-5, 987}) {
        Call bad = good;
        bad.op = op;
        expectRefusal(bad, std::to_string(op));
    }
}

TEST_P(LegacyRefusal, NullPointer) {
    for (auto role : roles()) {
        expectRefusal(role, {nullptr, (good.*role).info}, "null");
        expectRefusal(role, {(good.*role).buffer, nullptr}, "null");
    }
}

TEST_P(LegacyRefusal, MalformedShapeInfo) {
    for (auto role : roles()) {
        for (const auto &[words, culprit] : malformedShapeInfos()) {
            expectRefusal(role, {(good.*role).buffer, words.data()}, culprit);
        }
    }
}

TEST_P(LegacyRefusal, BufferShorterThanItsShape) {
    const Array fiveFloats = Array::zeros(NDOPS_FLOAT32, {5});
    expectRefusal(&Call::x, {fiveFloats.buffer(), x.info()}, "20");
}

TEST_P(LegacyRefusal, StridesThatLeaveTheBuffer) {
    for (const Strides &strides : {Strides{4, 1}, Strides{-3, 1}}) {
        expectRefusal(&Call::x, {x.buffer(), shapeInfo(NDOPS_FLOAT32, {2, 3}, strides).data()},
                      "24");
    }
}

TEST_P(LegacyRefusal, OutputOfTheWrongLength) {
    const Array wrong = Array::full(entry.output.dtype, {17}, kUnwritten);
    expectRefusal(&Call::z, wrong, "17");
    EXPECT_TRUE(holds(wrong, Values(17, kUnwritten)));
}

TEST_P(LegacyRefusal, Strings) {
    expectRefusal(&Call::x, Array::strings({2, 3}, {"a", "b", "c", "d", "e", "f"}), "utf8");
}

class LegacyRefusalOfY : public LegacyRefusal {};

TEST_P(LegacyRefusalOfY, WrongLength) {
    expectRefusal(&Call::y, Array::zeros(NDOPS_FLOAT32, {1, 17}), "17");
}

class LegacyRefusalOfAxes : public LegacyRefusal {};

TEST_P(LegacyRefusalOfAxes, OutOfRange) {
    expectRefusal(&Call::axes, axes({41}), "41");
    expectRefusal(&Call::axes, axes({2}), "2");
    expectRefusal(&Call::axes, axes({-3}), "-3");
}

TEST_P(LegacyRefusalOfAxes, NullBuffer) {
    expectRefusal(&Call::axes, {nullptr, lastAxis.info()}, "null");
}

class LegacyRefusalOfOutput : public LegacyRefusal {};

TEST_P(LegacyRefusalOfOutput, OverlappingItself) {
    const Shape &shape = entry.output.shape;
    expectRefusal(&Call::z, z.view(shape, Strides(shape.size(), 0)), "overlap");
}

auto entryPointsWhere(bool (*wanted)(const EntryPoint &)) {
    std::vector<EntryPoint> chosen;
    for (const EntryPoint &entry : entryPoints()) {
        if (wanted(entry)) chosen.push_back(entry);
    }
    return testing::ValuesIn(chosen);
}

bool hasY(const EntryPoint &entry) {
    return entry.yShape.has_value();
}
bool hasAxes(const EntryPoint &entry) {
    return entry.takesAxes;
}
bool hasSeveralResults(const EntryPoint &entry) {
    return entry.output.values.size() > 1;
}

const testing::PrintToStringParamName byName;
INSTANTIATE_TEST_SUITE_P(, LegacyRefusal, testing::ValuesIn(entryPoints()), byName);
INSTANTIATE_TEST_SUITE_P(, LegacyRefusalOfY, entryPointsWhere(hasY), byName);
INSTANTIATE_TEST_SUITE_P(, LegacyRefusalOfAxes, entryPointsWhere(hasAxes), byName);
INSTANTIATE_TEST_SUITE_P(, LegacyRefusalOfOutput, entryPointsWhere(hasSeveralResults), byName);

}  // namespace
