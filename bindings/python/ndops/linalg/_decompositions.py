"""Factors, eigenvalues, singular values and determinants."""

from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .. import ops
from .._array import ndarray
from .._calls import deliver
from .._dispatch import native
from .._dtypes import Unsupported
from .._tracing import surely_holds
from ._operands import real_stack, refused_as

__all__ = ["cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "qr", "slogdet", "svd", "svdvals"]


class EigResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class EighResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


@native
def cholesky(a: Any, /, *, upper: bool = False) -> ndarray:
    x = real_stack(a, square=True)
    with refused_as("Matrix is not positive definite"):
        return ops.cholesky(x.mT).mT if upper else ops.cholesky(x)


@native
def qr(a: Any, mode: str = "reduced") -> Any:
    if mode not in ("reduced", "complete", "r"):
        raise Unsupported(f"ndops has no mode {mode!r}")
    factors = QRResult(*ops.qr(real_stack(a), full_matrices=mode == "complete"))
    return factors.R if mode == "r" else factors


@native
def det(a: Any) -> Any:
    return deliver(ops.matrix_determinant(real_stack(a, square=True)))


@native
def slogdet(a: Any) -> SlogdetResult:
    return SlogdetResult(*map(deliver, ops.slogdet(real_stack(a, square=True))))


def _complex(parts: ndarray) -> Any:
    """A NumPy array over pairs of a real and an imaginary part."""
    return parts.copy()._values.view(np.promote_types(parts.dtype, np.complex64))[..., 0]


@native
def eig(a: Any) -> EigResult:
    """If an eigenvalue is complex, both results are NumPy arrays."""
    x = real_stack(a, square=True)
    if not np.isfinite(x).all():
        raise LinAlgError("Array must not contain infs or NaNs")
    with refused_as("Eigenvalues did not converge"):
        values, vectors = ops.eig(x)
    if values[..., 1].any():
        return EigResult(_complex(values), _complex(vectors))
    return EigResult(values[..., 0].copy(), vectors[..., 0].copy())


@native
def eigvals(a: Any) -> Any:
    """If an eigenvalue is complex, the result is a NumPy array."""
    return eig(a).eigenvalues


@native
def eigh(a: Any, UPLO: str = "L") -> EighResult:
    if UPLO.upper() not in ("L", "U"):
        raise ValueError(f"UPLO argument must be 'L' or 'U' (got {UPLO!r})")
    with refused_as("Eigenvalues did not converge"):
        return EighResult(*ops.eigh(real_stack(a, square=True), lower=UPLO.upper() == "L"))


@native
def eigvalsh(a: Any, UPLO: str = "L") -> ndarray:
    return eigh(a, UPLO).eigenvalues


@native
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """`hermitian` only requires square matrices: both triangles are read."""
    x = real_stack(a, square=hermitian)
    with refused_as("SVD did not converge"):
        values, *vectors = ops.svd(x, full_matrices=bool(full_matrices), compute_uv=bool(compute_uv))
    if surely_holds(np.isnan(values)) and np.isnan(x).any():
        raise LinAlgError("SVD did not converge: the array contains NaN")
    return SVDResult(vectors[0], values, vectors[1].mT) if compute_uv else values


@native
def svdvals(x: Any, /) -> Any:
    return svd(x, compute_uv=False)
