"""The entries of `differences` for indexing, scans, segments, selection and linear algebra."""

import numpy as np

from records.dtypes import BOOL, FLOATS, INT32, UNSIGNED

_ORDERING = "top_k nth_element scatter_max scatter_min histogram_fixed_width"
_FLOATS_ONLY = "cumsum cumprod tensormmul trace"


def refused_dtype(c):
    if not c.failure.startswith("refused: status 20"):
        return False
    if (c.is_op("where_np") and len(c.case.data) != 3) or (c.is_op("bincount") and c.dtype != INT32):
        return True
    return (c.is_op("Where where_np gather_nd") and c.dtype == BOOL) or (
        c.is_op(_FLOATS_ONLY) and c.dtype not in FLOATS
    )


def has_ties(c):
    ordered = np.sort(c.case.data[0].astype(float))
    return (ordered[..., 1:] == ordered[..., :-1]).any()


def has_nan(c):
    return c.any_input(np.isnan)


def permutes_summed_axes(c):
    count = c.axes[0]
    return count > 1 and list(c.axes[1 : count + 1]) != sorted(c.axes[1 : count + 1])


def extra_columns(case):
    """How many more columns than rows a matrix has."""
    return case.inputs[0].shape[-1] - case.inputs[0].shape[-2]


def is_wide_qr(case):
    return case.call.name == "qr" and extra_columns(case) > 0


def refused_matrices(c):
    if not c.failure.startswith("refused"):
        return False
    return (c.is_op("lu") and extra_columns(c.case) != 0) or (c.is_op("eig") and c.ours.ndim > 2) or c.is_op("sqrtm")


def is_segment_op(c, *endings):
    return "segment_" in c.entry and c.entry.endswith(endings)


def skips_a_lone_first_element(c):
    if not (c.is_op("segment_prod segment_max segment_min segment_prod_bp") and c.ours.ndim == 1):
        return False
    ids = c.case.parameters[0]
    return ids[0] != ids[1] and np.arange(c.ours.size) == (0 if c.entry.endswith("_bp") else ids[0])


def leaves_ids_unwritten(c):
    return is_segment_op(c, "_bp") and c.ours.dtype not in FLOATS and c.entry.startswith(("unsorted", "segment_sum"))


def partitions_deep_rows(case):
    return case.call.name == "dynamic_partition" and case.inputs[0].ndim > case.inputs[1].ndim + 1


def runs_out_of_boxes(case):
    if case.call.name not in ("non_max_suppression", "non_max_suppression_overlaps"):
        return False
    return case.expected[0].low.size < (case.call.arguments.i or case.inputs[2:])[0]


VALUES = [
    (
        "Means and bins of integers",
        lambda c: c.dtype not in FLOATS and (is_segment_op(c, "mean", "sqrt_n") or c.is_op("histogram")),
    ),
    ("Segments that", skips_a_lone_first_element),
    ("Segments that", lambda c: c.is_op("unsorted_segment_max") and c.dtype in UNSIGNED and c.ours == 0),
    ("`listdiff`", lambda c: c.is_op("listdiff") and c.dtype not in FLOATS and c.any_input(lambda v: abs(v) > 2**53)),
    ("Segment gradients", leaves_ids_unwritten),
    ("Segment gradients", lambda c: is_segment_op(c, "prod_bp") and c.ours.dtype in FLOATS and c.case.data[0] == 0),
    ("`dynamic_partition`", lambda c: partitions_deep_rows(c.case)),
    ("`non_max_suppression`", lambda c: runs_out_of_boxes(c.case)),
    ("Decompositions of other shapes", lambda c: refused_matrices(c) or is_wide_qr(c.case)),
    ("`lstsq`", lambda c: c.is_op("lstsq solve_ls") and (extra_columns(c.case) > 0 or bool(c.failure))),
    ("Indexing, scans and products in other dtypes", refused_dtype),
    ("`top_k` with equal", lambda c: c.is_op("top_k in_top_k") and has_ties(c)),
    ("NaN in `top_k`", lambda c: (c.is_op(_ORDERING) or is_segment_op(c, "max", "min")) and has_nan(c)),
    ("`unique` with NaN", lambda c: c.is_op("unique_with_counts listdiff") and has_nan(c)),
    ("`cumprod_bp`", lambda c: c.is_op("cumprod_bp")),
    ("`tensormmul_bp`", lambda c: c.is_op("tensormmul_bp") and permutes_summed_axes(c)),
    ("`batched_gemm`", lambda c: c.is_op("batched_gemm")),
    ("`scatter_update`", lambda c: c.is_op("scatter_update")),
]
INFERENCE = [
    ("`dynamic_partition`", partitions_deep_rows),
    ("`non_max_suppression`", runs_out_of_boxes),
    ("Decompositions of other shapes", is_wide_qr),
]
