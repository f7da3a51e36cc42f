"""One problem, in the form that the package qpsolvers takes."""

import sys
from typing import Unpack

from . import _core
from ._types import Floats, Numbers, Settings


def solve_qp(
    P: Numbers,
    q: Numbers,
    G: Numbers | None = None,
    h: Numbers | None = None,
    A: Numbers | None = None,
    b: Numbers | None = None,
    lb: Numbers | None = None,
    ub: Numbers | None = None,
    solver: str | None = None,
    initvals: Numbers | None = None,
    verbose: bool = False,
    **settings: Unpack[Settings],
) -> Floats | None:
    """Minimises ½ x'Px + q'x subject to Gx ≤ h, Ax = b and lb ≤ x ≤ ub.

    Each call starts cold. For a sequence of problems, a `Solver` and its `update` are faster.

    Args:
        solver: None or "dfgm".
        initvals: Not used, as the method starts from multipliers.
        verbose: Prints the status to standard error.
        **settings: See `Solver`.

    Returns:
        x if the status is "solved", else None.

    Raises:
        Error: A wrong shape, NaN, or a P that is not convex.
    """
    if solver not in (None, "dfgm"):
        raise _core.Error(f"solver is {solver!r}, but must be 'dfgm' or None")
    result = _core.solve_qp((P, q, G, h, A, b, lb, ub), settings)
    if verbose:
        print(f"dfgm: {result.status} after {result.iterations} iterations", file=sys.stderr)
    return result.x if result.status == "solved" else None
