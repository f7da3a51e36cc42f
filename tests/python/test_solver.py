import gc
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import dfgm


def strided(values):
    values = np.asarray(values, float)
    return np.repeat(values, 3, axis=-1)[..., ::3]


def unaligned(values):
    values = np.asarray(values, float)
    return np.frombuffer(b"." + values.tobytes(), offset=1).reshape(values.shape)


FORMS = {
    "list": lambda values: values,
    "c": lambda values: np.array(values, float),
    "fortran": lambda values: np.array(values, float, order="F"),
    "strided": strided,
    "reversed": lambda values: np.flip(np.flip(np.array(values, float)).copy()),
    "unaligned": unaligned,
    "big-endian": lambda values: np.array(values, ">f8"),
    "int8": lambda values: np.array(values, np.int8),
    "int64-fortran": lambda values: np.array(values, np.int64, order="F"),
    "float16": lambda values: np.array(values, np.float16),
    "float32": lambda values: np.array(values, np.float32),
    "longdouble": lambda values: np.array(values, np.longdouble),
    "fractions": lambda values: np.array(values, object) * Fraction(1),
    "csc": lambda values: sparse.csc_matrix(np.atleast_2d(values)),
    "csr": lambda values: sparse.csr_array(np.atleast_2d(values)),
    "coo": lambda values: sparse.coo_array(np.atleast_2d(values)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_order_and_type_means_the_same_problem(form):
    P, A, q, u = form([[1, 0], [0, 1]]), form([[1, 2], [0, 1]]), form([-2, -2]), form([1, 5])
    solver = dfgm.Solver(P, A)
    assert_allclose(solver.solve(q, None, u).x, [1, 0], atol=1e-12)  # with A', it is (1, 2)
    assert_allclose(dfgm.solve_qp(P, q, A, u), [1, 0], atol=1e-12)
    batch = solver.solve_batch(form([[-2, -2], [0, 1]]), None, u)
    assert_allclose(batch.x, [[1, 0], [0, -1]], atol=1e-12)
    together, apart = (dfgm.Solver(3 * np.eye(2), np.eye(2)) for _ in range(2))
    together.update(P=P, A=A)
    apart.update(A=A)
    apart.update(P=P)
    for updated in (together, apart):
        assert_allclose(updated.solve(q, None, u).x, [1, 0], atol=1e-12)


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_result_has_every_field(backend):
    solver = dfgm.Solver(np.eye(2), [[1, 1]], backend=backend)
    result = solver.solve(np.array([[-2.0], [-2.0]]), -np.inf, 2)
    assert (result.status, solver.settings["backend"]) == ("solved", backend)
    assert_allclose([*result.x, *result.y, result.objective], [1, 1, 1, -3])
    assert result.iterations > 0 and max(result.residuals) < 1e-8 and result.violation < 1e-12


def test_outcomes_are_statuses(base):
    assert base.solve([-2, -2], 3, 2).status == "infeasible"
    assert dfgm.Solver(np.diag([1, 0])).solve([-1, -1]).status == "unbounded"
    for q in ([np.nan, 0], np.ma.array([1.0, 1.0], mask=[True, False])):
        result = base.solve(q, None, 2)
        assert result.status == "invalid_input" and np.isnan(result.x).all()


def test_a_fixed_budget_bounds_its_error():
    solver = dfgm.Solver(np.eye(2), [[1, 2], [0, 1]], iterations=1, precision="f32")
    result = solver.solve([-2, -2], None, [1, 5])
    assert (result.status, result.iterations) == ("budget_spent", 1)
    assert 0 < np.abs(result.x - [1, 0]).max() <= result.error_bound


def test_soft_rows_and_equalities():
    assert_allclose(dfgm.Solver(1, 1, soft_quadratic=[9]).solve(-3, u=1).x, [1.2])
    assert_allclose(dfgm.Solver(1, 1, soft_linear=[1]).solve(-3, u=1).x, [2])
    solver = dfgm.Solver(np.eye(2), [[1, 1]], equalities=[0])
    assert_allclose(solver.solve([0, 0], 2, 2).x, [1, 1])
    assert solver.solve([0, 0], 1, 2).status == "invalid_input"


def test_a_certified_budget_suffices():
    budget = dfgm.Solver(1, 1, soft_linear=[5]).iterations_for(1e-3)
    result = dfgm.Solver(1, 1, soft_linear=[5], iterations=budget).solve(-3, u=1)
    assert_allclose(result.x, [1], atol=1e-3)
    assert dfgm.Solver(1, 1).iterations_for(1e-3) is None


def test_theta_gives_q_l_and_u():
    maps = {"q": {"gain": [[-1, 0], [-1, 0]]}, "u": {"offset": [0], "gain": [[0, 1]]}}
    solver = dfgm.Solver(np.eye(2), [[1, 1]], parameters=maps)
    assert_allclose(solver.solve(theta=[2, 1]).x, [0.5, 0.5])
    assert_allclose(solver.solve_batch(theta=[[2, 1], [2, 9]]).x, [[0.5, 0.5], [2, 2]])
    with pytest.raises(dfgm.Error, match=r"theta has shape \(3,\), but must have 2"):
        solver.solve(theta=[1, 2, 3])


def test_update_replaces_a_matrix_or_changes_nothing(base):
    base.update(A=[[1, 3]])
    with pytest.raises(dfgm.Error, match="A has 3 columns"):
        base.update(A=[[1, 1, 1]])
    base.update(P=np.eye(2))
    assert_allclose(base.solve([-2, -2], None, 2).x, [1.4, 0.2])


def test_update_replaces_the_other_parts_and_the_sizes(base):
    base.update(P=np.eye(2), A=np.array([[1.0, 0.0]]))
    base.update(soft_quadratic=[9])
    assert_allclose(base.solve([-3, 0], None, 1).x, [1.2, 0])
    base.update(soft_quadratic=None, equalities=[0])
    assert base.solve([-3, 0], None, 1).status == "invalid_input"
    base.update(equalities=None, parameters={"q": {"gain": [[-1], [-1]]}})
    base.update(P=2 * np.eye(2), A=np.eye(2))
    assert_allclose(base.solve(theta=[4]).x, [2, 2])
    base.update(P=1, A=None, parameters=None)
    base.update(P=4, A=[])
    assert_allclose(base.solve(-2).x, [0.5])


def test_a_warm_start_is_taken_and_forgotten():
    solver = dfgm.Solver(np.eye(2), [[1, 2], [0, 1]], iterations=1)
    cold = solver.solve([-2, -2], None, [1, 5])
    solver.warm_start([1, 0])
    assert solver.solve([-2, -2], None, [1, 5]).status == "solved" != cold.status
    solver.reset()
    assert (solver.solve([-2, -2], None, [1, 5]).x == cold.x).all()


def test_results_and_solvers_own_their_data():
    A = np.array([[1.0, 1.0]])
    solver = dfgm.Solver(np.eye(2), A)
    A[:] = np.nan
    solver.update(P=np.eye(2))
    first, batch = solver.solve([-2, -2], None, 2), solver.solve_batch([[-2, -2]], None, 2).x
    solver.solve([-2, -2], None, 0).x[:] = 7
    solver.solve_batch([[-2, -2]], None, 0)
    del solver
    gc.collect()
    assert_allclose([first.x, batch[0]], np.ones((2, 2)))
    assert first.x is first.x and first.x.flags.owndata


def test_a_batch_has_a_status_a_problem(base):
    shares = []
    q, u = [[-2, -2], [np.nan, 0], [-2, -2]], [[2], [2], [-1]]
    batch = base.solve_batch(q, 0, u, threads=2, progress=shares.append)
    assert list(batch.status) == ["solved", "invalid_input", "infeasible"]
    assert [dfgm.STATUSES[code] for code in batch.status_code] == list(batch.status)
    assert_allclose([*batch.x[0], *batch.y[0], batch.objective[0]], [1, 1, 1, -3])
    assert (len(batch), batch.residuals.shape, batch.backend, shares[-1]) == (3, (3, 3), "cpu", 1)
    assert base.solve_batch(np.empty((0, 2))).x.shape == (0, 2)


def test_a_batch_takes_a_warm_start():
    solver = dfgm.Solver(np.eye(2), [[1, 2], [0, 1]], iterations=1)
    batch = solver.solve_batch([-2, -2], None, [1, 5], warm_start=[[0, 0], [1, 0]])
    assert list(batch.status) == ["budget_spent", "solved"]


def test_the_list_of_devices_is_what_the_setting_indexes():
    listed = dfgm.devices()
    if not listed:
        pytest.skip("there is no OpenCL or CUDA device")
    assert [device.index for device in listed] == list(range(len(listed)))
    assert listed[-1].name and listed[-1].compute_units > 0
    with pytest.raises(dfgm.Error, match=f"device is 99, .* to {listed[-1].index}"):
        dfgm.Solver(1, 1, backend=listed[-1].backend, device=99)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"P": [[1, 0], [0]]}, dfgm.Error, "P cannot be read as an array"),
        ({"P": np.eye(2) * 1j}, TypeError, "P is complex"),
        ({"P": [[1, 0], [0, -1]]}, dfgm.Error, "P .*convex"),
        ({"A": np.ones((1, 1, 2))}, dfgm.Error, r"A has shape \(1, 1, 2\)"),
        ({"A": np.ones((3, 0))}, dfgm.Error, "A has 0 columns"),
        ({"A": [["1", "1"]]}, TypeError, "A must hold real numbers, but holds '1'"),
        ({"A": [[1, None]]}, TypeError, "A must hold real numbers, but holds None"),
        ({"A": sparse.eye(100_000)}, dfgm.Error, "A .* too large"),
        ({"soft_linear": [1, 2]}, dfgm.Error, "soft_linear has 2 entries"),
        ({"equalities": [True]}, TypeError, "equalities must list indices"),
        ({"equalities": [-1]}, dfgm.Error, "equalities names row -1"),
        ({"parameters": {"q": {"gian": 1}}}, dfgm.Error, "parameters.q.gian is not a known key"),
        ({"parameters": {"learned_start": {"format": 2}}}, dfgm.Error, "start.format is 2"),
        ({"backend": "gpu"}, dfgm.Error, "backend is 'gpu', but must be one of 'auto'"),
        ({"iterations": 2.5}, TypeError, "iterations is 2.5"),
        ({"iterations": 2**40}, TypeError, "iterations is 1099511627776"),
        ({"iterations": -1}, dfgm.Error, "iterations is -1"),
        ({"tolerance": "small"}, TypeError, "tolerance is 'small'"),
        ({"warm_start": "no"}, TypeError, "warm_start is 'no'"),
        ({"warm_start": np.ones(1)}, TypeError, "warm_start is array"),
        ({"max_iter": 3}, TypeError, "'max_iter'; the solver's settings are backend, "),
    ],
)
def test_set_up_and_update_name_the_bad_argument(arguments, kind, message):
    with pytest.raises(kind, match=message):
        dfgm.Solver(**{"P": np.eye(2), "A": [[1, 1]], **arguments})
    if arguments.keys() & dfgm.Solver(1).settings.keys() or "max_iter" in arguments:
        return
    solver = dfgm.Solver(np.eye(2), [[1, 1]])
    for others in ({}, {"P": 2 * np.eye(2), "A": [[1, 3]]}):
        with pytest.raises(kind, match=message):
            solver.update(**others | arguments)
        assert_allclose(solver.solve([-2, -2], None, 2).x, [1, 1])


