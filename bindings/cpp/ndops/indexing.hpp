// Shapes, and Python's rules for positions along an axis.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "error.hpp"

namespace ndops {

using Shape = std::vector<int64_t>;
using Strides = std::vector<int64_t>;

enum class Order : char { c = 'c', f = 'f' };

/// Python's start:stop:step. A negative end counts from the back, and std::nullopt leaves it open.
struct Slice {
    std::optional<int64_t> start, stop;
    int64_t step;

    constexpr Slice(std::optional<int64_t> from, std::optional<int64_t> to, int64_t by = 1)
        : start(from), stop(to), step(by) {}
};

/// The whole of an axis.
inline constexpr Slice all{std::nullopt, std::nullopt};

/// The whole of an axis, backwards.
inline constexpr Slice reversed{std::nullopt, std::nullopt, -1};

namespace detail {

/// One of `count` places, counted from the back if negative.
inline int64_t resolve(const char *what, int64_t index, int64_t count) {
    if (index < -count || index >= count) {
        throw Error(std::string(what) + ' ' + std::to_string(index) +
                    " is out of range; there are " + std::to_string(count));
    }
    return index < 0 ? index + count : index;
}

struct Span {
    int64_t first, count;
};

inline Span resolve(const Slice &slice, int64_t length) {
    if (slice.step == 0) throw Error("a slice's step is 0; it must be positive or negative");
    const bool forwards = slice.step > 0;
    const int64_t low = forwards ? 0 : -1, high = low + length;
    const auto end = [&](std::optional<int64_t> given, int64_t open) {
        return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : open;
    };
    const int64_t start = end(slice.start, forwards ? low : high);
    const int64_t stop = end(slice.stop, forwards ? high : low);
    if (forwards ? start >= stop : start <= stop) return {0, 0};
    return {start, (stop - start + (forwards ? -1 : 1)) / slice.step + 1};
}

}  // namespace detail
}  // namespace ndops
