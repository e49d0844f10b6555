"""Times programs on request, on the arrays of the module that is its argument; with `--compiled`, as graphs."""

import importlib
import sys
import timeit
from functools import cache, partial
from typing import Any

import numpy as np

from benches.python.programs import SCORED, UNSCORED

PROGRAMS = SCORED | UNSCORED
IS_COMPILED = "--compiled" in sys.argv


@cache
def prepared(row: str) -> Any:
    module, program = importlib.import_module(sys.argv[1]), PROGRAMS[row]
    return partial(module.compile(program.run) if IS_COMPILED else program.run, *map(module.asarray, program.inputs()))


def checked_figure(row: str) -> float:
    result = np.asarray(prepared(row)())
    np.testing.assert_allclose(result, PROGRAMS[row].run(*PROGRAMS[row].inputs()), rtol=1e-9, atol=1e-9)
    return float(np.linalg.norm(result))


def seconds_a_call(row: str, duration: float) -> float:
    timer, calls, elapsed = timeit.Timer(prepared(row)), 0, 0.0
    while elapsed < duration:
        more = calls // 4 + 1
        calls, elapsed = calls + more, elapsed + timer.timeit(more)
    return elapsed / calls


if __name__ == "__main__":
    for line in sys.stdin:
        seconds, name = line.rstrip("\n").split("\t")
        print(seconds_a_call(name, float(seconds)) if float(seconds) else checked_figure(name), flush=True)
