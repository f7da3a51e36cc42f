"""The rows of peers.csv, and the choice of each solver's setting."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Row:
    """One setting of one solver on one sequence."""

    sequence: str
    n: int
    m: int
    samples: int
    changing: int  # 1 if P and A change
    active: float  # rows, without the equalities
    entering: float  # the share of them that is new in a sample
    reference_kkt: float
    solver: str
    variant: str
    knob: float
    timed: int  # the first samples, if a pass was too slow for all
    passes: int
    failed: int
    error: float
    mean_us: float
    worst_us: float
    worst_sample: int
    dfgm_mean_us: float  # of dfgm's default, on the samples of this row
    dfgm_worst_us: float

    @property
    def part(self) -> str:
        if self.changing:
            return "Changing matrices"
        added = self.sequence in ("mpc-states", "allocation")
        return "Fixed matrices: two more" if added else "Fixed matrices"

    def meets(self, error: float) -> bool:
        return self.failed == 0 and self.error <= error

    @property
    def mean_ratio(self) -> float:
        return self.mean_us / self.dfgm_mean_us

    @property
    def worst_ratio(self) -> float:
        return self.worst_us / self.dfgm_worst_us


def read_rows(path: str) -> list[Row]:
    types: dict[str, type] = {f.name: f.type for f in fields(Row) if isinstance(f.type, type)}
    with open(path, newline="", encoding="utf-8") as file:
        return [
            Row(**{name: kind(cells[name]) for name, kind in types.items()})
            for cells in csv.DictReader(file)
        ]


def grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def best(rows: list[Row], error: float, ratio: Callable[[Row], float]) -> Row:
    """The fastest setting that meets the error, if possible on the whole sequence. If none
    does, the one that comes nearest."""
    good = [row for row in rows if row.meets(error)]
    if good:
        return min(good, key=lambda row: (row.timed < row.samples, ratio(row)))
    return min(rows, key=lambda row: (row.failed / row.timed, row.error))
