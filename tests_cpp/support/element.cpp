#include "support/element.h"

#include <ndops.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace {

// A 16-bit float: a sign bit, then the exponent, then `FractionBits` of fraction.
template <int FractionBits>
struct Half {
    static constexpr int kOne = 1 << FractionBits;
    static constexpr int kMaxExponent = 0x7FFF >> FractionBits;
    static constexpr int kBias = kMaxExponent / 2;

    uint16_t bits = 0;

    Half() = default;

    explicit Half(double value) {
        if (value == 0) return;
        const int exponent = std::ilogb(value);
        const int fraction = std::ldexp(std::abs(value), FractionBits - exponent) - kOne;
        bits = (value < 0) << 15 | (exponent + kBias) << FractionBits | fraction;
        if (static_cast<double>(*this) != value) throw std::invalid_argument("inexact half");
    }

    explicit operator double() const {
        const double sign = bits >> 15 ? -1 : 1;
        const int exponent = (bits >> FractionBits) & kMaxExponent, fraction = bits % kOne;
        if (exponent == kMaxExponent) return fraction == 0 ? sign * INFINITY : NAN;
        if (exponent == 0) return sign * std::ldexp(fraction, 1 - kBias - FractionBits);
        return sign * std::ldexp(kOne + fraction, exponent - kBias - FractionBits);
    }
};

// Calls `use` with a zero of the dtype's C++ type.
template <typename Use>
auto withType(int dtype, Use use) {
    switch (dtype) {
        case NDOPS_FLOAT16: return use(Half<10>{});
        case NDOPS_BFLOAT16: return use(Half<7>{});
        case NDOPS_FLOAT32: return use(float{});
        case NDOPS_FLOAT64: return use(double{});
        case NDOPS_INT8: return use(int8_t{});
        case NDOPS_INT16: return use(int16_t{});
        case NDOPS_INT32: return use(int32_t{});
        case NDOPS_INT64: return use(int64_t{});
        case NDOPS_BOOL:  // As a byte, so that a test sees a true that is not 1.
        case NDOPS_UINT8: return use(uint8_t{});
        case NDOPS_UINT16: return use(uint16_t{});
        case NDOPS_UINT32: return use(uint32_t{});
        case NDOPS_UINT64: return use(uint64_t{});
        default: throw std::invalid_argument("not a numeric or bool dtype");
    }
}

}  // namespace

double loadElement(int dtype, const void *address) {
    return withType(dtype, [&](auto element) {
        std::memcpy(&element, address, sizeof element);
        return static_cast<double>(element);
    });
}

void storeElement(int dtype, void *address, double value) {
    withType(dtype, [&](auto zero) {
        const auto element = static_cast<decltype(zero)>(value);
        std::memcpy(address, &element, sizeof element);
    });
}
