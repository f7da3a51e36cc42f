#include "solver/lazy_engine.hpp"

#include <algorithm>
#include <utility>

#include "qp/network.hpp"
#include "qp/validate.hpp"
#include "solver/lead_in.hpp"

namespace dfgm::solver {

using qp::core::Methods;

// Gradient iterations need a plan, and so do a learned start and a GPU on a large problem.
bool LazyEngine::suits(const Problem& problem, const Settings& settings) noexcept {
  const std::size_t n = problem.P.rows();
  const std::size_t m = problem.A.rows();
  const bool is_on_cpu = settings.backend == Backend::cpu || settings.backend == Backend::automatic;
  return is_on_cpu && !settings.iterations && !settings.device && !settings.resident &&
         settings.kernel == Kernel::automatic && !qp::has_learned_start(problem) && n < 1000 &&
         m <= max_rows && m * n < entries_for_spread_solve &&
         qp::most_independent_rows(m, n, problem.soft_quadratic) <= n + 1000;
}

LazyEngine::LazyEngine(const Problem& problem, const Settings& settings, const qp::Plan* plan)
    : workspace_(qp::Workspace::Form::lazy,
                 qp::sized_data(problem.P.rows(), problem.A.rows(), problem.P.rows(),
                                problem.soft_quadratic, settings)),
      linear_(qp::padded_vector(problem.A.rows(), qp::infinity)),
      quadratic_(qp::padded_vector(problem.A.rows())),
      equalities_(std::max(problem.A.rows(), problem.equalities.size())),
      result_{.x = Vector(problem.P.rows()), .y = Vector(problem.A.rows())} {
  qp::core::Work& work = workspace_.work();
  work.penalties.linear = linear_.data();
  work.penalties.quadratic = quadratic_.data();
  work.data.equalities = equalities_.data();
  set_rows(problem);
  if (plan == nullptr) return;
  known_root_.assign(plan->P_root.begin(), plan->P_root.end());
  known_scale_.assign(plan->x_scale.begin(), plan->x_scale.end());
  known_column_.resize(plan->n);
  for (std::size_t j = 0; j < plan->n; ++j)
    known_column_[j] = qp::core::column_size_of(problem.A, j);
  known_ = {known_root_.data(), known_scale_.data(), known_column_.data(), plan->linear ? 1 : 0};
}

bool LazyEngine::set_rows(const Problem& problem) noexcept {
  qp::core::Data& data = workspace_.work().data;
  const auto m = static_cast<std::size_t>(data.m);
  if (std::cmp_greater(qp::most_independent_rows(m, data.n, problem.soft_quadratic), data.slots) ||
      problem.equalities.size() > equalities_.size()) {
    return false;
  }
  for (std::size_t i = 0; i < m; ++i) {
    const double w = problem.soft_linear.empty() ? 0 : problem.soft_linear[i];
    linear_[i] = qp::is_soft(problem, i) ? w : qp::infinity;
    quadratic_[i] = problem.soft_quadratic.empty() ? 0 : problem.soft_quadratic[i];
  }
  std::ranges::copy(problem.equalities, equalities_.begin());
  data.equality_count = static_cast<int>(problem.equalities.size());
  return true;
}

bool LazyEngine::update(MatrixView P, MatrixView A) noexcept {
  const std::size_t n = result_.x.size();
  const std::size_t m = result_.y.size();
  if (P.rows() != n || P.cols() != n || A.rows() != m || (m > 0 && A.cols() != n)) return false;
  const qp::FloatingPointMode mode;
  return qp::core::update_lazy_form(workspace_.work(), P.data(), A.data(), known_);
}

void LazyEngine::resume(const qp::Workspace& other) noexcept {
  const qp::FloatingPointMode mode;
  other.next_start(result_.y);
  workspace_.call(&Methods::forget_samples);
  workspace_.offer_start(result_.y);
  workspace_.work().start_is_offered = other.work().start_is_offered;
}

const Result& LazyEngine::solve(std::span<const double> q, std::span<const double> l,
                                std::span<const double> u) noexcept {
  const qp::FloatingPointMode mode;
  workspace_.fits(q, l, u) ? workspace_.call(&Methods::solve, q.data(), l.data(), u.data())
                           : workspace_.call(&Methods::fail, qp::core::INVALID_INPUT);
  workspace_.report(result_);
  result_.error_bound = std::isnan(result_.objective) ? qp::not_a_number : qp::infinity;
  if (result_.status == Status::budget_spent) {
    error_bound_.read_lazy_form();
    result_.error_bound = error_bound_.of(result_.x);
  }
  return result_;
}

}  // namespace dfgm::solver
