#include "design/verdict/plasma.hpp"

#include <fmt/core.h>

#include "design/verdict/assess.hpp"
#include "mpc/complete.hpp"
#include "mpc/sampling.hpp"

namespace dfgm::design {
namespace {

/// Empty if the plasma is not lost.
std::string loss_of(const tokamak::Run& run) {
  std::string reason;
  if (!(run.narrowest_gap > 0)) {
    reason = fmt::format("The plasma touches the wall at t = {:.3g} s. ", run.contact_time);
  }
  if (!(run.peak_vs_current <= run.max_vs_current)) {
    reason += fmt::format("The vertical circuit carries {:.4g} kA, past its limit of {:.4g} kA. ",
                          run.peak_vs_current / 1e3, run.max_vs_current / 1e3);
  }
  return reason.empty() ? reason
                        : reason + "From then on, the linear plant's signals mean nothing.";
}

/// For a plant with no delays, measured disturbances or offset.
Model in_discrete_time(Model plant) {
  const mpc::Sampled sampled = mpc::sample(mpc::completed(plant, "plant"));
  plant.A = to_matrix(sampled.A);
  plant.B = to_matrix(sampled.B);
  plant.continuous = false;
  return plant;
}

}  // namespace

sim::Assessment PlasmaAssessor::assess(const tokamak::Case& chosen, const tokamak::Run& run) {
  if (std::string loss = loss_of(run); !loss.empty()) return {sim::Verdict::lost, std::move(loss)};
  const auto draws_on = [&](sim::Scenario scenario, const Model& plant) {
    scenario.plant = plant;
    return undrawn(run.blueprint->design, scenario);
  };
  const bool is_first = !loops_.contains(chosen.equilibrium);
  if (is_first) {
    const sim::Scenario scenario = study_.exported(chosen).scenario;
    const Model plant = in_discrete_time(*scenario.plant);
    const Draws draws = draws_on(scenario, plant);
    loops_.emplace(chosen.equilibrium, Loop{plant, draws, {*run.blueprint, draws.testbed()}});
  }
  const Loop& loop = loops_.at(chosen.equilibrium);
  const std::optional<Pole> pole = loop.poles.growing(loop.draws.draw(0));
  const AssessedRun alike{loop.draws, 0, *run.blueprint, run.settings};
  if (is_first || !(pole || may_run_away(alike, free_steps_of(run.trace), loop.poles)))
    return design::assess(alike, run.trace, loop.poles, pole);
  const Draws own = draws_on(study_.exported(chosen).scenario, loop.plant);
  return design::assess({own, 0, *run.blueprint, run.settings}, run.trace, loop.poles, pole);
}

}  // namespace dfgm::design
