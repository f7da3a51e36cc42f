"""Many closed loops with drawn disturbances, noise, initial states and plant mismatch."""

import math
import operator
import os
import time
from collections import deque
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._controller import Controller, spec_and_settings
from ._core import Error
from ._simulation import Simulation
from ._tables import from_json, spec_from, tables_of
from ._types import Path, Progress, Settings, Table, Verdict

_MAX_RUNS = 2**31
_SHARDS = 64
_LEAST_SHARD_ON_A_DEVICE = 16_384
_SECONDS_BETWEEN_CHECKPOINTS = 5


class Rate(NamedTuple):
    """The runs with some property, and Wilson's 95 % interval for its probability."""

    count: int  # type: ignore[assignment]
    rate: float
    low: float
    high: float


class Measure(NamedTuple):
    """Over the runs that did not diverge; NaN if all did."""

    mean: float
    median: float
    p99: float
    worst: float


class Limit(NamedTuple):
    """The runs that violate a limit, and the worst excess in its own units."""

    name: str
    violated: Rate
    worst: float


@dataclass(frozen=True, eq=False)
class _Recipe:
    """All that another process needs to do any run."""

    tables: Table
    seed: int
    settings: Table

    def build(self) -> Any:
        return _core.Campaign(spec_from(self.tables, "campaign"), self.seed, self.settings)

    def run_shard(self, first: int, count: int, threads: int) -> bytes:
        return self.build().shard(first, count, threads)


@dataclass(frozen=True, eq=False, repr=False)
class CampaignResult:
    """What a campaign found. docs/campaign.md defines each figure.

    Attributes:
        drawn: The sizes of what was drawn, as a `Controller`'s `campaign` takes them.
        violated: The runs that violate a limit, as (count, rate, low, high); likewise `unstable`,
            `diverged` and `troubled`.
        verdict: The worst that became of a plant; docs/verdicts.md defines each word. None in a
            result that was pickled without one.
        reason: The verdict in a few sentences.
        stable: Whether the loop without limits is, both as designed and in every run.
        binding_share: The share of all steps in whose plan a limit binds.
        tracking: Its (mean, median, p99, worst) over the runs; likewise `effort` and `violation`.
        limits: (name, violated, worst) for each limit that is watched; `unwatched` names the rest.
        worst_runs: Their numbers, for `replay`.
        rows: Arrays with an entry a run, ready for `pandas.DataFrame`.
        envelopes: Arrays with a row a step, such as "y_min", "y_mean" and "y_max".
    """

    drawn: Table
    violated: Rate
    diverged: Rate
    troubled: Rate
    binding_share: float
    tracking: Measure
    effort: Measure
    violation: Measure
    limits: list[Limit]
    unwatched: list[str]
    worst_runs: list[int]
    rows: dict[str, NDArray[Any]]
    envelopes: dict[str, NDArray[Any]]
    stable: bool | None = field(default=None, kw_only=True)
    unstable: Rate | None = field(default=None, kw_only=True)
    verdict: Verdict | None = field(default=None, kw_only=True)
    reason: str = field(default="", kw_only=True)
    _recipe: _Recipe = field(kw_only=True)

    @classmethod
    def _from_statistics(cls, text: str, rows: Table, envelopes: Table, recipe: _Recipe) -> Self:
        found = {key: value for key, value in from_json(text).items() if key in cls.__annotations__}
        for key in ("violated", "unstable", "diverged", "troubled"):
            found[key] = Rate(**found[key])
        for key in ("tracking", "effort", "violation"):
            found[key] = Measure(**found[key])
        found["limits"] = [
            Limit(each["name"], Rate(**each["violated"]), each["worst"]) for each in found["limits"]
        ]
        drawn = found["drawn"]
        drawn |= {key: np.array(sizes) for key, sizes in drawn.items() if isinstance(sizes, list)}
        return cls(**found, rows=rows, envelopes=envelopes, _recipe=recipe)

    def replay(self, run: int, *, report: Path | None = None) -> Simulation:
        """Does one run again with every step recorded, and optionally writes its HTML report."""
        number = _whole("run", run, 0, _MAX_RUNS - 1)
        return Simulation._from_trace(self._recipe.build().replay(number, report))

    def __repr__(self) -> str:
        return (
            f"<dfgm.CampaignResult: {len(self.rows['run'])} runs, {self.violated.count} violated "
            f"a limit, {self.diverged.count} diverged, {self.troubled.count} troubled"
            f"{f'; verdict {self.verdict}' if self.verdict else ''}>"
        )


