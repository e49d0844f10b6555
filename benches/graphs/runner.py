"""Runs one row in one way, in a process of its own so that its peak memory means something."""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benches.graphs.models import make_inputs
from benches.timing import Pace, time_block

MEMORY = "peak memory"
CHAIN_LENGTH = 8 << 20
CHAIN = "multiply add relu subtract multiply abs sqrt add maximum negative".split()
UNARY = {"relu", "abs", "sqrt", "negative"}

Job = Callable[[], Any]


def model_on_onnxruntime(path: str, model: str, batch: str) -> Callable[[], Job]:
    import onnxruntime

    def load() -> Job:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return lambda: session.run(None, inputs)[0]

    inputs = make_inputs(model, int(batch))
    return load


def model_on_ndops(path: str, model: str, batch: str) -> Callable[[], Job]:
    import ndops

    inputs = make_inputs(model, int(batch))
    return lambda: partial(ndops.Graph.load_onnx(path).compile(), **inputs)


def chain(way: str) -> Callable[[], Job]:
    """The eager calls work in place, which is their quickest form."""
    import ndops

    x, y, z = (
        ndops.asarray(np.random.default_rng(seed).standard_normal(CHAIN_LENGTH, np.float32)) for seed in range(3)
    )

    def eagerly() -> Any:
        value = x
        for op in CHAIN:
            value = getattr(ndops.ops, op)(value, *[y] * (op not in UNARY), out=z)
        return z

    def compiled(graph: ndops.CompiledGraph) -> Any:
        graph.run_into(z, x, y)
        return z

    graph = ndops.Graph()
    value, other = (graph.input(name, np.float32, [CHAIN_LENGTH]) for name in "xy")
    for op in CHAIN:
        value = graph.node(op, value, *[other] * (op not in UNARY))
    graph.output("z", value)
    return lambda: eagerly if way == "eager" else partial(compiled, graph.compile())


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text("ascii"))[0])


def main(result_path: str, preparation: str, *arguments: str) -> None:
    load = {each.__name__: each for each in (model_on_onnxruntime, model_on_ndops, chain)}[preparation](*arguments)
    before, job = resident_bytes("VmRSS"), load()
    for line in sys.stdin:
        duration, request = line.rstrip("\n").split("\t")
        if request == MEMORY:
            answer = float(resident_bytes("VmHWM") - before)
        elif float(duration):
            answer = time_block(job, Pace(1, 1, warm_seconds=0.05, timed_seconds=float(duration), least_samples=3))
        else:
            np.save(result_path, result := np.asarray(job()))
            answer = float(np.linalg.norm(result))
        print(answer, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
