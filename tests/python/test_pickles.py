import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dfgm


def again(value):
    return pickle.loads(pickle.dumps(value))


def test_a_solver_keeps_its_problem_its_settings_and_its_start():
    solver = dfgm.Solver(np.eye(2), [[1, 2], [0, 1]], soft_quadratic=[9, 0], iterations=2)
    cold = solver.solve([-2, -2], None, [1, 5])
    copied = again(solver)
    warm = solver.solve([-2, -2], None, [1, 5])
    assert_allclose(copied.solve([-2, -2], None, [1, 5]).x, warm.x, rtol=1e-12)
    assert abs(warm.x - cold.x).max() > 1e-3 and copied.settings == solver.settings


def test_a_solver_pickles_after_an_update():
    maps = {"q": {"gain": [[-2], [-2]]}, "l": {"offset": [0, -9]}, "u": {"offset": [0, 1]}}
    rest = {"soft_linear": [0, 7], "equalities": [0], "parameters": maps}
    solver = dfgm.Solver(np.eye(2), np.eye(2), **rest)
    solver.update(P=np.array([[2.0, 1.0], [0.0, 2.0]]), A=np.array([[1.0, -2.0], [1.0, 1.0]]))
    y = solver.solve(theta=[2]).y
    assert_allclose(solver.__getstate__()["start"], y)
    assert_allclose(again(solver).solve(theta=[2]).x, [2 / 3, 1 / 3])
    assert_allclose(again(solver).solve(theta=[20]).x, np.array([2, 1]) * 99 / 14)


def test_a_solver_pickles_after_a_failed_sample(base):
    base.solve([np.nan, 0])
    assert_allclose(again(base).solve([-2, -2], None, 2).x, [1, 1])


def test_a_solver_keeps_its_learned_start():
    def status(**more):
        maps = {"q": {"gain": [[-2], [-2]]}, "u": {"offset": [1, 5]}, **more}
        solver = dfgm.Solver(np.eye(2), [[1, 2], [0, 1]], parameters=maps, iterations=1)
        return again(solver).solve(theta=[1]).status

    exact = {"layers": [{"gain": [[1], [0]], "offset": [0, 0]}]}
    assert (status(), status(learned_start=exact)) == ("budget_spent", "solved")


def test_results_pickle(base, examples):
    result = base.solve([-2, -2], None, 2)
    for field in ("status", "x", "y", "objective", "iterations", "residuals", "error_bound"):
        assert_array_equal(getattr(again(result), field), getattr(result, field))
    assert again(base.solve_batch([-2, -2], None, 2)).status == ["solved"]
    run = dfgm.simulate(examples / "afti16.toml", 3)
    assert_array_equal(again(run).u, run.u)
    assert again(dfgm.Error("why")).args == ("why",)


@pytest.mark.parametrize("duplicate", [again, copy.copy, copy.deepcopy])
@pytest.mark.parametrize("settings", [{}, {"iterations": 3}])
def test_a_controller_carries_on_from_its_running_state(duplicate, settings):
    model = {"A": 0.9, "B": 0.5, "C": 1, "E": 0.1, "sample_time": 1, "input_delay": 2}
    limits = {"input": {"min": -1, "max": 1}, "rate": {"min": -0.1, "max": 0.1}}
    design = {"horizon": 8, "weights": {"rate": 0.1}, "limits": limits, "estimator": True}
    controller = dfgm.Controller(model, **design, **settings)
    controller.set_limits(input={"min": -np.inf, "max": 0.65})
    for y in (0, 0.1, 0.3, 0.2):
        controller.step([y], 9, disturbance=1)

    copied = duplicate(controller)
    assert (copied.last.status, copied.settings) == (controller.last.status, controller.settings)
    assert_array_equal(copied.last.prediction.outputs, controller.last.prediction.outputs)
    for y, reference in ((np.nan, np.nan), (0.5, 9), (0.9, 9), (1.2, 9), (1.4, 1)):
        expected = controller.step([y], reference, disturbance=1)
        assert_allclose(copied.step([y], reference, disturbance=1), expected, rtol=1e-10)
        assert_allclose(copied.last.prediction.inputs, controller.last.prediction.inputs, 1e-10)


