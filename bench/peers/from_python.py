"""Times calls from Python, and prints Markdown: from_python.py FOLDER ROUNDS ERROR NAME..."""

import gc
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import daqp
import numpy as np
import qpsolvers
from sample import Floats, Sample
from table import pair, print_table

import dfgm

Arguments = tuple[Any, ...]
Call = Callable[..., Any]  # gives x, or None for a failure


@dataclass
class Entry:
    layout: Callable[[Sample], Arguments]  # not timed
    set_up: Callable[[Sample], Call]  # not timed


def load(folder: Path, name: str) -> list[Sample]:
    """The first stands for the time before the sequence, and serves for set-up."""
    data, changes = np.load(folder / f"{name}.npz"), np.load(folder / f"{name}.matrices.npz")
    n, samples = len(data["P"]), []
    for P, A, q, low, high in zip(changes["P"], changes["A"], data["q"], data["l"], data["u"]):
        samples.append(Sample(P.reshape(n, n), q))
        samples[-1].add(A.reshape(-1, n), low, high)
    before = Sample(data["P"], samples[0].q)
    before.add(data["A"], samples[0].l, samples[0].u)
    return [before, *samples]


def optimum(s: Sample) -> Floats:
    """DAQP's answer, once it has met the KKT conditions here."""
    x, _, _, info = daqp.solve(s.P, s.q, s.A, s.u, s.l, primal_tol=1e-10)
    y, values = info["lam"], s.A @ x
    gradient = np.abs(s.P @ x + s.q + s.A.T @ y).max() / np.abs(s.q).max()
    rows = np.abs(values - np.where(y > 0, s.u, np.where(y < 0, s.l, values.clip(s.l, s.u))))
    if not (gradient < 1e-9 and rows.max() < 1e-9 * np.abs(x).max()):
        raise ValueError("a sample has no reference")
    return np.asarray(x)


def bounded(s: Sample) -> int:
    """How many of the first rows are bounds on the first variables."""
    is_bound = (s.A == np.eye(*s.A.shape)).all(axis=1)
    return int(np.argmin(np.append(is_bound, False)))


def dfgm_layout(s: Sample) -> Arguments:
    return s.P, s.A, s.q, s.l, s.u


def daqp_layout(s: Sample) -> Arguments:
    return s.P, s.q, s.A[bounded(s) :], s.u.clip(max=1e30), s.l.clip(min=-1e30)


def qpsolvers_layout(s: Sample) -> Arguments:
    count, equal = bounded(s), s.l == s.u
    lb, ub = np.full(len(s.q), -np.inf), np.full(len(s.q), np.inf)
    lb[:count], ub[:count] = s.l[:count], s.u[:count]
    rows = ~equal & (np.arange(len(equal)) >= count)
    G, h = np.vstack([s.A[rows], -s.A[rows]]), np.append(s.u[rows], -s.l[rows])
    equalities = (s.A[equal], s.u[equal]) if equal.any() else (None, None)
    return s.P, s.q, G[h < np.inf], h[h < np.inf], *equalities, *((lb, ub) if count else ())


def dfgm_solver(before: Sample) -> Call:
    solver = dfgm.Solver(before.P, before.A, equalities=np.flatnonzero(before.l == before.u))

    def call(P: Floats, A: Floats, q: Floats, low: Floats, high: Floats) -> Any:
        solver.update(P=P, A=A)
        result = solver.solve(q, low, high)
        return result.x if result.status == "solved" else None

    return call


def daqp_model(settings: dict[str, Any], cold: bool, before: Sample) -> Call:
    model = daqp.Model()
    model.settings = settings
    sense = np.where(before.l == before.u, 5, 0).astype(np.intc)  # active and immutable
    model.setup(*daqp_layout(before), sense)
    start = sense if cold else None

    def call(H: Floats, f: Floats, A: Floats, high: Floats, low: Floats) -> Any:
        model.update(H, f, A, high, low, start)
        x, _, flag, _ = model.solve()
        return x if flag > 0 else None

    return call


def one_shot(solve_qp: Call, **keywords: Any) -> Entry:
    return Entry(qpsolvers_layout, lambda _: partial(solve_qp, **keywords))


def race(entries: list[Entry], samples: list[Sample], rounds: int, error: float) -> Floats:
    """Each entry's least time for each sample, in µs; infinite if an answer misses the error."""
    optima = [optimum(sample) for sample in samples[1:]]
    allowed = error * np.abs(optima).max()
    layouts = {entry.layout for entry in entries}
    laid_out = {layout: [layout(sample) for sample in samples[1:]] for layout in layouts}
    times = np.full((len(entries), len(optima)), np.inf)
    wrong = np.zeros(len(entries), dtype=bool)
    # Twice running, or only the peer, with its many settings, would start with its code in cache.
    for _, (i, entry), _ in product(range(rounds), enumerate(entries), range(2)):
        call = entry.set_up(samples[0])
        for k, stored in enumerate(laid_out[entry.layout]):
            # A copy is in the cache, as are the matrices that a program has just worked out.
            arguments = [None if array is None else array.copy() for array in stored]
            start = time.perf_counter_ns()
            x = call(*arguments)
            times[i, k] = min(times[i, k], (time.perf_counter_ns() - start) / 1e3)
            wrong[i] |= x is None or not np.abs(x - optima[k]).max() <= allowed
    times[wrong] = np.inf
    return times


def compare(title: str, times: dict[str, Floats]) -> None:
    """The first row of each sequence's times is dfgm's, and the others are the peer's."""
    lines, ratios = [], []
    for name, each in times.items():
        measures = np.array([each.mean(axis=1), each.max(axis=1)])
        own, peer = measures[:, 0], measures[:, 1:].min(axis=1)
        if not np.isfinite([own, peer]).all():
            raise ValueError(f"{title}: a solver misses the error on {name}")
        ratios.append(peer / own)
        lines.append([name, pair(*own), pair(*peer), pair(*ratios[-1])])
    lines.append(["Geometric mean", "", "", pair(*map(geometric_mean, zip(*ratios)))])
    print(f"### {title}\n")
    print_table(["Sequence", "dfgm mean / worst, µs", "DAQP", "Ratio"], lines)


def main(folder: Path, rounds: int, error: float, names: list[str]) -> None:
    gc.disable()
    updates, one_shots = {}, {}
    for name in names:
        samples = load(folder, name)
        eliminations = (-1, 1) if (samples[0].l == samples[0].u).any() else (-1,)
        settings = [
            {"primal_tol": tolerance, "eq_reduction": elimination}
            for tolerance, elimination in product((1e-6, 1e-9), eliminations)
        ]
        entries = [Entry(dfgm_layout, dfgm_solver)]
        for setting, cold in product(settings, (False, True)):
            entries.append(Entry(daqp_layout, partial(daqp_model, setting, cold)))
        updates[name] = race(entries, samples, rounds, error)
        entries = [one_shot(dfgm.solve_qp), one_shot(qpsolvers.solve_qp, solver="daqp")]
        entries += [one_shot(qpsolvers.solve_qp, solver="daqp", **setting) for setting in settings]
        one_shots[name] = race(entries, samples, rounds, error)
    print("## From Python\n")
    compare("`update` and `solve`, against those of `daqp.Model`", updates)
    compare(f"`dfgm.solve_qp`, against qpsolvers {qpsolvers.__version__} with DAQP", one_shots)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), sys.argv[4:])
