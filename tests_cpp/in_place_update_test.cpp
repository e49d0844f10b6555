// adam_updater, whose three outputs ND4J passes as the very buffers of its three inputs.
#include <cmath>

#include "support/support.h"

namespace {

constexpr double kRate = 0.01, kBeta1 = 0.9, kBeta2 = 0.999, kEpsilon = 1e-8;

// Adam as published, in the form that folds the bias correction into the step size.
struct ReferenceAdam {
    Values mean, meanSquare;

    Values step(const Values &gradient, int iteration) {
        const double size = kRate * std::sqrt(1 - std::pow(kBeta2, iteration + 1)) /
                            (1 - std::pow(kBeta1, iteration + 1));
        return tabulate(gradient.size(), [&](int64_t i) {
            mean[i] = kBeta1 * mean[i] + (1 - kBeta1) * gradient[i];
            meanSquare[i] = kBeta2 * meanSquare[i] + (1 - kBeta2) * gradient[i] * gradient[i];
            return size * mean[i] / (std::sqrt(meanSquare[i]) + kEpsilon);
        });
    }
};

class InPlaceAdam : public testing::Test {
  protected:
    static constexpr int64_t kLength = 20'011;  // Several blocks, and a ragged end.

    // Takes three steps through a context that already names the three arrays.
    void expectReferenceSteps(Context &context) {
        ReferenceAdam reference = {Values(kLength), Values(kLength)};
        context.reals({kRate, kBeta1, kBeta2, kEpsilon});
        for (int iteration = 0; iteration < 3; iteration++) {
            gradient.assign(Array::random(NDOPS_FLOAT64, {kLength}, iteration).values());
            const Values update = reference.step(gradient.values(), iteration);
            ASSERT_EQ(context.ints({iteration}).run("adam_updater"), kOk);
            EXPECT_TRUE(holds(gradient, update, 1e-15));
            EXPECT_TRUE(holds(mean, reference.mean, 1e-15));
            EXPECT_TRUE(holds(meanSquare, reference.meanSquare, 1e-15));
        }
    }

    const Array gradient = Array::zeros(NDOPS_FLOAT64, {kLength});
    // ND4J keeps both averages in one buffer.
    const Array state = Array::zeros(NDOPS_FLOAT64, {2 * kLength});
    const Array mean = state.view({kLength}, {1}), meanSquare = state.view({kLength}, {1}, kLength);
};

TEST_F(InPlaceAdam, UpdatesInputsThatAreAlsoItsOutputs) {
    Context context({gradient, meanSquare, mean}, {gradient, meanSquare, mean});
    expectReferenceSteps(context);
}

TEST_F(InPlaceAdam, UpdatesItsInputsWhenMarkedInPlace) {
    Context context({gradient, meanSquare, mean});
    markGraphContextInplace(context.get(), true);
    expectReferenceSteps(context);
}

TEST_F(InPlaceAdam, RefusesOutputsThatOverlapEachOther) {
    gradient.assign(Values(kLength, 1));
    const Array straddling = state.view({kLength}, {1}, kLength - 1);
    Context context({gradient, meanSquare, mean}, {gradient, straddling, mean});
    EXPECT_NE(context.reals({kRate, kBeta1, kBeta2, kEpsilon}).run("adam_updater"), kOk);
    EXPECT_TRUE(refusedNaming({"adam_updater", "overlap"}));
    EXPECT_TRUE(holds(gradient, Values(kLength, 1)));
    EXPECT_TRUE(holds(state, Values(2 * kLength, 0)));
}

}  // namespace
