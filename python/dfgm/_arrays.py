"""Any array of real numbers, as float64 in C order."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Error
from ._types import Floats

_MOST_DENSE_ENTRIES = 300_000_000  # of the largest A


def dense(name: str, value: Any) -> NDArray[Any]:
    """A NumPy array of the value's own type. What is masked is NaN. Errors give `name`."""
    if hasattr(value, "toarray"):
        if np.prod(value.shape, dtype=float) > _MOST_DENSE_ENTRIES:
            raise Error(f"{name} has shape {value.shape}, which is too large for dense storage")
        value = value.toarray()
    if isinstance(value, (list, tuple)) and value and isinstance(value[0], np.ndarray):
        value = [_unmasked(row) for row in value]
    try:
        return np.asarray(_unmasked(value))
    except (ValueError, TypeError, RuntimeError) as error:
        kind = Error if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} cannot be read as an array: {error}") from error


def _unmasked(value: Any) -> Any:
    is_masked = hasattr(value, "filled") and np.ma.is_masked(value)
    return (value * 1.0).filled(np.nan) if is_masked else value


def floats(name: str, value: Any) -> Floats:
    """With at most two dimensions. It may share the value's memory."""
    array = dense(name, value)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex, but must be real")
    if array.dtype.kind not in "biuf":
        for entry in array.ravel().tolist():
            if array.dtype.kind != "O" or not isinstance(entry, numbers.Real):
                raise TypeError(f"{name} must hold real numbers, but holds {entry!r:.60}")
    if array.ndim > 2:
        raise Error(f"{name} has shape {array.shape}, but must have at most two dimensions")
    return array.astype(np.float64, order="C", copy=not array.flags.aligned)


def row_indices(name: str, rows: Any) -> list[int]:
    array = dense(name, rows).ravel()
    if array.size > 0 and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must list indices of rows, but holds {array.dtype}")
    if array.size > 0 and array.min() < 0:
        raise Error(f"{name} names row {array.min()}, but rows count from 0")
    return [int(row) for row in array]
