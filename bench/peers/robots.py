"""Robots as trees of joints, and the problems that their controllers solve."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sample import Floats, Sample, waves

AXES = {"x": 0, "y": 1, "z": 2}
FRICTION = 0.5


def cross_matrix(v: Floats) -> Floats:
    return np.array([[0, -v[2], v[1]], [v[2], 0, -v[0]], [-v[1], v[0], 0]])


@dataclass(frozen=True)
class Joint:
    parent: int  # −1 is the world
    axis: int
    offset: Floats  # from the parent's origin, in its frame, m
    mass: float  # kg
    slides: bool


class Robot:
    def __init__(self) -> None:
        self.joints: list[Joint] = []
        self.rest = np.zeros(0)

    def limb(
        self, parent: int, axes: str, root: list[float], link: list[float], mass: float
    ) -> int:
        """Adds a chain, bent a little, and returns its end. A capital is a sliding joint."""
        for k, axis in enumerate(axes):
            offset = np.array(link if k else root, dtype=float)
            self.joints.append(Joint(parent, AXES[axis.lower()], offset, mass, axis.isupper()))
            self.rest = np.append(self.rest, 0.4 * (-1) ** k * (axis == "y" and any(link)))
            parent = len(self.joints) - 1
        return parent

    def place(self, angles: Floats) -> None:
        """Forward kinematics: each link's origin, and the Jacobians of its motion and turning."""
        count = len(self.joints)
        self.frames = frames = np.tile(np.eye(3), (count + 1, 1, 1))  # the last is the world's
        self.origin = np.zeros((count + 1, 3))
        self.linear, self.angular = np.zeros((2, count + 1, 3, count))
        for i, (joint, angle) in enumerate(zip(self.joints, angles)):
            up = joint.parent
            axis = frames[up][:, joint.axis]
            arm = frames[up] @ joint.offset + joint.slides * angle * axis
            K = cross_matrix(axis) * (not joint.slides)
            frames[i] = (np.eye(3) + np.sin(angle) * K + (1 - np.cos(angle)) * K @ K) @ frames[up]
            self.origin[i] = self.origin[up] + arm
            self.linear[i], self.angular[i] = self.point(up, arm), self.angular[up]
            (self.linear if joint.slides else self.angular)[i, :, i] = axis

    def point(self, link: int, arm: Floats) -> Floats:
        """The Jacobian of the point of a link that is `arm` from its origin."""
        return self.linear[link] - cross_matrix(arm) @ self.angular[link]

    def pose(self, link: int) -> Floats:
        return np.vstack([self.linear[link], self.angular[link]])

    def dynamics(self) -> tuple[Floats, Floats]:
        """The mass matrix and the weight, for balls with a radius of gyration of 0.1 m."""
        masses = np.array([joint.mass for joint in self.joints])
        V, W = self.linear[:-1], 0.1 * self.angular[:-1]
        J = (np.sqrt(masses)[:, None, None] * np.hstack([V, W])).reshape(-1, len(masses))
        return J.T @ J, 9.81 * masses @ V[:, 2]


@dataclass(frozen=True)
class Body:
    robot: Robot
    feet: list[int]
    hands: list[int]
    flat_feet: bool = False

    def stance(self) -> Floats:
        """The motions that the ground forbids. An arm without feet keeps its tray level."""
        if not self.feet:
            return self.robot.angular[self.hands[0], :2]
        if self.flat_feet:
            return np.vstack([self.robot.pose(foot) for foot in self.feet])
        return self.contacts()

    def contacts(self) -> Floats:
        """The Jacobians of the points that bear force."""
        corners = [[x, y, 0] for x in (-0.1, 0.1) for y in (-0.05, 0.05)]
        arms = np.array(corners if self.flat_feet else [[0, 0, -0.2]])
        robot = self.robot
        return np.vstack([robot.point(i, robot.frames[i] @ at) for i in self.feet for at in arms])


def arm() -> Body:
    robot = Robot()
    return Body(robot, [], [robot.limb(-1, "zyxyzyxyzy", [0, 0, 0], [0.05, 0, 0.12], 1)])


def floating() -> tuple[Robot, int]:
    robot = Robot()
    return robot, robot.limb(-1, "XYZzyx", [0, 0, 0], [0, 0, 0], 2)


