"""ndops and libnd4j, which take the same calls."""

import ctypes
from collections.abc import Callable

from benches.arrays import Array
from benches.peers import Form, Forms, Settings, require_threads
from benches.rows import CATALOGUE, DRAWS, GENERATOR_STATE, INTEGER_PRODUCTS, WINDOW_PADDING, WINDOW_SIZE, WINDOWS, Row
from benches.suites import suite_forms
from driver import Arguments, Call, Library, LibraryError, custom, legacy, random

LEGACY_OPS = {
    "add": ("pairwise", 0),
    "copy": ("transform_any", 0),
    "exp": ("transform_strict", 23),
    "log": ("transform_strict", 24),
    "sigmoid": ("transform_strict", 26),
    "sin": ("transform_strict", 27),
    "tanh": ("transform_strict", 29),
    "erf": ("transform_strict", 45),
    "sum": ("reduce_same", 0),
    "max": ("reduce_same", 1),
    "norm2": ("reduce_float", 3),
    "dot": ("reduce3", 3),
    "argmax": ("index_reduce", 0),
    "var": ("summary_stats", 0),
}
BROADCAST_ADD = ("broadcast", 0)

CUSTOM_OPS = {
    "add": "add",
    "sum": "reduce_sum",
    "max": "reduce_max",
    "argmax": "argmax",
    "var": "reduce_variance",
    "softmax": "softmax",
    "matmul": "matmul",
    "conv": "conv2d",
    "depthwise": "depthwise_conv2d",
    "maxpool": "maxpool2d",
}
# Each distribution's op number, and how many inputs it takes. ND4J passes z for those that it has no use for.
DISTRIBUTIONS = {"uniform": (0, 0), "normal": (6, 2)}

X86_BINARY_LEVELS = {1: "generic x86-64", 2: "AVX2", 3: "AVX-512"}


class Ndops:
    def __init__(self, settings: Settings) -> None:
        self._library = _load(settings)
        require_threads("ndops", self._library.c.ompGetMaxThreads(), settings.threads)

    def describe(self) -> str:
        c = self._library.c
        return f"{_text(c.ndops_version)} (CPU level {_text(c.ndops_cpu_level)})"

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        """One form only: ndops is scored on the plain call, never on the best of several."""
        if row.group.suite:
            return suite_forms("c_abi", row, self._library, inputs, output)
        prepare = _random_call if row.op in DRAWS else _legacy_call if row.op in LEGACY_OPS else _custom_call
        return {row.op: Form.of(prepare(self._library, row, inputs, output))}


class Libnd4j:
    def __init__(self, settings: Settings) -> None:
        self._library = _load(settings)
        c = self._library.c
        require_threads("libnd4j's OpenMP", c.ompGetMaxThreads(), settings.threads)
        require_threads("libnd4j's OpenBLAS", c.openblas_get_num_threads(), settings.threads)
        require_threads("libnd4j's pool", self._pool_threads(), settings.threads)

    def _pool_threads(self) -> int:
        """`sd::Environment::maxMasterThreads`, which has no C getter."""
        environment = self._library.c["_ZN2sd11Environment11getInstanceEv"]
        environment.restype = ctypes.c_void_p
        return int(self._library.c["_ZN2sd11Environment16maxMasterThreadsEv"](ctypes.c_void_p(environment())))

    def describe(self) -> str:
        # It links OpenBLAS directly, so GEMM needs no `initializeFunctions`.
        c = self._library.c
        blas = " ".join(_text(c.openblas_get_config).split()[:2])
        build = X86_BINARY_LEVELS.get(c.binaryLevel(), "generic")
        return f"{build} build ({blas}, {_text(c.openblas_get_corename)} kernels)"

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        if row.group == CATALOGUE and not row.scored:
            # Its large decompositions take up to 20 seconds a call, or fail.
            return {}
        if row.group.suite:
            has_op = row.op in self._library.custom_ops and row.group != INTEGER_PRODUCTS
            return suite_forms("c_abi", row, self._library, inputs, output) if has_op else {}
        forms = {}
        if row.op in LEGACY_OPS:
            forms["legacy op"] = Form.of(_legacy_call(self._library, row, inputs, output))
        if row.op in CUSTOM_OPS:
            forms["custom op"] = Form.of(_custom_call(self._library, row, inputs, output))
        return forms


def _load(settings: Settings) -> Library:
    if settings.library is None:
        raise LibraryError("no library was given")
    return Library(settings.library)


def _text(function: Callable[[], bytes]) -> str:
    setattr(function, "restype", ctypes.c_char_p)  # noqa: B010 - ctypes has no public type for its functions.
    return function().decode()


def _legacy_call(library: Library, row: Row, inputs: list[Array], output: Array) -> Call:
    x, y = inputs[0], inputs[1] if len(inputs) > 1 else None
    if y is not None and y.shape != x.shape:
        # The broadcast family takes y without its axes of size 1, and a list of the axes of x that it spans.
        spanned = [axis for axis, size in enumerate(y.shape, x.ndim - y.ndim) if size != 1]
        return legacy.prepare(library, *BROADCAST_ADD, x, output, y=y.squeeze(), axes=spanned)
    return legacy.prepare(library, *LEGACY_OPS[row.op], x, output, y=y, axes=row.axes)


def _custom_call(library: Library, row: Row, inputs: list[Array], output: Array) -> Call:
    integers = [*(row.axes or ())]
    if row.op in WINDOWS:
        geometry = [each for each in (WINDOW_SIZE, row.stride, WINDOW_PADDING, 1) for _ in range(2)]
        integers = [*geometry, 0, *([0] if row.op == "maxpool" else []), int(row.channels_last)]
    return custom.prepare(library, CUSTOM_OPS.get(row.op, row.op), inputs, [output], Arguments(i=integers))


def _random_call(library: Library, row: Row, _inputs: list[Array], output: Array) -> Call:
    number, input_count = DISTRIBUTIONS[row.op]
    return random.prepare(
        random.Generator(library, *GENERATOR_STATE), number, output, [output] * input_count, extra=[0, 1]
    )
