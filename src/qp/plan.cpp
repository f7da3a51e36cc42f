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
#include "qp/scaling.hpp"
#include "qp/simd.hpp"
#include "qp/stationarity_proof.hpp"
#include "qp/validate.hpp"

namespace dfgm::qp {
namespace {

using dense::Padded, dense::whole;

/// Past this many variables, a proof of stationarity would add too much to set-up.
constexpr std::size_t largest_proof = 600;
/// Likewise a second plan.
constexpr std::size_t largest_second_plan = 600;
/// Past this many, a second copy of H would add much to the memory and save a solve little.
constexpr std::size_t largest_second_H = 1000;

/// A product with k rows of GG' costs km, and through G, mn. Past these sizes the gain is small and
/// the memory large. Not I − GG': a diagonal of nearly 1 would lose digits in float32.
bool gram_pays(const Plan& plan) {
  return plan.m <= rows_with_gram || (plan.m <= 3000 && plan.m <= 6 * plan.free);
}

Extent extent_of(dense::Columns used) {
  return {static_cast<std::uint32_t>(used.first / padded(1) * padded(1)),
          static_cast<std::uint32_t>(used.end)};
}

void set_soft_row(RowData& rows, std::size_t i, double w, double W) {
  rows.bounded_variable[i] = -1;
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

RowData row_data(const Problem& problem, const Plan& plan, Aligned<double> scale) {
  const std::size_t m = plan.m;
  RowData rows;
  rows.scale = std::move(scale);
  rows.norm = rows.soft_quadratic = rows.cap_offset = rows.residual_weight = rows.even_norm =
      rows.length2 = rows.inverse_length = padded_vector(m);
  rows.soft_linear = rows.kink = rows.compliance = padded_vector(m, infinity);
  rows.cap_slope = padded_vector(m, 1.0);
  rows.extent.resize(m);
  rows.bounded_variable.resize(m);
  Vector even(plan.n);
  for (std::size_t i = 0; i < m; ++i) {
    const auto [first, end] = dense::columns_in_use(whole(problem.A), i, 1);
    const std::span<const double> entries = problem.A.row(i).subspan(first, end - first);
    std::ranges::transform(entries, std::span(plan.x_unit).subspan(first), even.begin(),
                           std::multiplies());
    rows.norm[i] = two_norm(entries);
    rows.even_norm[i] = two_norm(std::span(even).first(entries.size()));
    rows.extent[i] = extent_of({first, end});
    rows.bounded_variable[i] = entries.size() == 1 ? static_cast<std::int32_t>(first) : -1;
    if (rows.scale[i] > 0) {
      rows.residual_weight[i] = 1 / (rows.scale[i] * rows.norm[i]);
      rows.length2[i] = simd::dot(plan.G.row(i), plan.G.row(i), plan.free);
      rows.inverse_length[i] = 1 / std::sqrt(rows.length2[i]);
    }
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
Equalities equality_maps(const Problem& problem, const Elimination& elimination, const Padded& P,
                         const Padded& H) {
  Equalities equalities;
  equalities.declared.assign(problem.equalities.begin(), problem.equalities.end());
  equalities.basis = elimination.basis();
  if (equalities.basis.empty()) return equalities;
  const dense::ConstBlock inverse = whole(elimination.pseudo_inverse()).transposed();
  const Padded slopes = dense::padded_product(inverse, whole(P));
  Padded& columns = equalities.particular_columns = dense::padded_copy(inverse);
  dense::add_product(whole(columns), -1, whole(slopes), whole(H));
  equalities.particular = PanelMatrix(whole(columns).transposed());
  equalities.multipliers = PanelMatrix(inverse);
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
          .shared_gain = shared};
}

struct Cost {
  VariableUnits units;
  Elimination elimination;
  Factor factor;
};

Cost factor_cost(const Problem& problem, const Padded& P, VariableUnits units) {
  Elimination elimination(problem, units.scale);
  std::optional<Factor> factor = definite_factor(P, elimination, units);
  if (!factor) factor = proximal_factor(P, elimination, units.scale);
  return {std::move(units), std::move(elimination), std::move(*factor)};
}

// A definite P is believed down to 1e-20 of its usual curvature. In a singular one, a curvature
// below 1e-14 of that is more likely the rounding error of a 0.
Cost first_cost(const Problem& problem, const Padded& P) {
  VariableUnits units = variable_units(problem, 1e-10);
  Elimination elimination(problem, units.scale);
  std::optional<Factor> factor = definite_factor(P, elimination, units);
  if (!factor) return factor_cost(problem, P, variable_units(problem, 1e-7));
  return {std::move(units), std::move(elimination), std::move(*factor)};
}

// A small curvature that was taken for none may be true after all. Or else A may suggest other
// units for the variables that have none.
std::optional<Cost> second_cost(const Problem& problem, const Plan& first, const Padded& P,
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
void set_cost(Plan& plan, const Problem& problem, const Padded& P, const Cost& cost) {
  const auto& [units, elimination, factored] = cost;
  const Padded& H = factored.H;
  plan.free = factored.V.rows();
  plan.P = PanelMatrix(whole(P).transposed());  // a panel's columns are then read as rows
  plan.P_rows = P;
  plan.H = PanelMatrix(whole(H).transposed());
  if (outgrows_cache(plan.H) && plan.n <= largest_second_H) plan.H_rows = H;
  plan.condition = factored.condition;
  plan.singular = factored.proximal_weight > 0;
  plan.linear = plan.singular && units.is_linear;
  plan.x_scale = plan.x_unit = plan.P_root = padded_vector(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    plan.x_scale[j] = units.scale[j];
    plan.x_unit[j] = 1 / units.scale[j];
  }
  Padded raised = P;
  plan.P_extent.resize(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    plan.P_extent[j] = extent_of(dense::columns_in_use(whole(P), j, 1));
    plan.P_root[j] = std::sqrt(std::abs(P(j, j)));
    plan.P_norm =
        std::max(plan.P_norm, plan.x_unit[j] * simd::terms(P.row(j), plan.x_unit.data(), plan.n));
    plan.H_norm = std::max(plan.H_norm, simd::terms(H.row(j), plan.x_scale.data(), plan.n));
    plan.H_diagonal = std::max(plan.H_diagonal, H(j, j));
    if (plan.singular) raised(j, j) += factored.proximal_weight * plan.x_scale[j] * plan.x_scale[j];
  }
  const bool plain = plan.n <= largest_proof && !plan.singular && problem.equalities.empty() &&
                     plan.condition <= refinement_condition;
  plan.x0_error = plain ? x0_error(plan, H) : infinity;
  plan.equalities = equality_maps(problem, elimination, raised, H);
}

void set_rows(Plan& plan, const Problem& problem, const Cost& cost) {
  const dense::ConstBlock A{problem.A.data(), plan.m, plan.n, plan.n};
  plan.A = PanelMatrix(A);
  plan.A_rows = dense::padded_copy(A);
  {
    const Padded reduced = cost.elimination.reduce_rows(plan.A_rows);
    plan.G = dense::padded_product(whole(reduced), whole(cost.factor.V));
  }
  for (const std::size_t row : problem.equalities) std::fill_n(plan.G.row(row), plan.free, 0);
  plan.rows = row_data(problem, plan, scale_rows(plan.G, gram_pays(plan) ? &plan.gram : nullptr));
  plan.R = dense::padded_product(whole(plan.G), whole(cost.factor.W).transposed());
  const std::span entries(A.data, plan.m * plan.n);
  if (problem.equalities.size() >= 16 &&
      8 * std::ranges::count_if(entries, std::identity()) < std::ssize(entries)) {
    plan.A_sparse = PanelMatrix::sparse(A);
    plan.At_sparse = PanelMatrix::sparse(A.transposed());
  }
  for (std::uint32_t i = 0; i < plan.m; ++i) {
    if (plan.rows.scale[i] == 0) plan.fixed_rows.push_back(i);
  }
}

std::shared_ptr<Plan> plan_with(const Problem& problem, const Padded& P, const Cost& cost,
                                std::span<const std::int32_t> warm_source) {
  auto plan = std::make_shared<Plan>();
  plan->n = problem.P.rows();
  plan->m = problem.A.rows();
  set_cost(*plan, problem, P, cost);
  set_rows(*plan, problem, cost);
  if (plan->x0_error < infinity) plan->rows.recovery_error = recovery_errors(*plan);
  set_warm_start(plan->rows, plan->m, warm_source);
  return plan;
}

}  // namespace

std::shared_ptr<const Plan> make_plan(const Problem& problem,
                                      std::span<const std::int32_t> warm_source) {
  const FloatingPointMode mode;
  validate(problem);
  const Padded P = symmetric(problem.P);
  const Cost cost = first_cost(problem, P);
  const std::shared_ptr<Plan> plan = plan_with(problem, P, cost, warm_source);
  if (problem.parameters) plan->parameters = parameter_maps(*problem.parameters, plan->n, plan->m);
  if (plan->singular && plan->n <= largest_second_plan) {
    if (const std::optional<Cost> second = second_cost(problem, *plan, P, cost.units))
      plan->second = plan_with(problem, P, *second, {});
  }
  return plan;
}

std::shared_ptr<const Plan> softened(const Plan& plan, std::span<const double> weights) {
  const auto copy = std::make_shared<Plan>(plan);
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (weights[i] > 0) set_soft_row(copy->rows, i, 0, weights[i]);
  }
  if (plan.second) copy->second = softened(*plan.second, weights);
  return copy;
}

std::size_t bytes(const Plan& plan) noexcept {
  return plan.P.bytes() + plan.P_rows.bytes() + plan.A.bytes() + plan.A_rows.bytes() +
         plan.H.bytes() + plan.H_rows.bytes() + plan.G.bytes() + plan.R.bytes() +
         plan.gram.bytes() + (plan.second ? bytes(*plan.second) : 0);
}

}  // namespace dfgm::qp
