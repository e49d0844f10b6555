// The scenarios of Glow's OperatorTest.cpp (Apache-2.0), under its names and with its numbers and
// tolerances. Where it draws inputs or asks its interpreter, these draw seeded inputs and compute
// a reference in double from the values as stored.
//
// A scenario runs eagerly. Its ops and checks are traced meanwhile, and then replayed as a graph.
#pragma once

#include <functional>
#include <ndops/dtype.hpp>
#include <string>
#include <vector>

namespace glow {

using ndops::DType;
using Shape = std::vector<int64_t>;
using Values = std::vector<double>;

constexpr DType f32 = DType::float32, f16 = DType::float16, bf16 = DType::bfloat16;
constexpr DType i32 = DType::int32, i64 = DType::int64, boolean = DType::bool_;
// Glow has these two only as codes.
constexpr DType q8 = DType::int8, q16 = DType::int16;

constexpr bool is_quantised(DType type) { return type == q8 || type == q16; }

// One test; or, if the name has a #, one for each of the words that take its place. A word names
// an element type as Glow does: Float, Int8, BFloat16Ty, float16_t.
struct Row {
    Row(std::string name, std::function<void()> run);
    Row(std::string name, std::string types, std::function<void(DType)> run);

    std::string name, types;
    std::function<void(DType)> run;
};

struct Table {
    Table(const char *suite, const std::vector<Row> &rows);
};

DType type_named(const std::string &word);

struct Affine {
    double scale = 1;
    int offset = 0;
};

int new_id();

struct Tensor {
    DType type;
    Shape shape;
    Values values;
    Affine affine;
    // Copies are the same value of a graph.
    int id = new_id();

    // The numbers that the codes stand for.
    Values reals() const;
};

// The nearest value of the type; integers truncate.
double stored(DType type, double value);

// The values repeat to fill the shape.
Tensor tensor(DType type, const Shape &shape, const Values &values, Affine affine = {});
Tensor vector(DType type, const Values &values, Affine affine = {});
Tensor counting(DType type, const Shape &shape, double first = 0, double step = 1);
Tensor uniform(DType type, const Shape &shape, double low, double high, Affine affine = {});

struct Argument {
    Argument(std::string name, int value) : Argument(std::move(name), int64_t{value}) {}
    Argument(std::string name, DType value) : Argument(std::move(name), static_cast<int>(value)) {}
    Argument(std::string name, int64_t value);
    Argument(std::string name, double value);
    Argument(std::string name, Shape list);

    std::string name;
    Shape integers;
    double real = 0;
    bool is_list = false;
};

using Arguments = std::vector<Argument>;
using Tensors = std::vector<Tensor>;

Arguments operator+(Arguments first, const Arguments &second);

// Runs an op through the C ABI. The results have the first input's scale and offset.
Tensors results(const std::string &name, const Tensors &inputs, const Arguments &arguments = {});
Tensor op(const std::string &name, const Tensors &inputs, const Arguments &arguments = {});

// What follows has the same ops as what came before, and is another run of the same compiled graph.
void run_again();

using Check = std::function<void(const Tensor &)>;

// Checks the tensor now; and, if an op made it, whenever a graph does.
void verify(const Tensor &actual, const Check &assertions);

// The expected values are stored in the result's type first, and repeat to fill the shape.
void expect(const Tensor &actual, const Shape &shape, const Values &expected, double tolerance = 0);
// Within four units in the last place of a float.
void expect_close(const Tensor &actual, const Shape &shape, const Values &expected);

// The tolerance of Glow's comparison of two tensors.
constexpr double kEqual = 1e-4;

}  // namespace glow
