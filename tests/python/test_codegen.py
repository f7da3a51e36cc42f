import ctypes
import os
import shutil
import subprocess

import numpy as np
import pytest

import dfgm


def test_a_controller_comes_through_with_its_settings(examples, tmp_path):
    if not shutil.which("cc") and "DFGM_REQUIRE_TOOLS" not in os.environ:
        pytest.skip("cc is not installed")
    controller = dfgm.Controller.from_file(examples / "afti16.toml", iterations=7)
    code = dfgm.codegen(controller, tmp_path / "c")
    assert [file.name for file in code.files] == ["mpc.h", "mpc.c", "mpc_test.c", "mpc_mex.c"]
    subprocess.run(["cc", "-shared", "-fPIC", code.files[1], "-o", tmp_path / "mpc.so"], check=True)

    library = ctypes.CDLL(str(tmp_path / "mpc.so"))
    memory = ctypes.create_string_buffer(code.ram_bytes)
    state, reference, move = np.zeros(4), np.array([0.0, 10.0]), np.zeros(2)
    library.mpc_init(memory)
    library.mpc_step(memory, state.ctypes, reference.ctypes, None, None, move.ctypes)
    np.testing.assert_allclose(move, controller.step(state, reference), rtol=1e-10)
    assert controller.last.status == "budget_spent"


def test_files_give_their_stem(examples, tmp_path):
    code = dfgm.codegen([examples / "cart.json"], tmp_path, precision="f32")
    assert code.prefix == "cart"
    assert "typedef float cart_real;" in code.files[0].read_text()
    assert dfgm.codegen(examples / "afti16.toml", tmp_path, prefix="jet").variables == 20


def test_errors_name_the_argument(examples, tmp_path):
    path = examples / "afti16.toml"
    with pytest.raises(dfgm.Error, match="prefix '2x'"):
        dfgm.codegen(path, tmp_path, prefix="2x")
    with pytest.raises(TypeError, match="no setting 'backend'"):
        dfgm.codegen(path, tmp_path, backend="cuda")
    with pytest.raises(TypeError, match="source is 3, but must be a path"):
        dfgm.codegen(3, tmp_path)
    with pytest.raises(TypeError, match="folder is None, but must be a path"):
        dfgm.codegen(path, None)
    assert not list(tmp_path.iterdir())
