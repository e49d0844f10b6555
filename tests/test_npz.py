"""npz archives that NumPy wrote, and npz archives that NumPy must read."""

import struct
import zipfile

import numpy as np
import pytest

from driver import LibraryError
from driver.arrays import load_npz, save_npz
from numpy_files import DTYPES, SHAPES, assert_same, damaged, image_of, image_with_header, sample

SAVERS = pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
CENTRAL_HEADER = b"PK\1\2"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "arrays.npz"


@pytest.fixture
def arrays(rng):
    shaped = {f"{dtype} {shape}": sample(rng, dtype, shape, "F") for dtype in DTYPES for shape in SHAPES}
    return {**shaped, "層/größe.npy": np.arange(3), "": np.ones(1), "large": sample(rng, "u1", (3, 500_000))}


def assert_all_same(actual, expected):
    assert list(actual) == list(expected)
    for name in expected:
        assert_same(actual[name], expected[name])


@SAVERS
def test_reads_what_numpy_writes(library, path, arrays, savez):
    arrays["big-endian"] = np.arange(5, dtype=">f8")
    savez(path, **arrays)
    assert_all_same(load_npz(library, path), arrays)


@pytest.mark.parametrize(("compress", "method"), [(False, zipfile.ZIP_STORED), (True, zipfile.ZIP_DEFLATED)])
def test_numpy_reads_what_is_written(library, path, arrays, compress, method):
    save_npz(library, path, arrays, compress=compress)
    with np.load(path) as loaded:
        assert_all_same(dict(loaded), arrays)
        assert {entry.compress_type for entry in loaded.zip.infolist()} == {method}


def test_a_compressed_archive_with_zip64_placeholders_loads(library, path):
    """cnpy#103."""
    expected = {"a": np.array([1, 2, 3], np.int32), "m": np.array([False, True])}
    np.savez_compressed(path, **expected)
    # The first local header has a ZIP64 field, after the name a.npy.
    assert path.read_bytes()[30:37] == b"a.npy\1\0"
    assert_all_same(load_npz(library, path), expected)


@SAVERS
def test_reads_a_zip64_directory(library, path, monkeypatch, savez):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    expected = {"a": np.arange(4), "b": np.eye(3)}
    savez(path, **expected)
    assert b"PK\6\6" in path.read_bytes()
    assert_all_same(load_npz(library, path), expected)


def test_more_entries_than_a_plain_directory_can_count(library, path):
    save_npz(library, path, dict.fromkeys(map(str, range(66_000)), np.array(7, np.int8)))
    with np.load(path) as loaded:
        assert (len(loaded), loaded["65999"]) == (66_000, 7)
    assert load_npz(library, path, ["65999"]) == {"65999": 7}


def test_an_archive_may_be_empty(library, path):
    np.savez(path)
    assert load_npz(library, path) == {}
    save_npz(library, path, {})
    with np.load(path) as loaded:
        assert dict(loaded) == {}


def test_the_most_compressible_data_is_within_the_limit(library, path):
    zeros = np.zeros(30_000_000, np.uint8)
    np.savez_compressed(path, zeros=zeros)
    assert path.stat().st_size * 1000 < zeros.size
    assert_same(load_npz(library, path)["zeros"], zeros)


def test_one_bad_array_does_not_hide_the_others(library, path):
    np.savez(path, objects=np.array([None]), good=np.arange(3))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("notes.txt", "not an array")
    assert_same(load_npz(library, path, ["good"])["good"], np.arange(3))
    with pytest.raises(LibraryError, match=r"arrays\.npz: objects\.npy: .*Python objects"):
        load_npz(library, path)
    with pytest.raises(LibraryError, match=r'no array named "god"; the archive has 2.*"good"'):
        load_npz(library, path, ["god"])


@pytest.mark.parametrize(
    ("method", "packed", "size", "cause"),
    [
        (zipfile.ZIP_STORED, None, None, "needs 4000000000 bytes, but 8 follow"),
        (zipfile.ZIP_DEFLATED, None, None, "needs 4000000000 bytes, but 8 follow"),
        (zipfile.ZIP_STORED, None, 4_100_000_000, "claims 4100000000 bytes"),
        (zipfile.ZIP_DEFLATED, None, 4_100_000_000, "claims 4100000000 bytes"),
        (zipfile.ZIP_STORED, 4_100_000_000, 4_100_000_000, "claims to take 4100000000 bytes"),
        (zipfile.ZIP_BZIP2, None, None, "(?i)compression"),
    ],
)
def test_an_entry_cannot_claim_more_than_the_file_holds(library, path, method, packed, size, cause):
    image = image_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000,)}", bytes(8))
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("a.npy", image)
    data = bytearray(path.read_bytes())
    for local_offset, central_offset, claim in [(18, 20, packed), (22, 24, size)]:
        if claim is not None:
            struct.pack_into("<I", data, local_offset, claim)
            struct.pack_into("<I", data, data.index(CENTRAL_HEADER) + central_offset, claim)
    path.write_bytes(data)
    with pytest.raises(LibraryError, match=cause):
        load_npz(library, path)


def test_changed_data_fails_its_checksum(library, path):
    np.savez(path, a=np.frombuffer(b"original", np.uint8))
    path.write_bytes(path.read_bytes().replace(b"original", b"tampered"))
    with pytest.raises(LibraryError, match=r"a\.npy: .*checksum"):
        load_npz(library, path)


@SAVERS
def test_every_truncation_is_refused(library, path, savez):
    savez(path, a=np.arange(6.0))
    whole = path.read_bytes()
    for data in [image_of(np.arange(3)), *(whole[:size] for size in range(len(whole)))]:
        path.write_bytes(data)
        with pytest.raises(LibraryError, match="not an npz file, or it is truncated"):
            load_npz(library, path)


@SAVERS
def test_a_damaged_archive_never_gives_wrong_values(library, rng, path, savez):
    expected = {"first": np.arange(6.0), "second": np.eye(2, dtype=np.int16)}
    savez(path, **expected)
    whole, loaded_count = path.read_bytes(), 0
    for _ in range(1500):
        path.write_bytes(damaged(rng, whole, within=len(whole)))
        try:
            loaded = load_npz(library, path, list(expected))
        except LibraryError as error:
            assert "internal error" not in str(error)
            continue
        assert_all_same(loaded, expected)
        loaded_count += 1
    assert 0 < loaded_count < 750
