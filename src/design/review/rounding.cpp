#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "design/review/checks.hpp"
#include "solver/engine.hpp"

namespace dfgm::design {
namespace {

/// Enough that in most problems only rounding is left.
constexpr int ample_budget = 10'000;

double error_left(const Evidence& evidence, Precision precision) {
  const MoveError error_of = move_error(evidence.blueprint);
  solver::Engine engine(evidence.plan, {.backend = Backend::cpu,
                                        .precision = precision,
                                        .iterations = ample_budget,
                                        .warm_start = false});
  double worst = 0;
  for (const RecordedStep& sample : evidence.exact.samples) {
    engine.set_offsets(sample.l, sample.u);
    const double error = error_of(engine.solve(sample.theta).x, sample.x);
    worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
  }
  return worst;
}

Finding iteration_finding(const Evidence& evidence, Precision precision, double accuracy) {
  if (evidence.exact.samples.empty())
    return {"float32", Level::note, "Not measured, since no limit binds in the runs."};
  const double single = error_left(evidence, Precision::f32);
  const double twice = error_left(evidence, Precision::f64);
  const std::string text =
      fmt::format("After {} iterations the worst E is {:.1e} in float32 and {:.1e} in float64",
                  ample_budget, single, twice);
  if (single <= accuracy) return {"float32", Level::ok, text + "."};
  if (single < 3 * twice) {
    return {"float32", Level::note, text + ": slow convergence hides the rounding.",
            "See the conditioning of the limits."};
  }
  return {"float32", precision == Precision::f32 ? Level::warning : Level::note,
          fmt::format("{}: rounding alone exceeds {:g}.", text, accuracy),
          "Use float64, or bring the largest weights, soft ones included, nearer to the rest."};
}

/// A signal that reaches the controller as a float has lost its digits before any subtraction.
void find_coarse_signals(const Signals& signals, Findings& findings) {
  for (std::size_t i = 0; i < signals.scale.size(); ++i) {
    const double resolution =
        std::abs(signals.operating_point[i]) * std::numeric_limits<float>::epsilon();
    if (resolution < 1e-3 * signals.scale[i]) continue;
    findings.push_back(
        {"float32", Level::note,
         fmt::format("At its operating point of {:g}, float32 resolves {} only to "
                     "{:.2g}, against a scale of {:g}.",
                     signals.operating_point[i], signals.names[i], resolution, signals.scale[i]),
         "Keep this signal in float64 on its way to and from the controller."});
  }
}

}  // namespace

Findings check_rounding(const Evidence& evidence, Precision precision, double accuracy) {
  Findings findings{iteration_finding(evidence, precision, accuracy)};
  const Model& model = evidence.blueprint.design.model;
  for (const Signals* signals : {&model.inputs, &model.outputs, &model.disturbances}) {
    find_coarse_signals(*signals, findings);
  }
  return findings;
}

}  // namespace dfgm::design
