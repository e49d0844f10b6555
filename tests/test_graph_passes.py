"""What the compiler does to a graph, and that the results stay those of eager calls."""

import numpy as np
import pytest

from driver import arrays
from driver.graph import Graph
from records.values import seeded


class Twins:
    """Builds a graph, and makes each of its calls eagerly too. A value is its number."""

    def __init__(self, library, rng):
        self.library, self.rng, self.graph = library, rng, Graph(library)
        self.eager, self.inputs, self.outputs = {}, [], []

    def draw(self, shape, dtype="f4"):
        return self.rng.uniform(-2, 2, shape).astype(dtype)

    def input(self, array):
        self.inputs.append(array)
        return self._keep(self.graph.input(f"x{len(self.inputs)}", array.dtype), array)

    def constant(self, array):
        return self._keep(self.graph.constant(np.asarray(array)), np.asarray(array, order="C"))

    def call(self, op, *values, **arguments):
        result = arrays.run(self.library, op, [self.eager[value] for value in values], arguments)[0]
        return self._keep(self.graph.node(op, values, arguments), result)

    def _keep(self, value, array):
        self.eager[value] = array
        return value

    def check(self, *outputs, bound=0):
        """Returns the plan's groups. The bound is relative to an output's largest element."""
        for number, value in enumerate(outputs):
            self.graph.output(f"y{number}", value)
        self.compiled, before = self.graph.compile(), [array.copy() for array in self.inputs]
        # The second run finds the first one's leftovers in the arena.
        for results in (self.compiled.run(self.inputs), self.compiled.run(self.inputs)):
            for result, expected in zip(results, map(self.eager.get, outputs), strict=True):
                if bound:
                    np.testing.assert_allclose(result, expected, 0, bound * np.abs(expected).max(), strict=True)
                else:
                    np.testing.assert_array_equal(result, expected, strict=True)
        for array, copy in zip(self.inputs, before, strict=True):
            np.testing.assert_array_equal(array, copy)
        return self.compiled.describe()["plan"]["steps"]


@pytest.fixture
def twins(library, rng):
    return Twins(library, rng)


def convolve(twins, x, channels, size=3, **arguments):
    shape = (size, size, twins.eager[x].shape[1], channels)
    weights = twins.constant(twins.draw(shape) / np.float32(np.sqrt(np.prod(shape[:3]))))
    return twins.call("conv2d", x, weights, twins.constant(twins.draw(channels)), padding_mode=1, **arguments)


def pool(twins, op, x):
    return twins.call(op, x, kernel_height=2, kernel_width=2, stride_height=2, stride_width=2)


def test_constants_and_shapes_are_folded(twins):
    x, table = twins.input(twins.draw((4, 6))), twins.constant(twins.draw((6, 4)))
    flipped = twins.call("reverse", twins.call("shape_of", twins.call("exp", x)), axes=[0])
    z = twins.call("add", twins.call("reshape", x, flipped), twins.call("tanh", table))
    assert twins.check(z) == [["add"]]


def test_dead_and_repeated_nodes_are_removed(twins):
    x = twins.input(twins.draw(5))
    twins.call("exp", x)
    a, b = (twins.call("sin", twins.call("add", x, twins.constant(np.float32(1)))) for _ in range(2))
    other = twins.call("add", x, twins.constant(np.float32(2)))
    assert twins.check(twins.call("multiply", a, b), other) == [["add"], ["sin"], ["add"], ["multiply"]]


def test_a_chain_runs_as_one_and_needs_no_arena(twins):
    x, row = twins.input(twins.draw((301, 211))), twins.input(twins.draw(211))
    shifted = twins.call("add", x, row)
    z = twins.call("select", twins.call("greater", shifted, row), twins.call("tanh", shifted), x)
    assert twins.check(twins.call("cast", z, dtype=6)) == [["add", "greater", "tanh", "select", "cast"]]
    assert twins.compiled.describe()["plan"]["arena_bytes"] == 0


def test_a_chain_ends_where_a_link_would_read_other_blocks(twins):
    squared = twins.call("square", twins.input(twins.draw((200, 200))))
    assert twins.check(twins.call("add", squared, twins.call("transpose", squared))) == [["square"], ["add"]]


