import collections
import contextlib
import gc
import itertools
import math
import pickle
import random
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices

import ndops

from .comparing import SOME_DTYPES, assert_same, sample
from .compiling import agree_compiled, assert_identical
from .samples import with_nan

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(2, 4, 6))
CAPTURED = ndops.asarray(RNG.normal(size=(6, 3)))
LAYOUTS = [X, np.asfortranarray(X), RNG.normal(size=(8, 7))[::-2, 1:], RNG.normal(size=(7, 5)).T[1:, 1:]]
UFUNCS = sorted({each for each in vars(ndops).values() if isinstance(each, ndops.ufunc)}, key=repr)


def function_of(source):
    """Of x and y. Its result is the source's last line."""
    *statements, result = source.split("; ")
    scope = globals() | {"ops": ndops.ops, "pickle": pickle}
    exec("\n    ".join(["def function(x, y):", *statements, f"return {result}"]), scope)
    return scope["function"]


@pytest.mark.parametrize("ufunc", UFUNCS, ids=repr)
def test_every_ufunc(ufunc):
    for dtypes in [("f4", "f4"), ("i1", "f2"), ("u2", "i8"), ("?", "?"), ("i8", "u8")]:
        operands = [sample(dtype, 3, 3, seed=seed) for seed, dtype in enumerate(dtypes[: ufunc.nin])]
        try:
            ufunc(*operands)
        except (TypeError, ValueError):
            continue
        if ufunc is not ndops.power or np.result_type(*operands).kind == "f":
            agree_compiled(getattr(np, ufunc.__name__), *operands)


@pytest.mark.parametrize("name", "sum prod max any mean var std argmin count_nonzero cumsum ptp sort argsort".split())
def test_reductions_keep_their_dtypes(name):
    for dtype, axis in itertools.product(SOME_DTYPES[name == "ptp" :], [None, 1]):
        agree_compiled(getattr(np, name), sample(dtype, 3, 50), axis)


@pytest.mark.parametrize("name", "nansum nanmax nanmean nanstd median nanmedian nan_to_num".split())
def test_shortcuts_for_arrays_without_nan_are_not_kept(name):
    compiled, x = ndops.compile(getattr(np, name)), with_nan("f8", 4, 6)
    for array, arguments in itertools.product([X, x], [(), (1,)]):
        assert_same(compiled(array, *arguments), getattr(np, name)(array, *arguments))


