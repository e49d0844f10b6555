// Arrays of UTF-8 strings. For n strings, the memory holds n + 1 byte offsets, and then the bytes.
#pragma once

#include <cstring>

#include "array.hpp"

namespace ndops {

/// A vector of strings.
inline Array from_strings(const std::vector<std::string> &strings) {
    std::vector<int64_t> offsets = {0};
    std::string text;
    for (const std::string &string : strings) {
        offsets.push_back(static_cast<int64_t>((text += string).size()));
    }
    text.insert(0, reinterpret_cast<const char *>(offsets.data()),
                offsets.size() * sizeof(int64_t));

    const Array bytes = Array::vector(std::vector<uint8_t>(text.begin(), text.end()));
    const std::unique_ptr<OpaqueDataBuffer, void (*)(OpaqueDataBuffer *)> buffer(
        detail::checked(ndops_array_to_buffer(bytes.handle())), deleteDataBuffer);
    constexpr int64_t utf8_flag = 1 << 20;
    const int64_t shape_info[] = {1, static_cast<int64_t>(strings.size()), 1, utf8_flag, 1, 'c'};
    return Array::adopt(ndops_array_from_buffer(buffer.get(), shape_info));
}

/// The strings, in memory order.
inline std::vector<std::string> to_strings(const Array &array) {
    if (array.dtype() != DType::utf8) {
        throw Error("the array has dtype " + to_string(array.dtype()) + ", not utf8");
    }
    const auto *memory = static_cast<const char *>(ndops_array_data(array.handle()));
    std::vector<std::string> strings(static_cast<size_t>(array.size()));
    for (size_t index = 0; index < strings.size(); index++) {
        const char *text = memory + (strings.size() + 1) * sizeof(int64_t);
        int64_t ends[2];
        std::memcpy(ends, memory + index * sizeof(int64_t), sizeof ends);
        strings[index].assign(text + ends[0], text + ends[1]);
    }
    return strings;
}

}  // namespace ndops
