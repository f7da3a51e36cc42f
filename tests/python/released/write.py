"""Stores one of each format with the installed dfgm:  python write.py NEW_FOLDER"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import dfgm

CART = """format = 1
model = { A = [[1, 0.1], [0, 1]], B = [0.005, 0.1], C = [1, 0], sample_time = 0.1 }
horizon.steps = 4
weights = { input = 0.001, rate = 0.001 }
limits = { input = { min = -1, max = 1 }, output = { max = 0.3, soft_quadratic = 1e3 } }
simulation = { steps = 12, reference = 0.3 }
"""
COMMANDS = [
    "simulate cart.toml --export-qp problems.npz",
    "simulate cart.toml --export-qp problems.mat",
    "solve problems.npz -o results.npz",
    "solve problems.npz -o results.mat",
    "campaign cart.toml --runs 4 --checkpoint cart.campaign",
    "learn cart.toml --runs 20 --hidden 24,24 --epochs 20 -o learned.toml",
]


def objects():
    solver = dfgm.Solver([[1, 0], [0, 1]], [[1, 2], [0, 1]], soft_quadratic=[9, 0], iterations=2)
    controller = dfgm.Controller.from_file("cart.toml")
    controller.set_limits(input={"max": 0.5})
    controller.step([0, 0], [0.3])
    return {
        "result": solver.solve([-2, -2], None, [1, 5]),
        "batch": solver.solve_batch([[-2, -2], [0, 0]], None, [1, 5]),
        "solver": solver,
        "step": controller.last,
        "controller": controller,
        "simulation": dfgm.simulate("cart.toml"),
        "campaign": dfgm.campaign("cart.toml", 4),
        "review": dfgm.review("cart.toml", runs=2),
        "tune": dfgm.tune("cart.toml", evaluations=10, runs=2, unseen=8),
        "learn": dfgm.learn("cart.toml", runs=20, hidden=[3], epochs=20),
    }


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    Path("cart.toml").write_text(CART)
    for command in COMMANDS:
        subprocess.run(["dfgm", *command.split()], check=True, stdout=subprocess.DEVNULL)
    Path("objects.pickle").write_bytes(pickle.dumps(objects()))
