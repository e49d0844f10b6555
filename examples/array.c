#include "array.h"

#include <stddef.h>

#include "fail.h"

// A shape info begins with the rank, then the length of each axis.
static int64_t rank_of(Array array) {
    return array.shape_info[0];
}

static const int64_t *shape_info(int dtype, int rank, int64_t *shape, int64_t *strides) {
    const int64_t element_stride = 1;
    const bool empty = false;
    OpaqueConstantShapeBuffer *handle =
        shapeBuffer(rank, shape, strides, dtype, 'c', element_stride, empty);
    check_library();
    const int64_t *words = getConstantShapeBufferPrimary(handle);
    deleteConstantShapeBuffer(handle);  // The words outlive their handle.
    return words;
}

static const int64_t *matrix_info(int dtype, int64_t rows, int64_t columns) {
    return shape_info(dtype, 2, (int64_t[]){rows, columns}, (int64_t[]){columns, 1});
}

static OpaqueDataBuffer *allocate(int dtype, int64_t length) {
    OpaqueDataBuffer *buffer = allocateDataBuffer(length, dtype, false);
    check_library();
    return buffer;
}

Array new_scalar(int dtype) {
    return (Array){allocate(dtype, 1), shape_info(dtype, 0, NULL, NULL)};
}

Array new_vector(int dtype, int64_t length) {
    return (Array){allocate(dtype, length), shape_info(dtype, 1, &length, (int64_t[]){1})};
}

Array new_matrix(int dtype, int64_t rows, int64_t columns) {
    return (Array){allocate(dtype, rows * columns), matrix_info(dtype, rows, columns)};
}

Array zeros_like(Array array) {
    int64_t length = 1;
    for (int axis = 0; axis < rank_of(array); axis++) length *= axis_length(array, axis);
    return (Array){allocate(NDOPS_FLOAT32, length), array.shape_info};
}

Array view_rows(Array matrix, int64_t first, int64_t count) {
    const int64_t columns = axis_length(matrix, 1);
    // Unlike the other buffer functions, dbCreateView counts bytes.
    const int64_t row_bytes = columns * (int64_t)sizeof(float);
    OpaqueDataBuffer *view = dbCreateView(matrix.buffer, count * row_bytes, first * row_bytes);
    check_library();
    return (Array){view, matrix_info(NDOPS_FLOAT32, count, columns)};
}

void free_array(Array array) {
    deleteDataBuffer(array.buffer);
}

int64_t axis_length(Array array, int axis) {
    return array.shape_info[1 + axis];
}

void *elements(Array array) {
    return dbPrimaryBuffer(array.buffer);
}
