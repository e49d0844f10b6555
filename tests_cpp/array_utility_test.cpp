// The array functions that have an entry point each.
#include "support/support.h"

namespace {

using Pointers = std::vector<void *>;
using Arrays = std::vector<const Array *>;

enum { kFloat8 = 0, kInt8 = 1, kFloat32 = 6, kFloat64 = 7, kThreshold = 8 };

Pointers dataOf(const Arrays &arrays) {
    Pointers data;
    for (const Array *array : arrays) data.push_back(array->data());
    return data;
}

Pointers infosOf(const Arrays &arrays) {
    Pointers infos;
    for (const Array *array : arrays) infos.push_back(array->info());
    return infos;
}

// The TAD tables of a matrix's rows.
struct Rows {
    explicit Rows(const Array &matrix) {
        const int axis = -1;
        const TadPack pack(tadOnlyShapeInfo(matrix.info(), &axis, 1));
        info = const_cast<int64_t *>(getPrimaryShapeInfo(pack.get()));
        offsets = const_cast<int64_t *>(getPrimaryOffsets(pack.get()));
    }

    int64_t *info, *offsets;
};

void concat(const Arrays &parts, int axis, const Array &z) {
    specialConcat(junk<void *>(), axis, int(parts.size()), dataOf(parts).data(),
                  infosOf(parts).data(), z.data(), z.info(), nullptr, nullptr);
}

TEST(SpecialConcat, StacksTwoMatrices) {  // ConcatTest_2
    const Array top = Array::counting(NDOPS_FLOAT32, {5, 5});
    const Array bottom = floats({5, 5}, tabulate(25, [](int64_t i) { return 26 + i; }));
    const Array z = Array::zeros(NDOPS_FLOAT32, {10, 5});
    concat({&top, &bottom}, 0, z);
    EXPECT_TRUE(holds(z, tabulate(50, [](int64_t i) { return 1 + i; })));
}

TEST(SpecialConcat, RefusesRowsOfDifferentLengthsAndThenWorks) {
    const Array wide = Array::full(NDOPS_FLOAT32, {1, 5000}, 1), narrow = floats({1, 2}, {1, 1});
    const Array z = Array::full(NDOPS_FLOAT32, {2, 5000}, 7);
    concat({&wide, &narrow}, 0, z);
    EXPECT_TRUE(refusedNaming({"specialConcat", "[1, 5000]", "[1, 2]"}));
    concat({&wide, &wide}, 2, z);
    EXPECT_TRUE(refusedNaming({"specialConcat", "axis 2", "rank 2"}));
    concat({&wide}, 0, z);
    EXPECT_TRUE(refusedNaming({"specialConcat", "[2, 5000]", "[1, 5000]"}));
    concat({}, 0, z);
    EXPECT_TRUE(refusedNaming({"specialConcat", "0 inputs"}));
    EXPECT_TRUE(holds(z, Values(10'000, 7)));
    concat({&wide, &wide}, 0, z);
    EXPECT_TRUE(holds(z, Values(10'000, 1)));
}

void pull(const Array &x, const Rows &from, const Words &indices, const Array &z) {
    const Rows to(z);
    pullRows(junk<void *>(), SPREAD(x), SPREAD(z), int64_t(indices.size()), indices.data(),
             from.info, from.offsets, to.info, to.offsets);
}

TEST(PullRows, PicksRowsOfOneElement) {  // PullRowsTest_1
    const Array x = Array::of(NDOPS_FLOAT64, {5, 1}, {0, 1, 2, 3, 4});
    const Array z = Array::zeros(NDOPS_FLOAT64, {4, 1});
    pull(x, Rows(x), {0, 2, 3, 4}, z);
    EXPECT_TRUE(holds(z, {0, 2, 3, 4}));
}

TEST(PullRows, ChecksEveryIndexAndTableBeforeWriting) {
    const Array x = Array::counting(NDOPS_FLOAT32, {4, 2});
    const Array z = Array::full(NDOPS_FLOAT32, {2, 2}, 7);
    Rows rows(x);
    pull(x, rows, {1, 4}, z);
    EXPECT_TRUE(refusedNaming({"pullRows", "index 4", "4 TADs of x"}));
    pull(x, rows, {1, -9}, z);
    EXPECT_TRUE(refusedNaming({"pullRows", "index -9", "4 TADs of x"}));
    pull(x, rows, {0, 1, 2}, z);
    EXPECT_TRUE(refusedNaming({"3 indices", "only 2 TADs"}));

    const Array wider = Array::counting(NDOPS_FLOAT32, {4, 3});
    pull(wider, Rows(wider), {0, 1}, z);
    EXPECT_TRUE(refusedNaming({"3 elements", "z 2", "equal"}));
    pull(x, Rows(wider), {0, 1}, z);
    EXPECT_TRUE(refusedNaming({"[4, 2]", "TAD of shape [3]"}));
    Words wild = {0, 2, 4000, 6};
    rows.offsets = wild.data();
    pull(x, rows, {0, 2}, z);
    EXPECT_TRUE(refusedNaming({"TAD 2 of x", "4000", "must be 4"}));
    EXPECT_TRUE(holds(z, Values(4, 7)));

    rows.offsets = nullptr;
    pull(x, rows, {0, 2}, z);
    EXPECT_TRUE(holds(z, {1, 2, 5, 6}));
}

TEST(Tear, GivesEachRowATargetOfItsOwn) {
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}, 'f');
    const Array first = Array::zeros(NDOPS_FLOAT64, {3}), second = Array::zeros(NDOPS_FLOAT64, {3});
    const auto tearInto = [&](Pointers targets, const int64_t *info) {
        tear(junk<void *>(), SPREAD(x), targets.data(), info, Rows(x).info, Rows(x).offsets);
    };
    tearInto({first.data(), nullptr}, first.info());
    EXPECT_TRUE(refusedNaming({"tear", "target 1", "null"}));
    tearInto(dataOf({&first, &first}), first.info());
    EXPECT_TRUE(refusedNaming({"tear", "targets 0 and 1 overlap"}));
    tearInto(dataOf({&first, &second}), shapeInfo(NDOPS_FLOAT64, {2}, {1}).data());
    EXPECT_TRUE(refusedNaming({"tear", "[2]", "3 elements"}));
    EXPECT_TRUE(holds(first, {0, 0, 0}));

    tearInto(dataOf({&first, &second}), first.info());
    EXPECT_TRUE(holds(first, {1, 2, 3}));
    EXPECT_TRUE(holds(second, {4, 5, 6}));
}

class ArrayList : public testing::Test {
  protected:
    void mean(Pointers list, int64_t length = 25) const {
        average(nullptr, list.data(), x.info(), junk<void *>(), junk<int64_t>(), z.data(), z.info(),
                junk<void>(), junk<int64_t>(), int(list.size()), length, true);
    }

    void add(Pointers list, int64_t length = 25) const {
        accumulate(nullptr, list.data(), x.info(), junk<void *>(), junk<int64_t>(), z.data(),
                   z.info(), junk<void>(), junk<int64_t>(), int(list.size()), length);
    }

    static void shuffleRows(const Arrays &arrays, const std::vector<int> &map) {
        Pointers tadInfos, tadOffsets;
        for (const Array *array : arrays) {
            tadInfos.push_back(Rows(*array).info);
            tadOffsets.push_back(Rows(*array).offsets);
        }
        void **unused = junk<void *>();
        shuffle(nullptr, dataOf(arrays).data(), infosOf(arrays).data(), unused, unused, unused,
                unused, unused, unused, int(arrays.size()), map.data(), tadInfos.data(),
                tadOffsets.data());
    }

    const Array x = Array::counting(NDOPS_FLOAT32, {5, 5});
    const Array z = Array::zeros(NDOPS_FLOAT32, {5, 5});
    const Values counting = x.values();
};

TEST_F(ArrayList, AverageOfOneArrayListedTwice) {  // AverageTest_1
    mean({x.data(), x.data()});
    EXPECT_TRUE(holds(z, counting));
    EXPECT_TRUE(holds(x, counting));
}

TEST_F(ArrayList, AccumulationOfOneArrayListedTwice) {  // AccumulateTest_1
    add({x.data(), x.data()});
    EXPECT_TRUE(holds(z, tabulate(25, [](int64_t i) { return 2 * (i + 1); })));
    add({x.data()}, 3);
    EXPECT_TRUE(holds(z, tabulate(25, [](int64_t i) { return (i < 3 ? 3 : 2) * (i + 1); })));
}

TEST_F(ArrayList, BadListsAndLengthsAreRefused) {
    mean({});
    EXPECT_TRUE(refusedNaming({"average", "0 arrays", "at least one"}));
    mean({x.data(), static_cast<float *>(x.data()) + 1}, 24);
    EXPECT_TRUE(refusedNaming({"average", "arrays 0 and 1 overlap in part"}));
    mean({x.data()}, -1);
    EXPECT_TRUE(refusedNaming({"average", "length is -1", "negative"}));
    add({x.data()}, 26);
    EXPECT_TRUE(refusedNaming({"accumulate", "length is 26", "only 25"}));
    add({x.data(), nullptr});
    EXPECT_TRUE(refusedNaming({"accumulate", "array 1", "null"}));
    EXPECT_TRUE(holds(x, counting));
    EXPECT_TRUE(holds(z, Values(25, 0)));
}

TEST_F(ArrayList, ShuffleSwapsInSequence) {  // ShuffleTest_1
    // This map names each pair twice, which swaps it back.
    shuffleRows({&x, &x}, {1, 0, 4, 3, 2});
    EXPECT_TRUE(holds(x, counting));

    // Each pass moves every row up by one.
    const Array labels = Array::counting(NDOPS_INT8, {5});
    shuffleRows({&x, &x, &labels}, {1, 2, 3, 4, -1});
    EXPECT_TRUE(holds(x, tabulate(25, [](int64_t i) { return (i + 10) % 25 + 1; })));
    EXPECT_TRUE(holds(labels, {2, 3, 4, 5, 1}));
}

TEST_F(ArrayList, ShuffleChecksTheMapAndEveryArrayFirst) {
    shuffleRows({&x}, {1, 2, 3, 4, 5});
    EXPECT_TRUE(refusedNaming({"shuffle", "entry 4", "is 5", "5 TADs"}));
    const Array shorter = Array::counting(NDOPS_FLOAT32, {4, 5});
    shuffleRows({&x, &shorter}, {1, 2, 3, 0, -1});
    EXPECT_TRUE(refusedNaming({"shuffle", "array 1 has 4 TADs", "must have 5"}));
    EXPECT_TRUE(holds(x, counting));
}

void scatter(int op, const Array &x, const Values &chosen, const Array &y) {
    const Array indices = Array::vector(NDOPS_INT32, chosen);
    const Rows xRows(x), yRows(y);
    scatterUpdate(nullptr, op, int(chosen.size()), x.data(), xRows.info, xRows.offsets, nullptr,
                  nullptr, nullptr, y.data(), yRows.info, yRows.offsets, nullptr, nullptr, nullptr,
                  indices.data(), indices.info(), nullptr, nullptr);
}

TEST(ScatterUpdate, AddsRowsOnceItsArgumentsAreSound) {
    const Array x = Array::zeros(NDOPS_FLOAT32, {3, 2}), y = Array::counting(NDOPS_FLOAT32, {3, 2});
    scatter(7, x, {0, 1, 2}, y);
    EXPECT_TRUE(refusedNaming({"scatterUpdate", "op code is 7", "0 to 6"}));
    scatter(0, x, {0, 1, -2}, y);
    EXPECT_TRUE(refusedNaming({"scatterUpdate", "index is -2", "negative"}));
    scatter(0, x, {0, 1}, Array::counting(NDOPS_FLOAT32, {2, 3}));
    EXPECT_TRUE(refusedNaming({"scatterUpdate", "[2]", "[3]", "equal"}));
    scatter(0, x, {2, 0, 2}, y);
    EXPECT_TRUE(holds(x, {3, 4, 0, 0, 6, 8}));
}

TEST(ConvertTypes, FloatToDouble) {  // ConvertTypesTest_1
    const Array x = Array::counting(NDOPS_FLOAT32, {5, 5}), z = Array::zeros(NDOPS_FLOAT64, {5, 5});
    convertTypes(nullptr, kFloat8, x.data(), 25, kFloat64, z.data());
    EXPECT_TRUE(refusedNaming({"convertTypes", "code of x is 0", "1 to 8"}));
    convertTypes(nullptr, kFloat32, x.data(), -25, kFloat64, z.data());
    EXPECT_TRUE(refusedNaming({"convertTypes", "-25", "negative"}));
    EXPECT_TRUE(holds(z, Values(25, 0)));
    convertTypes(nullptr, kFloat32, x.data(), 25, kFloat64, z.data());
    EXPECT_TRUE(holds(z, x.values()));
}

constexpr int32_t kBitsOfOneHalf = 0x3F000000;

TEST(ThresholdForm, CarriesOneStepOfEachLargeElement) {
    const Array x = floats({5}, {0.25, -2, 0.5, 0, 3}), z = Array::full(NDOPS_FLOAT64, {5}, 1);
    EXPECT_EQ(estimateThreshold(nullptr, x.data(), x.info(), 5, 0.5), 3);
    EXPECT_EQ(estimateThreshold(nullptr, x.data(), x.info(), 2, 0.5), 1);
    std::vector<int32_t> form = {4, 9, kBitsOfOneHalf, 9, 9, 9, 9, 9};
    convertTypes(nullptr, kFloat32, x.data(), 5, kThreshold, form.data());
    EXPECT_EQ(form, (std::vector<int32_t>{4, 5, kBitsOfOneHalf, 9, -2, 3, 5, 0}));
    EXPECT_TRUE(holds(x, {0.25, -1.5, 0, 0, 2.5}));
    convertTypes(nullptr, kThreshold, form.data(), 5, kFloat64, z.data());
    EXPECT_TRUE(holds(z, {1, 0.5, 1.5, 1, 1.5}));
}

TEST(ThresholdForm, BadHeadersEntriesAndDtypesAreRefused) {
    const Array z = Array::full(NDOPS_FLOAT32, {5}, 7);
    int32_t form[] = {2, 5, kBitsOfOneHalf, 0, 1, -6};
    convertTypes(nullptr, kThreshold, form, 5, kFloat32, z.data());
    EXPECT_TRUE(refusedNaming({"convertTypes", "entry is -6", "length, 5"}));
    convertTypes(nullptr, kThreshold, form, 5, kInt8, z.data());
    EXPECT_TRUE(refusedNaming({"convertTypes", "int8", "float32"}));
    form[0] = -2;
    convertTypes(nullptr, kFloat32, z.data(), 5, kThreshold, form);
    EXPECT_TRUE(refusedNaming({"convertTypes", "-2 entries", "negative"}));
    EXPECT_EQ(estimateThreshold(nullptr, z.data(), z.info(), 6, 1), 0);
    EXPECT_TRUE(refusedNaming({"estimateThreshold", "length is 6", "only 5"}));
    EXPECT_TRUE(holds(z, Values(5, 7)));
}

TEST(Ravel, IndicesOutsideTheArrayAreRefused) {
    const Words view = shapeInfo(NDOPS_FLOAT32, {3, 4}, {10, 1});
    Words coordinates = {2, 3, 1, -1}, offsets = {23, 14};
    ravelMultiIndex(nullptr, coordinates.data(), offsets.data(), 2, view.data(), 0);
    EXPECT_TRUE(refusedNaming({"ravelMultiIndex", "index -1 in row 1", "axis 1", "[3, 4]"}));
    ravelMultiIndex(nullptr, coordinates.data(), offsets.data(), 2, view.data(), 3);
    EXPECT_TRUE(refusedNaming({"ravelMultiIndex", "mode is 3"}));
    for (int64_t offset : {int64_t{14}, int64_t{30}, int64_t{-1}, INT64_MIN}) {
        const Words wrong = {23, offset};
        unravelIndex(nullptr, coordinates.data(), wrong.data(), 2, view.data());
        EXPECT_TRUE(refusedNaming({"unravelIndex", std::to_string(offset) + " in row 1"}));
    }
    EXPECT_EQ(coordinates, (Words{2, 3, 1, -1}));
    EXPECT_EQ(offsets, (Words{23, 14}));

    ravelMultiIndex(nullptr, coordinates.data(), offsets.data(), 2, view.data(), 1);
    EXPECT_EQ(offsets, (Words{23, 13}));
    unravelIndex(nullptr, coordinates.data(), offsets.data(), 2, view.data());
    EXPECT_EQ(coordinates, (Words{2, 3, 1, 3}));
}

TEST(InspectArray, FillsLibnd4jsStruct) {
    struct {
        double moments[4];
        int64_t counts[5];
    } found;
    const Array x = floats({2, 2}, {-1, -1, 3, 3}), empty = Array::zeros(NDOPS_FLOAT32, {0});
    inspectArray(nullptr, x.data(), x.info(), junk<void>(), junk<int64_t>(), &found);
    EXPECT_EQ(Values(found.moments, found.moments + 4), (Values{-1, 3, 1, 2}));
    EXPECT_EQ(Words(found.counts, found.counts + 5), (Words{0, 2, 2, 0, 0}));
    inspectArray(nullptr, nullptr, empty.info(), nullptr, nullptr, &found);
    EXPECT_EQ(Values(found.moments, found.moments + 4), (Values{0, -1, 0, 1}));
    inspectArray(nullptr, x.data(), x.info(), nullptr, nullptr, nullptr);
    EXPECT_TRUE(refusedNaming({"inspectArray", "null"}));
}

}  // namespace
