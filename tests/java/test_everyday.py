"""Everyday ND4J gives the same results on both backends."""

import math
import subprocess
from pathlib import Path

import numpy as np

from driver.java import LATEST


def agree(ours, theirs):
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-5, abs_tol=1e-5)
    return ours == theirs


def test_results_agree(programs, version, tmp_path):
    theirs, ours = (programs(backend, version).findings("Everyday", tmp_path) for backend in ("stock", "ndops"))
    assert ours.keys() == theirs.keys() and len(ours) > 60
    assert {name: (ours[name], theirs[name]) for name in ours if not agree(ours[name], theirs[name])} == {}
    assert np.load(tmp_path / "x.npy").ravel().tolist() == ours["npy"][0][2]


def test_neither_libnd4j_nor_openblas_is_on_the_class_path(programs, version):
    jars = [Path(entry).name for entry in programs("ndops", version).class_path.split(":")]
    assert sorted(jar for jar in jars if jar.startswith("nd4j-native")) == [
        f"nd4j-native-{version}.jar",
        f"nd4j-native-api-{version}.jar",
    ]
    assert not any("openblas" in jar for jar in jars)


def test_the_switch_for_onednn_is_refused_clearly(programs, monkeypatch, tmp_path):
    monkeypatch.setenv("ND4J_MKL_FALLBACK", "true")
    ended = subprocess.run(programs("ndops", LATEST).command("Everyday", tmp_path), capture_output=True, text=True)
    assert ended.returncode != 0 and "ND4J_MKL_FALLBACK=true" in ended.stderr
