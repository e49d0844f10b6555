"""The command line. Exits with 1 if ndops fails or gives a wrong answer; a missed target is only reported."""

import argparse
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from threadpoolctl import threadpool_limits

from benches import report
from benches.contenders import PEERS, REPOSITORY, held_to_avx2, line_up
from benches.contest import Outcome, run_row
from benches.limits import measure_limits
from benches.machine import describe_hardware, usable_cpus
from benches.rows import ODD_ROWS, ROWS, Row
from benches.small_calls import SmallCall, measure_small_calls
from benches.suites import suite_rows
from benches.timing import FULL, QUICK
from benches.worker_handle import Worker, WorkerError

OUTPUT_FOLDER = REPOSITORY / "build" / "bench"
DOCS_PAGE = REPOSITORY / "docs" / "performance.md"
CHART_NAME = "performance.svg"
OVERVIEW_NAME = "overview.svg"
SMALL_CALLS = "small calls"
LIMITS = "limits"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benches", description="Time ndops beside its peers.")
    add = parser.add_argument
    add("--library", type=Path, default=REPOSITORY / "target/release/libndops.so", help="the ndops shared library")
    add("--libnd4j", type=Path, default=REPOSITORY / "build/libnd4j", help="the folder that holds libnd4jcpu.so")
    add("--include", type=Path, default=REPOSITORY / "include", help="the folder that holds ndops.h")
    add("--only", nargs="+", type=str.lower, metavar="TEXT", help="part of a name, a group, 'small' or 'limits'")
    add("--threads", type=int, default=usable_cpus(), help="for every contender (default: %(default)s)")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="with no names, time ndops alone")
    add("--odd", action="store_true", help="add the unscored rows of odd shapes")
    add("--avx2", action="store_true", help="time the core rows again, with the libraries held to AVX2")
    add("--quick", action="store_true", help="fewer and shorter rounds, and no chart")
    add("--write", action="store_true", help="put a full run's results and chart into docs/")
    options = parser.parse_args()
    options.library, options.libnd4j = options.library.resolve(), options.libnd4j.resolve() / "libnd4jcpu.so"

    if options.threads < 1:
        parser.error(f"--threads is {options.threads}; it must be at least 1")
    if not options.library.is_file():
        parser.error(f"{options.library} is missing; build it first")
    if "libnd4j" in options.peers and not options.libnd4j.is_file():
        parser.error(f"{options.libnd4j} is missing; fetch it with tests/oracle/fetch.py, or name other --peers")
    if not chosen_rows(options) and not wants(options, SMALL_CALLS) and not wants(options, LIMITS):
        parser.error(f"no row matches {options.only}{'' if options.odd else '; odd shapes need --odd'}")
    if options.write and (options.only or options.quick or set(options.peers) != set(PEERS)):
        parser.error("--write needs a full run: all rows, all peers, and no --quick")
    return options


def chosen_rows(options: argparse.Namespace) -> list[Row]:
    rows = ROWS + suite_rows() + (ODD_ROWS if options.odd else ())
    # A group is matched from its start, or "softmax" would choose every reduction too.
    return [
        row
        for row in rows
        if any(text in row.name.lower() or row.group.name.lower().startswith(text) for text in options.only or [""])
    ]


def wants(options: argparse.Namespace, part: str) -> bool:
    return any(part.startswith(text) for text in options.only or [""])


def time_rows(
    options: argparse.Namespace, rows: list[Row], threads: int, *, avx2: bool = False
) -> tuple[dict[str, str], list[Outcome]]:
    """Returns each library's description, and the rows' outcomes."""
    contenders = line_up(options.library, options.libnd4j, options.peers if rows else [], threads)
    contenders = held_to_avx2(contenders) if avx2 else contenders
    libraries: dict[str, str] = {}
    outcomes = []
    with ExitStack() as stack:
        # The references run in this process, which is never stopped, so it must leave no thread spinning.
        stack.enter_context(threadpool_limits(1))
        workers = [stack.enter_context(closing(Worker(contender))) for contender in contenders]
        for worker in workers:
            try:
                libraries.setdefault(worker.contender.name, worker.finish_loading())
            except WorkerError as error:
                sys.exit(f"{worker.contender.name} did not load: {error}")
        print(*(f"{name}: {description}" for name, description in libraries.items()), sep="\n")
        if rows:
            print(f"Threads: {threads}\n\n{report.progress_heading(libraries)}", flush=True)
        for row in rows:
            outcomes.append(run_row(row, workers, QUICK if options.quick else FULL))
            print(report.progress_lines(outcomes[-1], libraries), flush=True)
    return libraries, outcomes


def save(run: report.Run, *, with_chart: bool, to_docs: bool) -> None:
    chart = OUTPUT_FOLDER / CHART_NAME
    chart.unlink(missing_ok=True)
    scores = {outcome.row: outcome.score for outcome in run.outcomes if outcome.score and outcome.row.scored}
    if with_chart and scores:
        # Matplotlib takes longer to import than a quick row takes to time.
        from benches.chart import draw_chart, draw_overview

        draw_chart(scores, chart)
        draw_overview(scores, OUTPUT_FOLDER / OVERVIEW_NAME)
    results = report.markdown(run, CHART_NAME if chart.exists() else None)
    (OUTPUT_FOLDER / "results.md").write_text(results, "utf-8")
    if to_docs:
        report.write_section(DOCS_PAGE, "results", results)
        for name in (CHART_NAME, OVERVIEW_NAME):
            shutil.copyfile(OUTPUT_FOLDER / name, DOCS_PAGE.with_name(name))


def main() -> None:
    options = parse_options()
    OUTPUT_FOLDER.mkdir(parents=True, exist_ok=True)
    rows = chosen_rows(options)
    libraries, outcomes = time_rows(options, [row for row in rows if not row.one_thread], options.threads)
    if serial := [row for row in rows if row.one_thread]:
        libraries, more = time_rows(options, serial, 1)
        outcomes += more
    core = [row for row in rows if row.scored and row.group.core]
    avx2_outcomes = time_rows(options, core, options.threads, avx2=True)[1] if options.avx2 else []
    limits = measure_limits(options.library, options.threads, OUTPUT_FOLDER) if wants(options, LIMITS) else []
    failed = [outcome.row.name for outcome in outcomes + avx2_outcomes if outcome.failures]
    small_calls: list[SmallCall] = []
    if wants(options, SMALL_CALLS):
        try:
            small_calls = measure_small_calls(options.library, options.include, OUTPUT_FOLDER)
        except subprocess.CalledProcessError as error:
            print(error, file=sys.stderr)
            failed.append(SMALL_CALLS)
    run = report.Run(describe_hardware(), options.threads, libraries, outcomes, avx2_outcomes, limits, small_calls)
    if summary := report.summary(run):
        print(f"\n{summary}")
    save(run, with_chart=not options.quick, to_docs=options.write and not failed)
    if failed:
        sys.exit(f"ndops failed: {'; '.join(failed)}{'. docs/ is unchanged.' if options.write else ''}")


if __name__ == "__main__":
    main()