def quadruped(arm_axes: str) -> Body:
    robot, trunk = floating()
    hips = [[x, y, 0] for x in (-0.3, 0.3) for y in (-0.15, 0.15)]
    feet = [robot.limb(trunk, "xyy", hip, [0, 0, -0.2], 1) for hip in hips]
    hands = [robot.limb(trunk, arm_axes, [0.2, 0, 0.1], [0.04, 0, 0.08], 0.5)] if arm_axes else []
    return Body(robot, feet, hands)


def humanoid(leg: str, spine: str, arm_axes: str, neck: str) -> Body:
    robot, pelvis = floating()
    feet = [robot.limb(pelvis, leg, [0, y, -0.1], [0, 0, -0.14], 1.5) for y in (-0.1, 0.1)]
    chest = robot.limb(pelvis, spine, [0, 0, 0.1], [0, 0, 0.12], 4)
    hands = [robot.limb(chest, arm_axes, [0, y, 0.1], [0.03, 0, -0.08], 0.6) for y in (-0.2, 0.2)]
    robot.limb(chest, neck, [0, 0, 0.2], [0, 0, 0.05], 1)
    return Body(robot, feet, hands, flat_feet=True)


def inverse_kinematics(body: Body, noise: float) -> Iterator[Sample]:
    """Joint speeds at 100 Hz, in closed loop. The hands chase targets that are too fast for them,
    within the joints' speeds and travel, and every third link stays near its own height."""
    robot, step = body.robot, 0.01
    angles, n = robot.rest.copy(), len(robot.rest)
    robot.place(angles)
    home = robot.origin.copy()
    guarded = np.arange(5, n, 3)
    for wave in waves(3 * len(body.hands), step, noise):
        robot.place(angles)
        J = robot.linear[body.hands].reshape(-1, n)
        wanted = 5 * ((home - robot.origin)[body.hands].ravel() + 0.25 * wave)
        P, q = J.T @ J + 0.01 * np.eye(n), -J.T @ wanted + 0.01 * (angles - robot.rest)
        sample = Sample(P, q)
        travel = angles - robot.rest
        sample.bound(np.maximum(-1, 10 * (-0.8 - travel)), np.minimum(1, 10 * (0.8 - travel)))
        sample.add(body.stance(), 0, 0)
        rise = (robot.origin - home)[guarded, 2]
        low, high = np.minimum(5 * (-0.08 - rise), -1e-3), np.maximum(5 * (0.08 - rise), 1e-3)
        sample.add(robot.linear[guarded, 2], low, high)
        yield sample
        angles += step * sample.solve()


def whole_body(body: Body, torques: bool, noise: float) -> Iterator[Sample]:
    """Accelerations, contact forces and, if asked for, torques at 200 Hz. The robot sways with its
    feet in place, slowly enough to leave out the terms in the squares of speeds. Its tasks ask for
    more than friction and the motors can give."""
    robot, step = body.robot, 0.005
    angles, nv = robot.rest.copy(), len(robot.rest)
    limit = np.array([25 * joint.mass for joint in robot.joints[6:]])  # N m
    pyramid = np.array(
        [[1, 0, -FRICTION], [-1, 0, -FRICTION], [0, 1, -FRICTION], [0, -1, -FRICTION]]
    )
    for sway, task in zip(waves(nv, step, 0), waves(6 + 3 * len(body.hands), step, noise)):
        robot.place(angles)
        (M, weight), C, S = robot.dynamics(), body.contacts(), body.stance()
        nt, nf = (nv - 6) * torques, len(C)
        tau, a, f = np.split(np.eye(nt + nv + nf), [nt, nt + nv])  # each picks its variables
        J = np.vstack([robot.pose(5), *robot.linear[body.hands]]) @ a
        P = J.T @ J + 1e-2 * a.T @ a + 1e-4 * (f.T @ f + tau.T @ tau)
        sample = Sample(P, -J.T @ (8 * task) + 0.5 * a.T @ (angles - robot.rest))
        effort = M @ a - C.T @ f  # plus the weight is (0, τ)
        if torques:
            sample.bound(-limit, limit)
            effort[6:] -= tau
        else:
            sample.add(effort[6:], -limit - weight[6:], limit - weight[6:])
        balanced = nv if torques else 6
        sample.add(effort[:balanced], -weight[:balanced], -weight[:balanced])
        sample.add(S @ a, 0, 0)
        sample.add(np.kron(np.eye(nf // 3), pyramid) @ f, -np.inf, 0)
        sample.add(f[2::3], 5, 500)
        yield sample
        angles += step * 0.3 * (sway - np.linalg.pinv(S) @ (S @ sway))
