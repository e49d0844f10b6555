#include "support/array.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

#include "support/element.h"

namespace {

Buffer checked(OpaqueDataBuffer *buffer) {
    if (buffer == nullptr) throw std::runtime_error(lastErrorMessage());
    return Buffer(buffer);
}

}  // namespace

Array::Array(int dtype, Buffer buffer, Words info)
    : dtype_(dtype), buffer_(std::move(buffer)), info_(std::move(info)) {}

Array Array::zeros(int dtype, const Shape &shape, char order) {
    return Array(dtype, checked(allocateDataBuffer(lengthOf(shape), dtype, false)),
                 shapeInfo(dtype, shape, denseStrides(shape, order), order));
}

Array Array::of(int dtype, const Shape &shape, const Values &values, char order) {
    Array array = zeros(dtype, shape, order);
    array.assign(values);
    return array;
}

Array Array::scalar(int dtype, double value) {
    return of(dtype, {}, {value});
}

Array Array::vector(int dtype, const Values &values) {
    return of(dtype, {static_cast<int64_t>(values.size())}, values);
}

Array Array::full(int dtype, const Shape &shape, double value) {
    return repeating(dtype, shape, {value});
}

Array Array::repeating(int dtype, const Shape &shape, const Values &pattern) {
    Array array = zeros(dtype, shape);
    auto *bytes = static_cast<char *>(array.data());
    const int64_t size = dtypeSize(dtype), total = lengthOf(shape) * size;
    int64_t filled = 0;
    for (size_t i = 0; i < pattern.size() && filled < total; i++, filled += size) {
        storeElement(dtype, bytes + filled, pattern[i]);
    }
    for (; filled < total; filled *= 2) {
        std::memcpy(bytes + filled, bytes, std::min(filled, total - filled));
    }
    return array;
}

Array Array::counting(int dtype, const Shape &shape, char order) {
    return of(dtype, shape, tabulate(lengthOf(shape), [](int64_t i) { return i + 1; }), order);
}

Array Array::random(int dtype, const Shape &shape, unsigned seed) {
    std::mt19937 bits(seed);
    const auto draw = [&](int64_t) { return bits() * 0x1p-31 - 1; };
    return of(dtype, shape, tabulate(lengthOf(shape), draw));
}

Array Array::strings(const Shape &shape, const Strings &strings) {
    Words offsets = {0};
    std::string text;
    for (const std::string &string : strings) {
        text += string;
        offsets.push_back(text.size());
    }
    text.insert(0, reinterpret_cast<char *>(offsets.data()), offsets.size() * sizeof(int64_t));
    Array array(NDOPS_UTF8, checked(allocateDataBuffer(text.size(), NDOPS_INT8, false)),
                shapeInfo(NDOPS_UTF8, shape, denseStrides(shape)));
    std::memcpy(array.data(), text.data(), text.size());
    return array;
}

Array Array::view(const Shape &shape, const Strides &strides, int64_t offset) const {
    int64_t span = 1;
    for (size_t axis = 0; axis < shape.size(); axis++) {
        span += (shape[axis] - 1) * std::max<int64_t>(strides[axis], 0);
    }
    const int64_t size = dtypeSize(dtype_);
    return Array(dtype_, checked(dbCreateView(buffer(), span * size, offset * size)),
                 shapeInfo(dtype_, shape, strides));
}

std::vector<char *> Array::addresses() const {
    const Shape dimensions = shape();
    const Strides strides = stridesOf(info());
    const int64_t size = dtypeSize(dtype_);
    std::vector<char *> result = {static_cast<char *>(data())};
    for (size_t axis = 0; axis < dimensions.size(); axis++) {
        std::vector<char *> widened;
        for (char *start : result) {
            for (int64_t i = 0; i < dimensions[axis]; i++) {
                widened.push_back(start + i * strides[axis] * size);
            }
        }
        result = std::move(widened);
    }
    return result;
}

Values Array::values() const {
    Values result;
    for (const char *address : addresses()) result.push_back(loadElement(dtype_, address));
    return result;
}

double Array::value() const {
    if (lengthOf(shape()) != 1) throw std::invalid_argument("not a one-element array");
    return loadElement(dtype_, data());
}

Strings Array::strings() const {
    const int64_t count = lengthOf(shape());
    const auto *offsets = static_cast<const int64_t *>(data());
    const auto *text = reinterpret_cast<const char *>(offsets + count + 1);
    Strings result;
    for (int64_t i = 0; i < count; i++)
        result.emplace_back(text + offsets[i], text + offsets[i + 1]);
    return result;
}

std::string Array::bytes() const {
    return std::string(static_cast<const char *>(data()), lengthOf(shape()) * dtypeSize(dtype_));
}

void Array::assign(const Values &values) const {
    const std::vector<char *> targets = addresses();
    if (targets.size() != values.size()) throw std::invalid_argument("wrong number of values");
    for (size_t i = 0; i < values.size(); i++) storeElement(dtype_, targets[i], values[i]);
}

Array floats(const Shape &shape, const Values &values) {
    return Array::of(NDOPS_FLOAT32, shape, values);
}

Array axes(const Values &list) {
    return Array::vector(NDOPS_INT32, list);
}

Values tabulate(int64_t count, const std::function<double(int64_t)> &formula) {
    Values values;
    for (int64_t i = 0; i < count; i++) values.push_back(formula(i));
    return values;
}

Values referenceProduct(const Array &a, const Array &b) {
    const int64_t rows = a.shape()[0], depth = a.shape()[1], columns = b.shape()[1];
    const Values left = a.values(), right = b.values();
    return tabulate(rows * columns, [&](int64_t i) {
        double sum = 0;
        for (int64_t k = 0; k < depth; k++) {
            sum += left[i / columns * depth + k] * right[k * columns + i % columns];
        }
        return sum;
    });
}
