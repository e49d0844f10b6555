// Shape infos, written and read without the library's help.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

using Shape = std::vector<int64_t>;
using Strides = std::vector<int64_t>;
using Words = std::vector<int64_t>;

constexpr int64_t kEmptyBit = 1 << 3;

// The bits that stand for a dtype in a shape info's `extras` word.
int64_t dtypeBits(int dtype);
int64_t dtypeSize(int dtype);

int64_t lengthOf(const Shape &shape);
Strides denseStrides(const Shape &shape, char order = 'c');

// The words of a shape info: rank, shape, strides, extras, ews and order.
Words shapeInfo(int dtype, const Shape &shape, const Strides &strides, char order = 'c');

// These read a shape info, and throw if it is null.
Words wordsOf(const void *info);
Shape shapeOf(const int64_t *info);
Strides stridesOf(const int64_t *info);
int64_t extrasOf(const int64_t *info);

struct MalformedShapeInfo {
    Words words;
    std::string culprit;  // What the error message must mention.
};

// One shape info for each way of being malformed.
std::vector<MalformedShapeInfo> malformedShapeInfos();
