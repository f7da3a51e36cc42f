#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "design/review/checks.hpp"
#include "mpc/linalg.hpp"
#include "mpc/modes.hpp"

namespace dfgm::design {
namespace {

using Pole = std::complex<double>;

bool is_on_circle(Pole pole) { return std::abs(std::abs(pole) - 1) <= circle_width; }

std::string stabilising_advice(const Evidence& evidence) {
  const Design& design = evidence.blueprint.design;
  if (evidence.spec.scenario.plant) {
    const Draws on_model({.design = evidence.spec.design}, 0);
    if (!is_unstable(linear_loop(evidence.blueprint, on_model.testbed()))) {
      return "The plant differs too much from the model, on which the loop is stable. Use a closer "
             "model, or try a larger weights.rate.";
    }
  }
  return fmt::format(
      "{} If no output with a weight shows this mode, add one.{}",
      design.weights.terminal != Terminal::none
          ? "Lengthen horizon.steps, or shorten the first of horizon.blocks."
          : "Set weights.terminal = \"lqr\", or lengthen horizon.steps.",
      design.reduce_to ? " A larger model.reduce_to or weights.rate may also help." : "");
}

Finding instability(const Evidence& evidence) {
  const Pole worst = evidence.loop.poles.front();
  return {"poles", Level::warning,
          fmt::format("The loop is unstable while no limit binds: the pole at {} doubles every "
                      "{:.3g} s.",
                      mpc::describe_mode(worst),
                      -evidence.blueprint.design.model.sample_time * std::numbers::ln2 *
                          time_constant_of(worst)),
          stabilising_advice(evidence)};
}

/// An input whose first move reaches no output within the horizon, as behind a long delay.
void find_idle_inputs(const mpc::Blueprint& blueprint, Findings& findings) {
  const Design& design = blueprint.design;
  if (design.weights.terminal != Terminal::none) return;
  const std::vector<std::string>& inputs = design.model.inputs.names;
  std::vector<std::string> idle;
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (view(blueprint.condensed.outputs).col(eigen_index(j)).isZero(0)) idle.push_back(inputs[j]);
  }
  if (idle.empty()) return;
  const bool all = idle.size() == inputs.size();
  findings.push_back(
      {"poles", all ? Level::warning : Level::note,
       fmt::format("No output responds to {} within the horizon{}.", fmt::join(idle, ", "),
                   all ? ", so the loop is open" : ""),
       "Make the horizon longer than the delay, or set weights.terminal = \"lqr\"."});
}

Finding neutral_poles(const Evidence& evidence, std::size_t count) {
  const Design& design = evidence.blueprint.design;
  const bool free_input = view(design.weights.input).diagonal().minCoeff() == 0;
  return {
      "poles", Level::note,
      fmt::format("{} on the unit circle, at {}{}: what moves there never comes back.",
                  count == 1 ? "A pole is" : fmt::format("{} poles are", count),
                  mpc::describe_mode(evidence.loop.poles.front()), count == 1 ? "" : " for one"),
      fmt::format("{}If a state that matters drifts, make it an output with a small weight.",
                  free_input ? "Inputs that the outputs do not pin down stay where they are "
                               "left: a small weights.input brings them back. "
                             : "")};
}

Findings stable_poles(const Evidence& evidence) {
  const double sample_time = evidence.blueprint.design.model.sample_time;
  std::vector<Pole> poles = evidence.loop.poles;
  Findings findings;
  if (const auto neutral = std::erase_if(poles, is_on_circle); neutral > 0) {
    findings.push_back(neutral_poles(evidence, neutral));
  }
  std::erase_if(poles, [](Pole pole) { return std::abs(pole) < 1e-3; });
  if (poles.empty()) {
    if (findings.empty())
      return {{"poles", Level::ok, "Every pole is at z = 0: dead-beat control."}};
    return findings;
  }
  findings.push_back(
      {"poles", Level::ok,
       fmt::format("{} stable while no limit binds. The slowest, {}, has a time constant of "
                   "{:.3g} s.",
                   findings.empty() ? "All poles are" : "The other poles are",
                   mpc::describe_mode(poles.front()),
                   sample_time * time_constant_of(poles.front()))});
  const Pole ringing = std::ranges::min(poles, {}, damping_of);
  if (damping_of(ringing) < 0.1) {
    findings.push_back(
        {"poles", Level::note,
         fmt::format("The pole at {} rings, with a damping ratio of {:.2g} and a period of "
                     "{:.3g} s.",
                     mpc::describe_mode(ringing), damping_of(ringing),
                     2 * std::numbers::pi * sample_time / std::abs(std::arg(ringing))),
         ringing.real() < 0 ? "The input alternates from step to step: raise weights.rate."
                            : "Weigh an output that shows this mode, or lengthen the horizon."});
  }
  return findings;
}

}  // namespace

Findings check_poles(const Evidence& evidence) {
  Findings findings =
      is_unstable(evidence.loop) ? Findings{instability(evidence)} : stable_poles(evidence);
  find_idle_inputs(evidence.blueprint, findings);
  return findings;
}

}  // namespace dfgm::design
