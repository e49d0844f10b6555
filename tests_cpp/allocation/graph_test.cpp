// A graph that runs again on the same shapes allocates no array and no scratch.
#include "support/graph.h"

#include "allocation/heap_watch.h"
#include "support/support.h"

namespace {

// What a run may hold at once. Each array between two of these graphs' nodes is far larger.
constexpr int64_t kBookkeeping = 4096;

class RepeatedRun : public testing::Test {
  protected:
    // The pool would hide an array that is freed and taken again.
    void SetUp() override { ndops_set_pool_limit(0); }
    void TearDown() override { ndops_set_pool_limit(256 << 20); }

    int input(Array array, int dtype = NDOPS_FLOAT32) {
        return graph.input(dtype, inputs_.emplace_back(std::move(array)).shape());
    }

    int random(const Shape &shape) { return input(Array::random(NDOPS_FLOAT32, shape, seed_++)); }
    int weights(const Shape &shape) {
        return graph.constant(Array::random(NDOPS_FLOAT32, shape, seed_++));
    }

    int convolution(int x, int64_t side, int64_t in, int64_t out, bool channelsLast = false) {
        return graph.node("conv2d", {x, weights({side, side, in, out}), weights({out})},
                          {integer("padding_mode", 1), integer("channels_last", channelsLast)});
    }

    int pooling(const char *op, int x, bool channelsLast = false) {
        return graph.node(
            op, {x},
            {integer("kernel_height", 2), integer("kernel_width", 2), integer("stride_height", 2),
             integer("stride_width", 2), integer("channels_last", channelsLast)});
    }

    int batchNorm(int x, int64_t channels, int64_t axis = 1) {
        const int variance = graph.constant(Array::full(NDOPS_FLOAT32, {channels}, 4));
        return graph.node(
            "batchnorm",
            {x, weights({channels}), variance, weights({channels}), weights({channels})},
            {real("epsilon", 1e-5), integer("has_gain", 1), integer("has_bias", 1),
             list("axes", {axis})});
    }

    int layerNorm(int x, int64_t width) {
        return graph.node(
            "layer_norm", {x, weights({width}), weights({width})},
            {list("axes", {-1}), integer("channels_first", 0), real("epsilon", 1e-5)});
    }

    int embedding(int64_t rows, int64_t width) {
        const int indices =
            input(Array::repeating(NDOPS_INT64, {rows}, {5, 0, 99, 31}), NDOPS_INT64);
        return graph.node("gather", {weights({100, width}), indices});
    }

    int chain(int x, int64_t width) {
        int z = x;
        for (const char *op : {"tanh", "square", "sigmoid", "abs"}) {
            z = graph.node("multiply", {graph.node(op, {z}), weights({})});
            z = graph.node("add", {graph.node("subtract", {z, x}), weights({width})});
        }
        return z;
    }

    // On one thread, since a worker takes its scratch whenever it first gets a share of the work.
    void expectOnlyBookkeeping(const std::vector<int> &results) {
        const ThreadCount threads{1};
        const CompiledGraph compiled = graph.compile(results);
        const Operands inputs(inputs_.begin(), inputs_.end());
        const Arrays first = compiled.run(inputs), outputs = compiled.run(inputs);
        ASSERT_EQ(outputs.size(), results.size()) << lastErrorMessage();
        for (const Array &output : outputs) output.assign(Values(lengthOf(output.shape())));

        const Handles in(inputs), out(Operands(outputs.begin(), outputs.end()));
        const HeapUse use = heapUseOf([&] {
            ndops_graph_run_into(compiled.get(), in.table(), in.count(), out.table(), out.count());
        });
        EXPECT_LT(use.peakBytes, kBookkeeping);
        for (size_t i = 0; i < outputs.size(); i++) EXPECT_EQ(outputs[i].bytes(), first[i].bytes());
    }

    Graph graph;

  private:
    Arrays inputs_;
    unsigned seed_ = 1;
};

TEST_F(RepeatedRun, OfConvolutions) {
    expectOnlyBookkeeping(
        {convolution(convolution(random({2, 3, 56, 56}), 7, 3, 32), 3, 32, 32),
         convolution(convolution(random({2, 28, 28, 64}), 3, 64, 64, true), 1, 64, 128, true)});
}

TEST_F(RepeatedRun, OfPooling) {
    const int x = random({2, 32, 32, 32});
    expectOnlyBookkeeping({pooling("maxpool2d", x), pooling("avgpool2d", x),
                           pooling("maxpool2d", x, true), pooling("avgpool2d", x, true)});
}

TEST_F(RepeatedRun, OfBatchNormalisation) {
    const int x = random({1, 600, 2, 600});
    expectOnlyBookkeeping({batchNorm(x, 600), batchNorm(x, 600, 3)});
}

TEST_F(RepeatedRun, OfProducts) {
    const int x = random({4, 128, 384});
    expectOnlyBookkeeping(
        {graph.node("matmul", {x, weights({384, 512})}),
         graph.node("matmul", {x, x}, {integer("transpose_y", 1)}),
         graph.node("xw_plus_b", {random({1, 512}), weights({512, 1000}), weights({1000})})});
}

TEST_F(RepeatedRun, OfSoftmax) {
    const int x = random({1024, 600});
    expectOnlyBookkeeping(
        {graph.node("softmax", {x}), graph.node("softmax", {x}, {integer("axis", 0)})});
}

TEST_F(RepeatedRun, OfLayerNormalisation) {
    expectOnlyBookkeeping({layerNorm(random({1024, 768}), 768)});
}

TEST_F(RepeatedRun, OfReductions) {
    const int x = random({1024, 600});
    std::vector<int> results;
    for (const char *op : {"reduce_sum", "reduce_mean", "reduce_max", "reduce_variance"}) {
        for (int64_t axis : {0, 1}) results.push_back(graph.node(op, {x}, {list("axes", {axis})}));
    }
    expectOnlyBookkeeping(results);
}

TEST_F(RepeatedRun, OfGather) { expectOnlyBookkeeping({embedding(2048, 64)}); }

TEST_F(RepeatedRun, OfConcat) {
    const int x = random({512, 64});
    expectOnlyBookkeeping({graph.node("concat", {x, x, x}, {integer("axis", 0)}),
                           graph.node("concat", {x, random({512, 3})}, {integer("axis", 1)})});
}

TEST_F(RepeatedRun, OfALongElementwiseChain) {
    expectOnlyBookkeeping({chain(random({512, 600}), 600)});
}

TEST_F(RepeatedRun, OfANetworkWithThemAll) {
    const int features = batchNorm(convolution(random({8, 3, 32, 32}), 3, 3, 64), 64);
    const int pooled = pooling("maxpool2d", graph.node("relu", {features}));
    const int rows = graph.node("reshape", {pooled}, {list("shape", {512, 256})});
    const int joined = graph.node("concat", {rows, embedding(512, 64)}, {integer("axis", 1)});
    const int scores =
        graph.node("matmul", {layerNorm(chain(joined, 320), 320), weights({320, 600})});
    expectOnlyBookkeeping(
        {graph.node("reduce_mean", {graph.node("softmax", {scores})}, {list("axes", {0})})});
}

}  // namespace
