import copy
import dataclasses
import pickle
import warnings

import control
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse

import dfgm

LAG = ([[-1.0]], [[1.0]], [[1.0]], [[0.0]])  # x' = -x + u
SAMPLED = ([[0.904837]], [[0.095163]], [[1.0]], [[0.0]])  # at 0.1 s


def response(model, state, held, **more):
    """The next output under an input that the limits fix."""
    limits = {"input": {"min": held, "max": held}}
    controller = dfgm.Controller(model, horizon=1, limits=limits, **more)
    controller.step([state], 0)
    return controller.last.prediction.outputs[0, 0]


@pytest.mark.parametrize(
    ("model", "sample_time"),
    [
        (control.ss(*LAG, dt=0), 0.1),
        (control.ss(*SAMPLED, dt=0.1), None),
        (control.ss(*SAMPLED, dt=True), 0.1),
        ({"system": control.ss(*LAG, dt=None), "continuous": True}, 0.1),
        (signal.StateSpace(*LAG), 0.1),
        (signal.StateSpace(*SAMPLED, dt=0.1), 0.1),
        (signal.dlti(*SAMPLED), 0.1),
        ({"A": sparse.csr_array([[-1]]), "B": np.int8(1), "C": [1], "continuous": True}, 0.1),
    ],
)
def test_each_convention_gives_the_same_sampled_model(model, sample_time):
    assert response(model, 1, 0, sample_time=sample_time) == pytest.approx(0.904837, abs=1e-6)
    assert response(model, 0, 1, sample_time=sample_time) == pytest.approx(0.095163, abs=1e-6)


@pytest.mark.parametrize(
    "model", [control.tf([2], [1, 1]), signal.lti([2], [1, 1]), signal.lti([], [-1], 2)]
)
def test_a_transfer_function_needs_an_estimator(model):
    design = {"sample_time": 0.1, "horizon": 1, "limits": {"input": {"min": 1, "max": 1}}}
    run = dfgm.simulate(dfgm.Controller(model, estimator=True, **design), 3)
    assert_allclose(run.y[:, 0], [0, 2 * 0.095163, 2 * 0.095163 * 1.904837], atol=1e-5)
    with pytest.raises(dfgm.Error, match="model is a transfer function.*estimator=True"):
        dfgm.Controller(model, **design)


@pytest.mark.parametrize("kind", [control.ss, signal.StateSpace])
def test_feed_through_is_honoured(kind):
    model = kind(*LAG[:3], [[2.0]])
    assert response(model, 0, 1, sample_time=0.1) == pytest.approx(2.095163, abs=1e-6)


def test_a_system_keeps_its_names_and_takes_further_keys():
    system = control.ss(*SAMPLED, dt=0.1, inputs="valve", outputs="level")
    model = dfgm.Controller({"system": system, "inputs": {"scale": 5}}, horizon=2).design["model"]
    assert (model["inputs"]["names"], model["outputs"]["names"]) == (["valve"], ["level"])
    assert model["inputs"]["scale"] == [5]


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"model": control.ss(*LAG)}, dfgm.Error, "sample_time is missing"),
        ({"model": signal.dlti(*SAMPLED)}, dfgm.Error, "sample_time is missing"),
        ({"model": control.ss(*LAG, dt=None), "sample_time": 1}, dfgm.Error, "dt = None"),
        ({"model": control.ss(*LAG, dt=2), "sample_time": 1}, dfgm.Error, "discrete with dt = 2"),
        ({"model": {"system": signal.lti(*LAG), "continuous": False}}, dfgm.Error, "contradicts"),
        ({"model": {"system": signal.lti(*LAG), "D": 1}}, dfgm.Error, "model.D is given, and so"),
        ({"model": LAG}, TypeError, "model has the type tuple"),
        ({"sample_time": 1}, dfgm.Error, "sample_time is given as a keyword and in model"),
        ({"horizon": 2.5}, dfgm.Error, "horizon.steps is 2.5"),
        ({"weights": {"ouput": 1}}, dfgm.Error, "weights.ouput .* did you mean output"),
        ({"weights": {"input": np.array([1j])}}, TypeError, "weights.input is complex"),
        ({"weights": {"input": np.nan}}, dfgm.Error, "weights.input is nan"),
        ({"limits": {"input": {"min": 2, "max": 1}}}, dfgm.Error, "limits.input.min is 2"),
        ({"limits": {"input": {"max": [None]}}}, TypeError, "limits.input.max .* None"),
        ({"limits": {"input": (-1, 1)}}, dfgm.Error, "limits.input is a list"),
        ({"plant": signal.lti(*LAG)}, dfgm.Error, "plant needs a simulation"),
        ({"limit": {}}, TypeError, "unexpected keyword 'limit'"),
    ],
)
def test_a_bad_design_names_its_key(integrator, arguments, kind, message):
    with pytest.raises(kind, match=message):
        dfgm.Controller(**{"model": integrator, "horizon": 1, **arguments})


