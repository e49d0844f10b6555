"""The command line. Exits with 1 if the results differ; a missed target is only reported."""

import argparse
import os
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benches import report
from benches.contenders import REPOSITORY, THREAD_VARIABLES
from benches.graphs.models import fetch
from benches.graphs.runner import MEMORY
from benches.machine import describe_hardware, usable_cpus
from benches.runners import Runner, score, time_row

PAGE = REPOSITORY / "docs" / "performance.md"
WARM_SECONDS = 0.3
HEADINGS = ["Row", "Graph, µs", "Peer, µs", "Score", "Target", "Status", "Graph, MB", "Peer, MB", "Largest difference"]


@dataclass(frozen=True)
class Row:
    name: str
    target: float
    tolerance: float
    model: str | None = None
    batch: int = 1

    def sides(self) -> list[list[str]]:
        """The runner's arguments for our graph, and for its peer."""
        if self.model is None:
            return [["chain", "graph"], ["chain", "eager"]]
        return [
            [f"model_on_{side}", str(fetch(self.model)), self.model, str(self.batch)]
            for side in ("ndops", "onnxruntime")
        ]


ROWS = [
    *(Row(f"{model}, batch {batch}", 0.9, 1e-4, model, batch) for model in ("MiniLM", "ResNet-18") for batch in (1, 8)),
    Row("ten elementwise ops on 8M", 2.0, 0),
]


def measure(row: Row) -> list[str]:
    threads = dict.fromkeys(THREAD_VARIABLES, str(usable_cpus()))
    environment = os.environ | threads | {"PYTHONPATH": str(REPOSITORY / "bindings" / "python")}
    with ExitStack() as stack:
        paths = [Path(stack.enter_context(TemporaryDirectory()), "result.npy") for _ in range(2)]
        commands = (
            [sys.executable, "-m", "benches.graphs.runner", str(path), *side]
            for path, side in zip(paths, row.sides(), strict=True)
        )
        runners = [stack.enter_context(closing(Runner("", command, environment))) for command in commands]
        timings = time_row(row.name, [[runner] for runner in runners], WARM_SECONDS)
        difference = np.abs(np.load(paths[0]) - np.load(paths[1])).max()
        if not difference <= row.tolerance:
            sys.exit(f"the results of {row.name} differ by {difference}")
        memory = [f"{runner.ask(MEMORY, 0) / 1e6:.0f}" if row.model else report.ABSENT for runner in runners]
    name, *standing = report.Standing(row.name, score(*timings), row.target).cells()
    return [
        name,
        *(report.microseconds(median(each.seconds)) for each in timings),
        *standing,
        *memory,
        f"{difference:.1g}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.graphs", description="Time stored graphs.")
    parser.add_argument("--only", nargs="+", type=str.lower, default=[""], metavar="TEXT", help="part of a row's name")
    parser.add_argument("--write", action="store_true", help="put a full run's results into docs/")
    options = parser.parse_args()
    if options.write and options.only != [""]:
        parser.error("--write needs all rows")

    lines = []
    print(report.aligned("", [*HEADINGS[1:-1], "Difference"]), flush=True)
    for row in (row for row in ROWS if any(text in row.name.lower() for text in options.only)):
        lines.append(measure(row))
        print(report.aligned(row.name, lines[-1][1:]), flush=True)
    if options.write:
        setup = f"ONNX Runtime {version('onnxruntime')}; {describe_hardware()}."
        report.write_section(PAGE, "graphs", f"{setup}\n\n{report.table(HEADINGS, lines, len(HEADINGS) - 1)}\n")


if __name__ == "__main__":
    main()
