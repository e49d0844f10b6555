"""What a save does to the file that was there, for npy and npz alike."""

import contextlib
import os
import resource
import stat

import numpy as np
import pytest

from driver import LibraryError
from driver.arrays import save_npy, save_npz

NEW = np.random.default_rng(0).random(100_000)


@pytest.fixture(params=["npy", "npz", "compressed"])
def save(request, library):
    if request.param == "npy":
        return lambda path: save_npy(library, path, NEW)
    return lambda path: save_npz(library, path, {"a": NEW, "b": NEW}, compress=request.param == "compressed")


def holds_new(path):
    with path.open("rb") as file:
        loaded = np.load(file)
        return np.array_equal(loaded if isinstance(loaded, np.ndarray) else loaded["b"], NEW)


@contextlib.contextmanager
def file_size_limit(size):
    """Stands in for a full disk. Python ignores the signal that comes with the error."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_failed_save_leaves_the_old_file_and_nothing_else(save, tmp_path, capfd):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(LibraryError, match="File too large"), file_size_limit(100_000):
        save(tmp_path / "a")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_permissions(save, tmp_path, mode):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    path.chmod(mode)
    save(path)
    assert holds_new(path)
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_new_file_has_the_usual_permissions(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a")
    (tmp_path / "usual").touch()
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize("exists", [False, True])
def test_symbolic_links_are_followed(save, tmp_path, exists):
    (tmp_path / "folder").mkdir()
    (tmp_path / "first").symlink_to("folder/second")
    (tmp_path / "folder/second").symlink_to("../target")
    if exists:
        (tmp_path / "target").write_bytes(b"old")
    save(tmp_path / "first")
    assert holds_new(tmp_path / "target")
    assert os.readlink(tmp_path / "first") == "folder/second"
    assert os.readlink(tmp_path / "folder/second") == "../target"


def test_a_loop_of_links_is_refused(save, tmp_path):
    (tmp_path / "a").symlink_to("a")
    with pytest.raises(LibraryError, match="symbolic links"):
        save(tmp_path / "a")


def test_a_name_may_be_long_and_need_not_be_utf8(save, tmp_path):
    path = tmp_path / os.fsdecode(b"\xff" * 255)
    save(path)
    assert holds_new(path)