def test_a_bad_file_names_its_line(tmp_path):
    path = tmp_path / "loop.toml"
    with pytest.raises(TypeError, match="path is None"):
        dfgm.Controller.from_file(None)
    with pytest.raises(dfgm.Error, match="loop.toml"):
        dfgm.Controller.from_file(path)
    path.write_text("model = {A = 1, B = 1, C = 1, sample_time = 1}\nhorizon.steps = 0\n")
    with pytest.raises(dfgm.Error, match="loop.toml:2: horizon.steps is 0"):
        dfgm.Controller.from_file(path)


def test_last_tells_what_happened(integrator):
    limits = {"input": {"min": -5, "max": 5}, "rate": {"min": -0.5, "max": 0.5}}
    controller = dfgm.Controller(integrator, horizon=1, limits=limits)
    controller.reset(input=[3])
    assert_allclose(controller.step([0], [10]), [3.5])
    first = controller.last
    assert_allclose(controller.step([0], [10], applied=[1]), [1.5])
    assert_allclose(controller.step([0], [10], applied=[7]), [5])
    assert controller.last.rate_relaxed and not first.rate_relaxed and not first.fallback
    assert (first.status, first.prediction.inputs[0, 0]) == ("solved", pytest.approx(3.5))
    assert np.isfinite(controller.step([np.nan], [10])).all()
    assert controller.last.status == "invalid_input"


def test_a_step_keeps_its_prediction_wherever_it_goes(integrator):
    controller = dfgm.Controller(integrator, horizon=2, limits={"input": {"max": 1}})
    assert np.isnan(controller.last.prediction.outputs).all()
    controller.step([0], [10])
    steps = [controller.last for _ in range(3)]
    controller.step([5], [-3])
    del controller
    for step in (steps[0], pickle.loads(pickle.dumps(steps[1])), dataclasses.replace(steps[2])):
        assert_allclose(step.prediction.outputs, [[1], [2]])
        assert step.status == "solved" and not hasattr(step, "plan")


def test_preview_and_disturbances(integrator):
    horizon = {"steps": 2, "preview": True}
    controller = dfgm.Controller(integrator, horizon=horizon, weights={"input": 1})
    for reference in ([0, 1], [[0], [1]]):
        controller.step([0], reference)
        assert_allclose(controller.last.prediction.inputs, [[0.2], [0.4]])
    with pytest.raises(dfgm.Error, match=r"reference has shape \(3,\), .* at most 2 rows"):
        controller.step([0], [0, 1, 2])
    disturbed = dfgm.Controller(integrator | {"E": 1}, horizon=1)
    assert_allclose(disturbed.step([0], 1, disturbance=[0.25]), [0.75])
    with pytest.raises(dfgm.Error, match="disturbance is missing"):
        disturbed.step([0], 1)


@pytest.mark.parametrize("name", ["measurement", "reference", "applied", "disturbance"])
def test_a_wrong_shape_changes_nothing(integrator, name):
    controller = dfgm.Controller(integrator, horizon=1)
    controller.step([0], [1])
    with pytest.raises(dfgm.Error, match=rf"{name} has shape \(2,\)"):
        controller.step(**{"measurement": [0], "reference": [5], name: [1, 2]})
    assert_allclose(controller.last.prediction.outputs, [[1]])


