import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dfgm


def assert_equal_campaigns(result, expected):
    for name in ("rows", "envelopes"):
        np.testing.assert_equal(getattr(result, name), getattr(expected, name))
    for name in ("violated", "diverged", "troubled", "tracking", "limits", "worst_runs"):
        assert getattr(result, name) == getattr(expected, name)


def test_a_slowly_unstable_loop_is_named(integrator):
    def found(pole):
        model = integrator | {"A": pole}
        return dfgm.campaign(dfgm.Controller(model, horizon=1, weights={"input": 1e6}), 3)

    assert found(0.999).stable and not found(1.001).stable
    assert "0 diverged, 0 troubled; verdict unstable" in repr(found(1.001))


def test_two_dask_workers_equal_the_uninterrupted_campaign(examples, tmp_path):
    distributed = pytest.importorskip("distributed")
    file = examples / "quadrotor.toml"
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        sharded = dfgm.campaign(file, 45, seed=3, executor=client.get_executor(), shard_runs=4)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2 and min(tasks.values()) > 0
    assert_equal_campaigns(sharded, dfgm.campaign(file, 45, seed=3))


def test_a_stopped_executor_leaves_a_checkpoint_that_either_way_resumes(examples, tmp_path):
    file, kept = examples / "afti16.toml", tmp_path / "kept"

    def stop_half_way(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(2) as executor:
        shared = {"executor": executor, "shard_runs": 5, "checkpoint": kept}
        with pytest.raises(KeyboardInterrupt):
            dfgm.campaign(file, 40, progress=stop_half_way, **shared)
        shares = []
        dfgm.campaign(file, 30, progress=shares.append, **shared)
        assert shares == [25 / 30, 1]
        with pytest.raises(dfgm.Error, match="the seed 0, not 1"):
            dfgm.campaign(file, 40, seed=1, **shared)
    assert_equal_campaigns(dfgm.campaign(file, 40, checkpoint=kept), dfgm.campaign(file, 40))


def test_the_worst_run_replays_from_a_pickle(examples, tmp_path):
    result = dfgm.campaign(examples / "afti16.toml", 20, report=tmp_path / "all.html")
    worst = result.worst_runs[0]
    run = pickle.loads(pickle.dumps(result)).replay(worst, report=tmp_path / "one.html")
    assert result.limits[0].name == "angle of attack"
    assert np.abs(run.y[:, 0]).max() - 0.5 == pytest.approx(result.limits[0].worst, abs=1e-12)
    assert result.rows["violation"][worst] == result.violation.worst
    assert np.all(run.y <= result.envelopes["y_max"]) and np.all(run.u >= result.envelopes["u_min"])
    assert result.violated.count == np.count_nonzero(result.rows["violating_steps"])
    assert f"replay({worst})" in (tmp_path / "all.html").read_text()
    assert f"Run {worst} of seed 0" in (tmp_path / "one.html").read_text()


def test_the_chosen_sizes_can_be_given_back(examples):
    controller = dfgm.Controller.from_file(examples / "first_controller.toml")
    chosen = dfgm.campaign(controller, 10)
    given = dfgm.Controller(**controller.design, campaign=chosen.drawn)
    assert_equal_campaigns(dfgm.campaign(given, 10), chosen)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"runs": 0}, dfgm.Error, "runs is 0"),
        ({"runs": 1e3}, TypeError, "runs has the type float"),
        ({"seed": -1}, dfgm.Error, "seed is -1"),
        ({"shard_runs": 5}, dfgm.Error, "no executor"),
        ({"runs": 10**8, "report": "none/a.html"}, dfgm.Error, "none/a.html"),
        ({"report": "none/a.html", "checkpoint": "none/./a.html"}, dfgm.Error, "both write"),
        ({"iteration": 5}, TypeError, "iteration"),
    ],
)
def test_bad_arguments_are_named(examples, arguments, error, cause):
    with pytest.raises(error, match=cause):
        dfgm.campaign(examples / "first_controller.toml", **arguments)


def test_the_verdict_is_the_same_from_shards_checkpoints_and_pickles(tmp_path):
    model = {"A": 1.1, "B": 1, "C": 1, "sample_time": 1}
    controller = dfgm.Controller(model, horizon=5, weights={"input": 64})
    whole = dfgm.campaign(controller, 200)
    assert whole.verdict == "unstable" and 40 < whole.unstable.count < 80 and not whole.stable
    assert whole.rows["unstable"].sum() == whole.unstable.count
    assert whole.replay(whole.worst_runs[0]).verdict == "unstable"

    dfgm.campaign(controller, 70, checkpoint=tmp_path / "kept")
    with ThreadPoolExecutor(2) as pool:
        sharded = dfgm.campaign(controller, 200, executor=pool, checkpoint=tmp_path / "kept")
    for other in (sharded, pickle.loads(pickle.dumps(whole))):
        assert (other.verdict, other.reason) == (whole.verdict, whole.reason)
        assert other.unstable == whole.unstable and not other.stable