@pytest.mark.parametrize(
    ("method", "arguments", "kind", "message"),
    [
        ("solve", {}, dfgm.Error, "q is missing"),
        ("solve", {"q": [1, 2, 3]}, dfgm.Error, r"q has shape \(3,\), but must have 2 entries"),
        ("solve", {"q": [1, 2], "u": [1, 2]}, dfgm.Error, "u has shape .* each row of A"),
        ("solve", {"q": [1, 2], "l": "low"}, TypeError, "l must hold real numbers"),
        ("solve", {"theta": [1]}, dfgm.Error, "theta is given, but the problem has no param"),
        ("solve", {"q": [1, 2], "theta": [1]}, TypeError, "either"),
        ("solve_batch", {"q": np.ones((2, 3))}, dfgm.Error, "q has 3 columns"),
        (
            "solve_batch",
            {"q": np.ones((2, 2)), "u": np.ones((3, 1))},
            dfgm.Error,
            "[qu] has . rows",
        ),
        ("solve_batch", {"q": [1, 2], "threads": 0}, dfgm.Error, "threads is 0"),
        ("solve_batch", {"q": [1, 2], "devices": [99]}, dfgm.Error, "99"),
        ("solve_batch", {"q": [1, 2], "progress": True}, TypeError, "progress must be"),
        ("warm_start", {"y": [1, 2]}, dfgm.Error, "y has 2 entries"),
        ("update", {"q": [1, 2]}, dfgm.Error, "q is not a known key"),
    ],
)
def test_a_call_names_the_bad_argument(base, method, arguments, kind, message):
    with pytest.raises(kind, match=message):
        getattr(base, method)(**arguments)


