// Generators, and the numbered random ops.
#include <cmath>

#include "support/support.h"

namespace {

using Generator = std::unique_ptr<OpaqueRandomGenerator, DeleteWith<deleteRandomGenerator>>;
using State = std::pair<int64_t, int64_t>;

constexpr int64_t kDefaultNode = 1298567341;
enum { kUniform = 0, kDropOut = 1, kMerge = 3, kChoice = 5, kGaussian = 6, kBernoulli = 7 };
enum { kBinomial = 8, kPoisson = 15, kGamma = 16 };

State stateOf(void *handle) {
    const auto generator = static_cast<OpaqueRandomGenerator *>(handle);
    return {getRandomGeneratorRootState(generator), getRandomGeneratorNodeState(generator)};
}

// Runs an op through the entry point for that many inputs. The parameters are doubles.
void draw(int op, void *generator, const Operands &inputs, Operand z, const Values &parameters) {
    const double *extra = parameters.empty() ? nullptr : parameters.data();
    if (inputs.empty()) return execRandom(junk<void *>(), op, generator, SPREAD(z), extra);
    if (inputs.size() == 1) {
        return execRandom2(junk<void *>(), op, generator, SPREAD(inputs[0]), SPREAD(z), extra);
    }
    execRandom3(junk<void *>(), op, generator, SPREAD(inputs[0]), SPREAD(inputs[1]), SPREAD(z),
                extra);
}

TEST(Generator, GivesTheBitsOfJavasSeed12345) {
    const Generator generator(createRandomGenerator(12345, 12345 ^ -0x21524111));
    const uint32_t bits[] = {2917787643, 1525086886, 3619752723};
    for (int64_t at = 0; at < 3; at++) {
        const double uniform = (bits[at] >> 9) / 8388608.0;
        EXPECT_EQ(getRandomGeneratorRelativeFloat(generator.get(), at), uniform);
        EXPECT_EQ(getRandomGeneratorRelativeDouble(generator.get(), at), uniform);
        EXPECT_EQ(getRandomGeneratorRelativeInt(generator.get(), at), int(bits[at] % INT32_MAX));
        EXPECT_EQ(getRandomGeneratorRelativeLong(generator.get(), at),
                  int64_t((uint64_t{bits[at]} << 32 | bits[0]) % INT64_MAX));
    }
}

TEST(Generator, NextDrawsAtPositionOneAndAdvances) {
    const Generator generator(createRandomGenerator(119, 5));
    const auto expectNext = [&](auto next, auto relative) {
        const State before = stateOf(generator.get());
        const auto expected = relative(generator.get(), 1);
        EXPECT_EQ(stateOf(generator.get()), before);
        EXPECT_EQ(next(generator.get()), expected);
        EXPECT_EQ(stateOf(generator.get()).first, 119);
        EXPECT_NE(stateOf(generator.get()).second, before.second);
    };
    expectNext(getRandomGeneratorNextFloat, getRandomGeneratorRelativeFloat);
    expectNext(getRandomGeneratorNextDouble, getRandomGeneratorRelativeDouble);
    expectNext(getRandomGeneratorNextInt, getRandomGeneratorRelativeInt);
    expectNext(getRandomGeneratorNextLong, getRandomGeneratorRelativeLong);
}

TEST(Generator, ZeroSeedsAreReplaced) {
    const Generator generator(createRandomGenerator(0, 0));
    EXPECT_NE(stateOf(generator.get()).first, 0);
    EXPECT_EQ(stateOf(generator.get()).second, kDefaultNode);
}

TEST(Generator, IsSeededThroughTheOlderFunctions) {  // RandomTest_4
    void *generator = initRandom(nullptr, 1023, 0, nullptr);
    EXPECT_EQ(stateOf(generator), State(1023, 1023));
    refreshBuffer(nullptr, 1203, generator);
    EXPECT_EQ(stateOf(generator), State(1203, kDefaultNode));
    reSeedBuffer(nullptr, 3113, generator);
    EXPECT_EQ(stateOf(generator), State(3113, kDefaultNode));
    destroyRandom(generator);
}

TEST(Generator, NullIsRefusedExceptByTheDeleters) {
    EXPECT_EQ(getRandomGeneratorNextInt(nullptr), 0);
    EXPECT_TRUE(refusedNaming({"getRandomGeneratorNextInt", "generator is null"}));
    EXPECT_EQ(getRandomGeneratorRelativeLong(nullptr, 1), 0);
    EXPECT_TRUE(refusedNaming({"getRandomGeneratorRelativeLong", "generator is null"}));
    reSeedBuffer(nullptr, 1, nullptr);
    EXPECT_TRUE(refusedNaming({"reSeedBuffer", "generator is null"}));
    destroyRandom(nullptr);
    deleteRandomGenerator(nullptr);
}

class RandomOp : public testing::Test {
  protected:
    // What `formula` makes of each position and its uniform draw.
    Values expected(const std::function<double(int64_t, double)> &formula) const {
        return tabulate(100, [&](int64_t at) {
            return formula(at, getRandomGeneratorRelativeDouble(twin.get(), at));
        });
    }

