"""The array as a Python object: exchange, lifetime, printing, pickling and files."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ndops

from .comparing import DTYPES, agree, assert_same, sample

INTO_NUMPY = [np.asarray, np.from_dlpack]
FROM_NUMPY = [ndops.asarray, ndops.from_dlpack]


@pytest.mark.parametrize("export", INTO_NUMPY)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_result_is_shared_and_outlives_its_array(export, dtype):
    ours = ndops.ones((300, 200), dtype).T[::-1]
    numpys = export(ours)
    ours[0, 0] = 0
    del ours
    gc.collect()
    ndops.zeros((300, 200), dtype).fill(0)
    assert numpys.dtype == dtype and numpys[0, 0] == 0 and np.count_nonzero(numpys) == numpys.size - 1


@pytest.mark.parametrize("wrap", FROM_NUMPY)
@pytest.mark.parametrize("derive", [lambda x: x[1:], lambda x: ndops.ops.reverse(x, axes=0)[:-1][::-1]])
def test_the_owner_lives_as_long_as_any_view(wrap, derive):
    owner = np.arange(4.0)
    view, alive = derive(wrap(owner)), weakref.ref(owner)
    view += 1
    assert owner.tolist() == [0, 2, 3, 4]
    del owner
    assert alive() is not None
    del view
    assert alive() is None


@pytest.mark.parametrize("wrap", FROM_NUMPY)
def test_read_only_memory_is_never_written(wrap):
    numpys = np.ones(3)
    numpys.flags.writeable = False
    x = wrap(numpys)
    writes = [
        lambda: x.__iadd__(1),
        lambda: x.__setitem__(0, 2),
        lambda: x.__setitem__([0], 2),
        lambda: x[::-1].fill(2),
        lambda: x.sort(),
        lambda: np.add.at(x, [0], 1),
        lambda: ndops.ops.add(x, x, out=x),
        lambda: ndops.ops.reverse(x, axes=0).fill(2),
    ]
    for write in writes:
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert numpys.tolist() == [1, 1, 1] and (x + x).flags.writeable
    assert not any(export(x).flags.writeable for export in INTO_NUMPY)


def test_reshaping_the_numpy_array_leaves_ours_alone():
    numpys = np.arange(6)
    ours = ndops.asarray(numpys)
    numpys.shape = np.asarray(ours).shape = (2, 3)
    assert (ours + ours).shape == (6,)
    ours.shape = (3, 2)
    assert (ours + ours).shape == (3, 2)


def test_misaligned_memory():
    misaligned = np.frombuffer(bytearray(81), "f8", offset=1)
    misaligned[:] = range(10)
    assert (ndops.asarray(misaligned) * 2).sum() == 90


def test_printing():
    x = ndops.arange(4, dtype="f4").reshape(2, 2)
    assert repr(x) == "ndops.array([[0., 1.],\n             [2., 3.]], dtype=float32)"
    assert (str(x), f"{x[1, 1, ...]:.2f}") == (str(np.asarray(x)), "3.00")


@pytest.mark.parametrize(
    "function", [len, list, bool, int, float, sum, max, lambda x: 3 in x, lambda x: [5, 6, 7][x], bytes]
)
def test_pythons_protocols(function):
    for x in (np.array(2), np.array([3.0, 1]), np.zeros(0)):
        agree(function, x)


def test_one_element_is_a_numpy_scalar():
    x = ndops.arange(3.0)
    assert {type(each) for each in (x[1], x.sum(), x.max())} == {np.float64}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_iteration_yields_numpy_scalars(dtype):
    x = sample(dtype, 5)
    elements = list(ndops.asarray(x))
    assert repr(elements) == repr(list(x)) and set(elements) == set(x) and isinstance(elements[0], dtype.type)
    assert type(pickle.loads(pickle.dumps(elements[0]))) is dtype.type
    assert type(np.stack(elements)) is type(np.full_like(elements[0], 1)) is np.ndarray
    assert_same(np.append(elements[0], ndops.asarray(x)), np.append(x[0], x))


def test_functions_that_dispatch_on_elements():
    agree(np.hstack, np.arange(3.0))
    with ndops.fallback.mode("allow"):
        agree(np.roots, np.array([1, -3, 2]))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, *(lambda x, p=p: pickle.loads(pickle.dumps(x, p)) for p in (2, 5))]
)
def test_copies(clone):
    numpys = sample("i2", 4, 5)[::2].T
    cloned = clone(ndops.asarray(numpys))
    assert_same(cloned, numpys)
    assert cloned.flags.writeable and not np.shares_memory(cloned, numpys)


def test_pickles_name_only_what_is_public():
    assert b"ndops._" not in pickle.dumps((ndops.ones(2), ndops.sum, ndops.add, ndops.reshape, ndops.transpose))


def test_files_are_numpys(tmp_path):
    x = sample("f2", 3, 4).T
    ndops.save(tmp_path / "ours", ndops.asarray(x))
    np.save(tmp_path / "numpys", x.astype(">f2"))
    np.testing.assert_array_equal(np.load(tmp_path / "ours.npy"), x, strict=True)
    assert_same(ndops.load(tmp_path / "numpys.npy"), x)
    np.savez_compressed(tmp_path / "both", ndops.asarray(x), flags=[True])
    with ndops.load(tmp_path / "both.npz") as ours, np.load(tmp_path / "both.npz") as numpys:
        assert ours.files == numpys.files == ["flags", "arr_0"]
        assert_same(list(ours.values()), [np.array([True]), x])


def test_bad_files(tmp_path):
    path = tmp_path / "x.npy"
    with pytest.raises(FileNotFoundError):
        ndops.load(path)
    with pytest.raises(FileNotFoundError, match="missing"):
        ndops.save(tmp_path / "missing" / "x", [1])
    ndops.save(path, ndops.ones(100))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"x\.npy"):
        ndops.load(path)


def test_threads_share_an_archive(tmp_path):
    arrays = {f"a{number}": np.full(50_000, number) for number in range(4)}
    np.savez_compressed(tmp_path / "x", **arrays)
    with ndops.load(tmp_path / "x.npz") as archive, ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda name: archive[name].max(), [*arrays] * 100)) == [0, 1, 2, 3] * 100
        assert_same(archive["a1.npy"], arrays["a1"])
    with pytest.raises(ValueError, match="closed"):
        archive["a0"]


@pytest.mark.parametrize(
    "use",
    [
        lambda x: setattr(x, "flat", [3, 4]),
        lambda x: setattr(x, "real", 2),
        lambda x: (x > 0).conj(),
        lambda x: (x > 0).astype(int).choose(x, -x),
        lambda x: np.broadcast_to(x[0], (2, 3)).ravel("k"),
        lambda x: (x.flatten("f"), x.astype("i2", None), x.astype("f4", "f").flags.fnc),
        lambda x: np.ones_like(x, shape=2, order=None),
        lambda x: np.amax(x, keepdims=np._NoValue),
        lambda x: x.astype(int).__setitem__(slice(None), np.float64("nan")),
        lambda x: x.__imatmul__(np.ones((3, 1))),
        lambda x: np.power(2, n := x.astype(int), out=np.ones_like(n), where=n > 0),
        lambda x: {round(x[0] @ x[1], 2)},
    ],
)
def test_rarer_uses(use):
    agree(use, sample("f8", 2, 3))
