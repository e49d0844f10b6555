#pragma once

#include <array>

#include "array.hpp"

namespace ndops {

/// A call of any op by name, a user's included:
///
///     Array z = Call("reduce_sum").input(x).argument("axes", {1}).result();
///
/// The functions in ndops::ops are made of these, and have their arguments checked when compiled.
class Call {
  public:
    explicit Call(std::string op) : op_(std::move(op)) {}

    Call &input(const Array &array) { return add(inputs_, array); }
    Call &input(const std::optional<Array> &array) { return add(inputs_, array); }
    Call &inputs(const std::vector<Array> &arrays) { return add(inputs_, arrays); }

    /// For run().
    Call &output(const Array &array) { return add(outputs_, array); }
    Call &outputs(const std::vector<Array> &arrays) { return add(outputs_, arrays); }

    template <typename T, detail::IfNumber<T> = 0>
    Call &argument(std::string name, T value) {
        Argument &added = arguments_.emplace_back(std::move(name));
        if constexpr (std::is_floating_point_v<T>) {
            added.real = static_cast<double>(value);
        } else {
            added.integer = static_cast<int64_t>(value);
        }
        return *this;
    }

    Call &argument(std::string name, DType value) {
        return argument(std::move(name), static_cast<int>(value));
    }

    Call &argument(std::string name, std::vector<int64_t> values) {
        if (!values.empty()) arguments_.emplace_back(std::move(name)).list = std::move(values);
        return *this;
    }

    template <typename T>
    Call &argument(std::string name, const std::optional<T> &value) {
        return value ? argument(std::move(name), *value) : *this;
    }

    /// Runs an op that has one result.
    Array result() const { return results<1>()[0]; }

    /// Runs an op that has at most N results.
    template <size_t N>
    std::array<Array, N> results() const {
        std::array<Array, N> arrays;
        std::vector<Array> made = evaluate(N);
        std::move(made.begin(), made.end(), arrays.begin());
        return arrays;
    }

    /// Runs an op that has any number of results.
    std::vector<Array> results() const { return evaluate(static_cast<size_t>(submit(nullptr, 0))); }

    /// Runs the op into the arrays given to output().
    void run() const {
        const auto sources = handles(inputs_), targets = handles(outputs_);
        const auto named = named_arguments();
        detail::checked(ndops_run_into(op_.c_str(), sources.data(), count(sources), named.data(),
                                       count(named), targets.data(), count(targets)));
    }

  private:
    struct Argument {
        explicit Argument(std::string called) : name(std::move(called)) {}

        std::string name;
        int64_t integer = 0;
        double real = 0;
        std::vector<int64_t> list;
    };

    struct Operands {
        std::vector<Array> arrays;
        bool has_gap = false;
    };

    Call &add(Operands &operands, const Array &array) {
        if (operands.has_gap) throw Error(op_ + ": an input is given after one that is left out");
        operands.arrays.push_back(array);
        return *this;
    }

    Call &add(Operands &operands, const std::optional<Array> &array) {
        if (array) return add(operands, *array);
        operands.has_gap = true;
        return *this;
    }

    Call &add(Operands &operands, const std::vector<Array> &arrays) {
        for (const Array &array : arrays) add(operands, array);
        return *this;
    }

    template <typename T>
    static int count(const std::vector<T> &list) {
        return static_cast<int>(list.size());
    }

    static std::vector<NdopsArray *> handles(const Operands &operands) {
        std::vector<NdopsArray *> list;
        list.reserve(operands.arrays.size());
        for (const Array &array : operands.arrays) list.push_back(array.handle());
        return list;
    }

    std::vector<NdopsArgument> named_arguments() const {
        std::vector<NdopsArgument> named;
        named.reserve(arguments_.size());
        for (const auto &[name, integer, real, list] : arguments_) {
            named.push_back(
                {name.c_str(), integer, real, list.empty() ? nullptr : list.data(), count(list)});
        }
        return named;
    }

    int submit(NdopsArray **made, int capacity) const {
        const auto sources = handles(inputs_);
        const auto named = named_arguments();
        return detail::checked(ndops_run(op_.c_str(), sources.data(), count(sources), named.data(),
                                         count(named), made, capacity));
    }

    std::vector<Array> evaluate(size_t capacity) const {
        std::vector<NdopsArray *> made(capacity);
        made.resize(static_cast<size_t>(submit(made.data(), count(made))));
        std::vector<Array> arrays(made.size());
        std::transform(made.begin(), made.end(), arrays.begin(), Array::adopt);
        return arrays;
    }

    std::string op_;
    Operands inputs_, outputs_;
    std::vector<Argument> arguments_;
};

}  // namespace ndops
