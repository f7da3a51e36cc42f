// One problem in the form of qpsolvers, stacked as the rows of G, of A and of the bounds.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "arrays.hpp"
#include "dfgm/solver.hpp"
#include "io/errors.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"
#include "result.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

bool is_finite(const Numbers& numbers) {
  return std::ranges::all_of(numbers.entries(), [](double entry) { return std::isfinite(entry); });
}

void check_vector(const Numbers& vector, std::size_t length, std::string_view each) {
  vector.require_vector(length, each);
  if (std::ranges::any_of(vector.entries(), [](double entry) { return std::isnan(entry); })) {
    io::fail("{} holds NaN", vector.name());
  }
}

std::size_t count_rows(const Numbers& matrix, const Numbers& side, std::size_t n) {
  if (matrix.given() != side.given()) {
    io::fail("{} and {} must be given together", matrix.name(), side.name());
  }
  const MatrixView rows = matrix.matrix();
  if (rows.rows() + rows.cols() > 0 && rows.cols() != n) {
    io::fail("{} has {} columns, but must have {}, like P", matrix.name(), rows.cols(), n);
  }
  check_vector(side, rows.rows(), std::string("row of ") + matrix.name());
  return rows.rows();
}

/// Appends the bounds of the variables that have one, and returns those variables.
std::vector<std::size_t> add_bounds(const Numbers& lb, const Numbers& ub, std::size_t n, Vector& l,
                                    Vector& u) {
  if (lb.given()) check_vector(lb, n, "variable");
  if (ub.given()) check_vector(ub, n, "variable");
  std::vector<std::size_t> bounded;
  for (std::size_t j = 0; j < n; ++j) {
    const double lower = lb.given() ? lb.entries()[j] : -qp::infinity;
    const double upper = ub.given() ? ub.entries()[j] : qp::infinity;
    if (lower == -qp::infinity && upper == qp::infinity) continue;
    bounded.push_back(j);
    l.push_back(lower);
    u.push_back(upper);
  }
  return bounded;
}

OwnedResult solve_qp(const nb::tuple& given, const nb::dict& keywords) {
  const Settings settings = settings_of(keywords);
  Problem problem{.P = matrix_of("P", given[0])};
  // NOLINTBEGIN(readability-isolate-declaration)
  const Numbers q("q", given[1]), G("G", given[2]), h("h", given[3]), A("A", given[4]),
      b("b", given[5]), lb("lb", given[6]), ub("ub", given[7]);
  // NOLINTEND(readability-isolate-declaration)
  const std::size_t n = problem.P.cols();
  Vector l(count_rows(G, h, n), -qp::infinity);
  Vector u = copy_of(h.entries());
  problem.equalities.resize(count_rows(A, b, n));
  std::iota(problem.equalities.begin(), problem.equalities.end(), l.size());
  for (Vector* side : {&l, &u}) side->insert(side->end(), b.entries().begin(), b.entries().end());
  const std::vector<std::size_t> bounded = add_bounds(lb, ub, n, l, u);
  check_vector(q, n, "variable");
  for (const Numbers* vector : {&q, &b}) {
    if (!is_finite(*vector)) io::fail("{} holds an infinity, but must be finite", vector->name());
  }

  problem.A = Matrix(l.size(), n);
  std::ranges::copy(A.entries(), std::ranges::copy(G.entries(), problem.A.data()).out);
  std::size_t row = l.size() - bounded.size();
  for (const std::size_t j : bounded) problem.A(row++, j) = 1;
  try {
    return {without_gil([&] { return solve(problem, q.entries(), l, u, settings); })};
  } catch (const Error&) {  // its message would name an entry of the stacked A
    for (const Numbers* matrix : {&G, &A}) {
      if (is_finite(*matrix)) continue;
      io::fail("{} holds NaN or an infinity, but every entry must be finite", matrix->name());
    }
    throw;
  }
}

}  // namespace

void add_solve_qp(nb::module_& module) { module.def("solve_qp", solve_qp); }

}  // namespace dfgm::python
