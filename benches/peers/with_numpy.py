"""NumPy, with SciPy and ml_dtypes for what it lacks."""

from functools import partial
from string import ascii_lowercase

import ml_dtypes
import numpy as np
import scipy  # type: ignore[import-untyped]
import scipy.special  # type: ignore[import-untyped]
from threadpoolctl import threadpool_info

from benches.arrays import Array, is_half
from benches.peers import Form, Forms, Settings, require_threads
from benches.rows import WINDOWS, Row
from benches.suites import suite_forms

UFUNCS = {"add": np.add, "exp": np.exp, "log": np.log, "sin": np.sin, "tanh": np.tanh, "erf": scipy.special.erf}


class NumPy:
    def __init__(self, settings: Settings) -> None:
        # SciPy loads an OpenBLAS of its own, which no row uses.
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        self._blas = next((pool for pool in pools if "numpy.libs" in pool["filepath"]), pools[0])
        require_threads("NumPy's BLAS", self._blas["num_threads"], settings.threads)

    def describe(self) -> str:
        blas = f"{self._blas['internal_api']} {self._blas['version']}, {self._blas.get('architecture')} kernels"
        return f"{np.__version__} ({blas}), with SciPy {scipy.__version__} and ml_dtypes {ml_dtypes.__version__}"

    def forms(self, row: Row, inputs: list[Array], output: Array) -> Forms:
        if row.group.suite:
            return suite_forms("numpy", row, inputs, output)
        x = inputs[0]
        match row.op:
            case "copy":
                return {"copyto": Form(partial(np.copyto, output, x, "unsafe"))}
            case "sigmoid":
                return {
                    "expit": Form(partial(scipy.special.expit, x, output)),
                    "ufuncs": Form(partial(_sigmoid, x, output)),
                }
            case "sum":
                return _sum_forms(row, x, output)
            case "max":
                return {"max": Form(partial(np.maximum.reduce, x, row.axes, out=output))}
            case "argmax":
                return {"argmax": Form(partial(x.argmax, row.axes[0] if row.axes else None, output))}
            case "var":
                return {"var": Form(partial(x.var, row.axes, out=output))}
            case "norm2":
                return {"norm": Form(partial(np.linalg.norm, x, axis=row.axes), np.asarray)}
            case "dot":
                return {"dot": Form(partial(np.dot, *inputs), np.asarray)}
            case "softmax":
                return {"ufuncs": Form(partial(_softmax, x, row.axes, output))}
            case "sort":
                return {"copy, sort": Form(partial(_sort, x, output))}
            case "argsort":
                return {"argsort": Form(x.argsort, np.asarray)}
            case "uniform" | "normal":
                method = "random" if row.op == "uniform" else "standard_normal"
                return {
                    bits.__name__: Form(
                        partial(getattr(np.random.Generator(bits(0)), method), dtype=x.dtype, out=output)
                    )
                    for bits in (np.random.PCG64, np.random.SFC64)
                }
            case op if op in WINDOWS:
                return {}
            case "matmul":
                forms = {"matmul": Form(partial(np.matmul, *inputs, output))}
                if x.ndim == 2:
                    forms["dot"] = Form(partial(x.dot, inputs[1], output))
                return forms
        return {row.op: Form(partial(UFUNCS[row.op], *inputs, output))}


def _sum_forms(row: Row, x: Array, output: Array) -> Forms:
    if is_half(row.output_dtype):
        forms = {"sum in float32": Form(partial(np.add.reduce, x, row.axes, np.float32), np.asarray)}
        # ml_dtypes accumulates in bfloat16 itself, where a long sum stops growing.
        if row.output_dtype == "float16":
            forms["sum"] = Form(partial(np.add.reduce, x, row.axes, out=output))
        return forms
    letters = ascii_lowercase[: x.ndim]
    kept = "".join(letter for axis, letter in enumerate(letters) if row.axes and axis not in row.axes)
    return {
        "sum": Form(partial(np.add.reduce, x, row.axes, x.dtype, output)),
        "einsum": Form(partial(np.einsum, f"{letters}->{kept}", x, out=output)),
    }


def _sort(x: Array, output: Array) -> None:
    np.copyto(output, x)
    output.sort()


def _sigmoid(x: Array, output: Array) -> None:
    np.negative(x, output)
    np.exp(output, output)
    output += 1
    np.reciprocal(output, output)


def _softmax(x: Array, axes: tuple[int, ...] | None, output: Array) -> None:
    """SciPy's softmax, without its temporaries."""
    np.subtract(x, x.max(axes, keepdims=True), output)
    np.exp(output, output)
    output /= output.sum(axes, keepdims=True)
