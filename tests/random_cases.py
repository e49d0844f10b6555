"""Each form of each random op that follows libnd4j's stream, with its formula in NumPy.

`python random_cases.py LIBRARY` prints a digest of them all, for comparing CPU levels.
"""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from driver import Library, random
from layouts import blank, place
from records.dtypes import FLOAT32, FLOAT64, FLOATS, HALVES
from records.stream import NODE, ROOT, bits


@dataclass(frozen=True)
class Given:
    """What a formula sees. The inputs are vectors in drawing order, and they and `e` have z's dtype."""

    n: int
    e: np.ndarray
    x: np.ndarray
    y: np.ndarray

    def uniforms(self, positions=None, dtype=None):
        draws = bits(np.arange(self.n) if positions is None else positions) >> 9
        return (draws / 2**23).astype(dtype or self.e.dtype)

    @property
    def u(self):
        return self.uniforms()

    @property
    def wide(self):
        """The dtype that z's is computed in."""
        return FLOAT64 if self.e.dtype == FLOAT64 else FLOAT32

    @property
    def p(self):
        return self.e.astype(float)

    def polar(self, count):
        least = self.wide.type(1e-5)
        first, second = (
            (least + self.uniforms(np.arange(count) + start, self.wide) * (1 - least)).astype(float)
            for start in (0, (self.n + 1) // 2)
        )
        return np.sqrt(-2 * np.log(first)), 2 * np.pi * second


def normal(g, means):
    radius, angle = g.polar((g.n + 1) // 2)
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[: g.n] * g.p[1] + means.astype(float)


def truncated(g, means):
    mean, deviation = g.p
    radius, angle = g.polar(g.n)
    drawn, redrawn = normal(g, means), radius * np.cos(angle) * deviation + mean
    redrawn = np.where(abs(redrawn - mean) > 2 * deviation, mean, redrawn)
    return np.where(abs(drawn.astype(g.e.dtype).astype(float) - mean) > 2 * deviation, redrawn, drawn)


def binomial(g, chance_of_trial):
    elements = np.arange(g.n) + 1
    return sum(g.uniforms(elements * (trial + 1)) < chance_of_trial(trial) for trial in range(int(g.e[0])))


def choice(g):
    reached = g.uniforms(dtype=g.wide)[:, None] <= np.cumsum(g.y.astype(g.wide))
    reached[:, -1] = True
    return g.x[reached.argmax(axis=1)]


def linspace(g):
    return g.p[0] + np.arange(g.n) * g.p[2] if g.p[2] else np.linspace(g.p[0], g.p[1], g.n)


@dataclass(frozen=True)
class Form:
    """`inputs` has a letter for each: x or y for an array as long as z, z for z itself, or a short s or c."""

    number: int
    inputs: str
    extra: tuple
    formula: Callable
    exact: bool = False


# fmt: off
FORMS = {
    "uniform": Form(0, "", (0, 1), lambda g: g.u, exact=True),
    "uniform in a range": Form(0, "", (-0.3, 1.9), lambda g: g.e[0] + g.u * (g.e[1] - g.e[0]), exact=True),
    "dropout": Form(1, "x", (0.7,), lambda g: np.where(g.u >= g.e[0], 0, g.x), exact=True),
    "inverted dropout": Form(2, "x", (0.7,), lambda g: np.where(g.u >= g.e[0], 0, g.x / g.e[0]), exact=True),
    "merge": Form(3, "xy", (0.4,), lambda g: np.where(g.u <= g.e[0], g.y, g.x), exact=True),
    "linspace": Form(4, "", (-1, 3, 0), linspace),
    "linspace by step": Form(4, "", (2, 2, 0.001), linspace),
    "choice": Form(5, "sc", (), choice, exact=True),
    "normal": Form(6, "zz", (0.5, 1), lambda g: normal(g, g.e[0])),
    "normal with means": Form(6, "zy", (0.5, 0.75), lambda g: normal(g, g.y)),
    "bernoulli": Form(7, "", (0.3,), lambda g: g.e[0] >= g.u, exact=True),
    "bernoulli by element": Form(7, "y", (), lambda g: g.x >= g.u, exact=True),
    "binomial": Form(8, "zz", (9, 0.3), lambda g: binomial(g, lambda _: g.e[1]), exact=True),
    "binomial by trial": Form(8, "zc", (5, 0), lambda g: binomial(g, lambda trial: g.y[trial]), exact=True),
    "binomial ex": Form(9, "zz", (9, 0.3), lambda g: binomial(g, lambda _: g.e[1]), exact=True),
    "binomial by element": Form(9, "zy", (9, 0), lambda g: binomial(g, lambda _: g.y), exact=True),
    "log-normal": Form(10, "zz", (0.25, 0.5), lambda g: np.exp(normal(g, g.e[0]))),
    "log-normal with means": Form(10, "zy", (0, 0.5), lambda g: np.exp(normal(g, g.y))),
    "truncated normal": Form(11, "zz", (0.5, 1), lambda g: truncated(g, g.e[0])),
    "truncated normal with means": Form(11, "zy", (0.5, 1), lambda g: truncated(g, g.y)),
    "alpha dropout": Form(12, "x", (0.7, 1.25, 0.5, -1.75),
                          lambda g: g.p[1] * np.where(g.u >= g.e[0], g.p[3], g.x.astype(float)) + g.p[2]),
    "exponential": Form(13, "", (1.5,), lambda g: -np.log(g.uniforms(dtype=FLOAT64)) / g.p[0]),
    "exponential of x": Form(13, "x", (1.5,), lambda g: np.maximum(g.x.astype(float), 0) / g.p[0]),
    "inverse exponential": Form(14, "", (1.5,), lambda g: -np.log1p(-g.uniforms(dtype=FLOAT64)) / g.p[0]),
    "exponential quantile": Form(14, "y", (1.5,), lambda g: -np.log1p(-g.x.astype(float)) / g.p[0]),
    "poisson function": Form(15, "x", (1.5,), lambda g: stats.poisson.cdf(np.floor(g.x.astype(float)) - 1, g.p[0])),
    "gamma function": Form(16, "x", (2, 0.5), lambda g: stats.gamma.cdf(g.x.astype(float) * g.p[1], g.p[0])),
}
# fmt: on
# These have a stream of their own, and so no formula.
SAMPLERS = {"poisson": Form(15, "", (30,), None), "gamma": Form(16, "", (0.5, 2), None)}


def input_values(letter, shape, dtype):
    rng = np.random.default_rng(ord(letter))
    values = {
        "x": rng.uniform(-4, 4, shape),
        "y": rng.uniform(0, 0.95, shape),
        "s": np.array([10, 20, 30, 40, 50]),
        "c": np.array([0.125, 0.25, 0, 0.375, 0.125]),
    }
    return values.get(letter, np.zeros(shape)).astype(dtype)


def run(library, form, shape, dtype, layout="c", input_layout=None):
    """The placed output, and the generator's state afterwards."""
    z, generator = blank(shape, dtype, layout), random.Generator(library, ROOT, NODE)
    inputs = [
        z.array if letter == "z" else place(input_values(letter, shape, dtype), input_layout or layout).array
        for letter in form.inputs
    ]
    random.prepare(generator, form.number, z.array, inputs, form.extra or None).run()
    return z, generator.state


def expected(form, shape, dtype, order="C"):
    x, y, *_ = [input_values(letter, shape, dtype).ravel(order) for letter in form.inputs] + [None, None]
    given = Given(int(np.prod(shape)), np.array(form.extra).astype(dtype), x, y)
    return np.asarray(form.formula(given)).astype(float).reshape(shape, order=order)


def assert_agree(form, dtype, actual, wanted):
    # A half type adds its one rounding: half a unit in the last of bfloat16's 8 bits, or float16's 11.
    rounding = {"bfloat16": 2**-8, "float16": 2**-11}[dtype.name] if dtype in HALVES else 0
    tolerance = {"rtol": 0, "atol": 0} if form.exact else {"rtol": 1e-5 + rounding, "atol": 1e-5}
    np.testing.assert_allclose(actual.astype(float), wanted.astype(float), **tolerance)


def digest(library, shape):
    every = (run(library, form, shape, dtype)[0].array for form in (FORMS | SAMPLERS).values() for dtype in FLOATS)
    return hashlib.sha256(b"".join(array.tobytes() for array in every)).hexdigest()


if __name__ == "__main__":
    library = Library(sys.argv[1])
    for form in FORMS.values():
        for dtype in FLOATS:
            assert_agree(form, dtype, run(library, form, (2051,), dtype)[0].array, expected(form, (2051,), dtype))
    print(library.c.ndops_cpu_level().decode(), digest(library, (2051,)))
