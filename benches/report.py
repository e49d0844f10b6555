"""Results as progress lines, a summary and Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from benches.contenders import OURS, PEERS
from benches.contest import Outcome
from benches.limits import Limit
from benches.rows import (
    CORE_AVX2_TARGET,
    CORE_TARGET,
    GROUPS,
    ODD_ROW_TARGET,
    OVERALL_TARGET,
    TWIN_TARGET,
    WORST_ROW_TARGET,
)
from benches.small_calls import SmallCall

TIMES = "\N{MULTIPLICATION SIGN}"
ABSENT = "\N{EN DASH}"

NAME_WIDTH = 40
TIME_WIDTH = 13


@dataclass(frozen=True)
class Run:
    hardware: str
    threads: int
    libraries: dict[str, str]
    """Each library's description by its name, ndops first."""
    outcomes: list[Outcome]
    avx2_outcomes: list[Outcome]
    limits: list[Limit]
    small_calls: list[SmallCall]


@dataclass(frozen=True)
class Standing:
    label: str
    score: float
    target: float

    def cells(self) -> list[str]:
        return [self.label, ratio(self.score), ratio(self.target), _verdict(self.score >= self.target)]


def avx2_standings(outcomes: list[Outcome]) -> list[Standing]:
    if not outcomes:
        return []
    unheld = PEERS["onnxruntime"]
    means = {
        f"without {unheld}": geometric_mean(each.score_without(unheld) for each in outcomes),
        f"with {unheld} not held": geometric_mean(each.score for each in outcomes if each.score),
    }
    return [Standing(f"Core rows on AVX2, {label}", mean, CORE_AVX2_TARGET) for label, mean in means.items()]


def standings(run: Run) -> list[Standing]:
    """The rows that ran, against their targets."""
    outcomes = run.outcomes
    scores = {outcome.row: outcome.score for outcome in outcomes if outcome.row.scored and outcome.score}
    found = []
    if scores:
        worst = min(scores, key=scores.__getitem__)
        found.append(Standing(f"All scored rows ({len(scores)})", geometric_mean(scores.values()), OVERALL_TARGET))
        found.append(Standing(f"The worst: {worst.name}", scores[worst], WORST_ROW_TARGET))
    if odd := {each.row.name: each.score for each in outcomes if not each.row.scored and each.score}:
        lowest = min(odd, key=odd.__getitem__)
        found.append(Standing(f"The worst of {len(odd)} unscored rows: {lowest}", odd[lowest], ODD_ROW_TARGET))
    if core := {row: score for row, score in scores.items() if row.group.core}:
        found.append(Standing(f"All core rows ({len(core)})", geometric_mean(core.values()), CORE_TARGET))
        found += avx2_standings(run.avx2_outcomes)
        for group in GROUPS:
            if members := [score for row, score in core.items() if row.group == group]:
                found.append(Standing(f"{group.name} ({len(members)})", geometric_mean(members), group.target))
    for group in {group.name: group for group in GROUPS if not group.core}.values():
        own = {row.name: score for row, score in scores.items() if row.group.name == group.name}
        if group.floor and own:
            lowest = min(own, key=own.__getitem__)
            found.append(Standing(f"{group.name} ({len(own)})", geometric_mean(own.values()), group.target))
            found.append(Standing(f"Its worst row: {lowest}", own[lowest], group.floor))
        else:
            found += [Standing(name, score, group.target) for name, score in own.items()]
    seconds = {each.row.name: each.best_entries[OURS].median_seconds for each in outcomes if OURS in each.best_entries}
    for row in scores:
        if row.twin in seconds:
            found.append(Standing(f"{row.name}, against our f32", seconds[row.twin] / seconds[row.name], TWIN_TARGET))
    return found


def microseconds(seconds: float) -> str:
    figure = seconds * 1e6
    return f"{figure:.{2 if figure < 10 else 1 if figure < 100 else 0}f}"


def _time(outcome: Outcome, library: str) -> str:
    entry = outcome.best_entries.get(library)
    return microseconds(entry.median_seconds) if entry else ABSENT


def ratio(score: float | None) -> str:
    return ABSENT if score is None else f"{score:.2f}{TIMES}"


def _verdict(met: bool) -> str:
    return "met" if met else "missed"


def small_call_cells(call: SmallCall) -> list[str]:
    cells = [call.description, f"{call.median_ns:.0f} ns"]
    if call.target_ns is None:
        return [*cells, ABSENT, ABSENT]
    return [*cells, f"{call.target_ns} ns", _verdict(call.median_ns <= call.target_ns)]


