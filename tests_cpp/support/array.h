#pragma once

#include <ndops.h>

#include <functional>
#include <string>
#include <vector>

#include "support/handles.h"
#include "support/shape_info.h"

// Elements in row-major order, whatever the array's dtype and layout.
using Values = std::vector<double>;
using Strings = std::vector<std::string>;

// An array as the ABI takes it. Tests of bad input fill one in by hand.
struct Operand {
    OpaqueDataBuffer *buffer;
    const int64_t *info;
};

// Stands in for `extraPointers` and device pointers, which callers may leave as junk. A library
// that read it would crash.
template <typename T>
T *junk() {
    return reinterpret_cast<T *>(uintptr_t{8});
}

// A data buffer and its shape info.
class Array {
  public:
    Array(int dtype, Buffer buffer, Words info);

    static Array zeros(int dtype, const Shape &shape, char order = 'c');
    static Array of(int dtype, const Shape &shape, const Values &values, char order = 'c');
    static Array scalar(int dtype, double value = 0);
    static Array vector(int dtype, const Values &values);
    static Array full(int dtype, const Shape &shape, double value);
    // `pattern`, over and over. Fast enough for very large arrays.
    static Array repeating(int dtype, const Shape &shape, const Values &pattern);
    // 1, 2, 3 and so on.
    static Array counting(int dtype, const Shape &shape, char order = 'c');
    // Uniform in [-1, 1).
    static Array random(int dtype, const Shape &shape, unsigned seed);
    // UTF-8, in a buffer of int8 just large enough, as ND4J allocates it.
    static Array strings(const Shape &shape, const Strings &strings);

    // Shares the storage. `offset` counts elements from the storage's start.
    Array view(const Shape &shape, const Strides &strides, int64_t offset = 0) const;

    operator Operand() const { return {buffer(), info()}; }
    OpaqueDataBuffer *buffer() const { return buffer_.get(); }
    int64_t *info() const { return const_cast<int64_t *>(info_.data()); }
    void *data() const { return dbPrimaryBuffer(buffer()); }
    Shape shape() const { return shapeOf(info()); }

    Values values() const;
    // The only element.
    double value() const;
    Strings strings() const;
    // The memory of a dense array, for comparing bit by bit.
    std::string bytes() const;
    void assign(const Values &values) const;

  private:
    std::vector<char *> addresses() const;

    int dtype_;
    Buffer buffer_;
    Words info_;
};

Array floats(const Shape &shape, const Values &values);

// A list of axes for a legacy op.
Array axes(const Values &list);

// formula(0), formula(1) and so on: expected values, computed without the library.
Values tabulate(int64_t count, const std::function<double(int64_t)> &formula);

// The product of two matrices by the textbook loop, in double precision.
Values referenceProduct(const Array &a, const Array &b);