def test_solve_qp_takes_every_kind_of_constraint():
    P, q = np.eye(4), np.full(4, -2)
    G, h, A, b = np.array([1, 1, 0, 0]), np.array([2]), np.array([0, 0, 1, 0]), np.array([5])
    lb, ub = np.array([1.5, -np.inf, -np.inf, -9]), np.array([np.inf, np.inf, np.inf, -1])
    assert_allclose(dfgm.solve_qp(P, q, G, h, A, b, lb, ub, "dfgm", q, False), [1.5, 0.5, 5, -1])
    assert_allclose(dfgm.solve_qp(P, q), [2, 2, 2, 2])
    assert dfgm.solve_qp(P, q, G, h, lb=np.full(4, 3)) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"G": [1, 1]}, "G and h must be given together"),
        ({"G": [1, 1, 1], "h": 1}, "G has 3 columns"),
        ({"A": [1, 1], "b": [1, 2]}, "b has shape"),
        ({"A": [1, 1], "b": np.inf}, "b holds an infinity"),
        ({"G": [1, np.nan], "h": 1}, "G holds NaN or an infinity"),
        ({"G": [1, 1], "h": 1, "A": [np.inf, 1], "b": 1}, "A holds NaN or an infinity"),
        ({"lb": [0, np.nan]}, "lb holds NaN"),
        ({"solver": "osqp"}, "solver is 'osqp'"),
    ],
)
def test_solve_qp_names_the_bad_argument(arguments, message):
    with pytest.raises(dfgm.Error, match=message):
        dfgm.solve_qp(np.eye(2), [1, 1], **arguments)


