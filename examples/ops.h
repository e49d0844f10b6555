// The library's two kinds of op, each behind one short call. Both exit if the library refuses.
#pragma once

#include "array.h"

// A custom op is found by name, and takes lists of arrays and arguments:
//
//     custom_op("softmax", (Call){.in = {scores}, .out = {probabilities}, INTS(1)});
//
// An output may be one of the inputs, which makes the op work in place.
enum { MAX_OPERANDS = 5 };

typedef struct {
    Array in[MAX_OPERANDS];
    Array out[MAX_OPERANDS];
    int64_t *ints;
    int int_count;
    double *reals;
    int real_count;
    bool *flags;
    int flag_count;
} Call;

#define COUNT(type, ...) (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define INTS(...) .ints = (int64_t[]){__VA_ARGS__}, .int_count = COUNT(int64_t, __VA_ARGS__)
#define REALS(...) .reals = (double[]){__VA_ARGS__}, .real_count = COUNT(double, __VA_ARGS__)
#define FLAGS(...) .flags = (bool[]){__VA_ARGS__}, .flag_count = COUNT(bool, __VA_ARGS__)

void custom_op(const char *name, Call call);

// A legacy op is found by its number within a family. Those of the scalar family combine each
// element of a float32 array with one value.
typedef enum { DIVIDE = 3, RELU = 39, RELU_DERIVATIVE = 49 } ScalarOp;

void scalar_op(ScalarOp op, Array in, float value, Array out);

// A legacy op of another family: a reduction of the whole array.
int64_t count_nonzero(Array in);
