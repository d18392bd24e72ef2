"""Draws the manual's charts.

pip install matplotlib
python3 benches/peers/chart.py peers docs/performance.md docs/peers.svg
python3 benches/peers/chart.py sweep sweep.csv sweep.svg
python3 benches/peers/chart.py matrix ours.json peers.json docs/matrix.svg
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import shapes

CHARTED = {"row_sum": "Row sum", "row_softmax": "Softmax", "row_sort": "Sort"}
# An operation, a type and a shape.
Cell = tuple[str, str, str]


def ours_and_peers(page: str, method: str) -> list[list[float]]:
    """A method's times in the page's first table of them, and then those of each peer below it."""
    lines = page[page.index(f"| **`{method}`**") :].splitlines()
    end = next(at for at, line in enumerate(lines) if at > 0 and "**" in line)
    cells = (line.strip("| ").split(" | ")[1:] for line in lines[:end])
    return [[float(cell.split()[0].replace(",", "")) for cell in row] for row in cells]


def draw_peers(source: Path) -> None:
    figure, panels = plt.subplots(1, 3, figsize=(10, 3), sharey=True, layout="constrained")
    places = range(len(shapes.NAMES))
    for panel, (method, title) in zip(panels, CHARTED.items(), strict=True):
        ours, *peers = ours_and_peers(source.read_text(), method)
        best = [min(times) for times in zip(*peers, strict=True)]
        panel.hlines(places, ours, best, color="lightgrey", zorder=0)
        panel.plot(best, places, "s", color="#d97706", label="best of CUB and PyTorch")
        panel.plot(ours, places, "o", color="#2563eb", label="serrate")
        panel.set(title=title, xscale="log", xlim=(100, None))
        panel.set_yticks(places, shapes.NAMES)
    panels[0].invert_yaxis()
    panels[0].set_xticks([100, 200, 500, 1000], ["100", "200", "500", "1000"])
    panels[0].minorticks_off()
    figure.supxlabel("Microseconds for 2²⁷ f32 on an H100; less is better", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def draw_sweep(source: Path) -> None:
    curves: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for sweep, point, op, rate in list(csv.reader(source.read_text().splitlines()))[1:]:
        curves[sweep][op][point] = float(rate)
    figure, panels = plt.subplots(1, 3, figsize=(11, 4), layout="constrained")
    for panel, (sweep, ops) in zip(panels.flat, curves.items(), strict=True):
        for op, rates in sorted(ops.items()):
            points = [int(point) if point.isdigit() else point for point in rates]
            panel.plot(points, list(rates.values()), ".-", label=op)
        panel.set(xlabel=sweep, ylabel="elements a nanosecond", yscale="log")
        if sweep in ("length", "size"):
            panel.set_xscale("log", base=2)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=7)


def times_in(report: Path) -> dict[Cell, dict[str, float]]:
    results = json.loads(report.read_text())["results"]
    return {(it["op"], it["dtype"], it["shape"]): it for it in results}


def draw_matrix(our_report: Path, peers_report: Path) -> None:
    """A panel for each type. A cell's colour is its share of the limit, and a dot marks a peer's win."""
    ours, peers = times_in(our_report), times_in(peers_report)
    ops, dtypes = (list(dict.fromkeys(cell[axis] for cell in ours)) for axis in (0, 1))
    in_order = shapes.NAMES + shapes.FURTHER
    timed = {(dtype, shape) for _, dtype, shape in ours}
    columns = {dtype: [it for it in in_order if (dtype, it) in timed] for dtype in dtypes}
    widths = [len(names) for names in columns.values()]
    figure, panels = plt.subplots(
        1, len(dtypes), figsize=(15, 8.5), sharey=True, width_ratios=widths, layout="constrained"
    )
    for panel, (dtype, names) in zip(panels, columns.items(), strict=True):
        shares = np.full((len(ops), len(names)), np.nan)
        for row, column in np.ndindex(shares.shape):
            cell = (ops[row], dtype, names[column])
            if cell not in ours:
                continue
            shares[row, column] = 100 * ours[cell]["share_of_limit"]
            if cell in peers and ours[cell]["microseconds"] > 1.03 * peers[cell]["microseconds"]:
                panel.plot(column, row, "o", color="black", markeredgecolor="white", markersize=6)
        image = panel.imshow(shares, cmap="RdYlBu", vmin=0, vmax=100, aspect="auto")
        panel.set_title(dtype)
        panel.set_xticks(range(len(names)), names, rotation=90)
    panels[0].set_yticks(range(len(ops)), ops)
    figure.colorbar(image, ax=panels, label="Share of the limit, in percent", aspect=50, pad=0.01)
    figure.supxlabel("A dot marks where PyTorch or CUB is over 3% quicker", fontsize="medium")


if __name__ == "__main__":
    kind, *sources, target = sys.argv[1:]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "serrate"})
    charts: dict[str, Callable[..., None]] = {
        "peers": draw_peers,
        "sweep": draw_sweep,
        "matrix": draw_matrix,
    }
    charts[kind](*map(Path, sources))
    plt.savefig(target, metadata={"Date": None})
