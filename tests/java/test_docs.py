"""The array API's example, as a fresh Maven project with the page's own dependency."""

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


def test_the_tour(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs" / "java.md").read_text(), re.DOTALL))
    programs = (REPOSITORY / "bindings" / "java" / "programs" / "pom.xml").read_text()
    settings = re.findall(r"\n  <(?:properties|build)>.*?\n  </\w+>", programs, re.DOTALL)
    (tmp_path / "pom.xml").write_text(POM.format(dependency=blocks["xml"], build="".join(settings)))
    sources = tmp_path / "src" / "main" / "java"
    sources.mkdir(parents=True)
    (sources / "Tour.java").write_text(blocks["java"])
    # The benchmark is compiled here for its warnings.
    (sources / "SmallCall.java").write_text((REPOSITORY / "benches" / "java" / "SmallCall.java").read_text())

    class_path = build(tmp_path)
    assert len(class_path.split(":")) == 2
    assert subprocess.check_output(["java", "-cp", class_path, "Tour"], cwd=tmp_path, text=True) == blocks["text"]
    assert np.load(tmp_path / "x.npy").tolist() == [[1, 2, 9], [4, 5, 21]]
