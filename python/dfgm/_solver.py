"""A sequence of quadratic programs."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _core
from ._batch import BatchResult, solve_batch
from ._core import Result
from ._pickles import check_stamp, stamped
from ._types import Numbers, Progress, Settings, Table

_BOTH_FORMS = "theta gives q, l and u, so pass either it or them"


class Solver:
    """Solves a sequence of problems, whose P and A stay or change by `update`:

        minimise  ½ x'Px + q'x + Σ (w d + ½ W d²),   d the distance of (Ax)ᵢ from [lᵢ, uᵢ]

    A row with neither weight is hard. Arrays may have any order and real type, or be sparse.
    Threads may share a solver, and then take turns. It can be pickled and copied.

    Args:
        P: n × n, positive semidefinite; symmetric, or one triangle of that.
        A: m × n. Bounds on variables are rows of the identity.
        soft_linear: w, a weight a row.
        soft_quadratic: W, likewise.
        equalities: The hard rows that have l = u in every sample, which set-up eliminates.
        parameters: q, l and u as offset + gain @ theta: {"q": {"offset": …, "gain": …}, "l": …}.
        **settings: backend, precision, iterations, tolerance, warm_start, shortcut, device,
            kernel, max_steps and resident. With `iterations` the budget is fixed; else the solve
            is exact.

    Raises:
        Error: A bad value or shape, or a missing device.
    """

    __module__ = "dfgm"  # the name that pickles keep

    def __init__(
        self,
        P: Numbers,
        A: Numbers | None = None,
        *,
        soft_linear: Numbers | None = None,
        soft_quadratic: Numbers | None = None,
        equalities: Numbers | None = None,
        parameters: Mapping[str, Any] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        problem = {key: value for key, value in locals().items() if key not in ("self", "settings")}
        self._native = _core.Solver(problem, settings)
        self._requested = settings

    def solve(
        self,
        q: Numbers | None = None,
        l: Numbers | None = None,
        u: Numbers | None = None,
        *,
        theta: Numbers | None = None,
    ) -> Result:
        """Solves one sample, starting from the last one's multipliers.

        A bound may be one number for all rows, or None for no bound. With `parameters`, pass
        `theta` alone. A wrong shape raises `Error`; all else, NaN too, is the result's status.
        """
        if theta is None:
            return self._native.solve(q, l, u)
        if q is not None or l is not None or u is not None:
            raise TypeError(_BOTH_FORMS)
        return self._native.solve_theta(theta)

    def solve_batch(
        self,
        q: Any = None,
        l: Any = None,
        u: Any = None,
        *,
        theta: Any = None,
        warm_start: Any = None,
        threads: int | None = None,
        devices: Iterable[int] = (),
        progress: Progress | None = None,
    ) -> BatchResult:
        """Solves a problem for each row, on all cores or on devices. Ctrl-C stops it.

        Each argument has a row a problem, or one row that stands for all. If any is an array on
        a CUDA device, the batch needs a fixed budget, and its results stay on that device.

        Args:
            warm_start: Multipliers to start from, such as an earlier result's y.
            threads: On the host. By default, one for each core.
            devices: Indices into `dfgm.devices()`, which share the batch.
            progress: Called now and then with the share done. It may raise to stop the work.
        """
        if theta is not None and (q is not None or l is not None or u is not None):
            raise TypeError(_BOTH_FORMS)
        if not isinstance(devices, Iterable):
            raise TypeError(f"devices is {devices!r:.60}, but must be a list of indices")
        inputs = {"q": q, "l": l, "u": u, "theta": theta, "warm_start": warm_start}
        return solve_batch(self._native, inputs, threads, list(devices), progress)

    def warm_start(self, y: Numbers) -> None:
        """Offers multipliers to the next solve, which takes them if they are better than zero."""
        self._native.warm_start(y)

    def reset(self) -> None:
        """Forgets every earlier sample."""
        self._native.reset()

    def update(self, **changes: Any) -> None:
        """Replaces P, A, soft_linear, soft_quadratic, equalities or parameters.

        It keeps the warm start, and is quick while the sizes stay: quickest for P and A together,
        as float64 in C order. If it raises, nothing has changed.
        """
        self._native.update(changes)

    def iterations_for(self, accuracy: float, y_bound: Numbers | None = None) -> int | None:
        """A budget that is certain to bring every entry of x within `accuracy`, if one is known.

        It needs a bound on each multiplier. A row with only a linear weight has its own.
        """
        return self._native.iterations_for(accuracy, y_bound)

    @property
    def settings(self) -> Settings:
        """The settings in force, with the automatic choices filled in."""
        return self._native.settings()

    def __repr__(self) -> str:
        n, m = self._native.sizes()
        return f"<dfgm.Solver: n={n}, m={m}, backend={self.settings['backend']!r}>"

    def __getstate__(self) -> Table:
        problem, start = self._native.state()
        return stamped(problem=problem, settings=self._requested, start=start)

    def __setstate__(self, state: Table) -> None:
        check_stamp(state)
        self._native = _core.Solver(state["problem"], state["settings"])
        self._requested = state["settings"]
        if state["start"] is not None:
            self.warm_start(state["start"])