def test_limits_change_at_run_time(integrator):
    limits = {"input": {"min": -5, "max": 5}, "combinations": [{"input": 2, "max": 8}]}
    controller = dfgm.Controller(integrator, horizon=3, limits=limits)
    assert_allclose(controller.step([0], 99), [4])
    controller.set_limits(input={"max": [3, 2, 1]}, combinations=[{"max": 5}])
    controller.step([0], 99)
    assert_allclose(controller.last.prediction.inputs, [[2.5], [2], [1]])
    assert_allclose(controller.step([0], -99), [-5])
    with pytest.warns(UserWarning, match=r"limits.input.max, limits.combinations\[0\].max"):
        assert_allclose(dfgm.simulate(controller, 1, reference=99).u, [[2.5]])
    with pytest.raises(dfgm.Error, match="limits.rate bounds signal 1, which had no finite bound"):
        controller.set_limits(rate={"max": 1})
    with pytest.raises(dfgm.Error, match=r"limits.combinations\[1\] is not in the design"):
        controller.set_limits(combinations=[None, {"max": 1}])


def test_changed_limits_are_handed_over_and_announced(integrator, tmp_path):
    limits = {"input": {"min": -9, "max": 9}}
    first, second = (dfgm.Controller(integrator, horizon=n, limits=limits) for n in (3, 5))
    first.set_limits(input={"max": 0.5})
    second.take_over(copy.deepcopy(first))
    assert_allclose(second.step([0], 99), [0.5])
    with pytest.warns(UserWarning, match="differ from the design's.*limits.input.max"):
        second.save(tmp_path / "capped.toml")
    assert_allclose(dfgm.Controller.from_file(tmp_path / "capped.toml").step([0], 99), [0.5])
    with pytest.warns(UserWarning, match="differ from the design's"):
        dfgm.codegen(second, tmp_path / "code")

    second.set_limits(input={"max": 9})
    first.take_over(copy.deepcopy(second))
    assert_allclose(first.step([0], 99), [9])
    with warnings.catch_warnings(action="error"):
        first.save(tmp_path / "free.toml")


def test_a_density_is_saved_and_simulated_in_its_own_units(tmp_path):
    signal = {"scale": 1e19}
    model = {"A": 0.9, "B": 0.1, "C": 1, "sample_time": 0.1, "inputs": signal, "outputs": signal}
    limits = {"input": {"min": 0, "max": 2e20}, "output": {"max": 1.1e20}}
    path = tmp_path / "density.toml"
    dfgm.Controller(model, horizon=10, weights={"input": 1e-4}, limits=limits).save(path)
    run = dfgm.simulate(path, 30, reference=9e19)
    assert_allclose(run.u[0], [2e20])
    assert_allclose(run.y[-1], [9e19], rtol=1e-3)


def test_another_controller_takes_over(integrator):
    limits = {"rate": {"min": -1, "max": 1}}
    old, new = (dfgm.Controller(integrator, horizon=steps, limits=limits) for steps in (1, 2))
    old.reset(input=[3])
    new.take_over(old)
    assert_allclose(new.step([0], 99), [4])


@pytest.mark.parametrize("name", ["afti16.toml", "quadrotor.toml"])
def test_the_design_builds_and_saves_the_same_controller(examples, tmp_path, name):
    controller = dfgm.Controller.from_file(examples / name)
    expected = dfgm.simulate(controller).u
    assert_array_equal(dfgm.simulate(dfgm.Controller(**controller.design)).u, expected)
    controller.save(tmp_path / "copy.toml")
    assert_array_equal(dfgm.simulate(tmp_path / "copy.toml").u, expected)


def test_the_design_and_the_settings_build_the_same_controller(integrator):
    first = dfgm.Controller(integrator, horizon=2, iterations=7, precision="f32")
    assert dfgm.Controller(**first.design, **first.settings).settings == first.settings


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (control.tf([1, 0, 0], [1, 1]), "model cannot be put in state-space form"),
        ({"A": 1, "B": 1, "C": 1, "dt": 1}, "model.dt .* did you mean sample_time"),
        ({"system": control.ss(1, 1, 1, 0, 1), "sample_time": "1 s"}, "sample_time is 1 s"),
    ],
)
def test_a_bad_model_is_named(model, message):
    with pytest.raises(dfgm.Error, match=message):
        dfgm.Controller(model, horizon=2, estimator=True)


def test_the_limits_of_combinations_are_a_list(integrator):
    controller = dfgm.Controller(integrator, horizon=2)
    controller.set_limits(combinations=None)
    with pytest.raises(TypeError, match="combinations must be a list"):
        controller.set_limits(combinations={"max": 1})
