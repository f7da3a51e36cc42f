#include "reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dfgm/error.hpp"
#include "dfgm/solver.hpp"
#include "support/kkt.hpp"

namespace dfgm::peers {

double Reference::error(std::size_t sample, const double* answer) const {
  return testing::distance(x.row(sample), {answer, x.cols()}) / largest_x;
}

void copy_sample(const Sequence& sequence, std::size_t sample, testing::Qp& qp) {
  qp.q.assign(sequence.q.row(sample).begin(), sequence.q.row(sample).end());
  qp.l.assign(sequence.l.row(sample).begin(), sequence.l.row(sample).end());
  qp.u.assign(sequence.u.row(sample).begin(), sequence.u.row(sample).end());
  if (!sequence.changes()) return;
  std::ranges::copy(sequence.P.row(sample), qp.problem.P.data());
  std::ranges::copy(sequence.A.row(sample), qp.problem.A.data());
}

Reference find_reference(const Sequence& sequence) {
  Solver tight(sequence.problem, {.tolerance = 1e-12, .warm_start = false});
  Solver fallback(sequence.problem, {.tolerance = 1e-10, .warm_start = false});
  Reference reference{.x = Matrix(sequence.q.rows(), sequence.q.cols())};
  testing::Qp qp{.problem = sequence.problem};
  Vector last_y;
  for (std::size_t k = 0; k < sequence.q.rows(); ++k) {
    copy_sample(sequence, k, qp);
    if (sequence.changes()) tight.update(qp.problem);
    const Result* result = &tight.solve(qp.q, qp.l, qp.u);
    if (result->status != Status::solved) {
      if (sequence.changes()) fallback.update(qp.problem);
      result = &fallback.solve(qp.q, qp.l, qp.u);
    }
    const double residual = testing::kkt_residual(qp, *result);
    if (residual > 1e-9) {
      throw Error(fmt::format("sample {} has no reference: KKT residual {:.1e}", k, residual));
    }
    std::ranges::copy(result->x, reference.x.row(k).begin());
    reference.largest_x = std::max(reference.largest_x, testing::max_abs(result->x));
    reference.kkt_residual = std::max(reference.kkt_residual, residual);
    for (std::size_t i = 0; i < qp.l.size(); ++i) {
      if (result->y[i] == 0 || qp.l[i] == qp.u[i]) continue;
      ++reference.active;
      if (k > 0 && result->y[i] * last_y[i] <= 0) ++reference.entering;
    }
    last_y.assign(result->y.begin(), result->y.end());
  }
  reference.entering /= std::max(reference.active, 1.0);
  reference.active /= static_cast<double>(sequence.q.rows());
  return reference;
}

}  // namespace dfgm::peers
