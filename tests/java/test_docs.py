"""The array API's examples, as a fresh Maven project with the page's own dependency."""

import re
import subprocess

import numpy as np

from driver.java import REPOSITORY, build

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tour</groupId><artifactId>tour</artifactId><version>1</version>
  <dependencies>{dependency}</dependencies>
  {build}
</project>"""


def test_the_examples(tmp_path):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs" / "java.md").read_text(), re.DOTALL)
    examples = {
        re.search(r"public class (\w+)", code)[1]: (code, blocks[index + 1][1])
        for index, (kind, code) in enumerate(blocks)
        if kind == "java"
    }
    programs = (REPOSITORY / "bindings" / "java" / "programs" / "pom.xml").read_text()
    settings = re.findall(r"\n  <(?:properties|build)>.*?\n  </\w+>", programs, re.DOTALL)
    (tmp_path / "pom.xml").write_text(POM.format(dependency=dict(blocks)["xml"], build="".join(settings)))
    sources = tmp_path / "src" / "main" / "java"
    sources.mkdir(parents=True)
    for name, (code, _) in examples.items():
        (sources / f"{name}.java").write_text(code)
    # The benchmark is compiled here for its warnings.
    (sources / "SmallCall.java").write_text((REPOSITORY / "benches" / "java" / "SmallCall.java").read_text())

    class_path = build(tmp_path)
    assert len(class_path.split(":")) == 2
    for name, (_, output) in examples.items():
        assert subprocess.check_output(["java", "-cp", class_path, name], cwd=tmp_path, text=True) == output
    assert np.load(tmp_path / "x.npy").tolist() == [[1, 2, 9], [4, 5, 21]]
