// Arrays that the library owns, through the C functions alone.
#pragma once

#include <ndops.h>

#include <algorithm>

#include "support/array.h"

using Owned = std::unique_ptr<NdopsArray, DeleteWith<ndops_array_delete>>;
using Inputs = std::vector<const NdopsArray *>;
using NamedArguments = std::vector<NdopsArgument>;

template <typename List>
int countOf(const List &list) {
    return static_cast<int>(list.size());
}

inline NdopsArgument integer(const char *name, int64_t value) {
    return {name, value, 0, nullptr, 0};
}

inline NdopsArgument real(const char *name, double value) {
    return {name, 0, value, nullptr, 0};
}

// Points into `values`.
inline NdopsArgument list(const char *name, const std::vector<int64_t> &values) {
    return {name, 0, 0, values.data(), countOf(values)};
}

// Shares the memory.
inline Owned owned(const Array &array) {
    return Owned(ndops_array_from_buffer(array.buffer(), array.info()));
}

// Shares the memory.
inline Array plain(const Owned &array) {
    return {ndops_array_dtype(array.get()), Buffer(ndops_array_to_buffer(array.get())),
            wordsOf(ndops_array_shape_info(array.get()))};
}

// The results; none if the call is refused.
inline std::vector<Owned> evaluate(const char *op, const Inputs &inputs,
                                   const NamedArguments &arguments = {}) {
    NdopsArray *results[8];
    const int count = ndops_run(op, inputs.data(), countOf(inputs), arguments.data(),
                                countOf(arguments), results, 8);
    return std::vector<Owned>(results, results + std::max(count, 0));
}

inline int runInto(const char *op, const Inputs &inputs, const std::vector<NdopsArray *> &outputs,
                   const NamedArguments &arguments = {}) {
    return ndops_run_into(op, inputs.data(), countOf(inputs), arguments.data(), countOf(arguments),
                          outputs.data(), countOf(outputs));
}
