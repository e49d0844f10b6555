"""The licences of the crates that are linked into the library, which must ship with it."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path


def emit(manifest: Path) -> str:
    def cargo(*arguments: str) -> str:
        return subprocess.check_output(["cargo", *arguments, "--locked", "--manifest-path", manifest], text=True)

    _, *tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none").splitlines()
    linked = {tuple(line.split()[:2]) for line in tree}
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    crates_by_text = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version=1", "--filter-platform", host))["packages"]:
        if (crate["name"], f"v{crate['version']}") in linked:
            files = sorted(Path(crate["manifest_path"]).parent.glob("LICEN[CS]E*"))
            text = "\n".join(file.read_text("utf-8") for file in files if file.is_file())
            terms = text or f"{crate['license']}. See {crate['repository']}\n"
            crates_by_text[terms].append(f"{crate['name']} {crate['version']}")
    sections = (f"===== {', '.join(crates)} =====\n\n{text}" for text, crates in crates_by_text.items())
    return "\n".join(["ndops includes Rust's standard library (MIT or Apache-2.0), and these crates.\n", *sections])
