"""DLPack, with NumPy at the other end."""

import ctypes
import weakref

import numpy as np
import pytest

from driver import LibraryError
from driver.arrays import Handle
from layouts import LAYOUTS, place
from numpy_files import DTYPES, SHAPES, assert_same, sample


def python_function(name, *types):
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
capsule_pointer = python_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
rename_capsule = python_function("PyCapsule_SetName", ctypes.c_int, ctypes.py_object, ctypes.c_char_p)


class Protocol:
    def __init__(self, library, *, versioned):
        self.library, self.max_version = library, (1, 0) if versioned else None
        self.suffix = "" if versioned else "_unversioned"
        # A capsule keeps a pointer to its name, so these must be constants.
        self.fresh = b"dltensor_versioned" if versioned else b"dltensor"
        self.used = b"used_dltensor_versioned" if versioned else b"used_dltensor"

    def from_numpy(self, array):
        capsule = array.__dlpack__(max_version=self.max_version)
        take = getattr(self.library.c, f"ndops_array_from_dlpack{self.suffix}")
        handle = Handle(self.library, take(capsule_pointer(capsule, self.fresh)))
        rename_capsule(capsule, self.used)
        return handle

    def to_numpy(self, handle):
        tensor = getattr(self.library.c, f"ndops_array_to_dlpack{self.suffix}")(handle.address)
        self.library.check()
        return np.from_dlpack(Producer(new_capsule(tensor, self.fresh, None)))


class Producer:
    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, **_):
        return self.capsule


@pytest.fixture(params=[True, False], ids=["versioned", "unversioned"])
def protocol(request, library):
    return Protocol(library, versioned=request.param)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_and_shape_goes_both_ways(protocol, library, rng, dtype):
    for array in (sample(rng, dtype, shape) for shape in SHAPES):
        assert_same(protocol.from_numpy(array).to_numpy(), array)
        assert_same(protocol.to_numpy(Handle.wrap(library, array)), array)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_layout_is_copied(protocol, rng, layout):
    array = place(sample(rng, np.float32, (3, 4, 5)), layout).array
    returned = protocol.to_numpy(protocol.from_numpy(array))
    assert (returned.ctypes.data, returned.shape, returned.strides) == (array.ctypes.data, array.shape, array.strides)


def test_the_owner_lives_as_long_as_anything_shares_its_memory(protocol):
    array = np.arange(5.0)
    owner = weakref.ref(array)
    handle = protocol.from_numpy(array)
    del array
    returned = protocol.to_numpy(handle)
    del handle
    assert owner() is not None
    assert returned.tolist() == [0, 1, 2, 3, 4]
    del returned
    assert owner() is None


@pytest.mark.parametrize("writeable", [False, True])
def test_the_read_only_flag_goes_both_ways(library, writeable):
    protocol, array = Protocol(library, versioned=True), np.arange(5.0)
    array.flags.writeable = writeable
    handle = protocol.from_numpy(array)
    assert library.c.ndops_array_is_read_only(handle.address) != writeable
    assert protocol.to_numpy(handle).flags.writeable == writeable


def test_a_read_only_array_is_not_exported_without_its_flag(library):
    with pytest.raises(LibraryError, match="read-only"):
        Protocol(library, versioned=False).to_numpy(Handle.wrap(library, np.broadcast_to(1.0, (2,))))


def test_a_refused_tensor_stays_its_producers(protocol):
    array = np.zeros(3, complex)
    owner = weakref.ref(array)
    with pytest.raises(LibraryError, match="code 5, 128 bits"):
        protocol.from_numpy(array)
    assert owner() is array
    del array
    assert owner() is None


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(0, 2, "version 2"), (40, 2, "device type 2"), (48, -1, "rank")]
)
def test_other_versions_devices_and_ranks_are_refused(library, offset, value, cause):
    capsule = np.zeros(3).__dlpack__(max_version=(1, 0))
    tensor = capsule_pointer(capsule, b"dltensor_versioned")
    ctypes.c_int32.from_address(tensor + offset).value = value
    with pytest.raises(LibraryError, match=cause):
        Handle(library, library.c.ndops_array_from_dlpack(tensor))
