// Making, viewing and freeing the arrays that the library owns.
#include "support/owned_array.h"
#include "support/support.h"

namespace {

Owned zeros(int dtype, const Shape &shape, char order = 'c') {
    return Owned(ndops_array_zeros(dtype, countOf(shape), shape.data(), order));
}

Owned viewOf(const Owned &array, const Shape &shape, const Strides &strides, int64_t offset) {
    return Owned(
        ndops_array_view(array.get(), countOf(shape), shape.data(), strides.data(), offset));
}

Owned reshape(const Owned &array, const Shape &shape) {
    return Owned(ndops_array_reshape(array.get(), countOf(shape), shape.data()));
}

void countRelease(void *releases) {
    ++*static_cast<int *>(releases);
}

TEST(ArrayHandle, DescribesItself) {
    const Owned array = zeros(NDOPS_INT16, {2, 3}, 'f');
    EXPECT_EQ(ndops_array_dtype(array.get()), NDOPS_INT16);
    EXPECT_EQ(ndops_array_rank(array.get()), 2);
    EXPECT_EQ(ndops_array_length(array.get()), 6);
    EXPECT_EQ(ndops_array_dims(array.get())[1], 3);
    EXPECT_EQ(ndops_array_strides(array.get())[1], 2);
    EXPECT_FALSE(ndops_array_is_read_only(array.get()));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(ndops_array_data(array.get())) % 64, 0u);
    EXPECT_EQ(wordsOf(ndops_array_shape_info(array.get())),
              (Words{2, 2, 3, 1, 2, dtypeBits(NDOPS_INT16), 1, 'f'}));
    EXPECT_TRUE(holds(plain(array), Values(6, 0)));
}

TEST(ArrayHandle, MayBeAScalarOrEmpty) {
    EXPECT_EQ(ndops_array_length(zeros(NDOPS_BOOL, {}).get()), 1);
    const Owned empty = zeros(NDOPS_FLOAT32, {2, 0});
    EXPECT_EQ(ndops_array_length(empty.get()), 0);
    EXPECT_TRUE(extrasOf(ndops_array_shape_info(empty.get())) & kEmptyBit);
    EXPECT_EQ(plain(reshape(empty, {0, 5})).shape(), (Shape{0, 5}));
}

TEST(ArrayHandle, RefusesWhatCannotExist) {
    const std::vector<std::pair<std::function<Owned()>, std::string>> cases = {
        {[] { return zeros(99, {1}); }, "dtype code 99"},
        {[] { return zeros(NDOPS_UTF8, {1}); }, "utf8"},
        {[] { return zeros(NDOPS_INT8, {2, -3}); }, "negative"},
        {[] { return zeros(NDOPS_INT8, Shape(33, 1)); }, "rank 33"},
        {[] { return zeros(NDOPS_INT8, {INT64_MAX, 4}); }, "too large"},
        {[] { return zeros(NDOPS_INT8, {int64_t{1} << 55}); }, "cannot allocate"},
        {[] { return zeros(NDOPS_INT8, {1}, 'x'); }, "'x'"},
        {[] { return Owned(ndops_array_zeros(NDOPS_INT8, 1, nullptr, 'c')); }, "null"}};
    for (const auto &[make, cause] : cases) {
        EXPECT_EQ(make(), nullptr);
        EXPECT_TRUE(refusedNaming({"ndops_array_zeros", cause}));
    }
}

TEST(WrappedArray, IsReleasedOnceByItsLastUser) {
    float values[] = {1, 2, 3};
    const int64_t length = 3, backwards = -1;
    int releases = 0;
    Owned array(ndops_array_wrap(values + 2, NDOPS_FLOAT32, 1, &length, &backwards, false,
                                 countRelease, &releases));
    EXPECT_TRUE(holds(plain(array), {3, 2, 1}));
    Owned view = viewOf(array, {2}, {1}, -2);
    Buffer buffer(ndops_array_to_buffer(view.get()));
    Owned imported(ndops_array_from_dlpack(ndops_array_to_dlpack(view.get())));
    array.reset(), view.reset(), buffer.reset();
    EXPECT_EQ(releases, 0);
    EXPECT_EQ(ndops_array_data(imported.get()), values);
    imported.reset();
    EXPECT_EQ(releases, 1);
}

