#include "mpc/engines.hpp"

#include <algorithm>

#include "mpc/bounds.hpp"
#include "mpc/field_error.hpp"
#include "qp/validate.hpp"

namespace dfgm::mpc {
namespace {

/// The backup's quadratic weight on a hard row, relative to the curvature of the cost across it.
constexpr double backup_stiffness = 1e4;

std::shared_ptr<const qp::Plan> plan_of(const Problem& problem, const Condensed& condensed) {
  try {
    return qp::make_plan(problem, condensed.warm_source);
  } catch (const Error& error) {
    throw FieldError("weights", std::string("give a QP that cannot be set up: ") + error.what());
  }
}

Problem with_start(const Condensed& condensed, LearnedStart start) {
  Problem problem = condensed.problem;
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
  problem.parameters->learned_start = std::move(start);
  return problem;
}

}  // namespace

bool is_always_feasible(const Condensed& condensed) noexcept {
  for (std::size_t i = 0; i < condensed.rows.size(); ++i) {
    if (condensed.rows[i].group >= output_group && !qp::is_soft(condensed.problem, i)) return false;
  }
  return true;
}

solver::Engine make_engine(const Condensed& condensed, const Settings& settings,
                           std::unique_ptr<qp::BackendInterface> backend,
                           const LearnedStart& learned_start) {
  std::shared_ptr<const qp::Plan> plan =
      learned_start.layers.empty() ? plan_of(condensed.problem, condensed)
                                   : plan_of(with_start(condensed, learned_start), condensed);
  if (backend) return {std::move(plan), settings, std::move(backend)};
  return {std::move(plan), settings};
}

std::unique_ptr<solver::Engine> make_backup(const Condensed& condensed,
                                            const solver::Engine& engine, bool engine_can_fail) {
  Problem softened = condensed.problem;
  for (std::size_t i = 0; i < condensed.rows.size(); ++i) {
    if (condensed.rows[i].group < output_group || qp::is_soft(softened, i)) continue;
    const double e = engine.plan().rows.scale[i];
    softened.soft_quadratic[i] = e > 0 ? backup_stiffness * e * e : 1;
  }
  const bool softens = softened.soft_quadratic != condensed.problem.soft_quadratic;
  if (!engine_can_fail && !softens) return {};
  Settings settings = engine.settings();
  settings.backend = Backend::cpu;
  settings.device.reset();
  settings.kernel = Kernel::automatic;
  settings.resident = false;
  return std::make_unique<solver::Engine>(plan_of(softened, condensed), settings);
}

}  // namespace dfgm::mpc
