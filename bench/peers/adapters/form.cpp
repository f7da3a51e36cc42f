#include "form.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace dfgm::peers {
namespace {

double weight(const Vector& weights, std::size_t i) { return weights.empty() ? 0 : weights[i]; }

bool is_soft(const Problem& problem, std::size_t i) {
  return weight(problem.soft_linear, i) + weight(problem.soft_quadratic, i) > 0;
}

std::size_t count_soft_rows(const Problem& problem) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < problem.A.rows(); ++i) count += is_soft(problem, i) ? 1 : 0;
  return count;
}

bool is_finite_bound(double bound) { return std::abs(bound) < infinite_bound; }

bool is_ever_finite(const Matrix& bounds, std::size_t i) {
  for (std::size_t k = 0; k < bounds.rows(); ++k) {
    if (is_finite_bound(bounds(k, i))) return true;
  }
  return false;
}

bool is_entry(double value) { return value != 0; }

bool can_bind(const Sequence& sequence, std::size_t i) {
  return std::ranges::any_of(sequence.problem.A.row(i), is_entry) &&
         (is_ever_finite(sequence.l, i) || is_ever_finite(sequence.u, i));
}

}  // namespace

bool has_soft_rows(const Problem& problem) { return count_soft_rows(problem) > 0; }

Form::Form(const Sequence& sequence, const Layout& layout) : sequence_(sequence), layout_(layout) {
  const Problem& problem = sequence.problem;
  std::size_t slack = problem.P.rows();
  n = static_cast<int>(slack + (layout.slacks ? count_soft_rows(problem) : 0));
  P.resize(n * n);
  q.resize(n);
  for (std::size_t j = 0; j < slack; ++j) std::ranges::copy(problem.P.row(j), &P[j * n]);
  for (std::size_t i = 0; i < problem.A.rows(); ++i) {
    if (is_soft(problem, i) && layout.slacks) {
      add_slack(i, slack++);
    } else if (can_bind(sequence, i) && !add_simple_bound(i)) {
      add_row(i, true, true);
    }
  }
  if (layout.all_bounds) bounded = n;
  l.resize(bounded + rows);
  u.resize(bounded + rows);
  for (const Link& link : links_) {
    if (!link.simple && std::ranges::count(problem.equalities, link.source) > 0) {
      equalities.push_back(bounded + link.target);
    }
  }
  stage(0);
}

void Form::add_row(std::size_t i, bool lower, bool upper) {
  const Problem& problem = sequence_.problem;
  A.resize(A.size() + n);
  std::ranges::copy(problem.A.row(i), A.end() - n);
  w.push_back(layout_.slacks ? 0 : weight(problem.soft_linear, i));
  W.push_back(layout_.slacks ? 0 : weight(problem.soft_quadratic, i));
  links_.push_back({i, static_cast<std::size_t>(rows++), false, 1, lower, upper});
}

void Form::add_slack(std::size_t i, std::size_t slack) {
  q[slack] = weight(sequence_.problem.soft_linear, i);
  P[slack * n + slack] = weight(sequence_.problem.soft_quadratic, i);
  bounded = n;
  for (const bool lower : {true, false}) {
    if (!is_ever_finite(lower ? sequence_.l : sequence_.u, i)) continue;
    add_row(i, lower, !lower);
    A[(rows - 1) * n + slack] = lower ? 1 : -1;
  }
}

bool Form::add_simple_bound(std::size_t i) {
  const auto row = sequence_.problem.A.row(i);
  if (is_soft(sequence_.problem, i)) return false;
  if (std::ranges::count_if(row, is_entry) != 1) return false;
  const std::size_t j = std::ranges::find_if(row, is_entry) - row.begin();
  links_.push_back({i, j, true, row[j]});
  bounded = std::max(bounded, static_cast<int>(j) + 1);
  return true;
}

void Form::stage(std::size_t sample) {
  std::ranges::copy(sequence_.q.row(sample), q.begin());
  std::ranges::fill(l, -layout_.infinity);
  std::ranges::fill(u, layout_.infinity);
  for (auto slack = static_cast<int>(sequence_.q.cols()); slack < n; ++slack) l[slack] = 0;
  if (sequence_.changes()) std::ranges::copy(sequence_.P.row(sample), P.begin());
  for (Link& link : links_) {
    if (sequence_.changes()) {
      const auto row = sequence_.A.row(sample).subspan(link.source * n, n);
      if (link.simple) link.scale = row[link.target];
      if (!link.simple) std::ranges::copy(row, &A[link.target * n]);
    }
    double lower = sequence_.l(sample, link.source);
    double upper = sequence_.u(sample, link.source);
    lower = (link.lower && is_finite_bound(lower) ? lower : -HUGE_VAL) / link.scale;
    upper = (link.upper && is_finite_bound(upper) ? upper : HUGE_VAL) / link.scale;
    if (link.scale < 0) std::swap(lower, upper);
    const std::size_t at = link.target + (link.simple ? 0 : bounded);
    l[at] = std::max(l[at], lower);
    u[at] = std::min(u[at], upper);
  }
}

void Form::stage_idle() {
  stage(0);
  std::fill_n(q.begin(), sequence_.q.cols(), 0.0);
}

}  // namespace dfgm::peers
