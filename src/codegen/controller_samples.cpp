// The samples of a controller's self-test: its closed loop, then a few probes.
#include <algorithm>
#include <array>
#include <cmath>

#include "codegen/self_test.hpp"
#include "mpc/core.hpp"
#include "mpc/units.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"
#include "sim/scenario.hpp"

namespace dfgm::codegen {
namespace {

constexpr std::size_t least_steps = 20;
/// A loop whose outputs pass this many scales has run away, and its steps say nothing of the code.
constexpr double runaway = 1e6;

struct Recording {
  std::vector<Vector> measurements, references, disturbances, moves;
  std::vector<std::int32_t> fallbacks, shortenings, relaxations;
};

/// The operating point, plus so many scales with alternating signs.
Vector displaced(const Signals& signals, double scales, std::size_t steps) {
  Vector values;
  for (std::size_t k = 0; k < steps; ++k) {
    for (std::size_t i = 0; i < signals.scale.size(); ++i) {
      values.push_back(mpc::unscaled(signals, i, i % 2 == 0 ? scales : -scales));
    }
  }
  return values;
}

sim::Scenario reference_steps(const Model& model) {
  sim::Scenario scenario{.steps = 2 * least_steps};
  scenario.reference = Matrix(scenario.steps, model.C.rows());
  for (std::size_t k = 0; k < scenario.steps; ++k) {
    std::ranges::copy(displaced(model.outputs, k < least_steps ? 1 : -1, 1),
                      scenario.reference.row(k).begin());
  }
  return scenario;
}

bool has_run_away(const Signals& outputs, std::span<const double> y) {
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (!(std::abs(mpc::scaled(outputs, i, y[i])) < runaway)) return true;
  }
  return false;
}

void record_step(mpc::Core& core, Vector measurement, Vector reference, Vector disturbance,
                 Recording& recording, Verdicts& verdicts) {
  const auto move = core.step(measurement, reference, {.disturbance = disturbance});
  recording.measurements.push_back(std::move(measurement));
  recording.references.push_back(std::move(reference));
  recording.disturbances.push_back(std::move(disturbance));
  recording.moves.emplace_back(move.begin(), move.end());
  recording.fallbacks.push_back(core.last().fallback ? 1 : 0);
  recording.shortenings.push_back(core.is_shortened() ? 1 : 0);
  recording.relaxations.push_back(core.last().rate_relaxed ? 1 : 0);
  verdicts.add(core.last().status);
}

Recording record(mpc::Core& core, const sim::Scenario& scenario, Verdicts& verdicts) {
  const Model& model = core.design().model;
  const mpc::Layout& layout = core.blueprint().condensed.layout;
  const std::size_t width = core.theta().size() + model.A.rows();
  const std::size_t steps = std::clamp<std::size_t>(
      scenario.steps, 1, std::max(most_recorded_numbers / width, least_steps));
  const std::unique_ptr<sim::Plant> plant = sim::make_plant(core.design(), scenario);
  Recording recording;
  sim::ClosedLoop loop(core, *plant, scenario);
  for (std::size_t k = 0; k < steps; ++k) {
    if (has_run_away(model.outputs, plant->outputs()) && k > 0) break;
    record_step(core, copy_of(plant->measurement()), loop.references(), loop.disturbances(),
                recording, verdicts);
    loop.advance(recording.moves.back());
  }
  // Even after a quiet scenario, these move every input, reach the limits and lose a measurement.
  for (const double scales : std::array{1.0, -10.0, 0.0}) {
    Vector measurement = recording.measurements.back();
    if (scales == 0) measurement.front() = qp::not_a_number;
    record_step(core, measurement, displaced(model.outputs, scales, layout.reference_steps),
                displaced(model.disturbances, scales / 10, layout.disturbance_steps), recording,
                verdicts);
  }
  return recording;
}

/// Each input's largest distance from its operating point, but no less than a hundredth of any
/// other's in their scales.
Vector move_sizes(const Signals& inputs, const std::vector<Vector>& moves) {
  Vector sizes(inputs.scale.size());
  for (const Vector& move : moves) {
    for (std::size_t j = 0; j < sizes.size(); ++j) {
      sizes[j] = std::max(sizes[j], std::abs(mpc::scaled(inputs, j, move[j])));
    }
  }
  const double largest = std::ranges::max(sizes);
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    sizes[j] = inputs.scale[j] * (largest > 0 ? std::max(sizes[j], largest / 100) : 1);
  }
  return sizes;
}

void measure_spread(mpc::Core& core, const Recording& recording, const Vector& sizes,
                    Verdicts& verdicts) {
  std::span<const double> applied;
  for (std::size_t k = 0; k < recording.moves.size(); ++k) {
    const auto move = core.step(recording.measurements[k], recording.references[k],
                                {applied, recording.disturbances[k]});
    applied = recording.moves[k];
    for (std::size_t j = 0; j < move.size(); ++j) {
      verdicts.add_spread(std::abs(move[j] - applied[j]) / sizes[j]);
    }
  }
}

}  // namespace

void add_controller_samples(const std::shared_ptr<const mpc::Blueprint>& blueprint,
                            const std::optional<sim::Scenario>& given, const Settings& settings,
                            Tables& data, Code& code) {
  const Model& model = blueprint->design.model;
  const sim::Scenario scenario = given && given->steps > 0 ? *given : reference_steps(model);
  sim::check_scenario(blueprint->design, scenario);
  Verdicts verdicts(settings);
  mpc::Core core(blueprint, verdicts.library_settings(settings.precision));
  const Recording recording = record(core, scenario, verdicts);
  const Vector sizes = move_sizes(model.inputs, recording.moves);
  if (settings.precision == Precision::f32) {
    mpc::Core other(blueprint, verdicts.library_settings(Precision::f64));
    other.reset(scenario.initial_input, scenario.initial_estimate);
    measure_spread(other, recording, sizes, verdicts);
  }

  const auto or_else = [](const Vector& values, const Vector& absent) {
    return values.empty() ? absent : values;
  };
  verdicts.write(data, code);
  data.doubles("initial_input", or_else(scenario.initial_input, model.inputs.operating_point));
  data.doubles("initial_estimate", or_else(scenario.initial_estimate, model.state_operating_point));
  data.grid("measurements", recording.measurements);
  data.grid("references", recording.references);
  data.grid("disturbances", recording.disturbances);
  data.grid("moves", recording.moves);
  data.doubles("move_sizes", sizes);
  data.integers("fallbacks", recording.fallbacks);
  data.integers("shortenings", recording.shortenings);
  data.integers("relaxations", recording.relaxations);
}

}  // namespace dfgm::codegen
