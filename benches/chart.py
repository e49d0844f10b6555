"""The scores as charts."""

import math
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from benches.report import TIMES
from benches.rows import GROUPS, Row

# Okabe and Ito's colours, a grey and four of Paul Tol's, which stay distinct with colour blindness.
PALETTE = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #f0e442 #000000 #999999 #882255 #332288 #999933 #44aa99"
COLOURS = dict(zip(dict.fromkeys(group.name for group in GROUPS), PALETTE.split(), strict=True))

# Text stays text, which keeps the file small. A fixed salt and no date make equal scores give equal bytes.
STYLE: dict[Any, object] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ndops",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
}

INCHES_A_BAR = 0.21
LABEL_ROOM = 1.6


def _frame(axes: Any, scores: list[float], lines: int) -> None:
    axes.axvline(1, color="black", linewidth=1)

    low, high = min(1, *scores) / LABEL_ROOM, max(2, *scores) * LABEL_ROOM
    ticks = [2.0**power for power in range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:.3g}{TIMES}" for tick in ticks])
    axes.minorticks_off()
    axes.set(xlim=(low, high), ylim=(lines - 0.4, -0.6), axisbelow=True)
    axes.set_xlabel("The best peer's time over that of ndops (right of the line, ndops is faster)")
    axes.grid(axis="x", color="#dddddd")
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)


def draw_overview(scores: dict[Row, float], path: Path) -> None:
    """A line for each group, with a dot for each row."""
    groups = {name: own for name in COLOURS if (own := [x for row, x in scores.items() if row.group.name == name])}
    means = dict(sorted(((name, geometric_mean(own)) for name, own in groups.items()), key=lambda item: -item[1]))
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8.5, 0.9 + 0.27 * len(groups)), layout="constrained")
        axes = figure.subplots()
        dots = [(score, line) for line, name in enumerate(means) for score in groups[name]]
        axes.scatter(*zip(*dots, strict=True), color="#0072b2", alpha=0.5, linewidths=0, label="One benchmark")
        lines = range(len(means))
        axes.scatter(list(means.values()), lines, color="#d55e00", marker="|", s=200, label="Geometric mean")
        axes.set_yticks(lines, [f"{name}  {mean:.1f}{TIMES}" for name, mean in means.items()])
        _frame(axes, list(scores.values()), len(means))
        axes.legend(loc="lower right")
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_chart(scores: dict[Row, float], path: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8.5, 1.1 + INCHES_A_BAR * len(scores)), layout="constrained")
        axes = figure.subplots()
        # A log axis has no zero, so bars grow from the tie.
        bars = axes.barh(
            [row.name for row in scores],
            [score - 1 for score in scores.values()],
            left=1,
            color=[COLOURS[row.group.name] for row in scores],
        )
        axes.bar_label(bars, [f"{score:.2f}{TIMES}" for score in scores.values()], padding=3)
        _frame(axes, list(scores.values()), len(scores))
        legend = [Patch(color=colour, label=name) for name, colour in COLOURS.items()]
        figure.legend(handles=legend, loc="outside upper center", ncols=4, frameon=False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
