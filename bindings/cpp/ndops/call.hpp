#pragma once

#include <array>

#include "arguments.hpp"
#include "array.hpp"

namespace ndops {

/// A call of any op by name, a user's included:
///
///     Array z = Call("reduce_sum").input(x).argument("axes", {1}).result();
///
/// The functions in ndops::ops are made of these, and have their arguments checked when compiled.
class Call : public detail::Arguments<Call> {
  public:
    explicit Call(std::string op) : op_(std::move(op)) {}

    Call &input(const Array &array) { return add(inputs_, array); }
    Call &input(const std::optional<Array> &array) { return add(inputs_, array); }
    Call &inputs(const std::vector<Array> &arrays) { return add(inputs_, arrays); }

    /// For run().
    Call &output(const Array &array) { return add(outputs_, array); }
    Call &outputs(const std::vector<Array> &arrays) { return add(outputs_, arrays); }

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
        const auto sources = detail::handles(inputs_.arrays),
                   targets = detail::handles(outputs_.arrays);
        const auto named = named_arguments();
        detail::checked(ndops_run_into(op_.c_str(), sources.data(), detail::count(sources),
                                       named.data(), detail::count(named), targets.data(),
                                       detail::count(targets)));
    }

  private:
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

    int submit(NdopsArray **made, int capacity) const {
        const auto sources = detail::handles(inputs_.arrays);
        const auto named = named_arguments();
        return detail::checked(ndops_run(op_.c_str(), sources.data(), detail::count(sources),
                                         named.data(), detail::count(named), made, capacity));
    }

    std::vector<Array> evaluate(size_t capacity) const {
        std::vector<NdopsArray *> made(capacity);
        made.resize(static_cast<size_t>(submit(made.data(), detail::count(made))));
        return detail::adopt_all(made);
    }

    std::string op_;
    Operands inputs_, outputs_;
};

}  // namespace ndops
