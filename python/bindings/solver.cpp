#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>

#include "arrays.hpp"
#include "dfgm/error.hpp"
#include "qp/validate.hpp"
#include "result.hpp"
#include "settings.hpp"

namespace dfgm::python {
namespace {

using namespace nb::literals;

Sizes sizes_of(const Problem& problem) {
  Sizes sizes{problem.P.rows(), problem.A.rows()};
  if (problem.parameters) sizes.parameters = qp::parameter_count(*problem.parameters);
  return sizes;
}

void make_solver(SharedSolver* self, const nb::dict& given, const nb::dict& keywords) {
  Problem problem;
  for (const auto& change : changes_of(given)) change(problem);
  const Settings settings = settings_of(keywords);
  without_gil([&] { new (self) SharedSolver(problem, settings); });
}

/// `update` returns the new sizes.
template <class Update>
void update_in_turn(SharedSolver& self, const Update& update) {
  std::tie(self.sizes, self.settings) = self.turns.take([&] {
    const std::lock_guard turn(self.problem_turns);
    const Sizes sizes = update(self.solver);
    return std::pair(sizes, self.solver.settings());
  });
  if (self.start.size() != self.sizes.m) self.start.clear();
}

void update_solver(SharedSolver& self, const nb::dict& given) {
  if (given.size() == 2 && given.contains("P") && given.contains("A")) {
    const Numbers P("P", given["P"]);
    const Numbers A("A", given["A"]);
    return update_in_turn(self, [&, parameters = self.sizes.parameters](Solver& solver) {
      solver.update(P.matrix(), A.matrix());
      return Sizes{P.matrix().rows(), A.matrix().rows(), parameters};
    });
  }
  const ProblemChanges changes = changes_of(given);
  update_in_turn(self, [&](Solver& solver) {
    Problem problem = solver.problem();
    for (const auto& change : changes) change(problem);
    solver.update(problem);
    return sizes_of(problem);
  });
}

template <class... Spans>
OwnedResult solve_in_turn(SharedSolver& self, Spans... data) {
  Result result = self.turns.take([&] { return self.solver.solve(data...); });
  self.start = result.y;
  if (!self.settings.warm_start) self.start.clear();
  return {std::move(result)};
}

/// One number for no rows would vanish, though it was surely meant for the variables.
std::span<const double> bounds_for(const char* name, Numbers& bounds, std::size_t m) {
  if (m == 0 && bounds.dimensions() == 0 && !(std::abs(bounds.entries()[0]) >= infinite_bound)) {
    throw Error(std::string(name) +
                " bounds the rows of A, but there are none; to bound the variables, pass the "
                "identity as A");
  }
  return bounds.spread(m, "row of A");
}

nb::object bound_row(const SharedSolver& self, const char* name, nb::handle value) {
  Numbers bounds(name, value);
  return to_array(bounds_for(name, bounds, self.sizes.m));
}

OwnedResult solve_sample(SharedSolver& self, nb::handle q, nb::handle l, nb::handle u) {
  const Numbers linear("q", q);
  Numbers lower("l", l, -HUGE_VAL);
  Numbers upper("u", u, HUGE_VAL);
  linear.require_vector(self.sizes.n, "variable");
  const auto lows = bounds_for("l", lower, self.sizes.m);
  return solve_in_turn(self, linear.entries(), lows, bounds_for("u", upper, self.sizes.m));
}

OwnedResult solve_theta(SharedSolver& self, nb::handle theta) {
  const Numbers values("theta", theta);
  if (!self.sizes.parameters) throw Error("theta is given, but the problem has no parameters");
  values.require_vector(*self.sizes.parameters, "parameter");
  return solve_in_turn(self, values.entries());
}

void offer_start(SharedSolver& self, nb::handle y) {
  const Vector start = vector_of("y", y);
  self.turns.take([&] { self.solver.warm_start(start); });
  self.start = start;
}

void reset_solver(SharedSolver& self) {
  self.turns.take([&] { self.solver.reset(); });
  self.start.clear();
}

/// The problem, and the multipliers to start from or None.
nb::tuple solver_state(SharedSolver& self) {
  const Problem problem = self.problem_turns.take([&] { return self.solver.problem(); });
  const Vector start = self.start;
  const bool has_start = !start.empty() && start.size() == problem.A.rows() &&
                         std::ranges::all_of(start, [](double y) { return std::isfinite(y); });
  return nb::make_tuple(to_dict(problem), has_start ? to_array(start) : nb::none());
}

std::optional<int> budget_for(SharedSolver& self, nb::handle wanted, nb::handle y_bound) {
  const double accuracy = real_of("accuracy", wanted);
  const Vector bound = vector_of("y_bound", y_bound);
  return self.turns.take([&] { return self.solver.iterations_for(accuracy, bound); });
}

}  // namespace

SharedSolver::SharedSolver(const Problem& problem, const Settings& requested)
    : solver(problem, requested), sizes(sizes_of(problem)), settings(solver.settings()) {}

void add_solver(nb::module_& module) {
  nb::class_<SharedSolver>(module, "Solver")
      .def("__init__", make_solver)
      .def("solve", solve_sample, "q"_a.none(), "l"_a.none(), "u"_a.none())
      .def("solve_theta", solve_theta)
      .def("warm_start", offer_start, "y"_a.none())
      .def("reset", reset_solver)
      .def("update", update_solver)
      .def("state", solver_state)
      .def("iterations_for", budget_for, "accuracy"_a.none(), "y_bound"_a.none())
      .def("bound_row", bound_row)
      .def("sizes",
           [](const SharedSolver& self) { return nb::make_tuple(self.sizes.n, self.sizes.m); })
      .def("settings", [](const SharedSolver& self) { return to_dict(self.settings); });
}

}  // namespace dfgm::python
