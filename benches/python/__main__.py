"""The command line. Exits with 1 if the results differ; a missed target is only reported."""

import argparse
import platform
import sys
from contextlib import ExitStack, closing
from statistics import geometric_mean, median

import numpy as np

from benches import report
from benches.contenders import REPOSITORY, Contender, numpy_variants
from benches.machine import describe_hardware, usable_cpus
from benches.peers import Settings
from benches.python.programs import SCORED, SMALL_CALL, UNSCORED
from benches.runners import Runner, Timing, score, time_row
from benches.small_calls import SmallCall

PAGE = REPOSITORY / "docs" / "performance.md"
PACKAGE_FOLDER = REPOSITORY / "bindings" / "python"

MEAN_TARGET = 3.0
WORST_TARGET = 1.0
SMALL_CALL_TARGET_NS = 4000
WARM_SECONDS = 0.3
COLUMNS = ["NumPy", "Eager", "Score", "Compiled", "Score"]


def start(module: str, contender: Contender, *flags: str) -> Runner:
    environment = contender.environment() | {"NDOPS_FALLBACK": "error", "PYTHONPATH": str(PACKAGE_FOLDER)}
    return Runner(module, [sys.executable, "-m", "benches.python.runner", module, *flags], environment)


def cells(ours: Timing, peer: Timing) -> list[str]:
    return [report.microseconds(median(ours.seconds)), report.ratio(score(ours, peer))]


def standings(scores: dict[str, dict[str, float]], seconds: dict[str, float]) -> list[list[str]]:
    lines = []
    for way, scored in filter(lambda pair: pair[1], scores.items()):
        worst, mean = min(scored, key=scored.__getitem__), geometric_mean(scored.values())
        lines += [
            report.Standing(f"The programs ({len(scored)}), {way}", mean, MEAN_TARGET).cells(),
            report.Standing(f"The worst, {way}: {worst}", scored[worst], WORST_TARGET).cells(),
        ]
    if SMALL_CALL in seconds:
        call = SmallCall(SMALL_CALL, target_ns=SMALL_CALL_TARGET_NS, median_ns=seconds[SMALL_CALL] * 1e9)
        lines.append(report.small_call_cells(call))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.python", description="Time NumPy code on ndops arrays.")
    parser.add_argument("--only", nargs="+", type=str.lower, default=[""], metavar="TEXT", help="part of a row's name")
    parser.add_argument("--write", action="store_true", help="put a full run's results into docs/")
    options = parser.parse_args()
    if options.write and options.only != [""]:
        parser.error("--write needs all rows")

    scores: dict[str, dict[str, float]] = {"eager": {}, "compiled": {}}
    seconds, lines = {}, []
    with ExitStack() as stack:
        variants = numpy_variants(Settings(usable_cpus()))
        eager = stack.enter_context(closing(start("ndops", variants[0])))
        compiled = stack.enter_context(closing(start("ndops", variants[0], "--compiled")))
        peers = [stack.enter_context(closing(start("numpy", variant))) for variant in variants]
        print(report.aligned("µs a call", COLUMNS), flush=True)
        for row in (row for row in SCORED | UNSCORED if any(text in row.lower() for text in options.only)):
            # A lone call has nothing to fuse.
            peer, *ours = time_row(
                row, [peers, [eager], [compiled]] if row in SCORED else [peers, [eager]], WARM_SECONDS
            )
            seconds[row] = median(ours[0].seconds)
            for scored, timing in zip(scores.values(), ours, strict=True) if row in SCORED else ():
                scored[row] = score(timing, peer)
            figures = [cell for timing in ours for cell in cells(timing, peer)]
            lines.append([row, report.microseconds(median(peer.seconds)), *figures, *[""] * (4 - len(figures))])
            print(report.aligned(row, lines[-1][1:]), flush=True)

    targets = standings(scores, seconds)
    print("", *(report.aligned(name, figures) for name, *figures in targets), sep="\n")
    if options.write:
        blocks = [
            f"NumPy {np.__version__} on Python {platform.python_version()}; {describe_hardware()}.",
            report.table(["Rows", "Measured", "Target", "Status"], targets, 2),
            "Times are in µs, and arrays are float64. The first six rows are scored, eager and compiled.",
            report.table(["Row", *COLUMNS], lines, len(COLUMNS)),
        ]
        report.write_section(PAGE, "python", "\n\n".join(blocks) + "\n")


if __name__ == "__main__":
    main()