def test_a_reduced_estimate_is_moved_into_the_coordinates_of_this_machine():
    def controller(sign):
        model = {"A": np.diag([0.9, 0.6, 0.1]), "B": [[1], [1], [0.1]], "C": [[1, -0.5, 0.1]]}
        made = dfgm.Controller(
            {**model, "sample_time": 1, "reduce_to": 2}, horizon=5, estimator=True
        )
        for y in (0, 0.4, 0.7):
            made.step([sign * y], sign)
        return made

    # As a machine stores it whose reduced states have the other signs. By linearity, those are
    # the states of the mirrored run.
    original = controller(1)
    state, mirrored = original.__getstate__(), controller(-1).__getstate__()["running"]
    running = state["running"]
    running["to_model"] = -running["to_model"]
    running["observer"][:2] = mirrored["observer"][:2]
    running["zeta"][5:7] = mirrored["zeta"][5:7]  # after the horizon's five moves
    loaded = dfgm.Controller.__new__(dfgm.Controller)
    loaded.__setstate__(state)
    assert_allclose(loaded.last.prediction.outputs, original.last.prediction.outputs, atol=1e-12)
    assert_allclose(loaded.step([0.9], 1), original.step([0.9], 1), atol=1e-12)

    running["to_model"] = running["to_model"][:2]
    with pytest.raises(dfgm.Error, match="a controller of other sizes"):
        loaded.__setstate__(state)


def test_a_reduced_estimate_is_kept_without_its_basis_and_without_a_plan():
    model = {"A": np.diag([0.9, 0.6, 0.1]), "B": [[1], [1], [0.1]], "C": [[1, -0.5, 0.1]]}
    model |= {"sample_time": 1, "reduce_to": 2, "inputs": {"scale": 1}, "outputs": {"scale": 1}}
    original = dfgm.Controller(model, horizon=5, limits={"input": {"max": 0.3}}, estimator=True)
    for y in (0, 0.4, 0.7):
        original.step([y], 2)

    state = original.__getstate__()
    del state["running"]["to_model"]
    state["running"]["zeta"][:5] = np.nan
    loaded = dfgm.Controller.__new__(dfgm.Controller)
    loaded.__setstate__(state)
    assert_allclose(loaded.step([0.9], 0), original.step([0.9], 0), atol=1e-12)


# What release 23ae44e stored of a running controller, and its next move without a measurement. In
# these units it put a disturbance at an input, where today's is at an output, and reduced otherwise.
@pytest.mark.parametrize(
    "estimate, move, to_model, next_move, tolerance",
    [
        (
            [1.15106383, -0.755319149, 0.059604863, 0.195714286, 0.03],
            [0.085106383, -0.30212766],
            None,
            [0.085106383, -0.30212766],
            1e-7,
        ),
        (
            [3532.243058, 879.8804988, 899.01061, 0.15828504],
            [0.088100168, -0.30087499],
            [[3.157469e-4, 7.240336e-5], [7.755127e-6, -8.751501e-4], [7.612793e-6, 7.018887e-5]],
            [0.105890069, -0.29795182],
            5e-3,
        ),
    ],
)
def test_a_released_estimate_keeps_its_meaning(estimate, move, to_model, next_move, tolerance):
    model = {"A": np.diag([0.9, 0.6, 0.3]), "B": [[1, 0], [0, 1], [0.1, -0.1]], "sample_time": 1}
    model |= {"C": [[1e7, 2e6, 0], [0, 1, 1]], "reduce_to": to_model and 2}
    weights, reference = {"output": [1e-14, 1], "rate": 0.5}, [1e7, -0.5]
    controller = dfgm.Controller(model, horizon=1, weights=weights, estimator=True)
    running = {"zeta": [*move, *estimate, *reference, *move, 1], "move": move, "limits": []}
    running |= {"observer": [*estimate, *move, 1], "multipliers": []}
    running |= {"last": ("solved", 0, False, False, np.inf)}
    running |= {"to_model": to_model} if to_model else {}
    # Release 3ea2d50 had the same states, but stored no basis.
    for stored in (running, {key: running[key] for key in running.keys() - {"to_model"}}):
        controller.__setstate__(controller.__getstate__() | {"running": stored})
        assert_allclose(controller.step([np.nan, np.nan], reference), next_move, atol=tolerance)


def test_a_reduced_estimate_may_have_a_state_that_only_rounding_had_kept():
    model = {"A": [[0.7, 0.2], [0.2, 0.7]], "B": [[1], [1]], "C": [[1, 0]], "sample_time": 1}
    original = dfgm.Controller(model | {"reduce_to": 2}, horizon=1, estimator=True)
    for y in (0, 0.4, 0.7):
        original.step([y], 1)
    state = original.__getstate__()
    running = state["running"]
    running["to_model"] = np.column_stack([running["to_model"], [1e4, -1e4]])
    running["observer"] = np.insert(running["observer"], 1, 1e-12)
    running["zeta"] = np.insert(running["zeta"], 2, 1e-12)
    loaded = dfgm.Controller.__new__(dfgm.Controller)
    loaded.__setstate__(state)
    assert_allclose(loaded.step([0.9], 1), original.step([0.9], 1), atol=1e-9)


def test_a_newer_pickle_is_refused(base, integrator):
    for value in (base, dfgm.Controller(integrator, horizon=1)):
        with pytest.raises(dfgm.Error, match="the pickle has format 2.*update dfgm"):
            value.__setstate__({"format": 2})
