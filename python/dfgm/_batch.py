"""Many problems at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import floats
from ._core import STATUSES, Error
from ._dlpack import DeviceArray, capsule_of, cuda_ordinal
from ._types import Floats, Progress, Table


@dataclass(frozen=True, eq=False)
class BatchResult:
    """The fields of `Result`, with an entry or a row a problem.

    They are NumPy arrays, or `DeviceArray`s if the batch lay on a CUDA device.

    Attributes:
        status_code: Indices into `dfgm.STATUSES`, so 0 is solved.
        backend: The one that ran.
    """

    status_code: Any
    x: Any
    y: Any
    objective: Any
    iterations: Any
    residuals: Any
    violation: Any
    error_bound: Any
    backend: str

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """The statuses by name, on the host."""
        codes = self.status_code
        return np.array(STATUSES)[codes.to_numpy() if isinstance(codes, DeviceArray) else codes]

    def __len__(self) -> int:
        return len(self.status_code)


def solve_batch(
    solver: Any, inputs: Table, threads: int | None, devices: list[int], progress: Progress | None
) -> BatchResult:
    places = {name: cuda_ordinal(value) for name, value in inputs.items()}
    on_device = {name: ordinal for name, ordinal in places.items() if ordinal is not None}
    if inputs["theta"] is None:
        if inputs["q"] is None:
            raise Error("q is missing; pass q, l and u, or theta")
        for name, no_bound in (("l", -np.inf), ("u", np.inf)):
            if name not in on_device:
                inputs[name] = _bound_rows(solver, name, inputs[name], no_bound)
    if not on_device:
        return BatchResult(**_core.solve_on_host(solver, inputs, threads, devices, progress))
    if threads is not None or devices or progress is not None:
        raise Error("threads, devices and progress do not apply to arrays that lie on a device")
    return _solve_on_device(solver, inputs, on_device)


def _bound_rows(solver: Any, name: str, value: Any, no_bound: float) -> Floats:
    rows = floats(name, no_bound if value is None else value)
    return solver.bound_row(name, rows) if rows.ndim == 0 else rows


def _solve_on_device(solver: Any, inputs: Table, on_device: dict[str, int]) -> BatchResult:
    first, ordinal = next(iter(on_device.items()))
    for name, other in on_device.items():
        if other != ordinal:
            raise Error(f"{name} lies on CUDA's device {other}, but {first} on {ordinal}")
    capsules = {name: capsule_of(name, inputs[name]) for name in on_device}
    arrays = _core.solve_on_device(solver, inputs | capsules, ordinal)
    return BatchResult(**{name: DeviceArray(x) for name, x in arrays.items()}, backend="cuda")
