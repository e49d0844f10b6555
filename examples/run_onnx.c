// Runs an ONNX model on an npy file for each of its inputs, in order.
//
//     run_onnx MODEL.onnx INPUT.npy...
//
// The outputs are written to output0.npy and so on, in the current folder.

#include <inttypes.h>
#include <ndops.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void stop(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void check_library(void) {
    if (lastErrorCode() != 0) stop(lastErrorMessage());
}

static NdopsArray **new_list(int count) {
    NdopsArray **arrays = calloc((size_t)count, sizeof *arrays);
    if (arrays == NULL && count > 0) stop("out of memory");
    return arrays;
}

static void delete_list(NdopsArray **arrays, int count) {
    for (int i = 0; i < count; i++) ndops_array_delete(arrays[i]);
    free(arrays);
}

static NdopsCompiledGraph *load_model(const char *path) {
    NdopsGraph *graph = ndops_graph_load_onnx(path);
    check_library();
    NdopsCompiledGraph *model = ndops_graph_compile(graph);
    check_library();
    ndops_graph_delete(graph);
    return model;
}

static void save_output(int index, const NdopsArray *output) {
    char path[32];
    snprintf(path, sizeof path, "output%d.npy", index);
    ndops_npy_save(path, output);
    check_library();

    printf("%s: %s [", path, ndops_dtype_name(ndops_array_dtype(output)));
    for (int axis = 0; axis < ndops_array_rank(output); axis++) {
        printf("%s%" PRId64, axis > 0 ? ", " : "", ndops_array_dims(output)[axis]);
    }
    puts("]");
}

int main(int argc, char **argv) {
    if (argc < 2) stop("usage: run_onnx MODEL.onnx INPUT.npy...");
    NdopsCompiledGraph *model = load_model(argv[1]);

    const int input_count = argc - 2;
    NdopsArray **inputs = new_list(input_count);
    for (int i = 0; i < input_count; i++) {
        inputs[i] = ndops_npy_load(argv[2 + i]);
        check_library();
    }

    // Given no room for them, a run only counts the outputs.
    const int output_count = ndops_graph_run(model, NULL, 0, NULL, 0);
    NdopsArray **outputs = new_list(output_count);
    ndops_graph_run(model, (const NdopsArray *const *)inputs, input_count, outputs, output_count);
    check_library();
    for (int i = 0; i < output_count; i++) save_output(i, outputs[i]);

    delete_list(outputs, output_count);
    delete_list(inputs, input_count);
    ndops_graph_delete_compiled(model);
}
