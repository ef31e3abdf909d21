"""Draws how many times faster gridsplit is than each row's baseline. Needs matplotlib."""

import math
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .columns import graph, gridsplit
from .groups import GROUPS
from .results import Results


def draw(results: Results, path: Path) -> None:
    rows = [
        (row, baseline(row))
        for row in results.rows
        if (baseline := GROUPS[row.group].baseline)
        and not row.errors()
        and not math.isnan(baseline(row) / gridsplit(row))
    ]
    if not rows:
        raise ValueError("no row has both gridsplit's time and a baseline's")
    gains = [time / gridsplit(row) for row, time in rows]
    places = range(len(rows))

    figure = Figure(figsize=(9, 1.6 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(places, [gain - 1 for gain in gains], left=1, label="gridsplit")
    axes.bar_label(bars, [f"{gain:.2f}" for gain in gains], padding=5, fontsize=8)
    graphs = [time / graph(row) for row, time in rows]
    axes.plot(graphs, places, "k|", markersize=12, label="hand-written graph")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.use_sticky_edges = False
    axes.margins(x=0.1, y=0.02)
    axes.set_yticks(places, [f"{row.group}: {row.title}" for row, _ in rows])
    axes.invert_yaxis()
    axes.set_xlabel("Times faster than the baseline: hand-written, plain or nvcc")
    axes.set_title(f"{results.machine}, {results.devices}")
    axes.legend(loc="lower right")
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gridsplit"}):
        figure.savefig(path, metadata={"Date": None})