def test_solve_qp_takes_empty_constraints_and_only_settings():
    assert_allclose(dfgm.solve_qp(1, -2, G=[], h=[], A=[], b=[]), [2])
    with pytest.raises(TypeError, match="unexpected keyword 'soft_linear'"):
        dfgm.solve_qp(1, -2, G=1, h=0, soft_linear=[1])


@pytest.mark.parametrize("method", ["solve", "solve_batch"])
def test_a_bound_without_rows_is_not_dropped(method):
    solve = getattr(dfgm.Solver(np.eye(2)), method)
    assert_allclose(solve([1, 1], -np.inf, None).x, -1)
    with pytest.raises(dfgm.Error, match="l bounds the rows of A, but there are none"):
        solve([1, 1], 0, None)
    with pytest.raises(dfgm.Error, match="u bounds the rows of A"):
        solve([1, 1], None, np.nan)


def test_a_list_of_rows_keeps_their_masks(base):
    rows = [np.ones(2), np.ma.array([1, 2], mask=[True, False])]
    assert list(base.solve_batch(rows).status) == ["solved", "invalid_input"]


def test_a_cap_on_steps_is_refused_beside_a_fixed_budget():
    with pytest.raises(dfgm.Error, match="max_steps caps an exact solve"):
        dfgm.Solver(1, iterations=5, max_steps=5)


def test_an_accuracy_is_a_number(base):
    with pytest.raises(TypeError, match="accuracy is 'high'"):
        base.iterations_for("high")
