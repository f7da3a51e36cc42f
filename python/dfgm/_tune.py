"""A search for a controller's best weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from . import _core
from ._controller import Controller, spec_and_settings
from ._tables import from_json
from ._types import Floats, Path, Progress, Settings, Table


@dataclass(frozen=True, eq=False, repr=False)
class TuneResult:
    """What `tune` found. It prints as its verdict and notes.

    Attributes:
        controller: With the best candidate's weights if `improved`, else with the given ones.
        improved: The gain holds on the unseen runs.
        gain: The share by which the score fell there; NaN if nearly every run diverged.
        gain_interval: Its 95 % confidence interval.
        before: The score, tracking, effort, violation, troubled and diverged of the given weights.
        after: The same for the best candidate.
        weights: A dict of name, before and after for each weight that was searched.
        history: Each candidate's score on the seen runs; inf if it failed or a run diverged.
    """

    controller: Controller
    method: str
    improved: bool
    gain: float
    gain_interval: tuple[float, float]
    before: dict[str, float]
    after: dict[str, float]
    weights: list[Table]
    history: Floats
    notes: list[str]
    _verdict: str

    def __repr__(self) -> str:
        return "\n".join([self._verdict, *self.notes])


def tune(
    controller: Controller | Path,
    *,
    search: str | Sequence[str] = (),
    range: float = 4,
    effort: float = 1,
    violation: float = 10,
    yardstick: Controller | Path | None = None,
    method: str | None = None,
    evaluations: int = 300,
    runs: int = 32,
    unseen: int = 256,
    seed: int = 0,
    threads: int | None = None,
    report: Path | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> TuneResult:
    """Searches weights on a log scale for the best score in closed loop, as `dfgm tune` does.

    Args:
        controller: It stays as it is.
        search: Such as ["output:each", "input"]; by default the cost's weights that are not 0.
        range: How many decades a weight may move either way.
        effort: How much the inputs' size and movement matter.
        violation: How much the limits matter.
        yardstick: A controller whose weights measure tracking and effort.
        method: Such as "particle-swarm"; docs/tune.md compares them.
        evaluations: Candidates to try.
        runs: Closed loops that score a candidate.
        unseen: Other closed loops, which measure the gain.
        report: An HTML file to write.
        progress: Called with the share of the work that is done.
        **settings: The solver's, such as `iterations`; they replace the controller's own.
    """
    spec, chosen = spec_and_settings(controller, settings)
    if isinstance(search, str):
        search = [choice.strip() for choice in search.split(",")]
    measure = None if yardstick is None else spec_and_settings(yardstick, {})[0]
    options = locals() | {"search": list(search), "yardstick": measure}
    tuned, text, verdict = _core.tune(spec, chosen, options)
    found = from_json(text)
    found["gain_interval"] = tuple(math.nan if x is None else x for x in found["gain_interval"])
    found["history"] = np.array([math.inf if x is None else x for x in found["history"]])
    return TuneResult(controller=Controller._from_spec(tuned, chosen), _verdict=verdict, **found)
