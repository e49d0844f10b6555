// Single ops that compute, called as ND4J calls them.
// A trailing comment names the libnd4j test whose scenario a test covers.
#include <cmath>

#include "support/support.h"

namespace {

TEST(ClipByValue, ClipsInPlaceWithNoOutputs) {  // TestInplace_1
    const Array x =
        Array::of(NDOPS_FLOAT32, {10, 10}, tabulate(100, [](int64_t i) { return i - 3; }));
    RawCall call({x});
    call.reals = {-1, 1};
    call.inPlace = true;
    EXPECT_EQ(call.run("clipbyvalue"), kOk);
    EXPECT_TRUE(holds(x, tabulate(100, [](int64_t i) { return (i > 3) - (i < 3); })));
}

TEST(FakeQuant, RefusesAnOutputOfAnotherDtype) {  // Test_FastPath_Validation_3
    const char *op = "fake_quant_with_min_max_vars_per_channel";
    const Array x = floats({3, 2}, {-9, -9, 0.4, 0.6, 9, 9});
    const Array min = floats({2}, {-1, 0}), max = floats({2}, {2, 1.5});
    const Array wrong = Array::zeros(NDOPS_FLOAT64, {3, 2}),
                z = Array::zeros(NDOPS_FLOAT32, {3, 2});
    Context context;
    context.rawInput(0, x).rawInput(1, min).rawInput(2, max).ints({2});
    EXPECT_EQ(context.rawOutput(0, wrong).run(op), kValidationFailure);
    EXPECT_TRUE(refusedNaming({op, "float64", "float32"}));
    EXPECT_TRUE(holds(wrong, Values(6, 0)));

    EXPECT_EQ(context.rawOutput(0, z).run(op), kOk);
    EXPECT_TRUE(holds(z, {-1, 0, 0, 0.5, 2, 1.5}));
}

TEST(IsNonDecreasing, WritesABoolScalar) {  // Test_Boolean_Op_1
    const Array z = Array::scalar(NDOPS_BOOL, false);
    const Array rising = floats({5}, {1, 2, 2, 4, 5}), dipping = floats({5}, {1, 2, 3, 5, 4});
    EXPECT_EQ(RawCall({rising}, {z}).run("is_non_decreasing"), kOk);
    EXPECT_TRUE(holds(z, {1}));
    EXPECT_EQ(RawCall({dipping}, {z}).run("is_non_decreasing"), kOk);
    EXPECT_TRUE(holds(z, {0}));
}

TEST(IsMax, MarksTheFirstOfTiesInAView) {  // test_ismax_view
    const Array parent = Array::repeating(NDOPS_FLOAT64, {2, 3, 40}, {1, 9});
    const Array x = parent.view({2, 3, 20}, {120, 40, 2});
    const Array z = Array::full(NDOPS_FLOAT64, {2, 3, 20}, NAN);
    int64_t axisThenUncounted[] = {2, 0};
    Context context;
    setGraphContextIArguments(context.get(), axisThenUncounted, 1);
    EXPECT_EQ(context.rawInput(0, x).rawOutput(0, z).run("ismax"), kOk);
    EXPECT_TRUE(holds(z, tabulate(120, [](int64_t i) { return i % 20 == 0; })));
}

// The first terms, and the Euler-Maclaurin estimate of the rest.
double hurwitzZeta(double x, double q) {
    double sum = 0;
    for (int term = 0; term < 2000; term++, q++) sum += std::pow(q, -x);
    return sum + std::pow(q, -x) * (q / (x - 1) + 0.5 + x / (12 * q));
}

TEST(Zeta, IsAccurateNearItsPoles) {  // zeta_test10
    const Values q = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.01, 0.11, 0.12};
    const Values x = tabulate(12, [&](int64_t i) { return 1 + q[i]; });
    const Array xs = Array::of(NDOPS_FLOAT64, {3, 4}, x), qs = Array::of(NDOPS_FLOAT64, {3, 4}, q);
    const Array z = Array::zeros(NDOPS_FLOAT64, {3, 4});
    EXPECT_EQ(RawCall({xs, qs}, {z}).run("zeta"), kOk);
    EXPECT_TRUE(holds(z, tabulate(12, [&](int64_t i) { return hurwitzZeta(x[i], q[i]); }), 1e-10));
}

TEST(L2Loss, TakesAScalar) {  // Test_L2_Loss_3
    const Array x = Array::scalar(NDOPS_FLOAT64, 0.75), z = Array::scalar(NDOPS_FLOAT64);
    EXPECT_EQ(RawCall({x}, {z}).run("l2_loss"), kOk);
    EXPECT_TRUE(holds(z, {0.28125}));
}

TEST(Tri, NeedsNoInputAndWritesTheOutputsDtype) {  // Test_Fastpath_4
    const Array z = Array::full(NDOPS_FLOAT64, {3, 5}, 7);
    EXPECT_EQ(Context().rawOutput(0, z).ints({3, 5, 2}).run("tri"), kOk);
    EXPECT_TRUE(holds(z, {1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1}));
}

TEST(MatmulGradient, MultipliesByTheTransposes) {  // Test_Fastpath_6
    const Array x = Array::counting(NDOPS_FLOAT32, {2, 3}),
                dx = Array::zeros(NDOPS_FLOAT32, {2, 3});
    const Array y = Array::counting(NDOPS_FLOAT32, {3, 4}),
                dy = Array::zeros(NDOPS_FLOAT32, {3, 4});
    const Array dz = Array::counting(NDOPS_FLOAT32, {2, 4});
    Context context;
    context.rawInput(0, x).rawInput(1, y).rawInput(2, dz).rawOutput(0, dx).rawOutput(1, dy);
    EXPECT_EQ(context.ints({0, 0, 0}).run("matmul_bp"), kOk);
    EXPECT_TRUE(holds(dx, referenceProduct(dz, y.view({4, 3}, {1, 4}))));
    EXPECT_TRUE(holds(dy, referenceProduct(x.view({3, 2}, {1, 3}), dz)));
}

}  // namespace
