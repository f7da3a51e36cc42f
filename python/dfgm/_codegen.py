"""C99 for a controller or a problem."""

import json
import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from . import _core
from ._controller import Controller, spec_and_settings
from ._types import Path


class CodeSettings(TypedDict, total=False):
    """Those of the solver's settings that generated code has."""

    precision: Literal["f32", "f64"]
    iterations: int | None
    tolerance: float | None
    warm_start: bool
    max_steps: int | None


@dataclass(frozen=True)
class CodegenResult:
    """What was written, and what it costs on the target.

    Attributes:
        files: The header, the source, the self-test and the MEX gateway.
        ram_bytes: Of one instance.
        data_bytes: Constant, in flash.
        code_bytes: An estimate, for a Cortex-M.
        operations: A bound on the floating-point operations of a step.
        float64_operations: Those that float32 code does in float64 on top of them.
        samples: Of the self-test.
        notes: What is left out or at risk.
    """

    prefix: str
    files: list[pathlib.Path]
    variables: int
    rows: int
    ram_bytes: int
    data_bytes: int
    code_bytes: int
    operations: int
    float64_operations: int
    samples: int
    notes: list[str]


def codegen(
    source: Controller | Path | Sequence[Path],
    folder: Path = ".",
    *,
    prefix: str = "",
    updates: bool = False,
    **settings: Unpack[CodeSettings],
) -> CodegenResult:
    """Writes a controller or a solver as plain C99, as `dfgm codegen` does.

    Args:
        source: A `Controller`, a controller file, or problem files. The code has a controller's
            design, settings and present limits, but not its running state.
        folder: Is made if need be. Only files that dfgm wrote are replaced.
        prefix: Of the files and of C's names. By default the file's stem, or "mpc".
        updates: A solver takes new P and A at run time.
        **settings: These replace the controller's own; see `Solver`.
    """
    if unknown := sorted(settings.keys() - CodeSettings.__annotations__.keys()):
        raise TypeError(f"generated code has no setting '{unknown[0]}'")
    if not isinstance(prefix, str):
        raise TypeError(f"prefix has the type {type(prefix).__name__}, but must be a str")
    name = prefix.encode(errors="replace")
    if isinstance(source, Controller):
        spec, chosen = spec_and_settings(source, settings)
        text = _core.codegen(spec, [], folder, name or b"mpc", updates, chosen)
    else:
        paths = list(source) if isinstance(source, (list, tuple)) else [source]
        text = _core.codegen(None, paths, folder, name, updates, dict(settings))
    fields = json.loads(text)
    fields["files"] = [pathlib.Path(folder, file) for file in fields["files"]]
    return CodegenResult(**fields)
