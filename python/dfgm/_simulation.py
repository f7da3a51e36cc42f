"""A controller in closed loop."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._controller import Controller, spec_and_settings
from ._plot import Signal, plot_loop
from ._systems import model_table
from ._tables import spec_from, tables_of
from ._types import Floats, Numbers, Path, Progress, Settings, Table, Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """A closed loop, with a row or an entry a step: y[k] is measured, then u[k] is applied.

    The status, iterations, flags and error bound are those of each `Step`.

    Attributes:
        time: In seconds, from 0.
        disturbance: The measured disturbances.
        time_us: What each step of the controller took.
        verdict: What became of the plant; docs/verdicts.md defines each word. None in a result
            that was pickled without one.
        reason: The verdict in a sentence or two.
    """

    time: Floats
    u: Floats
    y: Floats
    reference: Floats
    disturbance: Floats
    status: NDArray[np.str_]
    iterations: NDArray[np.int64]
    rate_relaxed: NDArray[np.bool_]
    fallback: NDArray[np.bool_]
    error_bound: Floats
    time_us: Floats
    verdict: Verdict | None = field(default=None, kw_only=True)
    reason: str = field(default="", kw_only=True)
    _inputs: list[Signal] = field(kw_only=True)
    _outputs: list[Signal] = field(kw_only=True)

    @classmethod
    def _from_trace(cls, trace: Table) -> Self:
        for key, dtype in (("status", str), ("rate_relaxed", bool), ("fallback", bool)):
            trace[key] = np.array(trace[key], dtype)
        for key in ("_inputs", "_outputs"):
            trace[key] = [Signal(*each) for each in trace[key]]
        return cls(**{each.name: trace[each.name] for each in fields(cls)})

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draws each output with its reference, and each input, with their limits.

        It needs matplotlib, and makes a new figure of pyplot unless given one.
        """
        outputs = list(zip(self._outputs, self.y.T, self.reference.T))
        return plot_loop(figure, self.time, outputs, list(zip(self._inputs, self.u.T)))

    def __repr__(self) -> str:
        names, counts = np.unique(self.status, return_counts=True)
        outcome = ", ".join(f"{count} {name}" for name, count in zip(names, counts))
        verdict = f"; verdict {self.verdict}" if self.verdict else ""
        return f"<dfgm.{type(self).__name__}: {len(self.time)} steps, {outcome}{verdict}>"


def simulate(
    controller: Controller | Path,
    steps: int | None = None,
    *,
    reference: Numbers | Path | None = None,
    initial_state: Numbers | None = None,
    initial_input: Numbers | None = None,
    initial_estimate: Numbers | None = None,
    disturbance: Numbers | Path | None = None,
    input_disturbance: Numbers | Path | None = None,
    output_disturbance: Numbers | Path | None = None,
    measurement_noise: Numbers | None = None,
    process_noise: Numbers | None = None,
    seed: int | None = None,
    plant: Any = None,
    report: Path | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Simulation:
    """Runs a controller in closed loop, as `dfgm simulate` does. Ctrl-C stops it.

    The arguments from `steps` to `seed` are the keys of a controller file's [simulation] table,
    and replace the controller's own. A series has a row a step, and its last row is held.

    Args:
        controller: A `Controller`, whose running state is not touched, or a controller file.
        plant: What the loop runs on, in any form of a controller's model. By default, that model.
        report: An HTML file to write.
        progress: Called now and then with the share done. It may raise to stop the work.
        **settings: These replace the controller's own; see `Solver`.
    """
    given = dict(locals())
    own = ("controller", "plant", "report", "progress", "settings")
    changes = {key: value for key, value in given.items() if value is not None and key not in own}
    spec, chosen = spec_and_settings(controller, settings)
    if changes or plant is not None or spec.steps() == 0:
        tables = tables_of(spec)
        tables.pop("campaign", None)  # its sizes are those of the old plant
        tables["simulation"] = tables.get("simulation", {}) | changes
        if plant is not None:
            tables["plant"] = model_table("plant", plant, "estimator" in tables)
        spec = spec_from(tables, "simulate")
    set_up = controller._set_up_to_share() if isinstance(controller, Controller) else None
    return Simulation._from_trace(_core.simulate(spec, set_up, chosen, report, progress))