SOURCES = """
2 * x - 1 / y, np.float32(2) * x.astype("f4"), x.astype("i1") + 1, x.astype("i1") * 0.5, x > 0.5, -abs(x) ** 2
x.astype("i4") + y.astype("f4"), (x > 0) + y, x.sum(dtype="f4"), x.astype("f2").mean(0, "f8"), x.astype("u1") < -1
x @ y.T, x.T @ y, x @ CAPTURED, CAPTURED.T @ x[0], np.dot(x[0], y[0]), np.outer(x[0], y[1]), np.kron(x, y)
np.einsum("ij,kj->ik", x, y), np.einsum("ii->i", x[:, :4]), np.tensordot(x, y, (0, 0)), np.trace(x)
x.T, x[::-1, None, 1::2], x.reshape(3, 8)[1:, ::3], x.ravel()[5:17].reshape(2, 3, 2).T, x.ravel("K"), x.diagonal(1)
np.broadcast_to(x[:, :1], (2, 4, 5)), np.lib.stride_tricks.sliding_window_view(x, 3, 1), np.split(x, 2), np.rot90(x)
x[[2, 0]], x[:, x[0].argsort()], x[[0, 1], [2, 3]], x[y[:, 0].argmax()], x[1, y[0].argmin()], CAPTURED[x[0].argmax()]
np.take_along_axis(x, y.argsort(1), 1), np.take(x, [1, 7]), x[:, np.arange(6) % 2 == 0], x[:0], x[:0].sum(0)
np.where(x > 0, x, 0), np.clip(x, -1, 1), np.clip(x, y.min(), y.max()), np.select([x > 1, x > 0], [x, y], 7)
np.concatenate([x, y.astype("f4")], 1), np.stack([x, y], -1), np.vstack([x, np.ones(6)]), np.tile(x, 2), x.repeat(2, 1)
np.pad(x, 2), np.pad(x, 1, "reflect"), np.roll(x, 2), np.triu(x), np.diag(x[0]), np.diff(x), np.gradient(x)
np.quantile(x, [0.1, 0.5], 1), np.average(x, 0, abs(y)), np.cov(x), np.interp(x, np.arange(6), y[0]), x.round(1)
np.convolve(x[0], y[0, :3]), np.polyval([1, 2, 3], x), np.searchsorted(np.sort(x[0]), y), np.isclose(x, y, 1)
np.linalg.solve(x @ x.T, y), np.linalg.norm(x, axis=1), np.linalg.svd(x), np.linalg.eigh(x @ x.T), np.linalg.pinv(x)
ops.softmax(x, axis=1), ops.top_k(x, k=2), ops.permute(x), ops.split(x, count=2), ops.reshape(x, shape=(8, 3))
x.copy().view("i8"), x.copy().view("u2")[:, 3::4], x.astype("f4", "C").view("u8"), [*x], [*x[0][:2] * 1][1] * 1
x.sum(), x[1, 2], x[1, 2, ...], np.exp(x[0, 0, ...]), np.sqrt(abs(x.max())) + 1, np.float64(2) * x.max(), x.max() > 0
s = x.sum(); t = s; s += 1; s, t, s.astype("f4"), x[0] * s.reshape(1), x ** t.round()
z = x * 2; first = z[0, 0]; z[0, 0] = 5; z += y; z[1] *= first; z, first
z = x + y; row = z[1]; z *= 2; row -= 1; np.exp(z, out=z); z, row
z = x.copy(); z[1:] = z[:-1]; z[:, ::-2] = y[:, :3]; z.T[0] = 7; z[z > 1] = 0; z
z = x * 1; z.reshape(-1)[0] = 9; z.ravel("F")[1] = 8; z
z = ndops.zeros((5, 7)); before = z + x[0, 0]; z[1:, 1:] = x; z[0] = 3; z[::2, ::3] += 1; before, z
z = np.empty_like(x, "f4"); np.add(x, y, out=z); np.multiply(z, 2, out=z, where=x > 0); np.fill_diagonal(z, y[0]); z
z = ndops.arange(6.0) * 2; z += x[0]; w = ndops.array([1.0, 2.0]); w[0] = x[0, 0]; z, w, ndops.full(3, x.min())
z = x.copy(); z[[0, 2]] = y[:2]; np.add.at(z, ([0, 0], [1, 1]), y[0, :2]); z[y[0].argmax() % 4, 0] = 1; z.sort(); z
z = x.copy(); ops.relu(z, out=z); ops.reverse(z, axes=0)[0] = 1; z.view("u8")[2] = 0; z, x.sum(0, out=ndops.empty(6))
z = ndops.empty((4, 4)); ops.matmul(x, y, transpose_y=True, out=z); w = ndops.empty(3); w.fill(x[0, 0]); z, w
ops.add(x.astype("f4"), y.astype("f4"), out=ndops.empty((4, 6))), ops.reduce_sum(x, out=ndops.empty((), "f4"))
weights = np.ones(6); a = x * weights; weights[0] = 5; a, x * weights, x, x, CAPTURED, CAPTURED * 2, np.arange(3), None
xp = x.__array_namespace__(); xp.sum(x), xp.mean(x, axis=0), xp.max(x) + 1, xp.linalg.vector_norm(y)
""".strip().splitlines()


@pytest.mark.parametrize("source", SOURCES)
def test_results_are_the_eager_ones(source):
    for x in LAYOUTS:
        agree_compiled(function_of(source), x, Y)


