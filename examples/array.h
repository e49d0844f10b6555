// Arrays as the library sees them: a data buffer, and a shape info that describes it.
#pragma once

#include <ndops.h>

typedef struct {
    OpaqueDataBuffer *buffer;
    const int64_t *shape_info;  // Interned by the library, so never freed.
} Array;

// New arrays, zeroed and in row-major order. `dtype` is one of the NDOPS_* codes.
Array new_scalar(int dtype);
Array new_vector(int dtype, int64_t length);
Array new_matrix(int dtype, int64_t rows, int64_t columns);

// A new array of zeros with the shape of a float32 one.
Array zeros_like(Array array);

// A view of `count` rows of a float32 matrix that is not itself a view. Free it like any array.
Array view_rows(Array matrix, int64_t first, int64_t count);

void free_array(Array array);

int64_t axis_length(Array array, int axis);
void *elements(Array array);
