#include "solver/changing.hpp"

#include <algorithm>
#include <numeric>

#include "qp/entries.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::testing {
namespace {

std::size_t share_of(std::size_t n, double share) {
  return static_cast<std::size_t>(std::ceil(share * static_cast<double>(n)));
}

}  // namespace

std::vector<Kind> all_kinds() {
  return {{.name = "Definite"},
          {.name = "OneTriangle", .is_triangle = true},
          {.name = "LowRank", .rank = 0.4},
          {.name = "Linear", .rank = 0},
          {.name = "LinearWithEqualities", .rank = 0, .equalities = 0.3},
          {.name = "DefiniteOnlyOnTheEqualities", .unweighted = 0.3, .equalities = 0.4},
          {.name = "WeightsFarApart", .weight_digits = 8, .equalities = 0.3},
          {.name = "DependentEqualities", .equalities = 0.5, .is_dependent = true},
          {.name = "Soft", .equalities = 0.2, .is_soft = true},
          {.name = "SoftAndLowRank", .rank = 0.4, .is_soft = true},
          {.name = "ChangingWeights", .is_soft = true, .reweighs = true},
          {.name = "ZeroRows", .equalities = 0.3, .is_soft = true, .has_zero_rows = true},
          {.name = "Contacts", .unweighted = 0.3, .equalities = 0.4, .has_zero_rows = true},
          {.name = "TasksOnAndOff", .unweighted = 0.3, .equalities = 0.4, .drops_tasks = true},
          {.name = "LiftedFeet", .unweighted = 0.3, .equalities = 0.4, .lifts_feet = true}};
}

Sequence::Sequence(const Kind& kind, std::size_t n, std::uint64_t seed)
    : kind_(kind),
      n_(n),
      equalities_(share_of(n, kind.equalities)),
      draws_(seed),
      J_(draws_.matrix(share_of(n, kind.rank), n)),
      rows_(draws_.matrix(equalities_ + n + 1, n)),
      q_(draws_.matrix(1, n)) {}

void Sequence::drift(Matrix& matrix) {
  for (double& entry : entries(matrix)) entry += draws_.between(-0.05, 0.05);
}

Matrix Sequence::cost() {
  Vector root(n_);
  for (std::size_t j = 0; j < n_; ++j) {
    if (j < share_of(n_, kind_.unweighted) && !(kind_.drops_tasks && draws_.chance(0.5))) continue;
    root[j] = std::pow(10, kind_.weight_digits * (static_cast<double>(j % 3) - 1) / 4);
  }
  Matrix P(n_, n_);
  for (std::size_t i = 0; i < n_; ++i) {
    for (std::size_t j = i; j < n_; ++j) {
      for (std::size_t k = 0; k < J_.rows(); ++k)
        P(i, j) += root[i] * root[j] * J_(k, i) * J_(k, j);
      if (!kind_.is_triangle) P(j, i) = P(i, j);
    }
  }
  return P;
}

Qp Sequence::next(bool conflicts) {
  for (Matrix* matrix : {&J_, &rows_, &q_}) drift(*matrix);
  const std::size_t m = n_ + rows_.rows();
  const std::size_t first_inequality = n_ + equalities_;
  Qp qp{{.P = cost(), .A = Matrix(m, n_)}, copy_of(entries(q_)), Vector(m, -1), Vector(m, 1)};
  for (double& entry : qp.q) entry *= static_cast<double>(n_);
  Problem& problem = qp.problem;
  if (kind_.is_soft) problem.soft_linear = problem.soft_quadratic = Vector(m);
  for (std::size_t j = 0; j < n_; ++j) problem.A(j, j) = 1;
  const std::size_t lifted =
      kind_.lifts_feet && sample_++ > 0 ? draws_.up_to(share_of(n_, kind_.unweighted)) : 0;
  for (std::size_t i = n_; i < m; ++i) {
    const auto row = problem.A.row(i);
    std::ranges::copy(rows_.row(i - n_), row.begin());
    std::fill_n(row.begin(), lifted, 0);
    if (kind_.is_dependent && i + 1 == first_inequality) {
      std::ranges::transform(problem.A.row(i - 1), problem.A.row(i - 2), row.begin(), std::plus());
    }
    if (kind_.has_zero_rows && i + 1 < m && draws_.chance(0.2)) std::ranges::fill(row, 0);
    qp.l[i] = qp.u[i] = std::accumulate(row.begin(), row.end(), 0.0) / 4;  // at x = 1/4
    if (i < first_inequality) {
      problem.equalities.push_back(i);
      continue;
    }
    qp.l[i] = i % 3 == 0 ? -qp::infinity : qp.l[i] - 0.5;
    qp.u[i] += 0.5;
    if (!kind_.is_soft || i % 2 == 0 || i + 1 == m) continue;
    const double weight = kind_.reweighs ? draws_.magnitude(-1, 2) : 3;
    problem.soft_linear[i] = i % 3 == 0 ? 0 : weight;
    problem.soft_quadratic[i] = i % 3 == 1 ? 0 : weight;
  }
  if (conflicts) qp.l.back() = qp.u.back() = 3 * static_cast<double>(n_);
  return qp;
}

}  // namespace dfgm::testing
