#include "support/kkt.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "qp/floating_point.hpp"
#include "qp/workspace.hpp"

namespace dfgm::testing {
namespace {

using Wide = long double;

Wide wide_dot(std::span<const double> a, std::span<const double> b) {
  Wide sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) sum += static_cast<Wide>(a[j]) * b[j];
  return sum;
}

double weight_of(const Vector& weights, std::size_t i) { return weights.empty() ? 0 : weights[i]; }

/// How far row i is from the values at which y is a subgradient of its penalty.
Wide row_residual(const Qp& qp, std::size_t i, Wide value, double y) {
  if (y == 0) return std::max({qp.l[i] - value, value - qp.u[i], Wide{0}});
  const Wide excess = y > 0 ? value - qp.u[i] : qp.l[i] - value;
  const double w = weight_of(qp.problem.soft_linear, i);
  const double W = weight_of(qp.problem.soft_quadratic, i);
  const double size = std::abs(y);
  if (w + W == 0 || size < w * (1 - 1e-8)) return std::abs(excess);
  if (W == 0) return size > w * (1 + 1e-8) ? HUGE_VALL : std::max(-excess, Wide{0});
  return std::max(std::abs(excess - (size - w) / W) - 1e-8 * size / W, Wide{0});
}

}  // namespace

double kkt_residual(const Qp& qp, const Result& result, double least_x) {
  const Matrix& A = qp.problem.A;
  if (!std::isfinite(max_abs(result.x)) || !std::isfinite(max_abs(result.y))) return HUGE_VAL;
  const double x_size = std::max(max_abs(result.x), least_x);
  Wide worst = 0;
  std::vector<Wide> Aty(qp.q.size());
  for (std::size_t i = 0; i < A.rows(); ++i) {
    const Wide norm = std::sqrt(wide_dot(A.row(i), A.row(i)));
    const Wide residual = row_residual(qp, i, wide_dot(A.row(i), result.x), result.y[i]);
    worst = std::max(worst, residual / (norm > 0 ? norm * x_size : 1));
    if (result.y[i] == 0) continue;
    for (std::size_t j = 0; j < Aty.size(); ++j) Aty[j] += static_cast<Wide>(A(i, j)) * result.y[i];
  }
  Wide gradient = 0;
  // With no cost at all, y = 0 and nothing is left to compare with.
  Wide largest = max_abs(qp.q) == 0 ? 1e-10 : max_abs(qp.q);
  for (std::size_t j = 0; j < Aty.size(); ++j) {
    const Wide Px = wide_dot(qp.problem.P.row(j), result.x);
    gradient = std::max(gradient, std::abs(Px + qp.q[j] + Aty[j]));
    largest = std::max({largest, std::abs(Px), std::abs(Aty[j]),
                        static_cast<Wide>(1e-5 * qp.problem.P(j, j) * max_abs(result.x))});
  }
  return static_cast<double>(std::max(worst, gradient == 0 ? 0 : gradient / largest));
}

namespace whole_check {

using namespace qp::core;  // NOLINT(*-using-namespace)

// A port of the check that shares no product with the solver, and leaves out no row.
struct Answer {
  const qp::Plan& plan;
  const Qp& qp;
  const Result& result;
};
using Team = const Answer*;

int variable_count(Team t) { return static_cast<int>(t->plan.n); }
int constraint_count(Team t) { return static_cast<int>(t->plan.m); }
int row_count(Team t) { return constraint_count(t); }
int row_number(Team /*t*/, int k) { return k; }
Columns columns_of(Team t, int /*i*/) { return {0, variable_count(t)}; }
double coefficient(Team t, int i, int j) { return t->qp.problem.A(i, j); }

template <class Term>
double sum(int count, Term term) {
  Wide total = 0;
  for (int k = 0; k < count; ++k) total += term(k);
  return static_cast<double>(total);
}
Variable variable_at(Team t, int j) {
  const Result& r = t->result;
  return {
      r.x[j], t->qp.q[j], static_cast<double>(wide_dot({t->plan.P_rows.row(j), r.x.size()}, r.x)),
      sum(row_count(t), [&](int i) { return coefficient(t, i, j) * r.y[i]; }), t->plan.P_root[j]};
}
Constraint row_at(Team t, int i) {
  return {static_cast<double>(wide_dot(t->qp.problem.A.row(i), t->result.x)),
          t->result.y[i],
          qp::clean_bound(t->qp.l[i]),
          qp::clean_bound(t->qp.u[i]),
          t->plan.rows.soft_linear[i],
          t->plan.rows.soft_quadratic[i]};
}
double row_terms(Team t, int i) {
  return sum(variable_count(t),
             [&](int j) { return std::abs(coefficient(t, i, j) * t->result.x[j]); });
}
double curvature_terms(Team t, int j) {
  return sum(variable_count(t),
             [&](int k) { return std::abs(t->plan.P_rows(j, k) * t->result.x[k]); });
}
double multiplier_terms(Team t, int j) {
  return sum(row_count(t), [&](int i) { return std::abs(coefficient(t, i, j) * t->result.y[i]); });
}
#include "core/kkt.h"

}  // namespace whole_check

bool passes_whole_check(const qp::Plan& plan, const Qp& qp, const Result& result) {
  const qp::FloatingPointMode mode;  // subnormal numbers are 0, as in a solve
  // Twice the tolerances, for the other order of these sums.
  const qp::core::Tolerances within{2e-8, 2e-12, 2 * qp::sum_rounding};
  const whole_check::Answer answer{plan, qp, result};
  return whole_check::is_optimal(whole_check::check_kkt(&answer, within), within) != 0;
}

double objective_at(const Qp& qp, std::span<const double> x) {
  Wide sum = wide_dot(qp.q, x);
  for (std::size_t j = 0; j < x.size(); ++j) sum += x[j] * wide_dot(qp.problem.P.row(j), x) / 2;
  for (std::size_t i = 0; i < qp.l.size(); ++i) {
    const Wide value = wide_dot(qp.problem.A.row(i), x);
    const Wide d = std::max({qp.l[i] - value, value - qp.u[i], Wide{0}});
    sum += d *
           (weight_of(qp.problem.soft_linear, i) + weight_of(qp.problem.soft_quadratic, i) * d / 2);
  }
  return static_cast<double>(sum);
}

}  // namespace dfgm::testing
