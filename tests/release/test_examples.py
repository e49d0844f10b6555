"""Every fenced block of the README and the docs, run on the files of `make dist`."""

import re
import shlex
import shutil

import numpy as np
import onnx
import pytest

from driver import LibraryError
from driver.graph import Graph
from driver.java import PROGRAMS
from manual import BLOCKS, REPOSITORY, blocks, output_of
from onnx_models.models import load, model, node

WARNINGS = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wshadow"]

(CMAKE_LISTS,) = blocks("cmake")
(DIGITS_SCORES,) = blocks("text", "docs/glow.md")
(ONNX_REFUSAL,) = blocks("text", "docs/graphs.md")
(ONNX_NODE,) = blocks("onnx")
# A fragment of the library's own source, which only a rebuild could run.
(NEW_OP,) = blocks("rust")
MAKE_COMMANDS = [block for block in blocks("sh") if block.code.startswith("make ")]
SHELL_SESSIONS = {
    page: [block for block in blocks("sh", page) if block not in MAKE_COMMANDS]
    for page in ("docs/c-and-cpp.md", "docs/java.md", "docs/python.md")
}

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tour</groupId><artifactId>tour</artifactId><version>1</version>
  <dependencies>{dependency}</dependencies>
  {settings}
</project>"""
MASKING = """
<ir_version: 8, opset_import: ["" : 17]>
masking (int64[n] input_ids, int64[n] attention_mask) => (int64[n] kept) { kept = Mul(input_ids, attention_mask) }
"""


def each(found):
    return pytest.mark.parametrize("block", found, ids=str)


def java_programs_of(dependency):
    """Those between it and the next."""
    later = [block for block in BLOCKS if block.page == dependency.page and block.line > dependency.line]
    end = next((index for index, block in enumerate(later) if block.language == "xml"), None)
    return [block for block in later[:end] if block.language == "java"]


def test_every_block_is_in_a_tests_reach():
    dependencies = [block for block in blocks("xml") if java_programs_of(block)]
    programs = [*blocks("c"), *blocks("cpp"), *(each for block in dependencies for each in java_programs_of(block))]
    reached = {*programs, *map(output_of, programs), *dependencies, *blocks("pycon"), *MAKE_COMMANDS}
    reached |= {CMAKE_LISTS, DIGITS_SCORES, ONNX_REFUSAL, ONNX_NODE, NEW_OP}
    reached.update(*SHELL_SESSIONS.values())
    assert [str(block) for block in BLOCKS if block not in reached] == []


@each(blocks("c"))
def test_a_c_program_builds_with_pkg_config(user, archive, tmp_path, block):
    (tmp_path / "main.c").write_text(block.code)
    flags = user.run("pkg-config", "--cflags", "--libs", "ndops", PKG_CONFIG_PATH=archive / "lib" / "pkgconfig")
    user.run("cc", "-std=c99", *WARNINGS, "main.c", *shlex.split(flags), f"-Wl,-rpath,{archive / 'lib'}", cwd=tmp_path)
    assert user.run("./a.out", cwd=tmp_path) == output_of(block).code


@each(blocks("cpp"))
def test_a_cpp_program_builds_with_cmake(user, archive, tmp_path, block):
    (tmp_path / "main.cpp").write_text(block.code)
    # CMake would hide the warnings of an imported target's headers.
    (tmp_path / "CMakeLists.txt").write_text("set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)\n" + CMAKE_LISTS.code)
    user.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={archive}", cwd=tmp_path, CXXFLAGS=" ".join(WARNINGS))
    user.run("cmake", "--build", "build", cwd=tmp_path)
    assert user.run("build/example", cwd=tmp_path) == output_of(block).code


@pytest.mark.parametrize("page", sorted({block.page for block in blocks("pycon")}))
def test_a_pages_python(user, python, tmp_path, page):
    assert all(block.code.startswith(">>> ") for block in blocks("pycon", page))
    user.run(python, "-m", "doctest", "-o", "ELLIPSIS", shutil.copy(REPOSITORY / page, tmp_path), cwd=tmp_path)


def follow(user, page):
    return user.shell("".join(block.code for block in SHELL_SESSIONS[page]))


def follow_with_a_model(user, page):
    """The page's last command runs it."""
    onnx.save(onnx.parser.parse_model(MASKING), user.home / "model.onnx")
    np.save(user.home / "input_ids.npy", [7, 8, 9])
    np.save(user.home / "attention_mask.npy", [1, 1, 0])
    printed = follow(user, page)
    assert np.load(user.home / "output0.npy").tolist() == [7, 8, 0]
    (user.home / "output0.npy").unlink()
    return printed