    const Generator generator{createRandomGenerator(1023, 119)};
    const Generator twin{createRandomGenerator(1023, 119)};
    const Array x = Array::counting(NDOPS_FLOAT64, {100});
    const Array z = Array::full(NDOPS_FLOAT64, {100}, 7);
};

TEST_F(RandomOp, Bernoulli) {  // RandomTest_1
    draw(kBernoulli, generator.get(), {}, z, {0.5});
    EXPECT_TRUE(holds(z, expected([](int64_t, double u) { return u <= 0.5; })));
    EXPECT_NE(stateOf(generator.get()), stateOf(twin.get()));
}

TEST_F(RandomOp, DropOut) {  // RandomTest_2
    draw(kDropOut, generator.get(), {x}, z, {0.5});
    EXPECT_TRUE(holds(z, expected([](int64_t at, double u) { return u < 0.5 ? at + 1 : 0; })));
}

TEST_F(RandomOp, ProbabilisticMerge) {  // RandomTest_3
    draw(kMerge, generator.get(), {x, Array::full(NDOPS_FLOAT64, {100}, -1)}, z, {0.5});
    EXPECT_TRUE(holds(z, expected([](int64_t at, double u) { return u <= 0.5 ? -1 : at + 1; })));
}

TEST_F(RandomOp, ReadsItsParametersInBfloat16) {  // test_bfloat16_rng
    const Array halves = Array::zeros(NDOPS_BFLOAT16, {100});
    const Array bounds = Array::vector(NDOPS_BFLOAT16, {0, 1});
    execRandom(nullptr, kUniform, generator.get(), SPREAD(halves), bounds.data());
    EXPECT_TRUE(holds(halves, expected([](int64_t, double u) { return u; }), 1.0 / 512));
}

TEST_F(RandomOp, DrawsFromAContextsGenerator) {
    const Context context;
    OpaqueRandomGenerator *own = getGraphContextRandomGenerator(context.get());
    setRandomGeneratorStates(own, 1023, 119);
    draw(kUniform, own, {}, z, {0, 1});
    EXPECT_TRUE(holds(z, expected([](int64_t, double u) { return u; })));
}

class RandomOpRefusal : public RandomOp {
  protected:
    void expectRefusal(int op, const Operands &inputs, const Values &parameters,
                       const Strings &fragments) const {
        draw(op, generator.get(), inputs, z, parameters);
        EXPECT_TRUE(refusedNaming(fragments));
    }

    void TearDown() override {
        EXPECT_TRUE(holds(z, Values(100, 7)));
        EXPECT_EQ(stateOf(generator.get()), stateOf(twin.get()));
    }
};

TEST_F(RandomOpRefusal, UnknownNumberOrWrongEntryPoint) {
    expectRefusal(17, {}, {0, 1}, {"execRandom", "17", "does not exist"});
    expectRefusal(-1, {x}, {0, 1}, {"execRandom2", "-1", "does not exist"});
    expectRefusal(kGaussian, {}, {0, 1}, {"GaussianDistribution", "through execRandom3"});
    expectRefusal(kBernoulli, {x, x}, {0.5}, {"through execRandom or execRandom2"});
}

TEST_F(RandomOpRefusal, NullPointers) {
    expectRefusal(kUniform, {}, {}, {"UniformDistribution", "extraParams is null", "lower bound"});
    expectRefusal(kDropOut, {{nullptr, x.info()}}, {0.5}, {"DropOut", "x", "null"});
    draw(kUniform, nullptr, {}, z, {0, 1});
    EXPECT_TRUE(refusedNaming({"execRandom", "generator is null"}));
}

TEST_F(RandomOpRefusal, OperandsThatDoNotFit) {
    const Array three = Array::counting(NDOPS_FLOAT64, {3});
    expectRefusal(kDropOut, {three}, {0.5}, {"x has shape [3]", "100 elements"});
    expectRefusal(kGaussian, {z, three}, {0, 1}, {"y has shape [3]", "100 elements"});
    expectRefusal(kChoice, {x, three}, {}, {"Choice", "[100]", "[3]"});
    expectRefusal(kBinomial, {z, three}, {4, 0}, {"[3]", "4 trials"});
    expectRefusal(kDropOut, {{three.buffer(), x.info()}}, {0.5}, {"800", "24"});
    draw(kUniform, generator.get(), {}, Array::zeros(NDOPS_INT64, {3}), {0, 1});
    EXPECT_TRUE(refusedNaming({"z has dtype int64", "float32"}));
}

TEST_F(RandomOpRefusal, ParametersOutsideTheDomain) {
    expectRefusal(kBinomial, {z, z}, {3e9, 0.5}, {"trials is 3000000000", "16777216"});
    expectRefusal(kBinomial, {z, z}, {NAN, 0.5}, {"trials is NaN"});
    expectRefusal(kPoisson, {}, {-2}, {"mean is -2", "not negative"});
    expectRefusal(kPoisson, {x}, {INFINITY}, {"mean is inf", "finite"});
    expectRefusal(kGamma, {}, {0, 1}, {"shape is 0", "positive"});
    expectRefusal(kGamma, {x}, {1, NAN}, {"rate NaN", "positive"});
}

}  // namespace
