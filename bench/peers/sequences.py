"""Writes one of the benchmark's own sequences: sequences.py NAME FOLDER

NAME.npz is a problem file. If P and A change, it has those from before the first sample, and
NAME.matrices.npz has those of each sample, as a row.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from robots import arm, humanoid, inverse_kinematics, quadruped, whole_body
from sample import Floats, Sample, waves

SAMPLES = 300
STEP = 0.1  # of the masses, s


def masses(count: int, time: float) -> tuple[Floats, Floats]:
    """A and B of a chain of masses, with a force on each but the last. The springs stiffen and
    soften with time. The state is the positions, then the speeds."""
    stretch = np.eye(count) - np.eye(count, k=-1)
    K = stretch.T @ np.diag(2 + np.sin(0.7 * time + np.arange(count))) @ stretch
    F = np.zeros((3 * count - 1, 3 * count - 1))  # of the state and the held input
    F[:count, count : 2 * count] = np.eye(count)
    F[count : 2 * count] = np.hstack([-K, -0.5 * np.eye(count), np.eye(count, count - 1)])
    held = np.linalg.matrix_power(np.eye(len(F)) + STEP / 1024 * F, 1024)[: 2 * count]
    return held[:, : 2 * count], held[:, 2 * count :]


def targets(count: int, horizon: int, pace: float, noise: float) -> Iterator[Floats]:
    """The states wanted over the horizon: a preview of positions, moved as a whole by noise."""
    ahead, draws = waves(count, pace * STEP, 0), np.random.default_rng(0)
    preview = list(islice(ahead, horizon))
    for position in ahead:
        preview = [*preview[1:], position]
        wanted = np.array(preview) + noise * draws.standard_normal(count)
        yield np.hstack([wanted, 0 * wanted]).ravel()


def condensed_mpc(inputs: int, horizon: int, pace: float, noise: float) -> Iterator[Sample]:
    """Time-varying MPC in closed loop, with limits on the forces and the driven masses' speeds."""
    count, n = inputs + 1, inputs * horizon
    state = np.zeros(2 * count)
    Q = np.tile(np.repeat([10, 0.5], count), horizon)
    limited = np.tile(
        (np.arange(2 * count) >= count) & (np.arange(2 * count) < count + inputs), horizon
    )
    for k, wanted in enumerate(targets(count, horizon, pace, noise)):
        response, stages = np.column_stack([np.zeros((2 * count, n)), state]), []
        for stage in range(horizon):
            A, B = masses(count, (k + stage) * STEP)
            response = A @ response
            response[:, stage * inputs : (stage + 1) * inputs] = B
            stages.append(response)
        G, free = np.vstack(stages)[:, :n], np.vstack(stages)[:, n]  # the states are Gx + free
        sample = Sample(G.T * Q @ G + 0.1 * np.eye(n), G.T * Q @ (free - wanted))
        sample.bound(np.full(n, -2.0), np.full(n, 2.0))
        sample.add(G[limited], -0.6 - free[limited], 0.6 - free[limited])
        yield sample
        state = stages[0] @ np.append(sample.solve(), 1)


def sparse_mpc(inputs: int, horizon: int) -> Iterator[Sample]:
    """The same loop with fixed springs. The variables are the inputs, then the states."""
    count = inputs + 1
    A, B = masses(count, 0)
    stages, state = np.eye(horizon), np.zeros(2 * count)
    Q = np.tile(np.repeat([10, 0.5], count), horizon)
    R = np.full(inputs * horizon, 0.1)
    dynamics = np.hstack([-np.kron(stages, B), np.eye(len(Q)) - np.kron(np.eye(horizon, k=-1), A)])
    limit = np.append(
        np.full(len(R), 2), np.tile(np.repeat([2, 0.6, 2], [count, inputs, 1]), horizon)
    )
    for wanted in targets(count, horizon, 0.3, 0):
        sample = Sample(np.diag(np.append(R, Q)), np.append(0 * R, -Q * wanted))
        sample.bound(-limit, limit)
        start = np.kron(stages[0], A @ state)
        sample.add(dynamics, start, start)
        yield sample
        state = A @ state + B @ sample.solve()[:inputs]


def allocation(thrusters: int) -> Iterator[Sample]:
    """Thrusts that best give a force and a moment at 50 Hz, within their limits and rates."""
    place, direction = np.random.default_rng(0).standard_normal((2, thrusters, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    B = np.hstack([direction, np.cross(place, direction)]).T
    thrust = np.zeros(thrusters)
    for demand in waves(6, 0.02, 0):
        sample = Sample(B.T @ B + 1e-3 * np.eye(thrusters), -B.T @ (2.5 * demand))
        sample.bound(np.maximum(-1, thrust - 0.1), np.minimum(1, thrust + 0.1))
        yield sample
        thrust = sample.solve()


# The noise of ik10, wbc60, mpc20 and mpc120 is such that a fifth of the active rows change.
SEQUENCES: dict[str, Callable[[], Iterator[Sample]]] = {
    "ik10": lambda: inverse_kinematics(arm(), noise=0.135),
    "ik30": lambda: inverse_kinematics(humanoid("zxyyyx", "zy", "yxzyx", ""), noise=0),
    "wbc30": lambda: whole_body(quadruped(""), torques=False, noise=0),
    "wbc60": lambda: whole_body(quadruped("zyxyzyxyz"), torques=True, noise=0.165),
    "wbc100": lambda: whole_body(humanoid("zxyyyxy", "zyx", "yxzyzyxz", "zy"), True, noise=0),
    "mpc20": lambda: condensed_mpc(2, 10, pace=0.3, noise=0.1),
    "mpc60": lambda: condensed_mpc(3, 20, pace=0.15, noise=0),
    "mpc120": lambda: condensed_mpc(4, 30, pace=0.3, noise=0.155),
    "mpc-states": lambda: sparse_mpc(3, 10),
    "allocation": lambda: allocation(12),
}


def main(name: str, folder: Path) -> None:
    before, *samples = islice(SEQUENCES[name](), SAMPLES + 1)
    P, A, q, low, high = (np.array([vars(s)[key].ravel() for s in samples]) for key in "PAqlu")
    if (P != P[0]).any():
        np.savez(folder / f"{name}.matrices.npz", P=P, A=A)
    np.savez(folder / f"{name}.npz", P=before.P, A=before.A, q=q, l=low, u=high)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
