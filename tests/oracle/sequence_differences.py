"""The entries of `differences` for the recurrent layers, CTC and embeddings."""

import numpy as np

from records.ctc import log_softmax
from records.dtypes import BOOL, FLOAT64, HALVES

_LSTM_LAYERS = "lstmLayer lstmLayer_bp lstmLayerCell lstmLayerCellBp"


def has_raw_logits(c):
    logits = c.case.data[1]
    return logits.dtype in HALVES or not np.allclose(log_softmax(logits), logits, atol=1e-5)


def lies_beyond_a_labelling(c):
    """The padding of the labels, and all of an example that has too few labellings."""
    labels, logs, lengths = c.case.expected
    short = np.isinf(logs.low).any(1, keepdims=True)
    if c.expected is labels:
        return short[..., None] | (np.arange(labels.low.shape[-1]) >= lengths.low[..., None])
    return short


def has_whole_lengths(case):
    return case.call.name == "lstmLayer_bp" and case.call.arguments.b[1]


def is_given_the_cells_gradient(c):
    return len(c.case.data) == len(c.case.expected) + 2


def has_odd_embeddings(case):
    if case.call.name != "embedding_lookup":
        return False
    *tables, indices = case.inputs
    return indices.ndim != 1 or (len(tables) > 1 and tables[0].shape != (len(tables[0]),) * 2)


VALUES = [
    ("`ctc_loss`", lambda c: c.is_op("ctc_loss ctc_loss_grad") and has_raw_logits(c)),
    ("`ctc_beam`", lambda c: c.is_op("ctc_beam") and lies_beyond_a_labelling(c)),
    ("`ctc_beam`", lambda c: c.is_op("ctc_beam") and c.any_input(lambda v: abs(v) > 1000)),
    ("`embedding_lookup`", lambda c: has_odd_embeddings(c.case) or (c.is_op("embedding_lookup") and c.dtype == BOOL)),
    (
        "Constants in float64",
        lambda c: (
            c.is_op(_LSTM_LAYERS)
            and c.dtype == FLOAT64
            and len(c.case.call.arguments.t) > 1
            and np.isclose(c.ours, c.theirs, 1e-6, 1e-6)
        ),
    ),
    ("`lstmLayerCellBp`", lambda c: c.is_op("lstmLayerCellBp") and is_given_the_cells_gradient(c)),
    ("`gru_bp`", lambda c: c.is_op("gru_bp")),
    ("`gruCell_bp`", lambda c: c.is_op("gruCell_bp")),
    ("`sru_bi`", lambda c: c.is_op("sru_bi sru_bi_bp")),
    ("`sru_bp`", lambda c: c.is_op("sru_bp") and c.case.inputs[0].shape[1] == 1),
]
INFERENCE = [("`embedding_lookup`", has_odd_embeddings), ("`lstmLayer_bp`", has_whole_lengths)]
