"""`make install`, and projects outside the checkout that build against it."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from manual import REPOSITORY, blocks

PRINT_VERSION = "#include <ndops.h>\n#include <stdio.h>\nint main(void) { puts(ndops_version()); }\n"
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wshadow"]
CMAKE = Path(sys.executable).with_name("cmake")


def run(*command, cwd=None, **environment):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **environment}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(*settings):
    """Installs the library that is under test, without building it again."""
    run("make", "--old-file=library", "install", *settings, cwd=REPOSITORY, MAKEFLAGS="")


def pkg_config(libdir, *options):
    return shlex.split(run("pkg-config", *options, "ndops", PKG_CONFIG_PATH=libdir / "pkgconfig"))


def build_with_cmake(project, prefix):
    run(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=project, CXXFLAGS=" ".join(WARNINGS))
    run(CMAKE, "--build", "build", cwd=project, MAKEFLAGS="")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "with space"
    install(f"PREFIX={folder}")
    return folder


def test_a_c_project_builds_with_pkg_config(library, prefix, tmp_path):
    (tmp_path / "main.c").write_text(PRINT_VERSION)
    flags = pkg_config(prefix / "lib", "--cflags", "--libs")
    run("cc", "-std=c99", *WARNINGS, "main.c", *flags, f"-Wl,-rpath,{prefix / 'lib'}", cwd=tmp_path)
    assert run(tmp_path / "a.out").encode() == library.c.ndops_version() + b"\n"


def test_a_staged_install_names_its_final_place_and_can_be_moved(library, tmp_path):
    install(f"DESTDIR={tmp_path / 'stage'}", "PREFIX=/opt/ndops", "LIBDIR=lib/other")
    moved = (tmp_path / "stage/opt/ndops").rename(tmp_path / "moved")
    assert pkg_config(moved / "lib/other", "--libs") == ["-L/opt/ndops/lib/other", "-lndops"]

    (tmp_path / "main.c").write_text(PRINT_VERSION)
    lists = blocks("cmake")[0].code.replace("CXX", "C").replace("main.cpp", "main.c")
    (tmp_path / "CMakeLists.txt").write_text(lists)
    build_with_cmake(tmp_path, moved / "lib/other/cmake")
    assert run(tmp_path / "build" / "example").encode() == library.c.ndops_version() + b"\n"


def test_the_library_is_versioned_and_needs_only_the_c_runtime(library, prefix):
    version, libdir = library.c.ndops_version().decode(), prefix / "lib"
    soname = f"libndops.so.{version.split('.')[0]}"
    assert pkg_config(libdir, "--modversion") == [version]
    assert [os.readlink(libdir / name) for name in ("libndops.so", soname)] == [soname, f"libndops.so.{version}"]
    dynamic = run("readelf", "--dynamic", libdir / soname)
    assert re.findall(r"\(SONAME\).*\[(.*)\]", dynamic) == [soname]
    needed = re.findall(r"\(NEEDED\).*\[(lib\w+)", dynamic)
    assert set(needed) <= {"libc", "libm", "libgcc_s"}


@pytest.mark.parametrize(
    ("request_", "found"),
    [("", True), ("{0}.0", True), ("{0}.{1}.{2} EXACT", True), ("{0}.999", False), ("999", False), ("0...<0.1", False)],
)
def test_cmake_checks_the_version(library, prefix, tmp_path, request_, found):
    wanted = request_.format(*library.c.ndops_version().decode().split("."))
    lists = f"cmake_minimum_required(VERSION 3.19)\nproject(p NONE)\nfind_package(ndops {wanted} QUIET)\n"
    (tmp_path / "CMakeLists.txt").write_text(lists + 'message(STATUS "found=${ndops_FOUND}")\n')
    assert f"found={int(found)}" in run(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_header_leaves_dlpacks_structures_to_dlpack(prefix, tmp_path, language):
    theirs = "".join(
        f"typedef struct {name} {{ void (*deleter)(struct {name} *); }} {name};\n"
        for name in ("DLManagedTensor", "DLManagedTensorVersioned")
    )
    use = "void f(NdopsArray *a) { DLManagedTensorVersioned *t = ndops_array_to_dlpack(a); t->deleter(t); }\n"
    for parts in [("#include <ndops.h>\n", theirs), (theirs, "#include <ndops.h>\n")]:
        (tmp_path / "source").write_text("".join(parts) + use)
        run("cc", "-x", language, *WARNINGS, f"-I{prefix / 'include'}", "-fsyntax-only", tmp_path / "source")
