#include "qp/plan.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "dfgm/error.hpp"
#include "qp/dense.hpp"
#include "qp/elimination.hpp"
#include "qp/factor.hpp"
#include "qp/floating_point.hpp"
#include "qp/network.hpp"
#include "qp/scaling.hpp"
#include "qp/stationarity_proof.hpp"
#include "qp/validate.hpp"

namespace dfgm::qp {
namespace {

/// Past this many variables, a proof of stationarity would add too much to set-up.
constexpr std::size_t largest_proof = 600;
/// Likewise a second plan.
constexpr std::size_t largest_second_plan = 600;

/// A product with k rows of GG' costs km, and through G, mn. Past these sizes the gain is small and
/// the memory large. Not I − GG': a diagonal of nearly 1 would lose digits in float32.
bool gram_pays(const Plan& plan) {
  return plan.m <= rows_with_gram || (plan.m <= 3000 && plan.m <= 6 * plan.free);
}

PaddedMatrix<double> padded_copy(const Matrix& matrix) {
  PaddedMatrix<double> copy(matrix.rows(), matrix.cols());
  for (std::size_t i = 0; i < matrix.rows(); ++i) std::ranges::copy(matrix.row(i), copy.row(i));
  return copy;
}

/// Σ_j |v_j|·weights_j
double weighted_sum(std::span<const double> v, const Aligned<double>& weights) {
  double sum = 0;
  for (std::size_t j = 0; j < v.size(); ++j) sum += std::abs(v[j]) * weights[j];
  return sum;
}

std::int32_t only_column(std::span<const double> row) {
  if (std::ranges::count_if(row, std::identity()) != 1) return -1;
  return static_cast<std::int32_t>(std::ranges::find_if(row, std::identity()) - row.begin());
}

Extent extent_of(std::span<const double> row) {
  Extent extent{0, static_cast<std::uint32_t>(row.size())};
  while (extent.end > 0 && row[extent.end - 1] == 0) --extent.end;
  while (extent.first < extent.end && row[extent.first] == 0) ++extent.first;
  extent.first -= extent.first % padded(1);
  return extent;
}

void set_soft_row(RowData& rows, std::size_t i, double w, double W) {
  rows.soft_linear[i] = w;
  rows.soft_quadratic[i] = W;
  const double e = rows.scale[i];
  if (e == 0) return;
  const double c = std::min(W / e / e, std::numeric_limits<double>::max());
  rows.kink[i] = w / e;
  rows.compliance[i] = 1 / c;
  rows.cap_offset[i] = w / e / (1 + c);
  rows.cap_slope[i] = c / (1 + c);
}

RowData row_data(const Problem& problem, const Aligned<double>& x_unit, const Vector& scale,
                 const Matrix& G) {
  const std::size_t m = scale.size();
  RowData rows;
  rows.norm = rows.scale = rows.soft_quadratic = rows.cap_offset = rows.residual_weight =
      padded_vector(m);
  rows.even_norm = rows.length2 = rows.inverse_length = padded_vector(m);
  Vector even(problem.P.rows());
  rows.soft_linear = rows.kink = rows.compliance = padded_vector(m, infinity);
  rows.cap_slope = padded_vector(m, 1.0);
  for (std::size_t i = 0; i < m; ++i) {
    rows.norm[i] = two_norm(problem.A.row(i));
    std::ranges::transform(problem.A.row(i), x_unit, even.begin(), std::multiplies());
    rows.even_norm[i] = two_norm(even);
    rows.extent.push_back(extent_of(problem.A.row(i)));
    rows.scale[i] = scale[i];
    if (scale[i] > 0) {
      const double length = two_norm(G.row(i));
      rows.residual_weight[i] = 1 / (scale[i] * rows.norm[i]);
      rows.length2[i] = length * length;
      rows.inverse_length[i] = 1 / length;
    }
    rows.bounded_variable.push_back(is_soft(problem, i) ? -1 : only_column(problem.A.row(i)));
    if (!is_soft(problem, i)) continue;
    set_soft_row(rows, i, problem.soft_linear.empty() ? 0 : problem.soft_linear[i],
                 problem.soft_quadratic.empty() ? 0 : problem.soft_quadratic[i]);
  }
  return rows;
}

/// y_i = y_source, that is e_i λ_i = e_source λ_source.
void set_warm_start(RowData& rows, std::size_t m, std::span<const std::int32_t> sources) {
  rows.warm_source.resize(padded(m));
  rows.warm_gain = padded_vector(m);
  for (std::size_t i = 0; i < m; ++i) {
    const std::int32_t source = sources.empty() ? static_cast<std::int32_t>(i) : sources[i];
    rows.shifts = rows.shifts || source != static_cast<std::int32_t>(i);
    if (source < 0 || rows.scale[i] == 0) continue;
    rows.warm_source[i] = source;
    rows.warm_gain[i] = rows.scale[static_cast<std::size_t>(source)] / rows.scale[i];
  }
}

/// The minimiser under Bx = b is −Hq + (I − HP)B⁺b.
Equalities equality_maps(const Problem& problem, const Elimination& elimination, const Matrix& P,
                         const Matrix& H) {
  Equalities equalities;
  equalities.declared.assign(problem.equalities.begin(), problem.equalities.end());
  equalities.basis = elimination.basis();
  if (equalities.basis.empty()) return equalities;
  const Matrix& inverse = elimination.pseudo_inverse();
  Matrix particular = dense::product(H, dense::product(P, inverse));
  for (std::size_t i = 0; i < particular.rows(); ++i) {
    for (std::size_t k = 0; k < particular.cols(); ++k) {
      particular(i, k) = inverse(i, k) - particular(i, k);
    }
  }
  equalities.particular = PanelMatrix(particular);
  equalities.particular_columns = padded_copy(dense::transposed(particular));
  equalities.multipliers = PanelMatrix(dense::transposed(inverse));
  return equalities;
}

Parameters parameter_maps(const ParameterMaps& maps, std::size_t n, std::size_t m) {
  const std::size_t count = parameter_count(maps);
  const auto offset = [](const AffineMap& map, std::size_t length, double absent) {
    Aligned<double> vector = padded_vector(length, absent);
    std::ranges::transform(map.offset, vector.begin(),
                           [&](double entry) { return absent == 0 ? entry : clean_bound(entry); });
    return vector;
  };
  const auto gain = [count](const AffineMap& map, std::size_t length) {
    return map.gain.empty() ? PanelMatrix(Matrix(length, count)) : PanelMatrix(map.gain);
  };
  const bool shared = maps.l.gain == maps.u.gain;
  return {.given = true,
          .count = count,
          .q = offset(maps.q, n, 0),
          .l = offset(maps.l, m, -infinity),
          .u = offset(maps.u, m, infinity),
          .q_gain = gain(maps.q, n),
          .l_gain = gain(maps.l, m),
          .u_gain = shared ? PanelMatrix() : gain(maps.u, m),
          .shared_gain = shared,
          .network = maps.learned_start.layers.empty()
                         ? nullptr
                         : std::make_shared<const Network>(maps.learned_start)};
}

struct Cost {
  VariableUnits units;
  Elimination elimination;
  Factor factor;
};

Cost factor_cost(const Problem& problem, const Matrix& P, VariableUnits units) {
  Elimination elimination(problem, units.scale);
  std::optional<Factor> factor = definite_factor(P, elimination, units);
  if (!factor) factor = proximal_factor(P, elimination, units.scale);
  return {std::move(units), std::move(elimination), std::move(*factor)};
}

// A definite P is believed down to 1e-20 of its usual curvature. In a singular one, a curvature
// below 1e-14 of that is more likely the rounding error of a 0.
Cost first_cost(const Problem& problem, const Matrix& P) {
  VariableUnits units = variable_units(problem, 1e-10);
  Elimination elimination(problem, units.scale);
  std::optional<Factor> factor = definite_factor(P, elimination, units);
  if (!factor) return factor_cost(problem, P, variable_units(problem, 1e-7));
  return {std::move(units), std::move(elimination), std::move(*factor)};
}

// A small curvature that was taken for none may be true after all. Or else A may suggest other
// units for the variables that have none.
std::optional<Cost> second_cost(const Problem& problem, const Plan& first, const Matrix& P,
                                const VariableUnits& units) {
  const VariableUnits own{
      .scale = Vector(first.P_root.begin(), first.P_root.begin() + std::ssize(units.scale))};
  try {
    if (units.has_flat_variable && std::ranges::min(own.scale) > 0) {
      Cost cost = factor_cost(problem, P, own);
      if (cost.factor.proximal_weight == 0 || units.second_scale.empty()) return cost;
    }
    if (units.second_scale.empty()) return {};
    return factor_cost(problem, P,
                       {units.second_scale, {}, units.has_flat_variable, units.is_linear});
  } catch (const Error&) {
    return {};  // these units do not suit the problem, and the first ones do
  }
}

/// Sets the cost and the equalities.
void set_cost(Plan& plan, const Problem& problem, Matrix P, const Cost& cost) {
  const auto& [units, elimination, factored] = cost;
  plan.free = factored.L.rows();
  plan.P = PanelMatrix(P);
  plan.P_rows = padded_copy(P);
  plan.H = PanelMatrix(factored.H);
  if (outgrows_cache(plan.H)) plan.H_rows = padded_copy(factored.H);
  plan.condition = factored.condition;
  plan.singular = factored.proximal_weight > 0;
  plan.linear = plan.singular && units.is_linear;
  plan.x_scale = plan.x_unit = plan.P_root = padded_vector(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    plan.x_scale[j] = units.scale[j];
    plan.x_unit[j] = 1 / units.scale[j];
  }
  for (std::size_t j = 0; j < plan.n; ++j) {
    plan.P_extent.push_back(extent_of(P.row(j)));
    plan.P_root[j] = std::sqrt(std::abs(P(j, j)));
    plan.P_norm = std::max(plan.P_norm, plan.x_unit[j] * weighted_sum(P.row(j), plan.x_unit));
    plan.H_norm = std::max(plan.H_norm, weighted_sum(factored.H.row(j), plan.x_scale));
    plan.H_diagonal = std::max(plan.H_diagonal, factored.H(j, j));
    P(j, j) += factored.proximal_weight * plan.x_scale[j] * plan.x_scale[j];
  }
  const bool plain = plan.n <= largest_proof && !plan.singular && problem.equalities.empty() &&
                     plan.condition <= refinement_condition;
  plan.x0_error = plain ? x0_error(P, factored.H, units.scale) : infinity;
  plan.equalities = equality_maps(problem, elimination, P, factored.H);
}

void set_rows(Plan& plan, const Problem& problem, const Elimination& elimination, const Matrix& L) {
  const Matrix no_rows(0, plan.n);
  const Matrix& A = plan.m == 0 ? no_rows : problem.A;
  Matrix G = dense::divided_by_transpose(elimination.reduce_rows(A), L);
  for (const std::size_t row : problem.equalities) std::ranges::fill(G.row(row), 0);
  const Vector scale = scale_rows(G);
  plan.rows = row_data(problem, plan.x_unit, scale, G);
  if (gram_pays(plan)) plan.gram = padded_copy(dense::gram(G));
  plan.G = padded_copy(G);
  plan.R = padded_copy(elimination.expand(dense::divided_by(std::move(G), L)));
  plan.A = PanelMatrix(A);
  plan.A_rows = padded_copy(A);
  const std::span entries(A.data(), plan.m * plan.n);
  if (problem.equalities.size() >= 16 &&
      8 * std::ranges::count_if(entries, std::identity()) < std::ssize(entries)) {
    plan.A_sparse = PanelMatrix::sparse(A);
    plan.At_sparse = PanelMatrix::sparse(dense::transposed(A));
  }
  for (std::uint32_t i = 0; i < plan.m; ++i) {
    if (plan.rows.scale[i] == 0) plan.fixed_rows.push_back(i);
  }
}

std::shared_ptr<Plan> plan_with(const Problem& problem, Matrix P, Cost cost,
                                std::span<const std::int32_t> warm_source) {
  auto plan = std::make_shared<Plan>();
  plan->n = problem.P.rows();
  plan->m = problem.A.rows();
  set_cost(*plan, problem, std::move(P), cost);
  cost.factor.H = {};
  set_rows(*plan, problem, cost.elimination, cost.factor.L);
  if (plan->x0_error < infinity) plan->rows.recovery_error = recovery_errors(*plan);
  set_warm_start(plan->rows, plan->m, warm_source);
  return plan;
}

}  // namespace

std::shared_ptr<const Plan> make_plan(const Problem& problem,
                                      std::span<const std::int32_t> warm_source) {
  const FloatingPointMode mode;
  validate(problem);
  const Matrix P = symmetric(problem.P);
  Cost cost = first_cost(problem, P);
  const VariableUnits units = cost.units;
  const std::shared_ptr<Plan> plan = plan_with(problem, P, std::move(cost), warm_source);
  if (problem.parameters) plan->parameters = parameter_maps(*problem.parameters, plan->n, plan->m);
  if (plan->singular && plan->n <= largest_second_plan) {
    if (std::optional<Cost> second = second_cost(problem, *plan, P, units))
      plan->second = plan_with(problem, P, std::move(*second), {});
  }
  return plan;
}

std::size_t bytes(const Plan& plan) noexcept {
  return plan.P.bytes() + plan.P_rows.bytes() + plan.A.bytes() + plan.A_rows.bytes() +
         plan.H.bytes() + plan.H_rows.bytes() + plan.G.bytes() + plan.R.bytes() +
         plan.gram.bytes() + (plan.second ? bytes(*plan.second) : 0);
}

}  // namespace dfgm::qp
