import pickle

import numpy as np
import pytest

import dfgm

BRIEF = {"runs": 40, "samples": 200, "hidden": 12, "epochs": 200, "starts": 1}


def first_step(controller):
    move = controller.step(np.zeros(4), [0, 10])
    return move, controller.last.iterations


def test_the_network_saves_steps_and_survives_saving(examples, tmp_path):
    path = examples / "afti16.toml"
    shares = []
    found = dfgm.learn(path, report=tmp_path / "r.html", progress=shares.append, **BRIEF)
    counts = {key: found.to_accuracy[key]["iterations"]["mean"] for key in ("without", "learned")}
    assert counts["learned"] < counts["without"]
    assert "For a fixed budget" in repr(found)
    assert "A learned start" in (tmp_path / "r.html").read_text()
    assert shares[-1] == 1

    found.controller.save(tmp_path / "learned.toml")
    copies = [
        dfgm.Controller.from_file(tmp_path / "learned.toml"),
        pickle.loads(pickle.dumps(found.controller)),
    ]
    plain_move, plain_steps = first_step(dfgm.Controller.from_file(path))
    move, steps = first_step(found.controller)
    np.testing.assert_allclose(move, plain_move, atol=1e-8)
    assert steps < plain_steps
    assert [first_step(copy)[1] for copy in copies] == [steps, steps]


def test_a_controllers_settings_hold_in_the_comparison(examples):
    controller = dfgm.Controller.from_file(examples / "afti16.toml", iterations=30)
    found = dfgm.learn(controller, **BRIEF | {"epochs": 10})
    assert found.as_set["learned"]["iterations"]["worst"] == 30
    assert "learned_start" in found.controller.design
    assert "learned_start" not in controller.design


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"hidden": [8, -1]}, r"hidden is \[8, -1\]"),
        ({"trainer": "adam"}, "trainer is 'adam'"),
        ({"runs": 0}, "runs is 0"),
    ],
)
def test_bad_options_are_refused(examples, keywords, cause):
    with pytest.raises(dfgm.Error, match=cause):
        dfgm.learn(examples / "afti16.toml", **keywords)
