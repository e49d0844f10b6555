#include "int8.h"

#include "ops.h"

// Gives a scale and an offset for each range that the two reductions find.
static void span(Array reals, Call reduction, Array scales, Array offsets) {
    const Array minima = zeros_like(scales), maxima = zeros_like(scales);
    reduction.in[0] = reals;
    reduction.out[0] = minima;
    custom_op("reduce_min", reduction);
    reduction.out[0] = maxima;
    custom_op("reduce_max", reduction);
    custom_op("choose_quantization", (Call){.in = {minima, maxima}, .out = {scales, offsets}});
    free_array(minima);
    free_array(maxima);
}

Coding choose_coding(Array samples) {
    const Array scale = new_scalar(NDOPS_FLOAT32), offset = new_scalar(NDOPS_INT32);
    span(samples, (Call){INTS(0, 1)}, scale, offset);
    const Coding coding = {*(float *)elements(scale), *(int32_t *)elements(offset)};
    free_array(scale);
    free_array(offset);
    return coding;
}

Array quantise(Array reals, Coding coding) {
    const Array codes = new_matrix(NDOPS_INT8, axis_length(reals, 0), axis_length(reals, 1));
    custom_op("quantize", (Call){.in = {reals}, .out = {codes}, REALS(coding.scale, coding.offset)});
    return codes;
}

Array apply_in_int8(Array codes, Coding in, Array weights, Array bias, Coding out) {
    // Each output's column of weights gets a coding of its own.
    const int64_t outputs = axis_length(weights, 1);
    const Array scales = new_vector(NDOPS_FLOAT32, outputs);
    const Array offsets = new_vector(NDOPS_INT32, outputs);
    const Array coded = new_matrix(NDOPS_INT8, axis_length(weights, 0), outputs);
    span(weights, (Call){INTS(0)}, scales, offsets);
    custom_op("quantize", (Call){.in = {weights, scales, offsets}, .out = {coded}, INTS(1)});

    // The two vectors take the place of the weights' scale and offset, which come second.
    const Array result = new_matrix(NDOPS_INT8, axis_length(codes, 0), outputs);
    custom_op("quantized_matmul", (Call){.in = {codes, coded, bias, scales, offsets},
                                         .out = {result},
                                         REALS(in.scale, in.offset, 1, 0, out.scale, out.offset)});
    free_array(scales);
    free_array(offsets);
    free_array(coded);
    return result;
}