TEST(WrappedArray, IsNotReleasedIfRefused) {
    const int64_t length = 3;
    int releases = 0;
    EXPECT_EQ(
        ndops_array_wrap(nullptr, NDOPS_INT8, 1, &length, nullptr, false, countRelease, &releases),
        nullptr);
    EXPECT_TRUE(refusedNaming({"data is null"}));
    EXPECT_EQ(releases, 0);
}

TEST(WrappedArray, ReadOnlyHoldsForItsViews) {
    double value = 5;
    const Owned array(
        ndops_array_wrap(&value, NDOPS_FLOAT64, 0, nullptr, nullptr, true, nullptr, nullptr));
    const Owned view = reshape(array, {1});
    EXPECT_EQ(runInto("add", {array.get(), array.get()}, {view.get()}), -1);
    EXPECT_TRUE(refusedNaming({"add", "output 0", "read-only"}));
    EXPECT_EQ(value, 5);
}

TEST(ArrayView, ReachesExactlyTheMemory) {
    const Owned array = owned(Array::counting(NDOPS_INT32, {6}));
    for (int64_t offset = -2; offset < 9; offset++) {
        for (int64_t stride = -4; stride < 5; stride++) {
            const Owned view = viewOf(array, {3}, {stride}, offset);
            const int64_t last = offset + 2 * stride;
            if (std::min(offset, last) >= 0 && std::max(offset, last) < 6) {
                EXPECT_TRUE(holds(plain(view),
                                  tabulate(3, [&](int64_t i) { return 1 + offset + i * stride; })));
            } else {
                EXPECT_TRUE(refusedNaming({"ndops_array_view"})) << offset << " by " << stride;
            }
        }
    }
    for (const int64_t huge : {INT64_MIN, INT64_MAX, int64_t{1} << 62}) {
        EXPECT_EQ(viewOf(array, {1}, {1}, huge), nullptr);
        EXPECT_TRUE(refusedNaming({"offset"}));
        EXPECT_EQ(viewOf(array, {2}, {huge}, 0), nullptr);
        EXPECT_TRUE(refusedNaming({"strides"}));
    }
}

TEST(ArrayView, AReshapeCopiesOnlyIfItMust) {
    const Owned array = owned(Array::counting(NDOPS_INT32, {2, 3}));
    const Owned shared = reshape(array, {3, -1});
    EXPECT_EQ(plain(shared).shape(), (Shape{3, 2}));
    EXPECT_EQ(ndops_array_data(shared.get()), ndops_array_data(array.get()));
    EXPECT_TRUE(holds(plain(reshape(viewOf(array, {3, 2}, {1, 3}, 0), {-1})), {1, 4, 2, 5, 3, 6}));
    for (const Shape &shape : {Shape{4, -1}, {-1, -1}, {0, -1}, {-2, -3}, {INT64_MAX, 6}, {}}) {
        EXPECT_EQ(reshape(array, shape), nullptr);
        EXPECT_TRUE(refusedNaming({"6 elements"}));
    }
}

TEST(ArrayBuffer, PassesAnArrayToALegacyOp) {
    const Owned x = owned(floats({3}, {1, 2, 3})), z = zeros(NDOPS_FLOAT32, {2, 3});
    legacy::pairwiseTransform(pairwise::kAdd, plain(x), plain(x), plain(viewOf(z, {3}, {1}, 3)));
    EXPECT_TRUE(holds(plain(z), {0, 0, 0, 2, 4, 6}));
}

TEST(ArrayBuffer, ClosingItLeavesTheArray) {
    const Array source = floats({2}, {1, 2});
    const Owned array = owned(source);
    dbClose(source.buffer());
    dbClose(plain(array).buffer());
    EXPECT_TRUE(holds(plain(array), {1, 2}));
    EXPECT_EQ(owned(source), nullptr);
    EXPECT_TRUE(refusedNaming({"ndops_array_from_buffer", "holds 0"}));
}

TEST(DType, HasANameAndPromotesAsInNumPy) {
    EXPECT_STREQ(ndops_dtype_name(NDOPS_BFLOAT16), "bfloat16");
    EXPECT_EQ(ndops_dtype_promote(NDOPS_UINT8, NDOPS_INT8), NDOPS_INT16);
    EXPECT_EQ(ndops_dtype_promote(NDOPS_UTF8, NDOPS_INT8), 0);
    EXPECT_TRUE(refusedNaming({"utf8"}));
}

}  // namespace
