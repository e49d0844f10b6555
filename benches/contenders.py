"""Who takes part, and the environment in which each runs at its best."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from benches.machine import cpu_flags
from benches.peers import Settings

REPOSITORY = Path(__file__).resolve().parents[1]

OURS = "ndops"
PEERS = {"numpy": "NumPy", "torch": "PyTorch", "onnxruntime": "ONNX Runtime", "libnd4j": "libnd4j"}

THREAD_VARIABLES = (
    "NDOPS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "SD_MAX_THREADS",
    "SD_MASTER_THREADS",
)
# Machines set the first two for the sake of old OpenBLAS builds. All three slow a current NumPy.
DROPPED_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "NPY_DISABLE_CPU_FEATURES")

# ONNX Runtime has no such setting.
AVX2_VARIABLES = {
    "NDOPS_CPU": "avx2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


@dataclass(frozen=True)
class Contender:
    """A library in one configuration. Each gets a process, since libraries read these settings as they load."""

    name: str
    adapter: str
    """Its class, as `module:Class` under `benches.peers`."""
    settings: Settings
    variant: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    skipped_ops: frozenset[str] = frozenset()

    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if name not in DROPPED_VARIABLES}
        threads = dict.fromkeys(THREAD_VARIABLES, str(self.settings.threads))
        imports = {"PYTHONPATH": os.pathsep.join(map(str, (REPOSITORY, REPOSITORY / "tests")))}
        return inherited | threads | imports | self.variables


def line_up(library: Path, libnd4j: Path, peers: list[str], threads: int) -> list[Contender]:
    """ndops, then the chosen peers."""
    plain = Settings(threads)
    contenders = [Contender(OURS, "with_c_abi:Ndops", Settings(threads, library))]
    if "numpy" in peers:
        contenders += numpy_variants(plain)
    if "torch" in peers:
        contenders.append(Contender(PEERS["torch"], "with_torch:PyTorch", plain))
    if "onnxruntime" in peers:
        contenders.append(Contender(PEERS["onnxruntime"], "with_onnxruntime:OnnxRuntime", plain))
    if "libnd4j" in peers:
        settings = Settings(threads, libnd4j)
        contenders.append(Contender(PEERS["libnd4j"], "with_c_abi:Libnd4j", settings, variables=old_openblas_core()))
    return contenders


def held_to_avx2(contenders: list[Contender]) -> list[Contender]:
    return [replace(each, variables=each.variables | AVX2_VARIABLES) for each in contenders if not each.variant]


def numpy_variants(settings: Settings) -> list[Contender]:
    name, adapter = PEERS["numpy"], "with_numpy:NumPy"
    variants = [Contender(name, adapter, settings)]
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    if avx512 := [feature for feature in found if feature == "X86_V4" or feature.startswith("AVX512")]:
        disabled = {"NPY_DISABLE_CPU_FEATURES": " ".join(avx512)}
        done_by_blas = frozenset({"matmul", "dot", "norm2", "solve", "cholesky", "qr", "svd"})
        variants.append(Contender(name, adapter, settings, "AVX-512 off", disabled, done_by_blas))
    return variants


def old_openblas_core() -> dict[str, str]:
    """libnd4j's OpenBLAS falls back to SSE kernels on a CPU newer than itself, so name the best that fit."""
    flags = cpu_flags()
    if {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= flags:
        return {"OPENBLAS_CORETYPE": "SkylakeX"}
    return {"OPENBLAS_CORETYPE": "Haswell"} if {"avx2", "fma"} <= flags else {}
