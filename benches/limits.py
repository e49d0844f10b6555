"""ndops beside the hardware's limits, which `limits.c` probes in turns with it, and with several callers at once."""

import ctypes
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benches.arrays import Array, make_inputs, make_output
from benches.peers import Adapter, Settings
from benches.rows import ARITHMETIC, REDUCING, ROWS, M, Operand, Row
from benches.timing import FULL, time_block

SOURCE = Path(__file__).with_suffix(".c")
BANDWIDTH_TARGET, FMA_TARGET = 0.8, 0.9
ROUNDS = 9
CALLERS, CALLER_SECONDS = 4, 0.015

_HUGE = Operand((64 * M,))
BANDWIDTH_ROWS = (
    Row("add 64M", ARITHMETIC, "add", (_HUGE, _HUGE)),
    Row("copy 64M", ARITHMETIC, "copy", (_HUGE,)),
    Row("sum 64M", REDUCING, "sum", (_HUGE,)),
    Row("max 64M", REDUCING, "max", (_HUGE,)),
)
FMA_ROWS = tuple(row for row in ROWS if row.name in ("matmul 1024", "matmul 2048"))
CALLER_ROWS = tuple(row for row in ROWS if row.name in ("add 16M", "tanh 1M", "sum 2048², all", "matmul 256"))
ANSWERS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "copy": np.asarray,
    "sum": np.sum,
    "max": np.max,
    "matmul": np.matmul,
    "tanh": np.tanh,
}

Work = tuple[Callable[[], object], int]
"""A call, and the bytes that it moves or the operations that it does."""


@dataclass(frozen=True)
class Limit:
    name: str
    unit: str
    rate: float
    peak: float
    share: float
    target: float


def _compare(name: str, unit: str, target: float, own: Work, probes: list[Work]) -> Limit:
    rounds = [[work / time_block(call, FULL) / 1e9 for call, work in (own, *probes)] for _ in range(ROUNDS)]
    rates, peaks = [each[0] for each in rounds], [max(each[1:]) for each in rounds]
    share = median(rate / peak for rate, peak in zip(rates, peaks, strict=True))
    return Limit(name, unit, median(rates), median(peaks), share, target)


def _build(folder: Path) -> ctypes.CDLL:
    flags = [
        "-O3",
        "-march=native",
        "-ffp-contract=fast",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-shared",
        "-fPIC",
        "-pthread",
    ]
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), *flags, SOURCE, "-o", folder / "limits.so"], check=True)
    probes = ctypes.CDLL(str(folder / "limits.so"))
    pointer = ctypes.c_void_p
    probes.run_probe.argtypes = (pointer, ctypes.c_int, pointer, pointer, ctypes.c_size_t, ctypes.c_int)
    return probes


def _prepare(ndops: Adapter, row: Row) -> tuple[Callable[[], object], list[Array], Array]:
    inputs = make_inputs(row)
    z = make_output(row, inputs)
    (form,) = ndops.forms(row, inputs, z).values()
    (form.checked_call or form.call)()
    assert np.allclose(z, ANSWERS[row.op](*inputs), rtol=1e-3, atol=1e-3), f"{row.name} is wrong"
    return form.call, inputs, z


def _against_probes(ndops: Adapter, probes: ctypes.CDLL, threads: int, row: Row) -> Limit:
    call, inputs, z = _prepare(ndops, row)
    x = inputs[0]

    def probe(loop: str, floats: int, *, walks: bool) -> Callable[[], object]:
        return partial(probes.run_probe, probes[loop], threads, x.ctypes.data, z.ctypes.data, floats, walks)

    if row.op == "matmul":
        products = len(x) ** 3
        peak = probe("multiply_add", products, walks=False), 2 * products
        return _compare(row.name, "GFLOP/s", FMA_TARGET, (call, 2 * products), [peak])
    loops = ["copy_streaming", "copy_by_libc"] if z.ndim else ["read_all"]
    peaks = [(probe(loop, x.size, walks=True), x.nbytes + z.nbytes) for loop in loops]
    return _compare(row.name, "GB/s", BANDWIDTH_TARGET, (call, sum(each.nbytes for each in (*inputs, z))), peaks)


def _among_callers(ndops: Adapter, row: Row) -> Limit:
    """Several threads, each with arrays of its own, against one thread that makes their calls in turn."""
    calls, inputs, _ = zip(*(_prepare(ndops, row) for _ in range(CALLERS)), strict=True)
    repeats = max(1, round(CALLER_SECONDS / time_block(calls[0], FULL)))
    work = CALLERS * repeats * inputs[0][0].nbytes

    def repeat(call: Callable[[], object]) -> None:
        for _ in range(repeats):
            call()

    with ThreadPoolExecutor(CALLERS) as pool:
        together = lambda: list(pool.map(repeat, calls)), work
        alone = lambda: [call() for call in calls * repeats], work
        return _compare(f"{row.name}, {CALLERS} callers against one", "GB/s", 1.0, together, [alone])


def measure_limits(library: Path, threads: int, folder: Path) -> list[Limit]:
    # The driver is the tests'.
    sys.path.append(str(SOURCE.parents[1] / "tests"))
    from benches.peers.with_c_abi import Ndops

    os.environ["NDOPS_NUM_THREADS"] = str(threads)
    ndops, probes = Ndops(Settings(threads, library)), _build(folder)
    # NumPy checks the answers in this process, and must leave no thread spinning.
    with threadpool_limits(1):
        limits = [_against_probes(ndops, probes, threads, row) for row in (*BANDWIDTH_ROWS, *FMA_ROWS)]
        return limits + [_among_callers(ndops, row) for row in CALLER_ROWS]
