"""The rows of sequence models: an LSTM layer, attention, gelu and Adam; and their answers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benches.arrays import Array
from benches.rows import SEQUENCES, M, Operand, Row

HEADS = 8
RATE, BETA1, BETA2, EPSILON = 1e-3, 0.9, 0.999, 1e-8


def _weights(*shape: int) -> Operand:
    """Small enough that no activation saturates."""
    return Operand(shape, span=(-0.1, 0.1))


def _lstm_row(steps: int, batch: int, units: int) -> Row:
    operands = (Operand((steps, batch, units)), *[_weights(units, 4 * units)] * 2, _weights(4 * units))
    return Row(f"LSTM layer, {steps} steps of ({batch},{units})", SEQUENCES, "lstmLayer", operands)


def _attention_row(batch: int, features: int, steps: int) -> Row:
    x, projection = Operand((batch, features, steps)), _weights(HEADS, features // HEADS, features)
    name = f"attention ({batch},{features},{steps}), {HEADS} heads"
    return Row(
        name, SEQUENCES, "multi_head_dot_product_attention", (*[x] * 3, *[projection] * 3, _weights(features, features))
    )


_ACTIVATIONS = Operand((M,), span=(-5, 5))

ROWS = (
    _lstm_row(64, 32, 256),
    _attention_row(8, 256, 256),
    Row("gelu 1M", SEQUENCES, "gelu", (_ACTIVATIONS,)),
    Row("gelu 1M, backward", SEQUENCES, "gelu_bp", (_ACTIVATIONS, Operand((M,)))),
    # The gradient, and the running means of its square and of itself, which every contender updates in place.
    Row("Adam 4M", SEQUENCES, "adam_updater", (Operand((4 * M,)), Operand((4 * M,), span=(0.1, 1)), Operand((4 * M,)))),
)


def _lstm(x: Array, input_weights: Array, recurrent_weights: Array, bias: Array) -> Any:
    h = c = np.zeros((x.shape[1], len(recurrent_weights)))
    outputs = []
    for step in x:
        sums = step @ input_weights + h @ recurrent_weights + bias
        i, f, _, o = np.split(1 / (1 + np.exp(-sums)), 4, 1)
        c = f * c + i * np.tanh(np.split(sums, 4, 1)[2])
        h = o * np.tanh(c)
        outputs.append(h)
    return np.stack(outputs)


def _attention(*operands: Array) -> Any:
    queries, keys, values = (operands[at + 3] @ operands[at][:, None] for at in range(3))
    powers = np.exp(keys.mT @ queries / math.sqrt(keys.shape[2]))
    heads = values @ (powers / powers.sum(2, keepdims=True))
    return operands[6].T @ heads.reshape(len(heads), -1, heads.shape[-1])


def _chance_below(x: Array) -> Any:
    from scipy.special import ndtr  # type: ignore[import-untyped]

    return ndtr(x)


def _first_adam_step(gradient: Array, squares: Array, means: Array) -> Any:
    means, squares = BETA1 * means + (1 - BETA1) * gradient, BETA2 * squares + (1 - BETA2) * gradient**2
    return RATE * math.sqrt(1 - BETA2) / (1 - BETA1) * means / (np.sqrt(squares) + EPSILON)


# From float64 inputs.
_ANSWERS: dict[str, Callable[..., Any]] = {
    "lstmLayer": _lstm,
    "multi_head_dot_product_attention": _attention,
    "gelu": lambda x: x * _chance_below(x),
    "gelu_bp": lambda x, dz: dz * (_chance_below(x) + x * np.exp(-x * x / 2) / math.sqrt(2 * math.pi)),
    "adam_updater": _first_adam_step,
}


def answer(row: Row, inputs: list[Array]) -> Any:
    return _ANSWERS[row.op](*inputs)


def from_the_start(states: list[Any], call: Callable[[], object]) -> Callable[[], object]:
    """`call`, after putting back what the arrays or tensors that it updates hold now."""
    originals = [np.asarray(state).copy() for state in states]

    def restarted() -> object:
        for state, original in zip(states, originals, strict=True):
            np.asarray(state)[...] = original
        return call()

    return restarted
