"""Plots mean time against error, a panel a sequence: plot.py PEERS.CSV ERROR OUT.PNG"""

import math
import sys
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import Row, grouped, read_rows

LEAST_ERROR = 1e-15  # smaller errors are drawn here
STYLES = {
    "dfgm": ("#d55e00", "*"),
    "dfgm fixed K": ("#e69f00", "o"),
    "DAQP": ("#0072b2", "s"),
    "qpOASES": ("#009e73", "D"),
    "OSQP": ("#cc79a7", "^"),
    "ProxQP": ("#555555", "v"),
}


def front(rows: list[Row]) -> list[Row]:
    """The settings that no other beats in both time and error."""
    kept: list[Row] = []
    for row in sorted(rows, key=lambda row: row.mean_us):
        if not kept or row.error < kept[-1].error:
            kept.append(row)
    return kept


def points(rows: list[Row]) -> tuple[list[float], list[float]]:
    return [max(row.error, LEAST_ERROR) for row in rows], [row.mean_us for row in rows]


def draw_solver(axes: Axes, name: str, rows: list[Row]) -> None:
    color, marker = STYLES[name]
    size = 14 if name == "dfgm" else 5
    style: dict[str, Any] = {"color": color, "marker": marker, "markersize": size}
    whole = [row for row in rows if not row.failed and row.timed == row.samples]
    partial = [row for row in rows if row not in whole and row.failed < row.timed]
    axes.plot(*points(front(whole)), label=name, zorder=3 if name == "dfgm" else 2, **style)
    axes.plot(*points(front(partial)), linestyle="", markerfacecolor="none", **style)


def main(path: str, error: float, out: str) -> None:
    sequences = grouped(
        [row for row in read_rows(path) if row.solver in STYLES], lambda row: row.sequence
    )
    columns = min(3, len(sequences))
    lines = math.ceil(len(sequences) / columns)
    figure = Figure(figsize=(max(8, 4 * columns), 3 * lines + 1), layout="constrained")
    for index, (name, rows) in enumerate(sequences.items()):
        axes = figure.add_subplot(lines, columns, index + 1, xscale="log", yscale="log")
        axes.set_title(f"{name} (n = {rows[0].n}, m = {rows[0].m})", fontsize=11)
        axes.axvline(error, color="black", linestyle=":", linewidth=1)
        axes.grid(alpha=0.25)
        for solver, group in grouped(rows, lambda row: row.solver).items():
            draw_solver(axes, solver, group)
    figure.supxlabel(
        "worst error in x, over the largest x (hollow: some samples failed or were not run)"
    )
    figure.supylabel("mean time of update plus solve (µs)")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES)
    )
    figure.savefig(out, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), sys.argv[3])