def test_an_arguments_layout_is_seen_as_it_is():
    function = function_of("x.ravel('A'), x.ravel('K'), x.reshape(-1, order='A'), x.flags.forc, (x * 2).flags.fnc")
    for x in [*LAYOUTS, X.T[::-1], np.broadcast_to(X[0], (3, 6)), np.broadcast_to(X[:, :1], (2, 4, 3))]:
        agree_compiled(function, x, Y)


def test_fused_chains_give_the_eager_bits():
    function = function_of("z = np.exp(-x * x) / (1 + abs(y)); z[1:] -= z[:-1]; np.where(z > 0, z, y) * 2 + z.mean(0)")
    x, y = np.random.default_rng(1).normal(size=(2, 150, 300))
    agree_compiled(function, x, y.astype("f4"))
    assert max(map(len, ndops.compile(function).graph(x, y).compile().plan)) > 3


@st.composite
def view_makers(draw, shape):
    """A function that takes a view of an array of this shape."""
    steps, probe = [], np.empty(shape)
    for _ in range(draw(st.integers(0, 3))):
        key = draw(basic_indices(probe.shape, allow_newaxis=True, allow_ellipsis=False))
        key, order = (*(key if type(key) is tuple else (key,)), ...), draw(st.permutations(range(probe.ndim)))
        rows = math.gcd(probe.size, draw(st.integers(1, 6)))
        choices = [
            lambda x, key=key: x[key],
            lambda x, order=order: x.transpose(order),
            lambda x, rows=rows: x.reshape(rows, -1),
            lambda x: x.diagonal() if x.ndim > 1 else x,
        ]
        steps.append(draw(st.sampled_from(choices)))
        probe = steps[-1](probe)

    def view(x):
        for step in steps:
            x = step(x)
        return x

    return view


@settings(max_examples=150)
@given(st.data(), array_shapes(max_dims=3, min_side=2, max_side=6), st.sampled_from("CF"))
def test_any_view_is_read_and_written(data, shape, order):
    views = data.draw(st.lists(view_makers(shape), min_size=1, max_size=3))

    def function(x):
        z, seen = x + 1, []
        for view in views:
            seen += [view(x), view(z) * 1]
            if (part := view(z)).flags.writeable:
                part *= view(x)
        return z, seen

    agree_compiled(function, np.arange(math.prod(shape)).reshape(shape, order=order))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        *((source, "branch") for source in ["x if x.sum() > 0 else y", "int(x[0, 0])", "float(x.max())", "x.tolist()"]),
        *((source, "branch") for source in ["x[0, 0].item()", "np.asarray(x)", "np.array([x[0, 0]])", "1 in x"]),
        *((source, "branch") for source in ["x[: x.argmax()]", "f'{x.sum():.2f}'", "np.allclose(x, y)", "x.flat[0]"]),
        *((source, "branch") for source in ["np.from_dlpack(x)", "pickle.dumps(x)", "x.view(complex)", "x.data"]),
        *((source, "branch") for source in ["np.split(x, y[0].argsort())", "Y[x.argmax(0)]", "math.exp(x[0, 0])"]),
        ("np.unstack(x[0])", "would give NumPy the values"),
        *((source, "shape of a result") for source in ["x[x > 0]", "np.nonzero(x)", "ops.unique(x[0])"]),
        ("ops.cumsum_bp(x, x.argmax() % 2, y)", "shape of a result"),
        *((f"{write}; x", "its argument 'x'") for write in ["x += 1", "x[0, 0] = 1", "np.exp(y, out=x)", "x.sort()"]),
        *((f"{write}; x", "captured") for write in ["CAPTURED[0, 0] = 1", "CAPTURED[0] += 1", "np.exp(x, out=Y)"]),
        ("z = np.zeros(6); z += x[0]; z", "NumPy made"),
        ("z = ndops.zeros(6); plain = np.asarray(z); z += x[0]; plain", "gave to NumPy"),
        ("z = x * 2; z[y[:, 0].argmax()][0] = 1; z", "traced integer"),
        ("z = x * 2; row = z[y[:, 0].argmax()]; z += 1; row", "traced integer"),
        ("ops.matmul(x, y.T, beta=1, out=x @ y.T)", "add to its output"),
        ("ops.exp(x, out=ndops.empty((4, 6), 'f4'))", "must have the dtype"),
        ("ndops.random.default_rng().normal(size=6) + x", "draws random numbers"),
        ("ops.random_shuffle(x)", "draws random numbers"),
        *((f"x + {draw}", "draws random numbers") for draw in ["np.random.rand(6)", "RNG.random()", "random.random()"]),
        ("np.fft.fft(x)", "fft falls back to NumPy"),
        ("x * 1j", "falls back to NumPy: ndops has no dtype complex128"),
    ],
)
def test_what_a_graph_cannot_repeat_is_refused(source, message):
    before = [each.copy() for each in (X, Y, CAPTURED)]
    with ndops.fallback.mode("allow"), pytest.raises(ndops.TraceError, match=message):
        ndops.compile(function_of(source))(X, Y)
    assert_identical([X, Y, CAPTURED], before)


