"""A network that gives the solver its start."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from . import _core
from ._controller import Controller, spec_and_settings
from ._tables import from_json
from ._types import Path, Progress, Settings, Table


@dataclass(frozen=True, eq=False, repr=False)
class LearnResult:
    """What `learn` found. It prints as its verdicts and notes.

    Attributes:
        controller: With the network, whether that pays or not.
        widths: Of the inputs, each hidden layer and the outputs, in training.
        training_loss: Over that of a guess of zero; `validation_loss` likewise.
        unseen_samples: Those of the unseen runs in which a limit binds.
        r_squared: The goodness of the fit to their multipliers; NaN if those never vary.
        taken: How many of them start from the guess.
        network_us: The mean time to evaluate and judge it.
        to_accuracy: For an error of 1e-3: "pays", and under "without" and "learned" the mean, p99
            and worst of "iterations", "time_us" and "error".
        as_set: The same under the controller's settings.
    """

    controller: Controller
    trainer: str
    widths: list[int]
    epochs: int
    training_loss: float
    validation_loss: float
    unseen_samples: int
    r_squared: float
    taken: int
    network_us: float
    to_accuracy: Table
    as_set: Table
    notes: list[str]
    _verdicts: str

    def __repr__(self) -> str:
        return "\n".join([self._verdicts, *self.notes])


def learn(
    controller: Controller | Path,
    *,
    runs: int = 4000,
    samples: int = 6000,
    hidden: int | Sequence[int] = (24, 24),
    trainer: str = "levenberg-marquardt",
    epochs: int = 1000,
    starts: int = 3,
    seed: int = 0,
    threads: int | None = None,
    report: Path | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> LearnResult:
    """Trains a learned start and measures what it saves, as `dfgm learn` does.

    Args:
        controller: It stays as it is.
        runs: Closed loops to train on.
        samples: The most samples to draw from them.
        hidden: The width of each hidden layer.
        trainer: Such as "quickprop"; docs/learn.md compares them.
        epochs: Training stops after this many passes, forth and back, over the samples.
        starts: Random weights to begin from.
        report: An HTML file to write.
        progress: Called with the share of the work that is done.
        **settings: The solver's, such as `iterations`; they replace the controller's own.
    """
    spec, chosen = spec_and_settings(controller, settings)
    hidden = [hidden] if isinstance(hidden, int) else list(hidden)
    learned, text, verdicts = _core.learn(spec, chosen, locals())
    found = from_json(text)
    return LearnResult(Controller._from_spec(learned, chosen), _verdicts=verdicts, **found)
