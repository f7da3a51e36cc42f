"""A controller file's tables as dicts, on their way to its reader and from its writer."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._arrays import dense, floats
from ._core import Error
from ._types import Table

_SIGNALS_OF_SERIES = {
    "reference": "outputs",
    "disturbance": "disturbances",
    "input_disturbance": "inputs",
    "output_disturbance": "outputs",
}


def spec_from(tables: Table, caller: str) -> Any:
    """The checked contents. `caller` starts each error's message.

    A data frame's columns are taken in order, so they must have the signals' names.
    """
    spec = _core.Specification.from_tables(plain("", tables), caller)
    for key, signals in _SIGNALS_OF_SERIES.items():
        labels = list(getattr((tables.get("simulation") or {}).get(key), "columns", ()))
        if not any(isinstance(label, str) for label in labels):
            continue
        names = spec.tables()["model"].get(signals, {}).get("names", labels)
        if labels != names:
            raise Error(
                f"{caller}: simulation.{key} has the columns {labels}, but the signals are "
                f"{names}; select those in that order, or pass an array"
            )
    return spec


def tables_of(spec: Any) -> Table:
    tables: Table = spec.tables()
    for model in (tables["model"], tables.get("plant", {})):
        for key in model.keys() & set("ABCDEF"):
            model[key] = np.atleast_2d(model[key])
    return tables


def completed(name: str, table: Any, *keys: str) -> Table:
    """The table with None for each key that it lacks. Refuses any other key."""
    if table is None:
        table = {}
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a dict with the keys {', '.join(keys)}")
    for key in table:
        if key not in keys:
            raise Error(f"{name}.{key} is not a known key; the keys here are {', '.join(keys)}")
    return {key: table.get(key) for key in keys}


def plain(name: str, value: Any) -> Any:
    """Only dicts, lists, texts, flags, floats and integers of 64 bits. None leaves a key out."""
    if isinstance(value, (float, str, bool)):
        return value
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        prefix = f"{name}." if name else ""
        given = {str(key): entry for key, entry in value.items() if entry is not None}
        return {key: plain(prefix + key, entry) for key, entry in given.items()}
    if isinstance(value, (list, tuple)):
        return [plain(name, entry) for entry in value]
    array = dense(name, value)
    return (array if array.dtype.kind in "biU" else floats(name, array)).tolist()


def from_json(text: str) -> Table:
    """A tool's summary, with NaN for each value of a key that is not finite."""

    def with_nans(table: Table) -> Table:
        return {key: math.nan if value is None else value for key, value in table.items()}

    return json.loads(text, object_hook=with_nans)
