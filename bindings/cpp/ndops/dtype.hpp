#pragma once

#include <string>
#include <type_traits>

#include "error.hpp"

namespace ndops {

enum class DType : int {
    bool_ = NDOPS_BOOL,
    int8 = NDOPS_INT8,
    int16 = NDOPS_INT16,
    int32 = NDOPS_INT32,
    int64 = NDOPS_INT64,
    uint8 = NDOPS_UINT8,
    uint16 = NDOPS_UINT16,
    uint32 = NDOPS_UINT32,
    uint64 = NDOPS_UINT64,
    float16 = NDOPS_FLOAT16,
    bfloat16 = NDOPS_BFLOAT16,
    float32 = NDOPS_FLOAT32,
    float64 = NDOPS_FLOAT64,
    utf8 = NDOPS_UTF8,
    utf16 = NDOPS_UTF16,
    utf32 = NDOPS_UTF32,
};

/// The dtype of a C++ type. The half types have none: convert with Array::astype().
template <typename Element>
constexpr DType dtype_of() {
    using T = std::remove_cv_t<Element>;
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "an element is a bool, an integer, a float or a double");
    constexpr bool is_signed = std::is_signed_v<T>;
    if (std::is_same_v<T, bool>) return DType::bool_;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
    if (sizeof(T) == 1) return is_signed ? DType::int8 : DType::uint8;
    if (sizeof(T) == 2) return is_signed ? DType::int16 : DType::uint16;
    if (sizeof(T) == 4) return is_signed ? DType::int32 : DType::uint32;
    return is_signed ? DType::int64 : DType::uint64;
}

constexpr bool is_float(DType dtype) {
    return dtype == DType::float16 || dtype == DType::bfloat16 || dtype == DType::float32 ||
           dtype == DType::float64;
}

constexpr bool is_string(DType dtype) {
    return dtype == DType::utf8 || dtype == DType::utf16 || dtype == DType::utf32;
}

/// Such as "float32".
inline std::string to_string(DType dtype) {
    return detail::checked(ndops_dtype_name(static_cast<int>(dtype)));
}

/// The dtype that NumPy gives to arithmetic on these two.
inline DType promote(DType first, DType second) {
    const int code = ndops_dtype_promote(static_cast<int>(first), static_cast<int>(second));
    if (code == 0) throw Error(lastErrorMessage());
    return static_cast<DType>(code);
}

namespace detail {

template <typename T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T>, int>;

}  // namespace detail
}  // namespace ndops
