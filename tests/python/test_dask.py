import os
import re
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from dask.sizeof import sizeof

import ndops

from .comparing import assert_same, sample

EXAMPLE = Path(__file__).parents[2] / "examples/dask_cluster.py"


def test_chunks_stay_ours_on_a_cluster(tmp_path):
    """The example compares its results with NumPy's."""
    environment = os.environ | {"PYTHONPATH": str(Path(ndops.__file__).parents[1]), "TMPDIR": str(tmp_path)}
    ended = subprocess.run([sys.executable, EXAMPLE], env=environment, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr
    assert set(re.findall(r"(\S+) of shape \(\d", ended.stdout)) == {"ndops.ndarray"}
    assert len(re.findall(r"worker \d: [1-9]\d* ops, [1-9]\d* ndops arrays, 0 NumPy arrays", ended.stdout)) == 2


PROGRAMS = {
    "mean": lambda x: x.mean(0),
    "min": lambda x: x.min(1),
    "cumsum": lambda x: x.cumsum(0),
    "einsum": lambda x: np.einsum("ij,kj->ik", x, x),
    "where": lambda x: np.where(x > 0, np.exp(x), 0),
    "concatenate": lambda x: np.concatenate([x, x[::2]]),
    "reshape": lambda x: x.T.reshape(-1),
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_programs(program):
    x = sample("f8", 9, 6)
    assert_same(program(da.from_array(ndops.asarray(x), chunks=4)).compute(scheduler="sync"), program(x))


def test_workers_can_tell_a_chunks_size():
    """They spill to disk by it."""
    assert 8000 <= sizeof(ndops.ones(1000)) < 9000


def test_a_registered_chunk_type_mixes_with_dask_arrays():
    da.register_chunk_type(ndops.ndarray)
    x = sample("f8", 6, 6)
    whole, chunked = ndops.asarray(x), da.from_array(ndops.asarray(x), chunks=4)
    assert_same((whole[0] + chunked @ whole).compute(scheduler="sync"), x[0] + x @ x)
