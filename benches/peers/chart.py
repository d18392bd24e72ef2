"""Draws the manual's charts.

pip install matplotlib
python3 benches/peers/chart.py peers docs/performance.md docs/peers.svg
python3 benches/peers/chart.py sweep sweep.csv sweep.svg
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

import shapes

CHARTED = {"row_sum": "Row sum", "row_softmax": "Softmax", "row_sort": "Sort"}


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
        curves[sweep][op][point.removeprefix("half::")] = float(rate)
    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    for panel, (sweep, ops) in zip(panels.flat, curves.items(), strict=True):
        for op, rates in sorted(ops.items()):
            points = [int(point) if point.isdigit() else point for point in rates]
            panel.plot(points, list(rates.values()), ".-", label=op)
        panel.set(xlabel=sweep, ylabel="elements a nanosecond", yscale="log")
        if sweep in ("length", "size"):
            panel.set_xscale("log", base=2)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7)


if __name__ == "__main__":
    kind, source, target = sys.argv[1:]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "serrate"})
    {"peers": draw_peers, "sweep": draw_sweep}[kind](Path(source))
    plt.savefig(target, metadata={"Date": None})
