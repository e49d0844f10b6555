// The C++ binding. In its namespace, Array is the binding's and not the test support's.
#include <gtest/gtest.h>

#include <cmath>
#include <ndops.hpp>
#include <numeric>

#include "support/temporary_folder.h"

namespace ndops {
namespace {

using Ints = std::vector<int>;

Array counting(const Shape &shape) {
    Ints values(static_cast<size_t>(Array::zeros(shape).size()));
    std::iota(values.begin(), values.end(), 0);
    return Array::vector(values).reshape(shape);
}

Ints ints(const Array &array) {
    return array.to_vector<int>();
}

template <typename Printable>
std::string text(const Printable &value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

testing::AssertionResult throwsNaming(const std::string &fault, const std::function<void()> &call) {
    try {
        call();
    } catch (const Error &error) {
        if (text(error.what()).find(fault) != std::string::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the message is: " << error.what();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

TEST(CppArray, TakesItsDtypeFromItsValues) {
    EXPECT_EQ(Array::scalar(1.0f).dtype(), DType::float32);
    EXPECT_EQ(Array::full({2}, uint8_t{1}).dtype(), DType::uint8);
    EXPECT_EQ(Array::vector({true, false}).to_vector<bool>(), (std::vector{true, false}));
    EXPECT_EQ(Array::scalar(INT64_MAX).item<long long>(), INT64_MAX);
    EXPECT_EQ(Array::zeros({2, 3}, DType::float16, Order::f).strides(), (Strides{1, 2}));
}

TEST(CppArray, AHandleSharesAndACopyDoesNot) {
    const Array x = counting({3}), shared = x, copy = x.copy();
    x.assign(7);
    EXPECT_EQ(ints(shared), (Ints{7, 7, 7}));
    EXPECT_EQ(ints(copy), (Ints{0, 1, 2}));
    static_assert(!std::is_assignable_v<decltype(x[0]), Array>);
}

TEST(CppArray, AViewKeepsTheOwnerOfWrappedMemory) {
    auto values = std::make_shared<const Ints>(Ints{1, 2, 3});
    const std::weak_ptr<const Ints> watch = values;
    Array last = Array::wrap(values->data(), {3}, values)[-1];
    values.reset();
    EXPECT_EQ(*last.data<const int>(), 3);
    EXPECT_TRUE(throwsNaming("read-only", [&] { last += 1; }));
    EXPECT_TRUE(throwsNaming("read-only", [&] { last.data<int>(); }));
    last = Array::from_dlpack(last.to_dlpack());
    EXPECT_FALSE(watch.expired());
    last = Array();
    EXPECT_TRUE(watch.expired());
}

TEST(CppArray, SlicesAsPythonDoes) {
    const Array x = counting({5});
    const auto open = std::nullopt;
    const std::vector<std::pair<Slice, Ints>> cases = {{all, {0, 1, 2, 3, 4}},
                                                       {reversed, {4, 3, 2, 1, 0}},
                                                       {{1, -1}, {1, 2, 3}},
                                                       {{open, 99, 2}, {0, 2, 4}},
                                                       {{-99, 2}, {0, 1}},
                                                       {{3, 3}, {}},
                                                       {{9, open}, {}},
                                                       {{3, open, -2}, {3, 1}},
                                                       {{99, 0, -3}, {4, 1}},
                                                       {{1, 3, -1}, {}},
                                                       {{2, open, INT64_MAX}, {2}},
                                                       {{open, open, INT64_MIN}, {4}}};
    for (const auto &[slice, expected] : cases) EXPECT_EQ(ints(x[slice]), expected);
}

TEST(CppArray, ViewsComposeAndWriteThrough) {
    const Array x = counting({2, 3, 4});
    EXPECT_EQ(ints(x(1, reversed, Slice(1, 3))), (Ints{21, 22, 17, 18, 13, 14}));
    EXPECT_EQ(x.transpose({2, 0, 1}).shape(), (Shape{4, 2, 3}));
    x.transpose().reshape({4, 3, 1, 2}).index(-1, 0)[0] -= 100;
    EXPECT_EQ(ints(x(0, all, 0)), (Ints{-100, -96, -92}));
}

TEST(CppArray, MisuseThrows) {
    const Array x = counting({2, 3});
    EXPECT_TRUE(throwsNaming("index 2 is out of range", [&] { x[2]; }));
    EXPECT_TRUE(throwsNaming("axis -3 is out of range", [&] { x.size(-3); }));
    EXPECT_TRUE(throwsNaming("3 indices", [&] { x(0, 0, 0); }));
    EXPECT_TRUE(throwsNaming("step is 0", [&] { x[Slice(0, 1, 0)]; }));
    EXPECT_TRUE(throwsNaming("int32, not float32", [&] { x.data<float>(); }));
    EXPECT_TRUE(throwsNaming("6 elements", [&] { x.item<int>(); }));
    EXPECT_TRUE(throwsNaming("[2, 3] and [2]", [&] { x + counting({2}); }));
    EXPECT_TRUE(throwsNaming("each of the 2 axes", [&] { x.transpose({0, 0}); }));
    EXPECT_TRUE(throwsNaming("a row has 1", [] { Array::matrix({{1, 2}, {3}}); }));
    EXPECT_TRUE(throwsNaming("no value", [] { Array().rank(); }));
}

TEST(CppOperators, ComputeAndPromoteAsNumPy) {
    const Array x = counting({3}), bytes = Array::vector<uint8_t>({200});
    EXPECT_EQ(ints(10 - x * x + 1), (Ints{11, 10, 7}));
    EXPECT_EQ(ints(-x / 2), (Ints{0, 0, -1}));
    EXPECT_EQ((x * 0.5).to_vector<double>(), (std::vector{0.0, 0.5, 1.0}));
    EXPECT_EQ((x.astype(DType::float16) * 0.5).dtype(), DType::float16);
    EXPECT_EQ((bytes + x).dtype(), DType::int32);
    EXPECT_EQ((bytes + 1).dtype(), DType::uint8);
    EXPECT_TRUE((bytes < 300).item<bool>() && (bytes > -1).item<bool>());
    EXPECT_TRUE(std::signbit((-Array::scalar(0.0)).item<double>()));
    for (const auto &[result, expected] :
         std::vector<std::pair<Array, Ints>>{{x == 1, {0, 1, 0}},
                                             {x != 1, {1, 0, 1}},
                                             {x < 1, {1, 0, 0}},
                                             {x <= 1, {1, 1, 0}},
                                             {1 > x, {1, 0, 0}},
                                             {x >= x, {1, 1, 1}}}) {
        EXPECT_EQ(ints(result), expected);
    }
}

TEST(CppOperators, UpdateInPlace) {
    const Array x = counting({2, 2});
    (((x += x.transpose()) *= 3) -= Array::vector({0, 1})) /= 2;
    EXPECT_EQ(ints(x), (Ints{0, 4, 4, 8}));
}

TEST(CppOps, TakeEachKindOfOperandAndArgument) {
    const Array x = counting({2, 3});
    EXPECT_EQ(ops::reduce_sum(x).item<int>(), 15);
    EXPECT_EQ(ops::reduce_sum(x, {1}, true).shape(), (Shape{2, 1}));
    EXPECT_EQ(ops::argmax(x, {1}, false, DType::int32).dtype(), DType::int32);
    EXPECT_EQ(ints(ops::matmul(x, x, false, true, false, 2.0)), (Ints{10, 28, 28, 100}));
    EXPECT_EQ(ints(ops::concat({x[1], x[0], x[1]}, 0)), (Ints{3, 4, 5, 0, 1, 2, 3, 4, 5}));
    EXPECT_EQ(ints(ops::gather(x, Array::vector({2}), 1)), (Ints{2, 5}));
    EXPECT_EQ(ints(ops::unique(Array::vector({4, 4, 1})).values), (Ints{4, 1}));
    EXPECT_EQ(ints(ops::unstack(x, 1).at(2)), (Ints{2, 5}));
    ops::into::reduce_max(x[0], x, {0});
    EXPECT_EQ(ints(x), (Ints{3, 4, 5, 3, 4, 5}));
}

TEST(CppOps, AnInputCannotFollowOneThatIsLeftOut) {
    EXPECT_TRUE(
        throwsNaming("left out", [] { Call("add").input(std::nullopt).input(counting({1})); }));
}

TEST(CppOps, SplitStrings) {
    const auto pieces = ops::compat_string_split(from_strings({"a,bc", "é"}), from_strings({","}));
    EXPECT_EQ(to_strings(pieces.values), (std::vector<std::string>{"a", "bc", "é"}));
    EXPECT_EQ(text(pieces.values), R"(["a", "bc", "é"])");
}

TEST(CppPrinting, NestsAlignsAndAbridges) {
    EXPECT_EQ(text(Array::scalar(int8_t{65})), "65");
    EXPECT_EQ(text(Array::vector({true, false})), "[ true, false]");
    EXPECT_EQ(text(Array::zeros({2, 0})), "[]");
    EXPECT_EQ(text(counting({2, 2, 1}) * 4), "[[[ 0],\n  [ 4]],\n\n [[ 8],\n  [12]]]");
    EXPECT_EQ(text(counting({1001})), "[   0,    1,    2, ...,  998,  999, 1000]");
    EXPECT_EQ(text(DType::bfloat16), "bfloat16");
    std::ostringstream out;
    out << std::fixed << std::setprecision(2) << Array::vector({0.5, 10.0});
    EXPECT_EQ(out.str(), "[ 0.50, 10.00]");
}

TEST(CppFiles, SaveAndLoad) {
    const TemporaryFolder folder;
    const Array x = counting({2, 3}).transpose();
    save_npy(folder / "x.npy", x);
    save_npz(folder / "x.npz", {{"x", x}, {"y", x[0]}}, Compression::deflate);
    EXPECT_EQ(ints(load_npy(folder / "x.npy")), ints(x));
    EXPECT_EQ(ints(load_npz(folder / "x.npz").at("y")), (Ints{0, 3}));
    EXPECT_TRUE(throwsNaming("x.npz: it is a zip archive", [&] { load_npy(folder / "x.npz"); }));
}

// The sums of the rows of x * [1, 10].
Graph weightedSums() {
    Graph graph;
    const Graph::Value x = graph.input("x", DType::int32, {Graph::any, 2});
    const Graph::Value terms =
        graph.node("multiply").inputs({x, graph.constant(Array::vector({1, 10}))}).result();
    graph.output("sums", graph.node("reduce_sum").input(terms).argument("axes", {1}).result());
    return graph;
}

TEST(CppGraph, RunsAfterItsBuilderIsGone) {
    const CompiledGraph sums = weightedSums().compile();
    EXPECT_EQ(ints(sums.run({counting({3, 2})}).at(0)), (Ints{10, 32, 54}));
    const Array x = counting({2, 2});
    CompiledGraph(sums).run_into({x}, {x(all, 0)});
    EXPECT_EQ(ints(x), (Ints{10, 1, 32, 3}));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, R"("outputs":["sums"])", sums.describe());
}

TEST(CppGraph, TakesEachKindOfArgumentAndSeveralResults) {
    Graph graph;
    const auto x = graph.node("cast")
                       .input(graph.input("x", DType::int32))
                       .argument("dtype", DType::float32)
                       .result();
    const auto product = graph.node("matmul")
                             .inputs({x, x})
                             .argument("transpose_y", true)
                             .argument("alpha", 0.5)
                             .result();
    const auto halves = graph.node("split").input(product).argument("count", 2).results(2);
    graph.output("second", halves.at(1));
    graph.output("first", halves.at(0));
    const std::vector<Array> z = graph.compile().run({counting({2, 2})});
    EXPECT_EQ(text(z.at(0)) + text(z.at(1)), "[[1.5, 6.5]][[0.5, 1.5]]");
}

TEST(CppGraph, KnowsShapesAndConstantsWithoutARun) {
    Graph graph;
    const auto scalar = graph.input("scalar", DType::int8, {});
    const auto turned =
        graph.node("permute").input(graph.input("x", DType::float16, {2, 3})).result();
    const auto lengths = graph.node("shape_of").input(turned).result();
    graph.output("z", turned);
    const CompiledGraph compiled = Graph(std::move(graph)).compile();
    EXPECT_EQ(compiled.shape(scalar), Shape{});
    EXPECT_EQ(compiled.shape(turned), (Shape{3, 2}));
    EXPECT_EQ(compiled.dtype(turned), DType::float16);
    EXPECT_EQ(ints(compiled.constant(lengths)), (Ints{3, 2}));
    EXPECT_TRUE(throwsNaming("value " + text(turned.number()), [&] { compiled.constant(turned); }));
    EXPECT_TRUE(throwsNaming("moved", [&] { graph.compile(); }));
}

TEST(CppGraph, GoesThroughOnnx) {
    const TemporaryFolder folder;
    const std::string path = folder / "sums.onnx";
    EXPECT_TRUE(throwsNaming("sums.onnx", [&] { Graph::load_onnx(path); }));
    weightedSums().save_onnx(path, {counting({1, 2})});
    EXPECT_EQ(ints(Graph::load_onnx(path).compile().run({counting({2, 2})}).at(0)), (Ints{10, 32}));
}

TEST(CppGraph, ThrowsWhatIsWrong) {
    const Graph::Value foreign = Graph().input("x", DType::int32);
    Graph graph = weightedSums();
    const CompiledGraph sums = graph.compile();
    EXPECT_TRUE(throwsNaming("another graph", [&] { graph.node("abs").input(foreign); }));
    EXPECT_TRUE(throwsNaming("another graph", [&] { graph.output("z", foreign); }));
    EXPECT_TRUE(throwsNaming("another graph", [&] { sums.shape(foreign); }));
    EXPECT_TRUE(throwsNaming("no_such_op", [&] { (void)graph.node("no_such_op").result(); }));
    EXPECT_TRUE(throwsNaming("no outputs", [] { Graph().compile(); }));
    EXPECT_TRUE(throwsNaming("[any, 2]", [&] { sums.run({counting({2, 3})}); }));
    EXPECT_TRUE(throwsNaming("0 outputs", [&] { sums.run_into({counting({2, 2})}, {}); }));
}

}  // namespace
}  // namespace ndops
