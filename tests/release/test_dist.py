"""What `make dist` builds is whole, and true to its names. test_examples.py puts it to use."""

import platform
import re
import shutil
import subprocess
from zipfile import ZipFile

import pytest

from manual import REPOSITORY

from .user import DIST

LICENCE = (REPOSITORY / "LICENSE").read_bytes()


@pytest.fixture(scope="module")
def version(library):
    return library.c.ndops_version().decode()


def oldest_glibc(library):
    symbols = subprocess.check_output(["objdump", "-T", library], text=True)
    return max((int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", symbols))


def needed(library):
    headers = subprocess.check_output(["objdump", "-p", library], text=True)
    return set(re.findall(r"NEEDED +(lib\w+)", headers))


def test_the_user_has_no_rust(user):
    assert [name for name in ("cargo", "rustc", "cc") if shutil.which(name, path=user.environment["PATH"])] == ["cc"]


def test_the_files_have_the_librarys_version(version):
    assert {file.name for file in DIST.iterdir() if file.suffix != ".whl"} == {
        f"ndops-{version}-linux-{platform.machine()}.tar.gz",
        f"ndops-{version}-maven.tar.gz",
        f"ndops-{version}.jar",
        f"ndops-nd4j-{version}.jar",
    }


def test_the_archive_has_a_stripped_library_and_the_licence(user, archive):
    assert ".symtab" not in user.run("readelf", "--sections", archive / "lib" / "libndops.so")
    assert (archive / "LICENSE").read_bytes() == LICENCE
    assert "rayon" in (archive / "NOTICES").read_text()


def test_the_wheels_tag_names_the_glibc_that_it_needs(user, version, tmp_path):
    wheel = user.file("*.whl")
    library = ZipFile(wheel).extract("ndops/libndops.so", tmp_path)
    major, minor = oldest_glibc(library)
    assert wheel.name == f"ndops-{version}-py3-none-manylinux_{major}_{minor}_{platform.machine()}.whl"
    assert needed(library) <= {"libc", "libm", "libgcc_s"}


def test_the_wheel_works_by_itself(user, python, version):
    program = "import ndops; print(ndops.__file__, ndops.__version__, ndops.ops.relu(ndops.arange(3) - 1.5).sum())"
    package = user.file("venv/lib/*/site-packages/ndops")
    assert user.run(python, "-c", program).split() == [str(package / "__init__.py"), version, "0.5"]
    assert (package / "py.typed").exists()
    assert user.file("venv/lib/*/site-packages/ndops-*/licenses/LICENSE").read_bytes() == LICENCE


def test_the_jni_library_needs_no_more_than_the_core(user, version, tmp_path):
    jar = ZipFile(user.file(f"ndops-{version}.jar"))
    core, jni = (jar.extract(name, tmp_path) for name in sorted(jar.namelist()) if "/libndops" in name)
    assert oldest_glibc(jni) <= oldest_glibc(core)
    assert needed(jni) <= {"libc", "libndops"}


def test_the_jars_have_the_licence():
    assert [ZipFile(jar).read("META-INF/LICENSE") for jar in DIST.glob("*.jar")] == [LICENCE, LICENCE]