def test_the_c_pages_commands(user, library):
    printed = follow_with_a_model(user, "docs/c-and-cpp.md")
    # Without fused multiply-adds, training rounds otherwise.
    has_the_pages_bits = library.c.ndops_cpu_level() in (b"avx2", b"avx512")
    assert (DIGITS_SCORES.code if has_the_pages_bits else "held-out accuracy: 9") in printed


def test_the_python_pages_commands(user, python):
    assert "ndops is already installed with the same version" in follow(user, "docs/python.md")


@pytest.fixture(scope="module")
def maven_repository(user):
    """The Java page's commands fill it."""
    shutil.copy(PROGRAMS / "onnx" / "RunOnnx.java", user.home)
    follow_with_a_model(user, "docs/java.md")
    return user.home / ".m2" / "repository"


@each(blocks("xml"))
def test_a_maven_project_runs_its_programs(user, maven_repository, tmp_path, block):
    programs = {re.search(r"public class (\w+)", each.code)[1]: each for each in java_programs_of(block)}
    settings = re.findall(r"\n  <(?:properties|build)>.*?\n  </\w+>", (PROGRAMS / "pom.xml").read_text(), re.DOTALL)
    (tmp_path / "pom.xml").write_text(POM.format(dependency=block.code, settings="".join(settings)))
    sources = tmp_path / "src" / "main" / "java"
    sources.mkdir(parents=True)
    for name, program in programs.items():
        (sources / f"{name}.java").write_text(program.code)
    # The benchmark is compiled here for its warnings.
    shutil.copy(REPOSITORY / "benches" / "java" / "SmallCall.java", sources)

    goals = ["compile", "dependency:build-classpath", "-Dmdep.outputFile=jars"]
    user.run("mvn", "--batch-mode", f"-Dmaven.repo.local={maven_repository}", *goals, cwd=tmp_path)
    jars = (tmp_path / "jars").read_text()
    java = ["java", f"-Dorg.bytedeco.javacpp.cachedir={tmp_path}", "-cp", f"target/classes:{jars}"]
    for name, program in programs.items():
        assert user.run(*java, name, cwd=tmp_path) == output_of(program).code
    if "Tour" in programs:
        assert ":" not in jars
        assert np.load(tmp_path / "x.npy").tolist() == [[1, 2, 9], [4, 5, 21]]


@each(MAKE_COMMANDS)
def test_make_knows_the_targets(user, block):
    """CI runs these targets itself, or they take too long for it."""
    for line in block.code.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "make"
        user.run("make", "--dry-run", *arguments, cwd=REPOSITORY)


def test_the_refusal_of_onnx_operators(library, tmp_path):
    nodes = [
        node("If", "x", "a"),
        node("QuantizeLinear", "x x", "b", block_size=2),
        node("FastGelu", "x", domain="com.microsoft"),
    ]
    with pytest.raises(LibraryError, match=re.escape(ONNX_REFUSAL.code.strip()) + "$"):
        load(library, model(nodes, {"x": [2]}), tmp_path)


def test_the_node_in_onnxs_text_form(library, tmp_path):
    header = '<ir_version: 10, opset_import: ["" : 21, "org.ndops" : 1]> g (double[2, 3] x) => (double[2, 1] variance)'
    onnx.save(onnx.parser.parse_model(f"{header} {{ {ONNX_NODE.code} }}"), tmp_path / "model.onnx")
    x = np.array([[1.0, 2, 6], [-3, 0, 3]])
    (variance,) = Graph(library, tmp_path / "model.onnx").compile().run([x])
    assert variance.tolist() == x.var(axis=1, ddof=1, keepdims=True).tolist()


def test_the_new_op_is_written_as_the_real_ones_are():
    """With its own names and arithmetic left open, each line is one of the library's."""
    source = "".join(file.read_text() for file in (REPOSITORY / "src" / "ops" / "elementwise").glob("*.rs"))
    for line in filter(None, map(str.strip, NEW_OP.code.splitlines())):
        fixed = re.split(r'MIDPOINT|(?<=\(")\w+|(?<=, ")[^"]+|(?<=y\| )[^;]+', line)
        assert re.search(".+".join(map(re.escape, fixed)), source), line