def test_intermediates_share_the_arena(twins):
    x = twins.input(twins.draw((64, 64)))
    for _ in range(12):
        x = twins.call("softmax", x)
    twins.check(x)
    assert twins.compiled.describe()["plan"]["arena_bytes"] == 2 * 64 * 64 * 4


@pytest.mark.parametrize("rows", [(700,), (3, 150), (1,)])
@pytest.mark.parametrize("depth", [0, 33, 1100])
@pytest.mark.parametrize("keeps_product", [False, True])
def test_bias_and_activation_are_folded_into_a_product(twins, rows, depth, keeps_product):
    cols = 9001 if rows == (1,) else 211
    product = twins.call("matmul", twins.input(twins.draw((*rows, depth))), twins.constant(twins.draw((depth, cols))))
    biased = twins.call("add", product, twins.constant(twins.draw(cols)))
    z = twins.call("add", twins.call("gelu", biased), twins.input(twins.draw((*rows, cols))))
    assert twins.check(z, *[product] * keeps_product) == [["matmul", "add", "gelu", "add"]]


def test_an_activation_is_folded_into_a_dense_layer(twins):
    operands = twins.input(twins.draw((300, 40))), *map(twins.constant, (twins.draw((40, 50)), twins.draw(50)))
    assert twins.check(twins.call("relu", twins.call("xw_plus_b", *operands))) == [["xw_plus_b", "relu"]]


@pytest.mark.parametrize(("channels", "side"), [(24, 41), (200, 7)])
def test_a_residual_block_keeps_its_channels_contiguous(twins, channels, side):
    x = twins.call("relu", convolve(twins, twins.input(twins.draw((2, 3, side, side))), channels))
    inner = twins.call("relu", convolve(twins, x, channels))
    z = twins.call("relu", twins.call("add", convolve(twins, inner, channels), x))
    # Only the output is copied, into c order.
    assert twins.check(z) == [["conv2d", "relu"], ["conv2d", "relu"], ["conv2d", "add", "relu"], ["cast"]]


def spell_layer_norm(twins, x, axis, gain_shape):
    def mean(value):
        return twins.call("reduce_mean", value, axes=[axis], keep_dims=True)

    centred = twins.call("subtract", x, mean(x))
    variance = mean(twins.call("Pow", centred, twins.constant(np.float32(2))))
    deviation = twins.call("sqrt", twins.call("add", variance, twins.constant(np.float32(1e-3))))
    gain, bias = (twins.constant(twins.draw(gain_shape)) for _ in range(2))
    return twins.call("add", twins.call("multiply", twins.call("divide", centred, deviation), gain), bias)


@pytest.mark.parametrize(("axis", "gain_shape", "is_it"), [(2, 32, True), (1, 32, False), (2, (32, 1), False)])
def test_layer_norm_is_recognised(twins, axis, gain_shape, is_it):
    z = spell_layer_norm(twins, twins.input(twins.draw((3, 32, 32))), axis, gain_shape)
    assert (twins.check(z, bound=1e-6 * is_it) == [["layer_norm"]]) == is_it


@pytest.mark.parametrize(("root", "half", "is_it"), [(2**0.5, 0.5, True), (1.4142, 0.5, False), (2**0.5, 0.4, False)])
def test_gelu_is_recognised(twins, root, half, is_it):
    x, (root, one, half) = twins.input(twins.draw(100)), (twins.constant(np.float32(each)) for each in (root, 1, half))
    gate = twins.call("add", twins.call("erf", twins.call("divide", x, root)), one)
    z = twins.call("multiply", twins.call("multiply", x, gate), half)
    assert (twins.check(z, bound=1e-6 * is_it) == [["gelu"]]) == is_it


def test_plans_share_weights_only_where_they_are_used_alike(library, rng):
    graph, weights = Graph(library), rng.integers(-3, 4, (40, 40)).astype("f4")
    x, constant = graph.input("x", "f4"), graph.constant(weights)
    graph.output("plain", graph.node("matmul", [x, constant]))
    graph.output("flagged", graph.node("matmul", [x, constant], {"transpose_y": True}))
    graph.output("viewed", graph.node("matmul", [x, graph.node("transpose", [constant])]))
    compiled = graph.compile()
    for rows in [*range(1, 12), 2]:
        x = rng.integers(-3, 4, (rows, 40)).astype("f4")
        np.testing.assert_array_equal(compiled.run([x]), [x @ weights, x @ weights.T, x @ weights.T])


