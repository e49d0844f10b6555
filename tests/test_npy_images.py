"""libnd4j's npy and npz functions, called as ND4J calls them."""

import ctypes
import itertools
import os

import numpy as np
import pytest

from driver import LibraryError, shape_info
from numpy_files import DTYPES, SHAPES, assert_same, image_of, sample

free = ctypes.CDLL(None).free
free.argtypes = [ctypes.c_void_p]


def copy_of(address, shape, dtype, order):
    size = int(np.prod(shape)) * dtype.itemsize
    return np.frombuffer(ctypes.string_at(address, size), dtype).reshape(shape, order=order.upper())


def described_copy(address, words):
    described = shape_info.decode(shape_info.read(words))
    return copy_of(address, described.shape, described.dtype, described.order)


def struct_copy(c, struct, dtype):
    dims = c.getNpyArrayShape(struct)
    shape = tuple((ctypes.c_int64 * c.getNpyArrayRank(struct)).from_address(dims))
    free(dims)
    assert c.getNpyArrayElemSize(struct) == dtype.itemsize
    assert c.dataPointForNumpyStruct(struct) == c.getNpyArrayData(struct)
    array = copy_of(c.getNpyArrayData(struct), shape, dtype, c.getNpyArrayOrder(struct).decode())
    c.deleteNPArrayStruct(struct)
    return array


@pytest.fixture(params=DTYPES, ids=str)
def samples(request, rng):
    return [sample(rng, request.param, shape, order) for shape, order in itertools.product(SHAPES, "CF")]


@pytest.mark.parametrize("byte_order", "<>")
def test_loading_a_file(library, tmp_path, samples, byte_order):
    c, path = library.c, tmp_path / "a.npy"
    for native in samples:
        array = native.view(native.dtype.newbyteorder(byte_order))
        np.save(path, array)
        image = c.numpyFromFile(os.fsencode(path))
        library.check()
        assert_same(described_copy(c.dataPointForNumpy(image), c.shapeBufferForNumpy(image)), array)
        assert c.elementSizeForNpyArray(image) == array.itemsize
        if array.dtype.isnative:
            assert ctypes.string_at(image, path.stat().st_size + 1) == path.read_bytes() + b"\0"
        c.releaseNumpy(image)


def test_reading_an_image(library, samples):
    c = library.c
    for array, version in itertools.product(samples, [(1, 0), (3, 0)]):
        image = image_of(array, version)
        words = c.shapeBufferForNumpyHeader(image)
        assert_same(described_copy(c.dataPointForNumpyHeader(image), words), array)
        free(words)
        assert c.dataTypeFromNpyHeader(image) == shape_info.DTYPE_CODES[array.dtype]
        assert c.elementSizeForNpyArrayHeader(image) == array.itemsize
        assert_same(struct_copy(c, c.loadNpyFromHeader(image), array.dtype), array)


def test_a_header_followed_by_the_memory_is_numpys_file(library, samples):
    for array in samples:
        size, words = ctypes.c_int64(), shape_info.encode(array)
        header = library.c.numpyHeaderForNd4j(None, words.ctypes.data, array.itemsize, ctypes.byref(size))
        text = ctypes.string_at(header, size.value)
        free(header)
        assert (text[:-1] + array.tobytes("A"), text[-1]) == (image_of(array), 0)


def test_making_an_image(library, samples):
    for array in [*samples, samples[-1][..., ::-2]]:
        words, expected = shape_info.encode(array), image_of(array)
        image = library.c.numpyFromNd4j(array.ctypes.data, words.ctypes.data, array.itemsize)
        assert ctypes.string_at(image, len(expected)) == expected
        free(image)


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
def test_a_map_is_sorted_by_name(library, tmp_path, samples, savez):
    c, arrays = library.c, {str(index): array for index, array in enumerate(samples)}
    savez(tmp_path / "a.npz", **arrays)
    table = c.mapFromNpzFile(os.fsencode(tmp_path / "a.npz"))
    assert c.getNumNpyArraysInMap(table) == len(arrays)
    structs = {}
    for index, name in enumerate(sorted(arrays)):
        buffer = ctypes.create_string_buffer(255)
        assert c.getNpyArrayNameFromMap(table, index, buffer) == buffer.value == name.encode()
        structs[name] = c.getNpyArrayFromMap(table, index)
    c.deleteNPArrayMap(table)
    for name, struct in structs.items():
        assert_same(struct_copy(c, struct, arrays[name].dtype), arrays[name])


def test_what_would_give_wrong_values_is_refused(library, tmp_path):
    c, size = library.c, ctypes.byref(ctypes.c_int64())
    strided, dense = shape_info.encode(np.zeros((4, 4))[:, :2]), shape_info.encode(np.zeros(4))
    (tmp_path / "short.npy").write_bytes(image_of(np.zeros(4))[:-1])
    np.savez(tmp_path / "a.npz", **{"n" * 255: np.zeros(1)})
    table = c.mapFromNpzFile(os.fsencode(tmp_path / "a.npz"))
    refusals = {
        "byte order": lambda: c.dataPointForNumpy(image_of(np.zeros(2, ">f4"))),
        "complex": lambda: c.dataTypeFromNpyHeader(image_of(np.zeros(2, complex))),
        "not an npy file": lambda: c.shapeBufferForNumpy(bytes(16)),
        "truncated": lambda: c.numpyFromFile(os.fsencode(tmp_path / "short.npy")),
        "strides": lambda: c.numpyHeaderForNd4j(None, strided.ctypes.data, 8, size),
        "element size is 4": lambda: c.numpyHeaderForNd4j(None, dense.ctypes.data, 4, size),
        "data is null": lambda: c.numpyFromNd4j(None, dense.ctypes.data, 8),
        "index is 1": lambda: c.getNpyArrayFromMap(table, 1),
        "255 bytes": lambda: c.getNpyArrayNameFromMap(table, 0, ctypes.create_string_buffer(255)),
    }
    for cause, call in refusals.items():
        assert not call()
        with pytest.raises(LibraryError, match=cause):
            library.check()
    assert c.getNpyArrayNameFromMap(table, 0, None) == b"n" * 255
    c.deleteNPArrayMap(table)
