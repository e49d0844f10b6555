"""The command line. Exits with 1 if the backends' results differ; a missed target is only reported."""

import argparse
import os
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

from benches import report
from benches.contenders import THREAD_VARIABLES, old_openblas_core
from benches.machine import describe_hardware, usable_cpus
from benches.runners import Runner, score, time_row
from benches.small_calls import SmallCall
from driver.java import LATEST, REPOSITORY, Backend, Programs

PAGE = REPOSITORY / "docs" / "performance.md"
BACKENDS: tuple[Backend, ...] = ("ndops", "stock")

MEAN_TARGET = 2.0
WORST_TARGET = 1.0
SMALL_CALL_TARGET_NS = 200

WARM_SECONDS = 3.0
HEAP = ("-Xms1g", "-Xmx1g", "-XX:+UseG1GC")


def _network(name: str, label: str) -> dict[str, str]:
    return {f"{name} training": f"{label}, a training step", f"{name} inference": f"{label}, inference"}


# The program's name for each row, and the table's.
SCORED = _network("MLP", "MLP") | _network("LENET", "LeNet") | _network("LSTM", "LSTM")
UNSCORED = (
    _network("LENET 28", "LeNet on 28² images")
    | {f"{op} {length}": f"`{op}` of {length:,}" for op in ("addi", "sum") for length in (16, 1 << 16, 1 << 22)}
    | {f"mmul {side}": f"`mmul` of {side}²" for side in (8, 128, 1024)}
)


def start(programs: Programs, threads: int) -> Runner:
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)) | old_openblas_core()
    return Runner(str(threads), programs.command("Benchmark", options=HEAP), environment)


def small_call_ns(programs: Programs) -> float:
    source = Path(__file__).with_name("SmallCall.java")
    return float(subprocess.check_output(["java", "-cp", programs.class_path, source])) * 1e9


def standings(scores: dict[str, float], small_call: float) -> list[list[str]]:
    lines = []
    if scored := {SCORED[row]: score for row, score in scores.items() if row in SCORED}:
        worst = min(scored, key=scored.__getitem__)
        lines += [
            report.Standing(f"The networks ({len(scored)})", geometric_mean(scored.values()), MEAN_TARGET).cells(),
            report.Standing(f"The worst: {worst}", scored[worst], WORST_TARGET).cells(),
        ]
    call = SmallCall("`Ops.Into.add` of 16 floats", target_ns=SMALL_CALL_TARGET_NS, median_ns=small_call)
    return [*lines, report.small_call_cells(call)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.java", description="Time ND4J on both backends.")
    parser.add_argument("--only", nargs="+", type=str.lower, default=[""], metavar="TEXT", help="part of a row's name")
    parser.add_argument("--write", action="store_true", help="put a full run's results into docs/")
    options = parser.parse_args()
    if options.write and options.only != [""]:
        parser.error("--write needs all rows")
    rows = {row: name for row, name in (SCORED | UNSCORED).items() if any(text in row.lower() for text in options.only)}
    thread_counts = sorted({1, max(1, usable_cpus() // 2), usable_cpus()})

    scores, lines = {}, []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        programs = {backend: Programs.build_in(folder / backend, backend) for backend in BACKENDS}
        small_call = small_call_ns(programs["ndops"])
        jvms = [
            [stack.enter_context(closing(start(programs[backend], threads))) for threads in thread_counts]
            for backend in BACKENDS
        ]
        print(report.aligned("µs a call (threads)", [*BACKENDS, "score"]), flush=True)
        for row, name in rows.items():
            timings = time_row(row, jvms, WARM_SECONDS if row in SCORED else WARM_SECONDS / 3)
            scores[row] = score(*timings)
            cells = (f"{report.microseconds(median(each.seconds))} ({each.setting})" for each in timings)
            lines.append([name, *cells, report.ratio(scores[row])])
            print(report.aligned(name, lines[-1][1:]), flush=True)

    targets = standings(scores, small_call)
    print("", *(report.aligned(name, cells) for name, *cells in targets), sep="\n")
    if options.write:
        java = subprocess.check_output(["java", "--version"], text=True).splitlines()[0]
        blocks = [
            f"ND4J {LATEST} on {java}; {describe_hardware()}.",
            report.table(["Rows", "Measured", "Target", "Status"], targets, 2),
            "Times are in µs, with the best number of threads in brackets. The first six rows are scored.",
            report.table(["Row", *BACKENDS, "Score"], lines, 3),
        ]
        report.write_section(PAGE, "java", "\n\n".join(blocks) + "\n")


if __name__ == "__main__":
    main()
