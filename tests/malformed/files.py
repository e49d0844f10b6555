"""npy and npz contents, whole or damaged, their paths, and the handles that come of them."""

import io
import os
import struct
import zipfile

import numpy as np

from .draft import makes
from .handles import array_of, makes_handle

_NAMES = ("a", "b", "n" * 300, "é")
_ODD_FIELDS = {
    "descr": ("'>f4'", "'|O'", "'<U3'", "'<c8'", "''", "'<f99999999999999999999'", "[('a', '<f4')]", "[" * 3000),
    "fortran_order": ("True", "1", "None"),
    "shape": (
        "()",
        "(-1,)",
        f"(0, {2**40})",
        f"(0, {2**62}, {2**62})",
        f"({2**40},)",
        f"({2**64},)",
        str((1,) * 33),
        "(",
    ),
}
_PREFIX_BYTES = 10


def _damaged(dice, contents, start=0):
    contents = bytearray(contents)
    while dice.faulty(2):
        contents[dice.randrange(start, len(contents))] = dice.choice((0, 1, 39, 127, 255))
    return bytes(contents)


def _npy_image(draft):
    """Its prefix is sound, as that says how much memory the header takes."""
    fields = {"descr": "'<f4'", "fortran_order": "False", "shape": "(2, 3)"}
    header = ", ".join(f"'{key}': {draft.dice.either(good, *_ODD_FIELDS[key])}" for key, good in fields.items())
    header = f"{{{header}}}\n".encode()
    return _damaged(draft.dice, b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(24), _PREFIX_BYTES)


def as_file(dice, contents):
    return _damaged(dice, contents)[: dice.either(None, 0, dice.randrange(len(contents)))]


def _npz_file(draft):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", draft.dice.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))) as members:
        for name in _NAMES[: draft.dice.either(2, 0, 4)]:
            members.writestr(f"{name}.npy", _npy_image(draft))
    return as_file(draft.dice, archive.getvalue())


def path_holding(draft, contents):
    path = draft.folder / "file"
    # An earlier call may still have the old one mapped.
    path.unlink(missing_ok=True)
    path.write_bytes(contents)
    odd = (draft.folder, draft.folder / "missing" / "file", path / "file", draft.folder / ("n" * 5000), "")
    return os.fsencode(draft.dice.either(path, *odd))


@makes("numpyFromFile.path ndops_npy_*.path mmapFile.path")
def npy_path(draft, _):
    return draft.memory.text(path_holding(draft, as_file(draft.dice, _npy_image(draft))))


@makes("mapFromNpzFile.path ndops_npz_*.path")
def npz_path(draft, _):
    return draft.memory.text(path_holding(draft, _npz_file(draft)))


@makes("*.image")
def image(draft, _):
    return draft.memory.holding(draft.dice.either(_npy_image(draft), bytes(16), b"\x93NUMPY\x09" + bytes(9)))


@makes("ndops_npy_decode.size", "number")
def decoded_size(draft, _):
    return draft.dice.integer(100)


@makes("ndops_npy_decode.bytes")
def decoded_bytes(draft, _):
    return draft.memory.items(draft["size"], np.uint8, list(_damaged(draft.dice, _npy_image(draft))))


@makes("ndops_npy_encode.bytes")
def encoded_bytes(draft, _):
    return draft.memory.items(draft["capacity"], np.uint8)


@makes("*.name_buffer")
def name_buffer(draft, _):
    return draft.memory.items(255, np.uint8)


def name_like(draft, good):
    return draft.memory.text(draft.dice.either(good.encode(), b"a", b"", b"\xff", b"n" * 70_000))


@makes("ndops_npz_load.name")
def member_name(draft, _):
    return name_like(draft, draft.dice.choice(_NAMES[:2]))


@makes("ndops_npz_save.names")
def member_names(draft, _):
    return draft.memory.pointers(draft["count"], lambda index: name_like(draft, f"array {index}"))


@makes("ndops_npz_save.arrays")
def members(draft, _):
    return draft.memory.pointers(draft["count"], lambda index: array_of(draft, f"x{index}"))


@makes_handle("*.NdopsArchive")
def archive(draft):
    return draft.c.ndops_npz_open(path_holding(draft, _npz_file(draft)))


@makes_handle("*Map.map")
def array_map(draft):
    return draft.c.mapFromNpzFile(path_holding(draft, _npz_file(draft)))


@makes_handle("getNpyArray*.array *Struct.array")
def array_struct(draft):
    if draft.dice.random() < 0.5:
        return draft.c.getNpyArrayFromMap(array_map(draft), 0)
    return draft.c.loadNpyFromHeader(image(draft, "image"))


@makes_handle("releaseNumpy.image")
def loaded_image(draft):
    return draft.c.numpyFromFile(path_holding(draft, _npy_image(draft)))


@makes_handle("*.mapping")
def mapping(draft):
    return draft.c.mmapFile(None, path_holding(draft, bytes(8)), draft.dice.integer(8))
