"""Writes each fuzz target's first inputs, from the tests' valid calls and files: `python seeds.py LIBRARY FOLDER`."""

import hashlib
import io
import struct
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from driver import Library
from driver.shape_info import DTYPE_CODES, Array
from records import RECORDS
from records.model import Custom

CODES = (1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 17)
CALLS_PER_OP = 8
LARGEST_MODEL = 4096


def integer(value: int) -> bytes:
    return struct.pack("b", value) if abs(value) < 128 else struct.pack("<bq", -128, value)


def counted(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return bytes([len(listed)]) + b"".join(listed)


def operand(array: Array) -> bytes:
    pattern = array.tobytes()[:248]
    return bytes([CODES.index(DTYPE_CODES[array.dtype]), 0, array.ndim, *array.shape, len(pattern)]) + pattern


def op_calls(library: Library) -> Iterator[bytes]:
    names, rng = list(library.custom_ops), np.random.default_rng(0)
    for record in RECORDS.values():
        dtype = np.dtype(np.float32) if np.float32 in record.dtypes else record.dtypes[0]
        cases: list[Any] = [case for case in record.samples(rng, dtype) if isinstance(case.call, Custom)]
        for case in cases[:: 1 + len(cases) // (CALLS_PER_OP * max(1, len(record.custom)))]:
            if case.call.name in names and all(
                x.dtype != object and max(x.shape, default=0) < 256 for x in case.inputs
            ):
                t, i, b, d = (each.tolist() for each in case.call.arguments.as_arrays())
                lists = [(struct.pack("<d", x) for x in t), map(integer, i), map(integer, b), map(integer, d)]
                lists.append(map(operand, case.inputs))
                yield struct.pack("<H", names.index(case.call.name)) + b"".join(map(counted, lists))


def shape_infos() -> Iterator[bytes]:
    def described(*axes: int) -> bytes:
        return bytes([2, len(axes) // 2, *axes, 0, 1, ord("c")])

    yield bytes([0, 0]) + described(3, 4, 4, 1) + described(3, 1, 4, 3) + described(3, 8, 4, 2)
    yield bytes([0, 1, 1]) + described(3, 20, 4, 5, 5, 1) * 2 + described(3, 5, 5, 1)


def saved(save: Any, *arrays: Array) -> bytes:
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


def models() -> Iterator[bytes]:
    """ONNX's node tests, with their inputs as constants."""
    with warnings.catch_warnings(action="ignore"):
        cases: list[Any] = collect_testcases()
    for case in cases:
        graph, inputs = case.model.graph, case.data_sets[0][0]
        if all(isinstance(x, np.ndarray | np.generic) for x in inputs):
            graph.initializer.extend(
                onnx.numpy_helper.from_array(np.asarray(x), each.name)
                for x, each in zip(inputs, graph.input, strict=True)
            )
            del graph.input[:]
            if case.model.ByteSize() <= LARGEST_MODEL:
                yield case.model.SerializeToString()
    yield from map(Path.read_bytes, Path(__file__).parents[1].glob("tests/onnx_models/*.onnx"))


def main(library: Library, folder: Path) -> None:
    arrays = [np.arange(6).reshape(2, 3).astype(code, order="F") for code in ("?", ">i2", "<f4", "u8", "U2")]
    seeds = {
        "npy": (saved(np.save, array) for array in arrays),
        "npz": (saved(save, *arrays[:3]) for save in (np.savez, np.savez_compressed)),
        "onnx": models(),
        "op_arguments": op_calls(library),
        "shape_info": shape_infos(),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for each in inputs:
            (folder / target / hashlib.sha1(each).hexdigest()).write_bytes(each)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main(Library(sys.argv[1]), Path(sys.argv[2]))
