#pragma once

#include <iomanip>
#include <ostream>
#include <sstream>

#include "array.hpp"
#include "strings.hpp"

namespace ndops {
namespace detail {

/// Lays an array out as NumPy does: nested brackets, aligned columns, and only the edges if large.
class Printer {
  public:
    Printer(const std::ostream &format, const Array &array)
        : format_(format), abridged_(array.size() > most_in_full) {
        // The first pass finds the widest element.
        std::ostringstream discarded;
        print(discarded, array);
    }

    void print(std::ostream &out, const Array &array, size_t depth = 0) {
        if (array.rank() == 0) {
            const std::string text = element(array);
            width_ = std::max(width_, text.size());
            out << std::string(width_ - text.size(), ' ') << text;
            return;
        }
        const auto breaks = static_cast<size_t>(array.rank() - 1);
        const std::string separator =
            ',' + std::string(breaks, '\n') + std::string(breaks > 0 ? depth + 1 : 1, ' ');
        const int64_t length = array.size(0);
        out << '[';
        for (int64_t position = 0; position < length; position++) {
            if (position > 0) out << separator;
            if (abridged_ && position == edge && length > 2 * edge) {
                out << "..." << separator;
                position = length - edge;
            }
            print(out, array[position], depth + 1);
        }
        out << ']';
    }

  private:
    static constexpr int64_t most_in_full = 1000, edge = 3;

    std::string element(const Array &scalar) const {
        std::ostringstream text;
        text.flags(format_.flags() | std::ios::boolalpha);
        text.precision(format_.precision());
        if (is_float(scalar.dtype())) {
            text << scalar.item<double>();
        } else if (scalar.dtype() == DType::bool_) {
            text << scalar.item<bool>();
        } else if (scalar.dtype() == DType::uint64) {
            text << scalar.item<uint64_t>();
        } else {
            text << scalar.item<int64_t>();
        }
        return text.str();
    }

    const std::ostream &format_;
    bool abridged_;
    size_t width_ = 0;
};

}  // namespace detail

inline std::ostream &operator<<(std::ostream &out, DType dtype) {
    return out << to_string(dtype);
}

/// Numbers follow the stream's precision and flags. Strings are listed flat.
inline std::ostream &operator<<(std::ostream &out, const Array &array) {
    if (array.size() == 0) return out << "[]";
    if (is_string(array.dtype())) {
        const char *before = "[";
        for (const std::string &string : to_strings(array)) {
            out << std::exchange(before, ", ") << std::quoted(string);
        }
        return out << ']';
    }
    detail::Printer(out, array).print(out, array);
    return out;
}

}  // namespace ndops
