#include "scenario.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <ndops/call.hpp>
#include <numeric>
#include <random>
#include <sstream>

#include "trace.h"

namespace glow {
namespace {

std::mt19937 generator;
// One for each run of the scenario's graph.
std::vector<Trace> traces;

class Scenario : public testing::Test {
  public:
    explicit Scenario(std::function<void()> run) : run_(std::move(run)) {}

    void TestBody() override {
        generator.seed(std::mt19937::default_seed);
        traces = {Trace()};
        run_();
        if (!HasFailure()) replay(traces);
    }

  private:
    std::function<void()> run_;
};

void add(const char *suite, const std::string &name, const std::function<void()> &run) {
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [run]() -> Scenario * { return new Scenario(run); });
}

size_t length(const Shape &shape) {
    return static_cast<size_t>(
        std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
}

Tensor generate(DType type, const Shape &shape, const std::function<double(size_t)> &value,
                Affine affine = {}) {
    Tensor made{type, shape, Values(length(shape)), affine};
    for (size_t at = 0; at < made.values.size(); ++at) made.values[at] = stored(type, value(at));
    return made;
}

void compare(const Tensor &tensor, const Shape &shape, const Values &expected,
             const std::function<void(double, double)> &agree) {
    verify(tensor, [=](const Tensor &actual) {
        ASSERT_EQ(actual.shape, shape);
        ASSERT_EQ(actual.values.size() % expected.size(), 0u);
        for (size_t at = 0; at < actual.values.size(); ++at) {
            agree(actual.values[at], stored(actual.type, expected[at % expected.size()]));
            ASSERT_FALSE(testing::Test::HasFailure()) << "at element " << at;
        }
    });
}

}  // namespace

Row::Row(std::string name, std::function<void()> run)
    : name(std::move(name)), run([run](DType) { run(); }) {}

Row::Row(std::string name, std::string types, std::function<void(DType)> run)
    : name(std::move(name)), types(std::move(types)), run(std::move(run)) {}

Table::Table(const char *suite, const std::vector<Row> &rows) {
    for (const Row &row : rows) {
        if (row.types.empty()) add(suite, row.name, [row] { row.run(f32); });
        std::istringstream words(row.types);
        for (std::string word; words >> word;) {
            // A dash is the float test, where its name shows no type.
            const std::string shown = word == "-" ? "" : word;
            add(suite, std::string(row.name).replace(row.name.find('#'), 1, shown),
                [row, word] { row.run(type_named(word)); });
        }
    }
}

DType type_named(const std::string &word) {
    std::string lower;
    for (const char letter : word) lower += static_cast<char>(std::tolower(letter));
    const std::pair<const char *, DType> parts[] = {
        {"bfloat16", bf16}, {"float16", f16}, {"fp16", f16},     {"float", f32},
        {"-", f32},         {"int8", q8},     {"quantized", q8}, {"int16", q16},
        {"int32", i32},     {"int64", i64},   {"bool", boolean},
    };
    for (const auto &[part, type] : parts) {
        if (lower.find(part) != std::string::npos) return type;
    }
    throw std::invalid_argument(word + " names no type");
}

double stored(DType type, double value) {
    if (type == boolean) return value != 0;
    if (type == f32) return static_cast<float>(value);
    if (!ndops::is_float(type)) return std::trunc(value);
    if (value == 0 || !std::isfinite(value)) return value;
    const int last_place =
        type == f16 ? std::max(std::ilogb(value), -14) - 10 : std::ilogb(value) - 7;
    return std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
}

int new_id() {
    static int count = 0;
    return count++;
}

Values Tensor::reals() const {
    Values numbers = values;
    for (double &number : numbers) number = stored(f32, affine.scale) * (number - affine.offset);
    return numbers;
}

Tensor tensor(DType type, const Shape &shape, const Values &values, Affine affine) {
    return generate(type, shape, [&](size_t at) { return values[at % values.size()]; }, affine);
}

Tensor vector(DType type, const Values &values, Affine affine) {
    return tensor(type, {static_cast<int64_t>(values.size())}, values, affine);
}

Tensor counting(DType type, const Shape &shape, double first, double step) {
    return generate(type, shape, [=](size_t at) { return first + step * static_cast<double>(at); });
}

// The standard's distributions differ between libraries, and its generator does not.
Tensor uniform(DType type, const Shape &shape, double low, double high, Affine affine) {
    const auto draw = [=](size_t) {
        const double unit = std::ldexp(static_cast<double>(generator()), -32);
        return ndops::is_float(type) ? low + (high - low) * unit
                                     : std::floor(low + (high + 1 - low) * unit);
    };
    return generate(type, shape, draw, affine);
}

Argument::Argument(std::string name, int64_t value) : name(std::move(name)), integers{value} {}
Argument::Argument(std::string name, double value) : name(std::move(name)), real(value) {}
Argument::Argument(std::string name, Shape list)
    : name(std::move(name)), integers(std::move(list)), is_list(true) {}

Arguments operator+(Arguments first, const Arguments &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Tensors results(const std::string &name, const Tensors &inputs, const Arguments &arguments) {
    Trace &trace = traces.back();
    Trace::Node node{name, arguments, {}, {}};
    ndops::Call call(name);
    for (const Tensor &input : inputs) {
        const auto array =
            ndops::Array::vector(input.values).reshape(input.shape).astype(input.type);
        call.input(array);
        node.inputs.push_back(input.id);
        const auto is_this = [&](const auto &datum) { return datum.first == input.id; };
        if (!trace.results.count(input.id) &&
            std::none_of(trace.data.begin(), trace.data.end(), is_this)) {
            trace.data.emplace_back(input.id, array);
        }
    }
    give(call, arguments);
    Tensors made;
    for (const ndops::Array &array : call.results()) {
        made.push_back({array.dtype(), array.shape(), array.to_vector<double>(), inputs[0].affine});
        node.results.push_back(made.back().id);
        trace.results.emplace(made.back().id, Trace::Output{made.back(), {}});
    }
    trace.nodes.push_back(node);
    return made;
}

Tensor op(const std::string &name, const Tensors &inputs, const Arguments &arguments) {
    return results(name, inputs, arguments).at(0);
}

void run_again() { traces.emplace_back(); }

void verify(const Tensor &actual, const Check &assertions) {
    assertions(actual);
    const auto result = traces.back().results.find(actual.id);
    if (result != traces.back().results.end()) result->second.checks.push_back(assertions);
}

void expect(const Tensor &actual, const Shape &shape, const Values &expected, double tolerance) {
    compare(actual, shape, expected,
            [=](double got, double wanted) { EXPECT_NEAR(got, wanted, tolerance); });
}

void expect_close(const Tensor &actual, const Shape &shape, const Values &expected) {
    compare(actual, shape, expected, [](double got, double wanted) {
        EXPECT_FLOAT_EQ(static_cast<float>(got), static_cast<float>(wanted));
    });
}

}  // namespace glow
