// A user's op as a node of a graph.
#include "support/graph.h"

#include "support/support.h"
#include "support/temporary_folder.h"

namespace {

int callCount = 0;

const char *scaled(const NdopsCall *call, NdopsArray *const *outputs, int) {
    callCount++;
    const auto *x = static_cast<const float *>(ndops_array_data(call->inputs[0]));
    auto *z = static_cast<float *>(ndops_array_data(outputs[0]));
    for (int64_t i = 0; i < ndops_array_length(outputs[0]); i++) {
        if (x[i] < 0) return "x must not be negative";
        z[i] = static_cast<float>(call->arguments[0].real * x[i]);
    }
    return nullptr;
}

class UserNode : public testing::Test {
  protected:
    static void SetUpTestSuite() {
        ndops_register_op(
            R"({"name": "user_scaled", "inputs": [{"name": "x", "dtypes": ["float32"]}],
            "outputs": [{"name": "z"}], "arguments": [{"name": "by", "type": "float"}]})",
            nullptr, scaled, nullptr);
    }

    // -(2.5 * the transpose of x). The op is handed a view, and takes only c order.
    Graph graph;
    const int turned = graph.node("permute", {graph.input(NDOPS_FLOAT32, {2, 2})});
    const CompiledGraph compiled = graph.compile(
        {graph.node("negative", {graph.node("user_scaled", {turned}, {real("by", 2.5)})})});
    const Array x = floats({2, 2}, {2, 4, 6, 8});
    const Values expected = {-5, -15, -10, -20};
};

TEST_F(UserNode, IsCalledOnceInEachRun) {
    callCount = 0;
    for (int run = 1; run <= 2; run++) {
        EXPECT_TRUE(holds(compiled.run({x}).at(0), expected));
        EXPECT_EQ(callCount, run);
    }
}

TEST_F(UserNode, HasItsFailureReported) {
    EXPECT_TRUE(compiled.run({floats({2, 2}, {1, 2, 3, -4})}).empty());
    EXPECT_TRUE(refusedNaming({"user_scaled", "x must not be negative"}));
    EXPECT_TRUE(holds(compiled.run({x}).at(0), expected));
}

TEST_F(UserNode, HasItsDeclarationChecked) {
    const int whole = graph.node("cast", {turned}, {integer("dtype", NDOPS_INT32)});
    EXPECT_EQ(graph.compile({graph.node("user_scaled", {whole}, {real("by", 1)})}).get(), nullptr);
    EXPECT_TRUE(refusedNaming({"user_scaled", "int32", "float32"}));
}

TEST_F(UserNode, GoesThroughOnnx) {
    const TemporaryFolder folder;
    const std::string path = folder / "scaled.onnx";
    ASSERT_EQ(ndops_graph_save_onnx(graph.get(), path.c_str(), nullptr, 0), 0);
    NdopsGraph *loaded = ndops_graph_load_onnx(path.c_str());
    const CompiledGraph again(ndops_graph_compile(loaded));
    ndops_graph_delete(loaded);
    EXPECT_TRUE(holds(again.run({x}).at(0), expected));
}

}  // namespace
