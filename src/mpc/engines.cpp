#include "mpc/engines.hpp"

#include <algorithm>

#include "mpc/bounds.hpp"
#include "mpc/field_error.hpp"
#include "qp/validate.hpp"

namespace dfgm::mpc {
namespace {

/// The backup's quadratic weight on a hard row, relative to the curvature of the cost across it.
constexpr double backup_stiffness = 1e4;

std::shared_ptr<const qp::Plan> softened(const Condensed& condensed, const qp::Plan& plan) {
  Vector weights(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (condensed.rows[i].group < output_group || qp::is_soft(condensed.problem, i)) continue;
    const double e = plan.rows.scale[i];
    weights[i] = e > 0 ? backup_stiffness * e * e : 1;
  }
  return qp::softened(plan, weights);
}

}  // namespace

bool is_always_feasible(const Condensed& condensed) noexcept {
  for (std::size_t i = 0; i < condensed.rows.size(); ++i) {
    if (condensed.rows[i].group >= output_group && !qp::is_soft(condensed.problem, i)) return false;
  }
  return true;
}

std::shared_ptr<const qp::Plan> plan_of(const Condensed& condensed) {
  try {
    return qp::make_plan(condensed.problem, condensed.warm_source);
  } catch (const Error& error) {
    throw FieldError("weights", std::string("give a QP that cannot be set up: ") + error.what());
  }
}

qp::Network network_of(const Condensed& condensed, LearnedStart start) {
  const Problem& problem = condensed.problem;
  const std::size_t count = qp::parameter_count(*problem.parameters);
  // A network may leave out the shifts of the target, which follow from the rest of θ.
  Matrix& gain = start.layers.front().gain;
  if (gain.cols() == condensed.layout.target_shifts - condensed.layout.estimate) {
    Matrix wider(gain.rows(), count);
    for (std::size_t i = 0; i < gain.rows(); ++i)
      std::ranges::copy(gain.row(i), wider.row(i).begin());
    gain = std::move(wider);
  }
  try {
    qp::validate(start, count, problem.A.rows());
  } catch (const Error& error) {
    const std::string message = error.what();  // the key, a space and the complaint
    const std::size_t space = message.find(' ');
    throw FieldError(message.substr(0, space), message.substr(space + 1));
  }
  return qp::Network(start);
}

const Plans& plans_of(const Blueprint& blueprint) {
  Plans& plans = *blueprint.plans;
  const Condensed& condensed = blueprint.condensed;
  const std::lock_guard lock(plans.mutex);
  if (plans.softened) return plans;
  plans.own = plan_of(condensed);
  plans.softened = is_always_feasible(condensed) ? plans.own : softened(condensed, *plans.own);
  return plans;
}

}  // namespace dfgm::mpc
