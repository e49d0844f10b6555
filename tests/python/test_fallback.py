import io
import os
import subprocess
import sys
from collections import deque
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.special

import ndops

from .comparing import agree, assert_same, sample

X = sample("f8", 4, 4)
SPARSE = scipy.sparse.csr_array(X)
LACKING = {
    "a function": lambda x: np.fft.fft(x),
    "a callback": lambda x: np.apply_along_axis(np.sum, 0, x),
    "a ufunc": lambda x: scipy.special.j0(x),
    "a method": lambda x: np.add.reduceat(x, [0, 2]),
    "an option": lambda x: np.mean(x, where=[True, False, True, True], axis=1),
    "an operand's dtype": lambda x: x * 1j,
    "a result's dtype": lambda x: x.sum(0, dtype=np.longdouble),
    "a string": lambda x: x == "a",
    "a date": lambda x: x != np.datetime64("2020"),
    "a sparse operand": lambda x: (x * SPARSE).sum(),
    "a matrix": lambda x: (x * X.view(np.matrix)).tolist(),
    "an unusual container": lambda x: np.concatenate(deque([x, X * 1j])),
    "an update that would narrow": lambda x: np.minimum.at(x[0].astype("i4"), [0], np.array([2**63 - 1])),
    "another byte order": lambda x: x + X.astype(">f8"),
}


@pytest.mark.parametrize("call", LACKING.values(), ids=LACKING)
def test_each_mode(call):
    with pytest.raises(ndops.fallback.FallbackError, match="falls back to NumPy"):
        call(ndops.array(X))
    with ndops.fallback.mode("warn"), pytest.warns(ndops.fallback.FallbackWarning) as caught:
        call(ndops.array(X))
    assert [Path(warning.filename).name for warning in caught] == ["test_fallback.py"]
    with ndops.fallback.mode("allow"):
        agree(call, X)


def test_masks_outs_and_streams_survive(tmp_path):
    x, stream = ndops.ones(2), io.BytesIO()
    np.save(tmp_path / "complex", [1j])
    with ndops.fallback.mode("allow"):
        assert (x + np.ma.array([1, 2], mask=[0, 1])).mask.tolist() == [False, True]
        assert all(scipy.special.j0(x, out=out) is out for out in (ndops.empty(2), np.empty(2)))
        assert ndops.load(tmp_path / "complex.npy").tolist() == [1j]
        ndops.save(stream, x)
        assert_same(ndops.load(io.BytesIO(stream.getvalue())), np.ones(2))


def test_every_numpy_function_is_ours_or_listed():
    for prefix, numpys, ours in (("", np, ndops), ("linalg.", np.linalg, ndops.linalg)):
        for name in numpys.__all__:
            function = vars(numpys).get(name)
            if callable(function) and not isinstance(function, type):
                assert callable(getattr(ours, name))
                assert (name in ours.__all__) != (prefix + name in ndops.fallback.__all__), name
    assert (ndops.float32, ndops.pi, ndops.newaxis) == (np.float32, np.pi, None)


def test_the_mode_comes_from_the_environment():
    environment = os.environ | {"NDOPS_FALLBACK": "error", "PYTHONPATH": str(Path(ndops.__file__).parents[1])}
    ended = subprocess.run(
        [sys.executable, "-c", "import ndops; ndops.ones(2) * 1j"], env=environment, capture_output=True, text=True
    )
    assert "FallbackError: mul falls back to NumPy" in ended.stderr
    with pytest.raises(ValueError, match="loud"):
        ndops.fallback.set_mode("loud")
