"""One problem of a sequence, and the signals that drive the sequences."""

from collections.abc import Iterator

import daqp
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Sample:
    """Minimise ½ x'Px + q'x subject to l ≤ Ax ≤ u."""

    def __init__(self, P: Floats, q: Floats) -> None:
        self.P, self.q = (P + P.T) / 2, q
        self.A, self.l, self.u = np.zeros((0, len(q))), np.zeros(0), np.zeros(0)

    def add(self, rows: Floats, low: ArrayLike, high: ArrayLike) -> None:
        self.A = np.vstack([self.A, rows])
        self.l = np.append(self.l, np.broadcast_to(low, len(rows)))
        self.u = np.append(self.u, np.broadcast_to(high, len(rows)))

    def bound(self, low: Floats, high: Floats) -> None:
        """Bounds the first variables."""
        self.add(np.eye(len(low), len(self.q)), low, high)

    def solve(self) -> Floats:
        """For closing a loop. The peer does it, so that no sequence depends on dfgm."""
        x, _, flag, _ = daqp.solve(self.P, self.q, self.A, self.u, self.l, primal_tol=1e-10)
        if flag < 1:
            raise ValueError(f"a sample has no solution: DAQP returns {flag}")
        return np.asarray(x)


def waves(count: int, step: float, noise: float) -> Iterator[Floats]:
    """Sines of amplitude 1 and 0.2 to 0.6 Hz, with white noise."""
    draws = np.random.default_rng(count)
    turn, phase = 2 * np.pi * step * draws.uniform(0.2, 0.6, count), draws.uniform(0, 7, count)
    while True:
        phase += turn
        yield np.sin(phase) + noise * draws.standard_normal(count)
