// Elementwise operators, which broadcast and promote as NumPy's do. Integers divide as in C++.
#pragma once

#include "array.hpp"

namespace ndops {
namespace detail {

/// A number takes the array's dtype if it suits that, so that `floats * 0.5` stays float32.
template <typename T>
Array scalar_beside(const Array &array, T value) {
    const DType dtype = array.dtype();
    const Array own = Array::scalar(value);
    if (dtype == dtype_of<T>() || dtype == DType::bool_) return own;
    if (is_float(dtype)) return own.astype(dtype);
    if (std::is_floating_point_v<T>) return own;
    const Array narrowed = own.astype(dtype);
    return narrowed.item<double>() == static_cast<double>(value) ? narrowed : own;
}

inline Array binary(const char *op, const Array &x, const Array &y) {
    NdopsArray *const inputs[] = {x.handle(), y.handle()}, *result = nullptr;
    ndops_run(op, inputs, 2, nullptr, 0, &result, 1);
    return Array::adopt(result);
}

/// libnd4j's arithmetic has the dtype of its first operand.
inline Array arithmetic(const char *op, const Array &x, const Array &y) {
    const DType common = promote(x.dtype(), y.dtype());
    return binary(op, common == x.dtype() ? x : x.astype(common), y);
}

inline const Array &update(const char *op, const Array &x, const Array &y) {
    NdopsArray *const operands[] = {x.handle(), y.handle()};
    checked(ndops_run_into(op, operands, 2, nullptr, 0, operands, 1));
    return x;
}

}  // namespace detail

#define NDOPS_OPERATOR(symbol, apply, op)                          \
    inline Array operator symbol(const Array &x, const Array &y) { \
        return detail::apply(op, x, y);                            \
    }                                                              \
    template <typename T, detail::IfNumber<T> = 0>                 \
    Array operator symbol(const Array &x, T y) {                   \
        return detail::apply(op, x, detail::scalar_beside(x, y));  \
    }                                                              \
    template <typename T, detail::IfNumber<T> = 0>                 \
    Array operator symbol(T x, const Array &y) {                   \
        return detail::apply(op, detail::scalar_beside(y, x), y);  \
    }

#define NDOPS_UPDATE(symbol, op)                                          \
    inline const Array &operator symbol(const Array &x, const Array &y) { \
        return detail::update(op, x, y);                                  \
    }                                                                     \
    template <typename T, detail::IfNumber<T> = 0>                        \
    const Array &operator symbol(const Array &x, T y) {                   \
        return detail::update(op, x, detail::scalar_beside(x, y));        \
    }

NDOPS_OPERATOR(+, arithmetic, "add")
NDOPS_OPERATOR(-, arithmetic, "subtract")
NDOPS_OPERATOR(*, arithmetic, "multiply")
NDOPS_OPERATOR(/, arithmetic, "divide")

NDOPS_OPERATOR(==, binary, "equals")
NDOPS_OPERATOR(!=, binary, "not_equals")
NDOPS_OPERATOR(<, binary, "less")
NDOPS_OPERATOR(<=, binary, "less_equal")
NDOPS_OPERATOR(>, binary, "greater")
NDOPS_OPERATOR(>=, binary, "greater_equal")

// These write in place, through views too, and keep x's dtype.
NDOPS_UPDATE(+=, "add")
NDOPS_UPDATE(-=, "subtract")
NDOPS_UPDATE(*=, "multiply")
NDOPS_UPDATE(/=, "divide")

#undef NDOPS_OPERATOR
#undef NDOPS_UPDATE

inline Array operator-(const Array &x) {
    return detail::binary("multiply", x, Array::scalar(-1).astype(x.dtype()));
}

}  // namespace ndops
