"""The checks of a design, and its table of budgets."""

import json
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._controller import Controller, spec_and_settings
from ._types import Path, Progress, Settings, Table


@dataclass(frozen=True, eq=False, repr=False)
class ReviewResult:
    """What `review` found. It prints as its findings and its recommendation.

    Attributes:
        passed: No finding is a warning, and the goal is met.
        recommended: The budget K, or None if none will do or none is needed.
        findings: A dict of topic, level, text and advice each.
        poles: Of the loop while no limit binds, by falling size.
        budgets: A dict of iterations, mean_error, worst_error, cost_loss, violation and
            worst_time_us for each budget. A figure that is not finite is None.
        exact: The same for the exact method.
        binding_steps: The simulated steps in which limits bind.
    """

    backend: str
    precision: str
    passed: bool
    recommended: int | None
    recommendation: str
    findings: list[dict[str, str]]
    poles: NDArray[np.complex128]
    budgets: list[Table]
    exact: Table
    binding_steps: int

    def __repr__(self) -> str:
        lines = ["{topic}, {level}: {text} {advice}".format(**each) for each in self.findings]
        return "\n".join([*map(str.rstrip, lines), self.recommendation])


def review(
    controller: Controller | Path,
    *,
    deadline_us: float | None = None,
    accuracy: float | None = None,
    runs: int = 20,
    seed: int = 0,
    report: Path | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> ReviewResult:
    """Checks a design and recommends a budget of iterations, as `dfgm review` does.

    Args:
        controller: It stays as it is.
        deadline_us: The time that a step may take.
        accuracy: The worst error E to accept. Without a deadline, 1e-3 by default.
        runs: Closed loops for each budget.
        report: An HTML file to write.
        progress: Called with the share of the work that is done.
        **settings: The solver's, such as `precision`; they replace the controller's own.
    """
    spec, chosen = spec_and_settings(controller, settings)
    fields = json.loads(_core.review(spec, chosen, locals()))
    fields["poles"] = np.array([complex(*pole) for pole in fields["poles"]])
    return ReviewResult(**fields)