def grow(twins, values, moves):
    """Applies random moves, mostly to the latest values, and gives some of the results."""
    rng = twins.rng
    for _ in range(rng.integers(3, 16)):
        x = values[-min(len(values), rng.geometric(0.6))]
        alike = [each for each in values if twins.eager[each].shape == twins.eager[x].shape]
        values.append(moves[rng.integers(len(moves))](twins, x, alike[rng.integers(len(alike))]))
    return values[-1], *(int(each) for each in rng.choice(values, rng.integers(3)))


def broadcasting(twins, x, _):
    shape = [length if twins.rng.random() < 0.5 else 1 for length in twins.eager[x].shape]
    operand = twins.draw(shape[twins.rng.integers(len(shape) + 1) :], twins.eager[x].dtype)
    return twins.call("subtract", x, (twins.constant if twins.rng.random() < 0.5 else twins.input)(operand))


def multiplied(twins, x, _):
    depth = twins.eager[x].shape[-1]
    return twins.call("matmul", x, twins.constant(twins.draw((depth, depth)) / np.float32(depth)))


def any_axis(twins, x):
    return int(twins.rng.integers(twins.eager[x].ndim))


MAPS = [
    broadcasting,
    lambda twins, x, _: twins.call(str(twins.rng.choice(["tanh", "sigmoid", "relu", "sin", "abs"])), x),
    lambda twins, x, y: twins.call(str(twins.rng.choice(["add", "maximum"])), x, y),
    lambda twins, x, y: twins.call("multiply", twins.call("tanh", x), y),
    lambda twins, x, _: twins.call("clipbyvalue", x, min=-1.0, max=0.5),
]
OTHERS = [
    multiplied,
    lambda twins, x, y: twins.call("select", twins.call("less", x, y), x, twins.call("negative", x)),
    lambda twins, x, _: twins.call("cast", x, dtype=int(twins.rng.choice([5, 6]))),
    lambda twins, x, _: twins.call("permute", x, order=twins.rng.permutation(twins.eager[x].ndim).tolist()),
    lambda twins, x, _: twins.call("reverse", x, axes=[any_axis(twins, x)]),
    lambda twins, x, _: twins.call("softmax", x, axis=any_axis(twins, x)),
    lambda twins, x, _: twins.call("add", x, twins.call("reduce_mean", x, axes=[any_axis(twins, x)], keep_dims=True)),
    lambda twins, x, y: twins.call("concat", x, twins.call("sin", x), axis=0) if twins.eager[x].size < 1e5 else y,
]
LAYERS = [
    lambda twins, x, _: convolve(twins, x, int(twins.rng.choice([3, 16, 21])), int(twins.rng.choice([1, 3]))),
    lambda twins, x, _: convolve(twins, x, twins.eager[x].shape[1]),
    lambda twins, x, y: (
        pool(twins, str(twins.rng.choice(["maxpool2d", "avgpool2d"])), x) if twins.eager[x].shape[2] > 8 else y
    ),
    lambda twins, x, _: twins.call("concat", x, twins.call("sin", x), axis=1),
    lambda twins, x, _: twins.call("softmax", x, axis=any_axis(twins, x)),
    lambda twins, x, _: twins.call("add", x, twins.call("reduce_mean", x, axes=[2, 3], keep_dims=True)),
]


@pytest.mark.parametrize("seed", range(150))
def test_random_graphs_give_the_eager_bits(library, seed):
    twins = Twins(library, seeded(f"graph {seed}"))
    shape = [(3, 4), (150, 150), (97, 131), (5, 47, 47), (2, 9000, 2), (4, 1, 60, 50)][seed % 6]
    x = twins.draw(shape)
    values = [twins.input([x, np.asfortranarray(x), x[::-1]][seed // 6 % 3]), twins.input(twins.draw(shape))]
    twins.check(*grow(twins, values, MAPS + MAPS + OTHERS))


@pytest.mark.parametrize("seed", range(40))
def test_random_convolutional_graphs_differ_only_by_rounding(library, seed):
    twins = Twins(library, seeded(f"network {seed}"))
    x = convolve(twins, twins.input(twins.draw((1 + seed % 3, 5, 30, 26))), 16)
    twins.check(*grow(twins, [x], MAPS + LAYERS), bound=1e-5)
