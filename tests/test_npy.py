"""npy files that NumPy wrote, and npy files that NumPy must read."""

import io
import itertools
import os
import warnings

import ml_dtypes
import numpy as np
import pytest

from driver import LibraryError
from driver.arrays import decode_npy, encode_npy, load_npy, save_npy
from layouts import LAYOUTS, place
from numpy_files import DTYPES, SHAPES, assert_same, damaged, image_of, image_with_header, sample

VERSIONS = [(1, 0), (2, 0), (3, 0)]


def header(descr="'<f4'", fortran_order="False", shape="(2,)"):
    return f"{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n"


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_reads_every_form_that_numpy_writes(library, rng, dtype):
    for shape, order, byte_order, version in itertools.product(SHAPES, "CF", "<>", VERSIONS):
        array = sample(rng, dtype.newbyteorder(byte_order), shape, order)
        assert_same(decode_npy(library, image_of(array, version)), array)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_writes_the_bytes_that_numpy_writes(library, rng, dtype):
    for shape, order in itertools.product([*SHAPES, (1234, 2), (10,) * 3 + (1,) * 11], "CF"):
        array = sample(rng, dtype, shape, order)
        assert encode_npy(library, array) == image_of(array)


def test_headers_are_padded_as_numpys_at_every_length(library):
    for rank, digits in itertools.product(range(1, 33), range(3)):
        array = np.zeros((0,) * (rank - 1) + (10**digits,), np.int8)
        assert encode_npy(library, array) == image_of(array)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 1, 300_000), (700, 20, 31)])
def test_saves_any_layout(library, rng, tmp_path, layout, shape):
    values = sample(rng, np.int32, shape)
    save_npy(library, tmp_path / "a.npy", place(values, layout).array)
    assert_same(np.load(tmp_path / "a.npy"), values)


def test_saves_a_broadcast_array(library, tmp_path):
    array = np.broadcast_to(np.arange(3.0), (100_000, 3))
    save_npy(library, tmp_path / "a.npy", array)
    assert_same(np.load(tmp_path / "a.npy"), array)


@pytest.mark.parametrize(("version", "dtype"), list(itertools.product(VERSIONS, ["<f4", ">f4"])))
def test_a_fortran_order_file_is_not_scrambled(library, tmp_path, version, dtype):
    """nd4j#2945, with cnpy#77's versions and NpyCpp#2's byte orders."""
    image = image_of(np.array([[1, 2, 3], [4, 5, 6]], dtype, order="F"), version)
    assert np.frombuffer(image[-24:], dtype).tolist() == [1, 4, 2, 5, 3, 6]
    (tmp_path / "a.npy").write_bytes(image)
    loaded = load_npy(library, tmp_path / "a.npy")
    assert loaded.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert loaded.flags.f_contiguous


def test_a_bool_file_loads_as_bool(library, tmp_path):
    """deeplearning4j#8061."""
    np.save(tmp_path / "a.npy", [[True, False], [False, True]])
    assert_same(load_npy(library, tmp_path / "a.npy"), np.eye(2, dtype=bool))


@pytest.mark.parametrize(
    "text",
    [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (1L, 2L), }   \n",
        '{"shape":(1,2),"fortran_order":False,"descr":"<i2"}',
        "{ 'descr' : '=i2' ,\r\n\t'fortran_order' : False , 'shape' : ( 1 , 2 , ) }\r\n",
        header("'i2'", shape="(1, 2)") + " " * 60_000,
    ],
    ids=["python2", "compact", "spaced", "padded"],
)
def test_reads_the_headers_of_other_writers(library, text):
    assert_same(decode_npy(library, image_with_header(text, b"\1\0\2\0 and more")), np.array([[1, 2]], np.int16))


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([{}, None]), "Python objects"),
        (np.zeros(2, [("a", "f4"), ("b", [("c", "i2")])]), "structured"),
        (np.zeros(2, [("名", "f4")]), "structured"),
        (np.zeros(2, np.complex64), "'<c8' is complex"),
        (np.array(["text"]), "strings"),
        (np.array([b"text"]), "strings"),
        (np.zeros(2, "datetime64[s]"), "dates"),
        (np.zeros(2, np.longdouble), "float of another size"),
        (np.zeros(2, ml_dtypes.bfloat16), "raw bytes"),
    ],
)
def test_other_dtypes_are_refused_by_name(library, array, cause):
    with pytest.raises(LibraryError, match=cause):
        decode_npy(library, image_of(array, (3, 0)))


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (b"1.0,2.0\n3.0,4.0\n", "not an npy file"),
        (b"PK\3\4" + bytes(30), "zip archive"),
        (b"\x93NUMPY\4\0\0\0", "version is 4.0"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "4294967295 bytes long; the limit is 65535"),
        (image_with_header(header(shape="(1000000, 1000000)"), bytes(8)), "needs 4000000000000 bytes, but 8 follow"),
        (image_with_header(header(shape=f"({2**32}, {2**32})")), "too large"),
        (image_with_header(header(shape=f"({10**30},)")), "too large"),
        (image_with_header(header(shape="(-1,)")), "a length of 0 or more"),
        (image_with_header(header(shape=str((1,) * 33)), bytes(4)), "more than 32 axes"),
        (image_with_header(header(shape="(" * 60_000)), "malformed"),
        (image_with_header(header(descr="[" * 60_000)), "structured"),
        (image_with_header(header(fortran_order="1")), "True or False"),
        (image_with_header("{'descr': '<f4', 'shape': ()}", bytes(4)), "no key 'fortran_order'"),
        (image_with_header("{'offset': 8}"), "the key 'offset'"),
        (image_with_header(header() + "x", bytes(8)), "only padding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_header_is_refused_with_its_cause(library, tmp_path, image, cause):
    (tmp_path / "bad.npy").write_bytes(image)
    with pytest.raises(LibraryError, match=f"bad.npy: .*{cause}"):
        load_npy(library, tmp_path / "bad.npy")


@pytest.mark.parametrize("version", VERSIONS)
def test_every_truncation_is_refused(library, version):
    image = image_of(np.arange(6.0), version)
    for size in range(len(image)):
        with pytest.raises(LibraryError, match="truncated"):
            decode_npy(library, image[:size])


def test_a_damaged_file_is_refused_or_read_as_numpy_reads_it(library, rng):
    images = [
        image_of(sample(rng, dtype, (2, 3), "F"), version) + bytes(64) for dtype in DTYPES for version in VERSIONS
    ]
    compared = 0
    for image in (damaged(rng, image, within=80) for image in images * 150):
        try:
            loaded = decode_npy(library, image)
        except LibraryError as error:
            assert "internal error" not in str(error)
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = np.load(io.BytesIO(image))
        except Exception:
            # Python's grammar is stricter about such things as leading zeros.
            continue
        assert_same(loaded, expected)
        compared += 1
    assert compared > 100


def test_bfloat16_is_not_saved_as_something_else(library):
    with pytest.raises(LibraryError, match=r"bfloat16.*cast it to float32"):
        encode_npy(library, np.zeros(2, ml_dtypes.bfloat16))


def test_only_regular_files_are_opened(library, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, cause in [(tmp_path, "folder"), (tmp_path / "pipe", "not a regular file"), (tmp_path / "a/b", "No such")]:
        with pytest.raises(LibraryError, match=cause):
            load_npy(library, path)
        with pytest.raises(LibraryError, match=cause):
            save_npy(library, path, np.zeros(1))
