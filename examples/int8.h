// A trained fully connected layer, run in 8-bit integers.
#pragma once

#include "array.h"

// A code stands for the real number  scale · (code - offset).
typedef struct {
    double scale, offset;
} Coding;

// The coding with which int8 spans the values of a float32 array.
Coding choose_coding(Array samples);

// A new int8 matrix.
Array quantise(Array reals, Coding coding);

// A new int8 matrix:  codes · weights + bias,  where the weights and the bias are float32.
Array apply_in_int8(Array codes, Coding in, Array weights, Array bias, Coding out);
