#include "ops.h"

#include <stddef.h>

#include "fail.h"

// The NULL arguments below are for GPU builds of the ABI: a CPU build never reads them.

void custom_op(const char *name, Call call) {
    OpaqueContext *context = createGraphContext(0);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Array in = call.in[i], out = call.out[i];
        if (in.buffer) {
            setGraphContextInputBuffer(context, i, in.buffer, (void *)in.shape_info, NULL);
        }
        if (out.buffer) {
            setGraphContextOutputBuffer(context, i, out.buffer, (void *)out.shape_info, NULL);
        }
    }
    setGraphContextIArguments(context, call.ints, call.int_count);
    setGraphContextTArguments(context, call.reals, call.real_count);
    setGraphContextBArguments(context, call.flags, call.flag_count);
    check_library();

    execCustomOp2(NULL, ndops_op_hash(name), context);
    check_library();
    deleteGraphContext(context);
}

void scalar_op(ScalarOp op, Array in, float value, Array out) {
    const Array scalar = new_scalar(NDOPS_FLOAT32);
    *(float *)elements(scalar) = value;
    execScalar(NULL, op, in.buffer, in.shape_info, NULL, out.buffer, out.shape_info, NULL,
               scalar.buffer, scalar.shape_info, NULL, NULL);
    check_library();
    free_array(scalar);
}

int64_t count_nonzero(Array in) {
    enum { COUNT_NONZERO = 0 };
    const Array out = new_scalar(NDOPS_INT64);
    execReduceLong(NULL, COUNT_NONZERO, in.buffer, in.shape_info, NULL, NULL, out.buffer,
                   out.shape_info, NULL);
    check_library();
    const int64_t count = *(const int64_t *)elements(out);
    free_array(out);
    return count;
}
