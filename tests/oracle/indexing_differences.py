"""The entries of `differences` for indexing, scans, segments, selection and linear algebra."""

import numpy as np

from records.dtypes import BOOL, FLOATS

_FLOATS_ONLY = "cumsum cumprod tensormmul trace"


def refused_dtype(c):
    if not c.failure.startswith("refused: status 20"):
        return False
    if c.is_op("where_np") and len(c.case.data) != 3:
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


VALUES = [
    ("Decompositions of other shapes", lambda c: refused_matrices(c) or is_wide_qr(c.case)),
    ("`lstsq`", lambda c: c.is_op("lstsq solve_ls") and extra_columns(c.case) > 0),
    ("Indexing, scans and products in other dtypes", refused_dtype),
    ("`top_k` with equal", lambda c: c.is_op("top_k in_top_k") and has_ties(c)),
    ("NaN in `top_k`", lambda c: c.is_op("top_k nth_element scatter_max scatter_min") and has_nan(c)),
    ("`unique` with NaN", lambda c: c.is_op("unique_with_counts") and has_nan(c)),
    ("`cumprod_bp`", lambda c: c.is_op("cumprod_bp")),
    ("`tensormmul_bp`", lambda c: c.is_op("tensormmul_bp") and permutes_summed_axes(c)),
    ("`batched_gemm`", lambda c: c.is_op("batched_gemm")),
    ("`scatter_update`", lambda c: c.is_op("scatter_update")),
]
INFERENCE = [("Decompositions of other shapes", is_wide_qr)]
