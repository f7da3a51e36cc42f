"""ITER's plant, controller and scenarios."""

from dataclasses import dataclass
from typing import Any, Unpack

from . import _core
from ._controller import Controller
from ._simulation import Simulation
from ._tables import tables_of
from ._types import Floats, Path, Settings, Table


@dataclass(frozen=True, eq=False, repr=False)
class IterSimulation(Simulation):
    """A scenario under control.

    Attributes:
        gap_error: In metres; a row a step, a column a gap.
        vs_current: In amperes, in the vertical stabilisation coils.
    """

    gap_error: Floats
    vs_current: Floats


class Iter:
    """Control of ITER's plasma current and shape, as in `dfgm iter`.

    Deriving the plants from the machine's geometry takes a second or two, so keep the object.

    Args:
        derated: Weaker supplies and narrower current margins.
        hard_limits: On the coil currents; those on the voltages are always hard.
        machine: The machine file of another tokamak.
        plant: An NPZ, MAT or JSON file whose linear plant replaces the derived ones.
    """

    def __init__(
        self,
        *,
        derated: bool = False,
        hard_limits: bool = False,
        machine: Path | None = None,
        plant: Path | None = None,
    ) -> None:
        self._native = _core.Study(machine, plant, bool(hard_limits), bool(derated))

    @property
    def scenarios(self) -> list[str]:
        """Their names, such as "disruption-t580": an event at an equilibrium."""
        return self._native.scenarios()

    def plant(self, scenario: str) -> Table:
        """The full linear plant, as the keys of a [model] table: A, B, C, sample_time and more."""
        return tables_of(self._native.spec(_name(scenario)))["plant"]

    def controller(self, scenario: str, **settings: Unpack[Settings]) -> Controller:
        """The controller, with the plant and the scenario that `simulate` needs."""
        return Controller._from_spec(self._native.spec(_name(scenario)), settings)

    def simulate(self, scenario: str, **settings: Unpack[Settings]) -> IterSimulation:
        """Runs a scenario, and also gives what the controller does not see."""
        return IterSimulation._from_trace(self._native.run(_name(scenario), settings))


def _name(scenario: Any) -> str:
    if not isinstance(scenario, str):
        raise TypeError(f"scenario is {scenario!r:.60}, but must be a name from `scenarios`")
    return scenario
