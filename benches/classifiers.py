"""The rows of classifiers' last layers and of resizing, and their answers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import CLASSIFIERS, Operand, Row, Shape

EXAMPLES, CLASSES = 1024, 1000

_LOGITS = Operand((EXAMPLES, CLASSES), span=None)
_DENSE = (_LOGITS, Operand((), span=(1, 1)), Operand(_LOGITS.shape, span=(0, 2 / CLASSES)))
_SPARSE = (Operand((EXAMPLES,), "int64", span=(0, CLASSES - 0.5)), _LOGITS)
SPARSE = "sparse_softmax_cross_entropy_loss_with_logits"


def _row(name: str, op: str, operands: tuple[Operand, ...], gives: Shape = _LOGITS.shape) -> Row:
    return Row(name, CLASSIFIERS, op, operands, given_shape=gives, cast_to="float32")


def _resize(shape: Shape, side: int, *, channels_last: bool) -> Row:
    """With half-pixel centres. libnd4j has no op for channels that come first."""
    op, layout = ("resize_bilinear", "NHWC") if channels_last else ("resize", "NCHW")
    gives = (shape[0], side, side, shape[3]) if channels_last else (*shape[:2], side, side)
    name = f"bilinear resize {str(shape).replace(' ', '')} to {side}², {layout}"
    return Row(name, CLASSIFIERS, op, (Operand(shape, span=(1, 2)),), given_shape=gives, channels_last=channels_last)


CLASSIFIER_ROWS = (
    _row("log-softmax (1024,1000)", "log_softmax", (_LOGITS,)),
    _row("log-softmax (1024,1000), backward", "log_softmax_bp", (_LOGITS, Operand(_LOGITS.shape))),
    _row("cross-entropy (1024,1000)", "softmax_cross_entropy_loss", _DENSE, (EXAMPLES, 1)),
    _row("cross-entropy (1024,1000), backward", "softmax_cross_entropy_loss_grad", _DENSE),
    _row("cross-entropy (1024,1000) by class", SPARSE, _SPARSE, (EXAMPLES,)),
    _row("cross-entropy (1024,1000) by class, backward", f"{SPARSE}_grad", _SPARSE),
    _resize((4, 360, 480, 3), 224, channels_last=True),
    _resize((4, 28, 28, 64), 56, channels_last=True),
    _resize((4, 3, 128, 128), 224, channels_last=False),
)


def _log_softmax(x: Array) -> Any:
    return x - np.log(np.exp(x).sum(-1, keepdims=True))


def _marks(labels: Array) -> Any:
    return labels[:, None] == np.arange(CLASSES)


def _entropy_gradient(x: Array, labels: Array) -> Any:
    return np.exp(_log_softmax(x)) * labels.sum(-1, keepdims=True) - labels


def _resized(x: Array, shape: Shape) -> Any:
    for axis, (old, new) in enumerate(zip(x.shape, shape, strict=True)):
        positions = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
        weights = (1 - abs(positions[:, None] - np.arange(old))).clip(0)
        x = np.moveaxis(np.tensordot(weights, x, (1, axis)), 0, axis)
    return x


_ANSWERS: dict[str, Callable[..., Any]] = {
    "log_softmax": _log_softmax,
    "log_softmax_bp": lambda x, dz: -_entropy_gradient(x, dz),
    "softmax_cross_entropy_loss": lambda x, _, labels: -(labels * _log_softmax(x)).sum(-1),
    "softmax_cross_entropy_loss_grad": lambda x, _, labels: _entropy_gradient(x, labels),
    SPARSE: lambda labels, x: -_log_softmax(x)[_marks(labels)],
    f"{SPARSE}_grad": lambda labels, x: _entropy_gradient(x, _marks(labels)),
}


def answer(row: Row, inputs: list[Array]) -> Any:
    """From float64 inputs. Of several gradients, this is that of the logits."""
    return _ANSWERS[row.op](*inputs) if row.op in _ANSWERS else _resized(inputs[0], row.output_shape)
