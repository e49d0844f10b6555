"""The rows of normalisation, convolution and pooling, forward and backward, and their answers.

A backward row computes every gradient. Its answer is that of x, and its last operand is dz.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import LAYERS, Operand, Row, Shape

EPSILON = 1e-5
POOL_SIZE = 3


def window_size(row: Row) -> int:
    """Every window is padded by half of this."""
    return POOL_SIZE if "pool" in row.op else row.operands[1].shape[0]


def _in_both_layouts(name: str, op: str, x: Shape, *others: Operand, z: Shape = (), stride: int = 1) -> Iterator[Row]:
    """`x` and `z` have their channels first."""
    is_backward = op.endswith("_bp")
    label = f"{name} {str(x).replace(' ', '')}{f'→{z[1]}' if op.startswith('conv') else ''}{' backward' * is_backward}"
    for layout, order in (("NCHW", (0, 1, 2, 3)), ("NHWC", (0, 2, 3, 1))):
        images, result = (Operand(tuple(shape[axis] for axis in order), span=None) for shape in (x, z or x))
        row = Row(f"{label}, {layout}", LAYERS, op, (images, *others), stride=stride, channels_last=layout == "NHWC")
        yield replace(row, operands=(*row.operands, result)) if is_backward else replace(row, given_shape=result.shape)


def _convolutions(size: int, stride: int, x: Shape, outputs: int) -> Iterator[Row]:
    name, weights = f"conv {size}x{size}{f'/{stride}' * (stride > 1)}", Operand((size, size, x[1], outputs))
    z = (x[0], outputs, x[2] // stride, x[3] // stride)
    for op in ("conv2d", "conv2d_bp"):
        yield from _in_both_layouts(name, op, x, weights, z=z, stride=stride)


_TOKENS, _PER_FEATURE = Operand((2048, 768), span=None), Operand((768,))
_IMAGES, _POOLED, _PER_CHANNEL = (8, 64, 56, 56), (8, 64, 28, 28), Operand((64,))
_STATISTICS = Operand((64,), span=(-0.01, 0.01)), Operand((64,), span=(0.9, 1.1))

ROWS = (
    Row("layer norm (2048,768)", LAYERS, "layer_norm", (_TOKENS, _PER_FEATURE, _PER_FEATURE)),
    Row("layer norm (2048,768) backward", LAYERS, "layer_norm_bp", (_TOKENS, _PER_FEATURE, _PER_FEATURE, _TOKENS)),
    *_in_both_layouts("batch norm, training", "fused_batch_norm", _IMAGES, _PER_CHANNEL, _PER_CHANNEL),
    *_in_both_layouts("batch norm", "batchnorm", _IMAGES, *_STATISTICS, _PER_CHANNEL, _PER_CHANNEL),
    *_in_both_layouts("batch norm", "batchnorm_bp", _IMAGES, *_STATISTICS, _PER_CHANNEL, _PER_CHANNEL),
    *_convolutions(1, 1, (8, 512, 28, 28), 128),
    *_convolutions(3, 1, (8, 128, 28, 28), 128),
    *_convolutions(7, 2, (4, 3, 224, 224), 64),
    *_in_both_layouts("depthwise 3x3", "depthwise_conv2d_bp", _IMAGES, Operand((3, 3, 64, 1))),
    *_in_both_layouts("maxpool 3x3/2", "maxpool2d_bp", _IMAGES, z=_POOLED, stride=2),
    *_in_both_layouts("avgpool 3x3/2", "avgpool2d_bp", _IMAGES, z=_POOLED, stride=2),
)


def _scores(x: Array, axes: tuple[int, ...]) -> tuple[Any, Any]:
    scale = 1 / np.sqrt(x.var(axes, keepdims=True) + EPSILON)
    return (x - x.mean(axes, keepdims=True)) * scale, scale


def _layer_norm_gradient(x: Array, gain: Array, _bias: Array, dz: Array) -> Any:
    (scores, scale), dy = _scores(x, (1,)), dz * gain
    return (dy - dy.mean(1, keepdims=True) - scores * (dy * scores).mean(1, keepdims=True)) * scale


def _batch_norm_gradient(x: Array, mean: Array, variance: Array, gain: Array, _bias: Array, dz: Array) -> Any:
    batch = (0, 1, 2)
    slope = (dz * (x - mean)).mean(batch) / (variance + EPSILON)
    return (dz - dz.mean(batch) - (x - x.mean(batch)) * slope) * gain / np.sqrt(variance + EPSILON)


def _slide(row: Row, x: Array, *others: Array) -> Any:
    size, step = window_size(row), row.stride
    inside = (slice(None), *(slice(size // 2, size // 2 + length) for length in x.shape[1:3]))
    padded = np.full((len(x), x.shape[1] + size, x.shape[2] + size, x.shape[3]), -np.inf if "max" in row.op else 0.0)
    padded[inside] = x
    under = {(i, j): np.s_[:, i : i + x.shape[1] : step, j : j + x.shape[2] : step] for i, j in np.ndindex(size, size)}
    if row.op == "conv2d":
        return sum(padded[place] @ others[0][tap] for tap, place in under.items())
    dz, dx = others[-1], np.zeros(padded.shape)
    winners = np.argmax([padded[place] for place in under.values()], 0) if "max" in row.op else None
    shares: dict[str, Callable[[int, tuple[int, int]], Any]] = {
        "conv2d_bp": lambda _, tap: dz @ others[0][tap].T,
        "depthwise_conv2d_bp": lambda _, tap: dz * others[0][tap].ravel(),
        "maxpool2d_bp": lambda number, _: dz * (winners == number),
        "avgpool2d_bp": lambda *_: dz / size**2,
    }
    for number, (tap, place) in enumerate(under.items()):
        dx[place] += shares[row.op](number, tap)
    return dx[inside]


_NORMALISATIONS: dict[str, Callable[..., Any]] = {
    "layer_norm": lambda x, gain, bias: _scores(x, (1,))[0] * gain + bias,
    "layer_norm_bp": _layer_norm_gradient,
    "fused_batch_norm": lambda x, gain, bias: _scores(x, (0, 1, 2))[0] * gain + bias,
    "batchnorm": lambda x, mean, variance, gain, bias: (x - mean) / np.sqrt(variance + EPSILON) * gain + bias,
    "batchnorm_bp": _batch_norm_gradient,
}


def answer(row: Row, inputs: list[Array]) -> Any:
    """From float64 inputs. The work is done with the channels last."""
    axis, inputs = -1 if row.channels_last else 1, list(inputs)
    for images in (0, -1) if row.op.endswith("_bp") else (0,):
        inputs[images] = np.moveaxis(inputs[images], axis, -1)
    result = _NORMALISATIONS[row.op](*inputs) if row.op in _NORMALISATIONS else _slide(row, *inputs)
    return np.moveaxis(result, -1, axis)
