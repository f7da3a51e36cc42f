"""A linear model predictive controller."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self, Unpack

from . import _core
from ._pickles import check_stamp, stamped
from ._systems import model_table
from ._tables import completed, spec_from, tables_of
from ._types import Floats, Numbers, Path, Settings, Table


@dataclass(frozen=True, eq=False)
class Prediction:
    """The plan of a step, in the signals' own units. NaN if that step had none.

    Attributes:
        inputs: A row for each of steps 0 to N − 1.
        outputs: A row for each of steps 1 to N.
    """

    inputs: Floats
    outputs: Floats


@dataclass(frozen=True, eq=False)
class Step:
    """What happened in a step.

    Attributes:
        status: Of the QP; "invalid_input" if an argument held NaN, or before the first step.
        rate_relaxed: Amplitude and rate limits could not both hold, and the rate limit gave way.
        fallback: The QP gave no verified move, so it comes from softened or fewer limits, or is
            the previous input.
        error_bound: With a fixed budget, a proven bound on the move's error, over its scale.
    """

    status: str
    iterations: int
    rate_relaxed: bool
    fallback: bool
    error_bound: float
    prediction: Prediction

    if not TYPE_CHECKING:  # which would then accept any name

        def __getattr__(self, name: str) -> Prediction:
            """Computes the prediction when it is first read, as most callers want only the rest."""
            if name != "prediction" or "_sample" not in vars(self):
                raise AttributeError(f"'Step' object has no attribute '{name}'")
            controller, sample = self._sample
            return vars(self).setdefault(name, Prediction(*controller.prediction(sample)))

    def __getstate__(self) -> Table:
        return {field.name: getattr(self, field.name) for field in fields(self)}


class Controller:
    """A linear model predictive controller.

    Each argument is a table of a controller file, as a dict with the same keys, in which a matrix
    may be any array. `Controller(**other.design, **other.settings)` builds the same controller
    again. Threads may share a controller, and then take turns. A pickle or a copy carries on from
    the same state.

    Args:
        model: A system of python-control or SciPy, or a dict: of A, B, C and sample_time, or of
            "system" and further keys. A continuous system is sampled with a zero-order hold.
        horizon: The number of steps, or a dict of steps, blocks and preview.
        sample_time: In seconds, if the model has none.
        weights: Such as {"output": [1, 10], "rate": 0.1}.
        limits: Such as {"input": {"min": -1, "max": 1}}; likewise "rate" and "output".
        estimator: True or a dict for a Kalman filter. Without one, the measurement is the state.
        simulation: The defaults of `simulate`.
        plant: What that simulation runs on, in any form of `model`.
        campaign: How the runs of the design tools vary.
        learned_start: A network that `learn` trained for this very design.
        **settings: The solver's; see `Solver`.

    Raises:
        Error: A bad design, with the key at fault, or a missing device.
    """

    __module__ = "dfgm"  # the name that pickles keep

    def __init__(
        self,
        model: Any,
        *,
        horizon: int | Mapping[str, Any],
        sample_time: float | None = None,
        weights: Mapping[str, Any] | None = None,
        limits: Mapping[str, Any] | None = None,
        estimator: bool | Mapping[str, Any] | None = None,
        simulation: Mapping[str, Any] | None = None,
        plant: Any = None,
        campaign: Mapping[str, Any] | None = None,
        learned_start: Mapping[str, Any] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        if isinstance(estimator, bool):
            estimator = {} if estimator else None
        has_estimator = estimator is not None
        tables = {
            "model": model_table("model", model, has_estimator, sample_time),
            "horizon": horizon if isinstance(horizon, Mapping) else {"steps": horizon},
            "weights": weights,
            "limits": limits,
            "estimator": estimator,
            "simulation": simulation,
            "plant": None if plant is None else model_table("plant", plant, has_estimator),
            "campaign": campaign,
            "learned_start": learned_start,
        }
        self._set_up(spec_from(tables, "Controller"), settings)

    @classmethod
    def from_file(cls, path: Path, **settings: Unpack[Settings]) -> Self:
        """Reads a controller file. An `Error` gives the file, the line and the key."""
        return cls._from_spec(_core.Specification.from_file(path), settings)

    @classmethod
    def _from_spec(cls, spec: Any, settings: Mapping[str, Any]) -> Self:
        controller = cls.__new__(cls)
        controller._set_up(spec, settings)
        return controller

    def _set_up(self, spec: Any, settings: Mapping[str, Any]) -> None:
        self._requested = dict(settings)
        self._native = _core.Controller(spec, self._requested)
        self._declared = spec

    def _spec(self) -> Any:
        return self._native.with_limits(self._declared)

    def _set_up_to_share(self) -> Any:
        """None if the limits in force are not those that it was made for."""
        return None if self._native.changed_limits() else self._native.set_up()

    def _announced_spec(self, stacklevel: int) -> Any:
        if changed := self._native.changed_limits():
            warnings.warn(
                f"the limits in force differ from the design's, and are used: {', '.join(changed)}",
                stacklevel=stacklevel + 1,
            )
        return self._spec()

    def step(
        self,
        measurement: Numbers,
        reference: Numbers,
        *,
        applied: Numbers | None = None,
        disturbance: Numbers | None = None,
    ) -> Floats:
        """Returns the move to apply, which is always finite and within the hard input limits.

        A wrong shape raises `Error`, and changes nothing. `last` tells of all else, NaN too.

        Args:
            measurement: The outputs if the design has an estimator, else the state.
            reference: An entry an output, or one number for all. With preview, a row for each of
                up to N steps; the last is held.
            applied: The input that the plant really got, if that was not the last move.
            disturbance: The measured disturbances, in the forms of `reference`.
        """
        return self._native.step(measurement, reference, applied, disturbance)

    @property
    def last(self) -> Step:
        """The status, flags and prediction of the last step."""
        (status, iterations, relaxed, fallback, bound), sample = self._native.last()
        step = object.__new__(Step)
        known = step.__dict__
        known["status"], known["iterations"], known["error_bound"] = status, iterations, bound
        known["rate_relaxed"], known["fallback"] = relaxed, fallback
        known["_sample"] = self._native, sample
        return step

    def reset(self, input: Numbers | None = None, state: Numbers | None = None) -> None:
        """Starts afresh from this previous input and estimate; None is the operating point."""
        self._native.reset(input, state)

    def set_limits(
        self,
        *,
        input: Mapping[str, Numbers] | None = None,
        rate: Mapping[str, Numbers] | None = None,
        output: Mapping[str, Numbers] | None = None,
        combinations: Sequence[Mapping[str, Numbers] | None] | None = None,
    ) -> None:
        """Changes bounds at run time, as in `set_limits(input={"max": 0.5})`. The rest stay.

        A signal needs a finite bound in the design to get one here. `save`, `simulate`, `codegen`
        and the design tools use the limits in force, and warn if those are not the design's.
        """
        if not isinstance(combinations, Sequence | None):
            raise TypeError("combinations must be a list, with a dict or None for each table")
        groups = {"input": input, "rate": rate, "output": output}
        groups |= {f"combinations[{i}]": limit for i, limit in enumerate(combinations or ())}
        changes = [
            (group, side == "max", bounds)
            for group, (name, limit) in enumerate(groups.items())
            for side, bounds in completed(f"limits.{name}", limit, "min", "max").items()
            if bounds is not None
        ]
        self._native.set_limits(changes)

    def take_over(self, other: "Controller") -> None:
        """Carries on from another controller without a bump, as in gain scheduling.

        Each bound that `set_limits` changed there holds here too.
        """
        if not isinstance(other, Controller):
            raise TypeError(f"other has the type {type(other).__name__}, but must be a Controller")
        self._native.take_over(other._native)

    @property
    def design(self) -> Table:
        """A copy of the tables, with the limits in force, but no settings and few defaults."""
        tables = tables_of(self._spec())
        del tables["format"]
        return tables

    def save(self, path: Path) -> None:
        """Writes the design as a controller file, NAME.toml; big matrices go to a new MAT file."""
        self._announced_spec(2).save(path)

    @property
    def settings(self) -> Settings:
        """The solver's settings in force, with the automatic choices filled in."""
        return self._native.settings()

    def __repr__(self) -> str:
        return f"<dfgm.Controller: {self._native.describe()}>"

    def __getstate__(self) -> Table:
        running = self._native.state()
        return stamped(tables=tables_of(self._declared), settings=self._requested, running=running)

    def __setstate__(self, state: Table) -> None:
        check_stamp(state)
        self._set_up(spec_from(state["tables"], "the pickle"), state["settings"])
        self._native.resume(state["running"])


def spec_and_settings(
    controller: Controller | Path, settings: Mapping[str, Any]
) -> tuple[Any, Table]:
    """What a tool works on. A controller's own settings hold unless `settings` replace them."""
    if isinstance(controller, Controller):
        return controller._announced_spec(3), {**controller._requested, **settings}
    if not isinstance(controller, (str, os.PathLike)):
        raise TypeError(
            f"controller has the type {type(controller).__name__}, but must be a Controller or "
            "the path of a controller file"
        )
    return _core.Specification.for_loops(controller), dict(settings)
