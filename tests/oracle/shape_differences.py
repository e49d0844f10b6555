"""The entries of `differences` for ops that create, rearrange or draw arrays."""

import numpy as np

from records.dtypes import BOOL, FLOAT32, FLOATS, INT32, INT64, INTEGERS

_FLOATS_ONLY = "eye triu matrix_band_part mirror_pad parallel_stack concat_bp reverse_bp slice_bp random_crop"
_NO_BOOL = "fill onehot split reverse_sequence"
_UNFINISHED = ("broadcastgradientargs", "split_string", "set_shape", "create_view")


def refuses_dtype(c):
    if c.is_op(_FLOATS_ONLY):
        return c.ours.dtype not in FLOATS
    return c.ours.dtype == BOOL if c.is_op(_NO_BOOL) else c.is_op("order") and c.dtype not in INTEGERS


def refuses_arguments(c):
    case, integers = c.case, c.axes
    match c.entry:
        case "eye":
            return any(each.ndim == 0 for each in case.parameters)
        case "onehot":
            return 0 in c.ours.shape
        case "diag_part":
            return len(set(case.data[0].shape)) > 1
        case "matrix_band_part":
            return any(reach >= length for reach, length in zip(integers, c.ours.shape[-2:], strict=False))
        case "tile_to_shape":
            return any(
                own not in (1, length) for own, length in zip(case.data[0].shape[::-1], integers[::-1], strict=False)
            )
        case "repeat":
            return bool(case.parameters)
        case "roll":
            return len(case.parameters) == 1 or any(each.dtype != INT32 for each in case.parameters)
        case "strided_slice":
            return len(case.parameters) == 2
    return False


def range_ends_nearer_zero(case):
    """libnd4j compares magnitudes to see whether the last step falls short of the limit."""
    if case.call.name != "range" or not case.expected[0].low.size:
        return False
    bounds = [*case.parameters, *case.call.arguments.i, *case.call.arguments.t]
    return len(bounds) > 1 and abs(bounds[1]) < abs(case.expected[0].low[-1])


def infers_a_placeholder(case):
    """libnd4j gives no shape for the pieces of strings, and for the others an input's own."""
    if case.call.name not in _UNFINISHED:
        return False
    model = case.inputs[case.call.name == "set_shape"]
    return (model.shape, model.dtype) != (case.expected[0].low.shape, case.expected[0].low.dtype)


def irregular_slice(case):
    """A negative step, an ellipsis that covers several axes before another entry, or nothing selected."""
    if not case.call.name.startswith("strided_slice"):
        return False
    _, ellipsis, _, new_axes, _, *bounds = case.call.arguments.i
    steps = bounds[len(bounds) // 3 * 2 :]
    shifts_entries = 0 < ellipsis < 1 << len(steps) - 1 and case.data[0].ndim > len(steps) - new_axes.bit_count()
    return min(steps, default=1) < 0 or shifts_entries or not case.data[-1].size


def uneven_roll(c):
    if not c.is_op("roll") or c.case.parameters:
        return False
    shift, *axes = c.case.call.arguments.i
    return shift < 0 or (not axes and c.ours.size % shift != 0)


def gradient_depends_on_x(c):
    x, gradient = c.case.data
    return x.ndim == 1 or (x == 0) | ~np.isfinite(gradient.astype(float))


def dropout_departs(c):
    if not c.is_op("dropout dropout_bp"):
        return False
    if c.case.parameters or not c.is_op("dropout_bp"):
        return bool(c.case.parameters)
    keeps_all, x = c.case.call.arguments.t[0] == 1, c.case.data[0].astype(FLOAT32)
    return keeps_all or (x == 0) | np.isclose(c.theirs.astype(float), c.ours.astype(float), 1e-6, 0, equal_nan=True)


VALUES = [
    ("`expose`", lambda c: c.is_op("expose") and "range_check" in c.failure),
    ("`randomuniform`", lambda c: c.is_op("randomuniform") and c.ours.dtype not in (*FLOATS, INT32, INT64)),
    ("`random_gamma`", lambda c: c.is_op("random_gamma") and bool(c.case.call.arguments.d)),
    ("`random_shuffle`", lambda c: c.is_op("random_shuffle")),
    ("`dropout`", dropout_departs),
    ("`alpha_dropout_bp`", lambda c: c.is_op("alpha_dropout_bp")),
    ("Dtypes of ops that move", lambda c: c.failure.startswith("refused") and refuses_dtype(c)),
    ("Arguments of ops that move", lambda c: c.failure.startswith("refused") and refuses_arguments(c)),
    ("`broadcastgradientargs`", lambda c: c.entry in _UNFINISHED),
    ("`print_variable`", lambda c: c.is_op("print_variable print_affinity")),
    ("`fill_as`", lambda c: c.is_op("fill_as") and len(c.case.data) > 1),
    ("`range`", lambda c: range_ends_nearer_zero(c.case) or (c.is_op("range") and len(c.axes) == 1)),
    ("`onehot`", lambda c: c.is_op("onehot") and c.any_input(lambda v: ~(abs(v) < 2**31))),
    ("`strided_slice`", lambda c: irregular_slice(c.case)),
    ("`roll`", uneven_roll),
    ("`triu_bp`", lambda c: c.is_op("triu_bp") and gradient_depends_on_x(c)),
    ("`matrix_band_part`", lambda c: c.is_op("matrix_band_part") and "out of array" in c.failure),
]

INFERENCE = [
    ("`broadcastgradientargs`", infers_a_placeholder),
    ("`fill` and `lin_space`", lambda case: case.call.name == "fill" and bool(case.call.arguments.d)),
    ("`range`", range_ends_nearer_zero),
    ("`strided_slice`", irregular_slice),
]