def limit_cells(limit: Limit) -> list[str]:
    rates = (f"{rate:.3g} {limit.unit}" for rate in (limit.rate, limit.peak))
    return [limit.name, *rates, f"{limit.share:.0%}", f"{limit.target:.0%}", _verdict(limit.share >= limit.target)]


def aligned(name: str, cells: Iterable[str], name_width: int = NAME_WIDTH) -> str:
    return name.ljust(name_width) + "".join(cell.rjust(TIME_WIDTH) for cell in cells)


def progress_heading(libraries: Iterable[str]) -> str:
    return aligned("µs a call", [*libraries, "score"])


def progress_lines(outcome: Outcome, libraries: Iterable[str]) -> str:
    line = aligned(outcome.row.name, [*(_time(outcome, name) for name in libraries), ratio(outcome.score)])
    if outcome.best_peer:
        line += f"  against {outcome.best_peer.library} ({outcome.best_peer.way})"
    failures = (f"  FAILED: {failure}" for failure in outcome.failures)
    return "\n".join([line, *failures, *(f"  not counted: {note}" for note in outcome.notes)])


def summary(run: Run) -> str:
    lines = [*map(Standing.cells, standings(run)), *map(small_call_cells, run.small_calls)]
    lines += map(limit_cells, run.limits)
    if not lines:
        return ""
    width = max(len(name) for name, *_ in lines)
    return "\n".join(aligned(name, cells, width) for name, *cells in [["", "measured", "target"], *lines])


def table(headings: Sequence[str], lines: Iterable[Sequence[str]], numeric_columns: int) -> str:
    """The numeric columns follow the first."""
    rule = ["---:" if 1 <= column <= numeric_columns else "---" for column in range(len(headings))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, rule, *lines))


def _row_cells(outcome: Outcome, libraries: Iterable[str]) -> list[str]:
    best = outcome.best_peer
    times = {name: _time(outcome, name) for name in libraries}
    if best:
        times[best.library] = f"**{times[best.library]}**"
    if outcome.failures:
        times[OURS] += " (failed)"
    return [outcome.row.name, *times.values(), ratio(outcome.score), best.way if best else ABSENT]


def _rows_table(outcomes: list[Outcome], libraries: Sequence[str]) -> str:
    headings = ["Row", *libraries, "Score", "The best peer's form"]
    return table(headings, (_row_cells(outcome, libraries) for outcome in outcomes), len(libraries) + 1)


def markdown(run: Run, chart_name: str | None) -> str:
    setup = {"Hardware": run.hardware, "Threads": str(run.threads), **run.libraries}
    blocks = ["\n".join(f"- **{name}:** {fact}" for name, fact in setup.items())]
    if means := standings(run):
        blocks += ["### Against the targets"]
        blocks += [table(["Rows", "Score or geometric mean", "Target", "Status"], map(Standing.cells, means), 2)]
    if run.limits:
        blocks += ["### Against the hardware"]
        blocks += [
            table(
                ["Row", "ndops", "Probe, or one caller", "Share", "Target", "Status"], map(limit_cells, run.limits), 4
            )
        ]
    if chart_name:
        blocks += [f"![Each row's score, on a log axis]({chart_name})"]
    for title, scored in (("Scored rows", True), ("Unscored rows", False)):
        if outcomes := [outcome for outcome in run.outcomes if outcome.row.scored == scored]:
            legend = "Times are in µs, with the best peer in bold. Arrays are f32 unless the row says otherwise."
            blocks += [f"### {title}", legend, _rows_table(outcomes, list(run.libraries))]
    if notes := [f"- {outcome.row.name}: {note}" for outcome in run.outcomes for note in outcome.notes]:
        blocks += ["These forms failed or gave a wrong answer, and are not counted:", "\n".join(notes)]
    if run.small_calls:
        blocks += ["### Small calls from C"]
        blocks += [table(["Call", "Median", "Target", "Status"], map(small_call_cells, run.small_calls), 2)]
    return "\n\n".join(blocks) + "\n"


def write_section(page: Path, name: str, text: str) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- /name -->`."""
    before, _, after = re.split(rf"<!-- /?{name} -->", page.read_text("utf-8"))
    page.write_text(f"{before}<!-- {name} -->\n\n{text}\n<!-- /{name} -->{after}", "utf-8")