def campaign(
    controller: Controller | Path,
    runs: int = 1000,
    *,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    shard_runs: int | None = None,
    checkpoint: Path | None = None,
    report: Path | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> CampaignResult:
    """Runs many drawn closed loops, as `dfgm campaign` does. Ctrl-C stops it.

    Run i depends only on the seed and i, so threads, shards and interruptions change nothing.

    Args:
        controller: A `Controller`, whose running state is not touched, or a controller file.
        threads: By default one a core; with an executor, one for each shard.
        executor: Any of `concurrent.futures`, or Dask's `client.get_executor()`. Its workers need
            this version of dfgm, and no files.
        shard_runs: The runs in each of the executor's tasks. By default there are up to 64 tasks.
        checkpoint: A file that keeps the finished runs. Those that it has are not done again.
        report: An HTML file to write.
        progress: Called now and then with the share done. It may raise to stop the work.
        **settings: These replace the controller's own; see `Solver`.
    """
    runs = _whole("runs", runs, 1, _MAX_RUNS)
    seed = _whole("seed", seed, 0, 2**64 - 1)
    threads = 0 if threads is None else _whole("threads", threads, 0, _MAX_RUNS)
    if shard_runs is not None and executor is None:
        raise Error("shard_runs is given, but there is no executor")
    if report and checkpoint and os.path.realpath(report) == os.path.realpath(checkpoint):
        raise Error(f"report and checkpoint would both write {os.fspath(report)}")
    _core.Campaign.check_report(report)
    spec, chosen = spec_and_settings(controller, settings)
    native = _core.Campaign(spec, seed, chosen)
    recipe = _Recipe(tables_of(spec), seed, native.settings())
    if executor is None:
        done = native.run(runs, threads, checkpoint, progress)
    else:
        done = native.resume(runs, checkpoint)
        size = _shard_size(shard_runs, runs - done.end(), recipe.settings)
        futures = deque(
            executor.submit(recipe.run_shard, first, min(size, runs - first), threads or 1)
            for first in range(done.end(), runs, size)
        )
        _gather(futures, done, runs, checkpoint, progress)
    text, rows, envelopes = native.statistics(done, threads, report)
    return CampaignResult._from_statistics(text, rows, envelopes, recipe)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} has the type {type(value).__name__}, but must be an integer")
    number = operator.index(value)
    if not least <= number <= most:
        raise Error(f"{name} is {number}, but must be from {least} to {most}")
    return number


def _shard_size(given: int | None, runs: int, settings: Table) -> int:
    if given is not None:
        return _whole("shard_runs", given, 1, _MAX_RUNS)
    on_device = settings["backend"] in ("opencl", "cuda")
    return max(math.ceil(runs / _SHARDS), _LEAST_SHARD_ON_A_DEVICE if on_device else 32)


def _gather(
    futures: deque[Future[bytes]],
    done: Any,
    runs: int,
    checkpoint: Path | None,
    progress: Progress | None,
) -> None:
    """Appends the shards in order. Whatever ends that, the checkpoint gets those appended."""
    saved = time.monotonic()
    try:
        while futures:
            done.append(futures[0].result())
            futures.popleft()
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                done.save(checkpoint)
                saved = time.monotonic()
            if progress is not None:
                progress(done.end() / runs)
    finally:
        for future in futures:
            future.cancel()
        done.save(checkpoint)
