/* The cost of one small call from C. Prints "name<TAB>median nanoseconds" lines, and fails on a wrong result. */
#define _POSIX_C_SOURCE 199309L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ndops.h"

enum { ADD_LENGTH = 16, SUM_LENGTH = 10 };
enum { SAMPLES = 201, CALLS_PER_SAMPLE = 1000 };
enum { DTYPE_FLOAT = 5, DTYPE_DOUBLE = 6 };
enum { EXTRAS_FLOAT = 1 << 13, EXTRAS_DOUBLE = 1 << 14 };
enum { PAIRWISE_ADD = 0, REDUCE_SAME_SUM = 0 };

/* Rank, dimensions, strides, extras, element-wise stride, order. */
static int64_t add_shape[] = {1, ADD_LENGTH, 1, EXTRAS_FLOAT, 1, 'c'};
static int64_t terms_shape[] = {1, SUM_LENGTH, 1, EXTRAS_DOUBLE, 1, 'c'};
static int64_t total_shape[] = {0, EXTRAS_DOUBLE, 1, 'c'};

typedef struct {
    _Alignas(64) float x[ADD_LENGTH], y[ADD_LENGTH], z[ADD_LENGTH];
    double terms[SUM_LENGTH], total;
    OpaqueDataBuffer *x_buffer, *y_buffer, *z_buffer, *terms_buffer, *total_buffer;
    OpaqueContext *add_context;
    int64_t add_hash;
} Operands;

static void set_up(Operands *o) {
    for (int i = 0; i < ADD_LENGTH; i++) {
        o->x[i] = (float)(i + 1);
        o->y[i] = 0.25f * (float)i;
    }
    for (int i = 0; i < SUM_LENGTH; i++) {
        o->terms[i] = i + 1;
    }
    o->x_buffer = dbCreateExternalDataBuffer(ADD_LENGTH, DTYPE_FLOAT, o->x, NULL);
    o->y_buffer = dbCreateExternalDataBuffer(ADD_LENGTH, DTYPE_FLOAT, o->y, NULL);
    o->z_buffer = dbCreateExternalDataBuffer(ADD_LENGTH, DTYPE_FLOAT, o->z, NULL);
    o->terms_buffer = dbCreateExternalDataBuffer(SUM_LENGTH, DTYPE_DOUBLE, o->terms, NULL);
    o->total_buffer = dbCreateExternalDataBuffer(1, DTYPE_DOUBLE, &o->total, NULL);
    o->add_hash = ndops_op_hash("add");
    o->add_context = createGraphContext(0);
    setGraphContextInputBuffer(o->add_context, 0, o->x_buffer, add_shape, NULL);
    setGraphContextInputBuffer(o->add_context, 1, o->y_buffer, add_shape, NULL);
    setGraphContextOutputBuffer(o->add_context, 0, o->z_buffer, add_shape, NULL);
}

static void tear_down(Operands *o) {
    deleteGraphContext(o->add_context);
    deleteDataBuffer(o->x_buffer);
    deleteDataBuffer(o->y_buffer);
    deleteDataBuffer(o->z_buffer);
    deleteDataBuffer(o->terms_buffer);
    deleteDataBuffer(o->total_buffer);
}

static void add_as_legacy_op(Operands *o) {
    execPairwiseTransform(NULL, PAIRWISE_ADD, o->x_buffer, add_shape, NULL, o->y_buffer, add_shape, NULL, o->z_buffer,
                          add_shape, NULL, NULL);
}

static void add_through_context(Operands *o) { execCustomOp2(NULL, o->add_hash, o->add_context); }

static void sum_as_legacy_op(Operands *o) {
    execReduceSame(NULL, REDUCE_SAME_SUM, o->terms_buffer, terms_shape, NULL, NULL, o->total_buffer, total_shape, NULL);
}

static bool add_is_right(const Operands *o) {
    for (int i = 0; i < ADD_LENGTH; i++) {
        if (o->z[i] != o->x[i] + o->y[i]) {
            return false;
        }
    }
    return true;
}

static bool sum_is_right(const Operands *o) { return o->total == SUM_LENGTH * (SUM_LENGTH + 1) / 2; }

static int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static double median_ns(void (*call)(Operands *), Operands *operands) {
    int64_t samples[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        int64_t start = now_ns();
        for (int i = 0; i < CALLS_PER_SAMPLE; i++) {
            call(operands);
        }
        samples[sample] = now_ns() - start;
    }
    qsort(samples, SAMPLES, sizeof samples[0], ascending);
    return (double)samples[SAMPLES / 2] / CALLS_PER_SAMPLE;
}

static bool measure(const char *name, void (*call)(Operands *), bool (*is_right)(const Operands *)) {
    Operands operands = {0};
    set_up(&operands);
    double nanoseconds = median_ns(call, &operands);
    const char *problem = lastErrorCode() ? lastErrorMessage() : is_right(&operands) ? NULL : "wrong result";
    if (problem) {
        fprintf(stderr, "%s: %s\n", name, problem);
    } else {
        printf("%s\t%.1f\n", name, nanoseconds);
    }
    tear_down(&operands);
    return !problem;
}

int main(void) {
    bool passed = measure("legacy_add", add_as_legacy_op, add_is_right);
    passed &= measure("context_add", add_through_context, add_is_right);
    passed &= measure("legacy_sum", sum_as_legacy_op, sum_is_right);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