@pytest.mark.parametrize("attempt", [lambda x: float(x[0, 0]), np.linalg.cholesky])
def test_catching_an_error_is_a_branch(attempt):
    @ndops.compile
    def function(x):
        with contextlib.suppress(Exception):
            return attempt(x)
        return x

    with pytest.raises(ndops.TraceError, match="caught an error"):
        function(-np.eye(2))


def test_changing_a_container_is_refused():
    with pytest.raises(ndops.TraceError, match="changes a list or a dict"):
        ndops.compile(lambda state: state.update(x=state["x"] + 1))({"x": X})


def test_errors_are_eager_at_first_and_the_librarys_later():
    take = ndops.compile(lambda x, rows: x[rows])
    with pytest.raises(IndexError):
        take(X, np.array([4]))
    assert_same(take(X, np.array([3])), X[[3]])
    with pytest.raises(ndops.NdopsError, match="gather"):
        take(X, np.array([4]))
    with pytest.raises(ValueError, match="could not be broadcast"):
        ndops.compile(np.add)(X, X.T)


def test_constants_may_branch_and_fall_back():
    def function(x):
        scale = np.apply_along_axis(np.ptp, 1, CAPTURED * 2)
        return x * scale if scale.sum() > 0 and len(x) > 2 else x

    with ndops.fallback.mode("allow"):
        agree_compiled(function, X)


def test_an_escaped_array_is_an_error_to_use_but_a_constant_is_not():
    kept = []
    ndops.compile(lambda x: kept.extend([x * 2, ndops.arange(6.0)]) or x)(X)
    escaped, constant = kept
    for use in (lambda: escaped + 1, lambda: escaped[0], lambda: np.asarray(escaped), lambda: ndops.sin(escaped)):
        with pytest.raises(ndops.TraceError, match="outside its trace"):
            use()
    for function, argument in ((lambda x: x + escaped, X), (lambda _: escaped, X), (np.sin, escaped)):
        with pytest.raises(ndops.TraceError, match="outside its trace"):
            ndops.compile(function)(argument)
    assert repr(escaped) == "<traced float64 array of shape (4, 6)>"
    constant += 1
    assert_same(ndops.compile(lambda x: x + constant)(X), X + np.arange(1, 7))


def test_nested_arguments_and_results():
    Layer = collections.namedtuple("Layer", "weights bias")

    def function(x, layers, *, options):
        for layer in layers:
            x = np.tanh(x @ layer.weights + layer.bias)[options["rows"]]
        return {"x": x, "more": [Layer(x.sum(), len(x)), options["label"]]}

    layers = [Layer(ndops.asarray(Y.T @ Y), np.float64(1)), Layer(CAPTURED, 2)]
    agree_compiled(function, X, layers, options={"rows": slice(1, None), "label": "text"})
    run = ndops.compile(function).graph(X, layers, options={"rows": ..., "label": X}).compile()
    names = "x layers.0.weights layers.0.bias layers.1.weights options.label"
    assert [each.name for each in run.inputs] == names.split()
    assert [each.name for each in run.outputs] == ["output.x", "output.more.0.weights", "output.more.1"]
    with pytest.raises(TypeError, match=r"hashable.*'set'"):
        ndops.compile(len)({1})


