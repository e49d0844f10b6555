// libnd4j's sorting functions.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include <cmath>

#include "support/support.h"

namespace {

void sortAll(const Array &x, bool descending = false) {
    sort(junk<void *>(), x.data(), x.info(), junk<void>(), junk<int64_t>(), descending);
}

template <typename Function, typename... Rest>
void sortPair(Function function, const Array &x, const Array &y, Rest... rest) {
    function(junk<void *>(), x.data(), x.info(), junk<void>(), junk<int64_t>(), y.data(), y.info(),
             junk<void>(), junk<int64_t>(), rest...);
}

const Values kUnsorted = {40, 7, 12, 300, 25, 12, 61, 250, 2, 99, 512, 18, 83, 64, 66, 45, 47, 9};

// Two rows of keys, and for each key a value that gives it away.
const Values kKeys = {4, 0, 3, 1, 2, 7, 9, 5, 8, 6};

Values halfMore(const Values &keys) {
    return tabulate(keys.size(), [&](int64_t i) { return keys[i] + 0.5; });
}

TEST(Sort, SortsAVectorInEitherDirection) {  // SortTest_1
    const Array x = Array::vector(NDOPS_INT32, kUnsorted);
    const Values rising = {2, 7, 9, 12, 12, 18, 25, 40, 45, 47, 61, 64, 66, 83, 99, 250, 300, 512};
    sortAll(x);
    EXPECT_TRUE(holds(x, rising));
    sortAll(x, true);
    EXPECT_TRUE(holds(x, Values(rising.rbegin(), rising.rend())));
}

TEST(Sort, PutsNanLastInEitherDirection) {
    const Array x = floats({5}, {1, -NAN, -INFINITY, NAN, INFINITY});
    sortAll(x);
    EXPECT_TRUE(holds(x, {-INFINITY, 1, INFINITY, NAN, NAN}));
    sortAll(x, true);
    EXPECT_TRUE(holds(x, {INFINITY, 1, -INFINITY, NAN, NAN}));
}

TEST(Sort, SortsALineThatThreadsShare) {
    const ThreadCount threads(3);
    const int64_t length = 20011;
    const Array x = Array::vector(
        NDOPS_FLOAT32, tabulate(length, [&](int64_t i) { return i * 7919 % length + 1; }));
    const Array positions = Array::zeros(NDOPS_INT64, {length});
    const Array picked = Array::zeros(NDOPS_FLOAT32, {length});
    EXPECT_EQ(Context({x}, {positions}).run("argsort"), kOk);
    EXPECT_EQ(Context({x, positions}, {picked}).run("gather"), kOk);
    sortAll(x);
    EXPECT_TRUE(holds(x, Array::counting(NDOPS_FLOAT32, {length}).values()));
    EXPECT_TRUE(holds(picked, x.values()));
}

TEST(Sort, SortsEachTad) {  // SortTest_4
    const Array x = Array::of(NDOPS_INT32, {3, 6}, kUnsorted);
    int axis = 1;
    const TadPack pack(tadOnlyShapeInfo(x.info(), &axis, 1));
    sortTad(nullptr, x.data(), x.info(), junk<void>(), junk<int64_t>(), &axis, 1,
            getPrimaryShapeInfo(pack.get()), getPrimaryOffsets(pack.get()), false);
    EXPECT_TRUE(holds(x, {7, 12, 12, 25, 40, 300, 2, 18, 61, 99, 250, 512, 9, 45, 47, 64, 66, 83}));
}

TEST(Sort, MovesValuesWithTheirKeys) {  // SortTests_2, SortTest_3
    const Array keys = Array::vector(NDOPS_INT64, kKeys);
    const Array values = Array::vector(NDOPS_FLOAT64, halfMore(kKeys));
    sortPair(sortByKey, keys, values, false);
    EXPECT_TRUE(holds(keys, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
    EXPECT_TRUE(holds(values, halfMore(keys.values())));
}

TEST(Sort, MovesKeysWithTheirValuesAndKeepsTiesInOrder) {
    const Array keys = Array::counting(NDOPS_INT8, {5}), values = floats({5}, {2, 7, 2, 7, 5});
    sortPair(sortByValue, keys, values, true);
    EXPECT_TRUE(holds(values, {7, 7, 5, 2, 2}));
    EXPECT_TRUE(holds(keys, {2, 4, 5, 1, 3}));
}

TEST(Sort, SortsPairsOfTadsByEitherArray) {  // SortTests_5, SortTests_6
    int axis = 1;
    for (const auto function : {sortTadByKey, sortTadByValue}) {
        const Array keys = Array::of(NDOPS_INT64, {2, 5}, {7, 9, 5, 8, 6, 4, 0, 3, 1, 2});
        const Array values = Array::of(NDOPS_FLOAT64, {2, 5}, halfMore(keys.values()));
        sortPair(function, keys, values, &axis, 1, false);
        EXPECT_TRUE(holds(keys, {5, 6, 7, 8, 9, 0, 1, 2, 3, 4}));
        EXPECT_TRUE(holds(values, halfMore(keys.values())));
    }
}

TEST(Sort, SortsCoordinatesLexicographically) {
    int64_t indices[] = {2, 0, 0, 5, 2, -1, 0, 1};
    const Array values = floats({4}, {10, 20, 30, 40});
    sortCooIndices(junk<void *>(), indices, values.data(), 4,
                   shapeInfo(NDOPS_FLOAT32, {3, 6}, {6, 1}).data());
    EXPECT_EQ(Words(indices, indices + 8), (Words{0, 1, 0, 5, 2, -1, 2, 0}));
    EXPECT_TRUE(holds(values, {40, 20, 30, 10}));
}

TEST(Sort, RefusesMalformedCalls) {
    const Array x = floats({3}, {3, 2, 1});
    int axis = 7;
    int64_t indices[] = {2, 1, 0};
    sort(nullptr, nullptr, x.info(), nullptr, nullptr, false);
    EXPECT_TRUE(refusedNaming({"sort", "null"}));
    for (const MalformedShapeInfo &info : malformedShapeInfos()) {
        sort(nullptr, x.data(), info.words.data(), nullptr, nullptr, false);
        EXPECT_TRUE(refusedNaming({"sort", info.culprit}));
    }
    sortAll(Array::strings({2}, {"b", "a"}));
    EXPECT_TRUE(refusedNaming({"sort", "utf8"}));
    sortTad(nullptr, x.data(), x.info(), nullptr, nullptr, &axis, 1, nullptr, nullptr, false);
    EXPECT_TRUE(refusedNaming({"sortTad", "axis 7"}));
    sortTad(nullptr, x.data(), x.info(), nullptr, nullptr, &axis, -1, nullptr, nullptr, false);
    EXPECT_TRUE(refusedNaming({"sortTad", "-1"}));
    sortCooIndices(nullptr, indices, x.data(), -3, x.info());
    EXPECT_TRUE(refusedNaming({"sortCooIndices", "-3"}));
    sortCooIndices(nullptr, nullptr, x.data(), 3, x.info());
    EXPECT_TRUE(refusedNaming({"sortCooIndices", "null"}));
    sortCooIndices(nullptr, indices, x.data(), INT64_MAX, x.info());
    EXPECT_TRUE(refusedNaming({"sortCooIndices", "too large"}));
    EXPECT_TRUE(holds(x, {3, 2, 1}));
}

}  // namespace
