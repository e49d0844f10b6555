// The pool of large freed arrays. A kept block still holds its mark, and a fresh one zeros.
#include "support/owned_array.h"
#include "support/support.h"

namespace {

constexpr int64_t kLength = 1 << 18, kBytes = kLength * sizeof(float), kDefaultLimit = 256 << 20;

Owned empty(const Shape &shape = {kLength}) {
    return Owned(ndops_array_empty(NDOPS_FLOAT32, countOf(shape), shape.data(), 'c'));
}

float &markOf(const Owned &array) {
    return *static_cast<float *>(ndops_array_data(array.get()));
}

// Frees arrays with the marks 1 to `count`, in that order.
void freeMarked(int count) {
    std::vector<Owned> arrays;
    for (int mark = 1; mark <= count; ++mark) markOf(arrays.emplace_back(empty())) = mark;
    for (Owned &array : arrays) array.reset();
}

class ArrayPool : public testing::Test {
    void SetUp() override {
        ndops_set_pool_limit(0);
        ndops_set_pool_limit(kDefaultLimit);
    }
    void TearDown() override { SetUp(); }
};

TEST_F(ArrayPool, GivesTheLastFreedBlockFirst) {
    freeMarked(2);
    const Owned first = empty(), second = empty(), third = empty();
    EXPECT_EQ((Values{markOf(first), markOf(second), markOf(third)}), (Values{2, 1, 0}));
}

TEST_F(ArrayPool, ServesNearbySizesOnly) {
    freeMarked(1);
    EXPECT_EQ(markOf(empty({kLength + 1})), 0);
    EXPECT_EQ(markOf(empty({kLength / 2})), 0);
    EXPECT_EQ(markOf(empty({kLength - 1})), 1);
}

TEST_F(ArrayPool, DropsTheOldestBeyondItsLimit) {
    ndops_set_pool_limit(2 * kBytes);
    freeMarked(3);
    const Owned first = empty(), second = empty(), third = empty();
    EXPECT_EQ((Values{markOf(first), markOf(second), markOf(third)}), (Values{3, 2, 0}));
}

TEST_F(ArrayPool, KeepsNothingUnderALimitOfZero) {
    freeMarked(1);
    ndops_set_pool_limit(0);
    freeMarked(1);
    ndops_set_pool_limit(kDefaultLimit);
    EXPECT_EQ(markOf(empty()), 0);
}

TEST_F(ArrayPool, KeepsABlockOnlyOnceItsViewsAreGone) {
    Owned array = empty();
    markOf(array) = 1;
    const Owned view(ndops_array_reshape(array.get(), 1, &kLength));
    array.reset();
    EXPECT_EQ(markOf(empty()), 0);
}

TEST_F(ArrayPool, NeverShowsInZerosOrInAnOutputThatIsRead) {
    const Shape column{512, 1}, row{1, 512};
    const Owned a(ndops_array_zeros(NDOPS_FLOAT32, 2, column.data(), 'c'));
    const Owned b(ndops_array_zeros(NDOPS_FLOAT32, 2, row.data(), 'c'));
    freeMarked(1);
    EXPECT_EQ(markOf(Owned(ndops_array_zeros(NDOPS_FLOAT32, 1, &kLength, 'c'))), 0);

    const NdopsArray *inputs[] = {a.get(), b.get()};
    const NdopsArgument beta{"beta", 1, 0, nullptr, 0};
    NdopsArray *product = nullptr;
    ASSERT_EQ(ndops_run("matmul", inputs, 2, &beta, 1, &product, 1), 1);
    EXPECT_EQ(markOf(Owned(product)), 0);
}

TEST_F(ArrayPool, RefusesANegativeLimit) {
    ndops_set_pool_limit(-7);
    EXPECT_TRUE(refusedNaming({"ndops_set_pool_limit", "-7"}));
}

}  // namespace
