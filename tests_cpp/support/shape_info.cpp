#include "support/shape_info.h"

#include <ndops.h>

#include <stdexcept>

namespace {

struct DtypeFacts {
    int64_t bits, size;
};

DtypeFacts factsOf(int dtype) {
    constexpr int64_t kUnsigned = 1 << 23;
    switch (dtype) {
        case NDOPS_BFLOAT16: return {1 << 11, 2};
        case NDOPS_FLOAT16: return {1 << 12, 2};
        case NDOPS_FLOAT32: return {1 << 13, 4};
        case NDOPS_FLOAT64: return {1 << 14, 8};
        case NDOPS_INT8: return {1 << 15, 1};
        case NDOPS_INT16: return {1 << 16, 2};
        case NDOPS_INT32: return {1 << 17, 4};
        case NDOPS_INT64: return {1 << 18, 8};
        case NDOPS_UINT8: return {1 << 15 | kUnsigned, 1};
        case NDOPS_UINT16: return {1 << 16 | kUnsigned, 2};
        case NDOPS_UINT32: return {1 << 17 | kUnsigned, 4};
        case NDOPS_UINT64: return {1 << 18 | kUnsigned, 8};
        case NDOPS_BOOL: return {1 << 19, 1};
        case NDOPS_UTF8: return {1 << 20, 1};
        default: throw std::invalid_argument("no such dtype");
    }
}

int64_t rankOf(const int64_t *info) {
    if (info == nullptr) throw std::invalid_argument("null shape info");
    return info[0];
}

}  // namespace

int64_t dtypeBits(int dtype) {
    return factsOf(dtype).bits;
}

int64_t dtypeSize(int dtype) {
    return factsOf(dtype).size;
}

int64_t lengthOf(const Shape &shape) {
    int64_t length = 1;
    for (int64_t dimension : shape) length *= dimension;
    return length;
}

Strides denseStrides(const Shape &shape, char order) {
    Strides strides(shape.size());
    int64_t stride = lengthOf(shape) == 0 ? 0 : 1;
    for (size_t i = 0; i < shape.size(); i++) {
        const size_t axis = order == 'c' ? shape.size() - 1 - i : i;
        strides[axis] = stride;
        stride *= shape[axis];
    }
    return strides;
}

Words shapeInfo(int dtype, const Shape &shape, const Strides &strides, char order) {
    const bool empty = lengthOf(shape) == 0;
    const bool dense = !empty && strides == denseStrides(shape, order);
    Words words = {static_cast<int64_t>(shape.size())};
    words.insert(words.end(), shape.begin(), shape.end());
    words.insert(words.end(), strides.begin(), strides.end());
    words.insert(words.end(), {dtypeBits(dtype) | (empty ? kEmptyBit : 0), dense ? 1 : 0, order});
    return words;
}

Words wordsOf(const void *info) {
    const auto *words = static_cast<const int64_t *>(info);
    return Words(words, words + 2 * rankOf(words) + 4);
}

Shape shapeOf(const int64_t *info) {
    const int64_t rank = rankOf(info);
    return Shape(info + 1, info + 1 + rank);
}

Strides stridesOf(const int64_t *info) {
    const int64_t rank = rankOf(info);
    return Strides(info + 1 + rank, info + 1 + 2 * rank);
}

int64_t extrasOf(const int64_t *info) {
    return info[2 * rankOf(info) + 1];
}

std::vector<MalformedShapeInfo> malformedShapeInfos() {
    const int64_t float32 = dtypeBits(NDOPS_FLOAT32), huge = int64_t{1} << 62;
    return {
        {shapeInfo(NDOPS_FLOAT32, Shape(33, 1), Strides(33, 1)), "33"},
        {{-4, float32, 1, 'c'}, "-4"},
        {{2, 2, -3, 3, 1, float32, 1, 'c'}, "-3"},
        {{2, huge, 8, 0, 0, float32, 0, 'c'}, std::to_string(huge)},     // The length overflows.
        {{2, 2, 3, huge, huge, float32, 0, 'c'}, std::to_string(huge)},  // An offset overflows.
        {{2, 2, 3, 3, 1, 0, 1, 'c'}, "dtype"},
    };
}