def test_each_signature_is_traced_once_in_a_bounded_cache():
    calls = []

    @ndops.compile(cache_size=7)
    def scaled(x, factor):
        calls.append(factor)
        return x * factor

    integers = sample("i1", 4, 6)
    cases = [(integers, 1), (integers, 1.0), (integers, True), (X, 0.0), (X, -0.0), (X[1:], 0.0), (X, np.float32(3))]
    for x, factor in cases * 2:
        assert np.asarray(scaled(x, factor)).tobytes() == (x * factor).tobytes()
    assert_same(scaled(Y, np.float32(4)), Y * 4)
    assert len(calls) == 7
    for x, factor in [(X, 5), cases[1], cases[0]]:
        scaled(x, factor)
    assert len(calls) == 9


def test_results_are_new_and_arguments_are_let_go():
    function, x = ndops.compile(lambda x: (x, ndops.zeros(3), np.zeros(3))), ndops.array(X)
    for _ in range(2):
        results = function(x)
        assert_identical(results, (ndops.asarray(X), ndops.zeros(3), np.zeros(3)))
        for each in results:
            each += 1
    argument = weakref.ref(x)
    del x
    gc.collect()
    assert argument() is None


def test_methods_and_nested_functions():
    class Model:
        double = staticmethod(ndops.compile(lambda x: x * 2))

        @ndops.compile
        def forward(self, x):
            """Its doc."""
            return self.double(x) + 1

    assert_same(Model().forward(X), X * 2 + 1)
    assert (Model.forward.__name__, Model.forward.__doc__) == ("forward", "Its doc.")


def test_other_threads_are_not_traced():
    barrier = threading.Barrier(3, timeout=60)

    @ndops.compile
    def paused(x):
        z = x * 2
        barrier.wait()
        barrier.wait()
        return z + 1

    with ThreadPoolExecutor(2) as pool:
        results = pool.map(paused, [X, Y])
        barrier.wait()
        eager = ndops.array(X)
        eager[0, 0] = (eager + 1).sum()
        barrier.wait()
        assert_same([*results], [X * 2 + 1, Y * 2 + 1])
    assert type(eager) is ndops.ndarray and eager[0, 0] == pytest.approx(X.sum() + X.size)


def test_another_threads_draws_are_not_the_functions():
    with ThreadPoolExecutor(1) as pool:
        assert_same(ndops.compile(lambda x: [pool.submit(random.random).result(), x * 2][1])(X), X * 2)
        with pytest.raises(ndops.TraceError, match="draws random numbers"):
            ndops.compile(lambda x: x * random.random())(X)


def test_threads_share_a_function():
    function = ndops.compile(lambda x: (x * 2).sum(), cache_size=2)
    with ThreadPoolExecutor(4) as pool:
        lengths = [*range(1, 6)] * 20
        assert [*pool.map(function, map(np.arange, lengths))] == [each * (each - 1) for each in lengths]


def test_a_traced_graph_is_saved_as_onnx(tmp_path):
    function = function_of("z = np.exp(x[:, ::-1] @ CAPTURED); z[1:] += y[1:, :3]; z / z.sum(1, keepdims=True)")
    ndops.compile(function).graph(X, Y).save_onnx(tmp_path / "traced.onnx")
    run = ndops.Graph.load_onnx(tmp_path / "traced.onnx").compile()
    assert_identical(run(x=Y, y=X), function(ndops.asarray(Y), ndops.asarray(X)))
