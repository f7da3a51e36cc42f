#include "design/verdict/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "design/loops/watched.hpp"
#include "design/verdict/excess.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "mpc/modes.hpp"
#include "report/report.hpp"

namespace dfgm::design {
namespace {

using sim::Judgement;
using sim::Verdict;

/// An excursion after which a limit holds nothing that matters: it stood for infinity.
constexpr double beyond_all_limits = 1e6;

/// Whether the controller was anything but linear in the last 1/`part` of the run, or the last
/// horizon of it.
bool ends_at_limit(const JudgedRun& judged, const sim::Trace& trace, std::size_t part) {
  const std::size_t steps = trace.steps.size();
  const std::size_t last = std::max(steps / part, judged.blueprint.design.horizon.steps);
  for (std::size_t k = steps - std::min(last, steps); k < steps; ++k) {
    const Step& step = trace.steps[k];
    if (!trace.active_rows[k].empty() || step.status != Status::solved || step.fallback)
      return true;
  }
  return false;
}

// A limit counts if the run shows it at work. One on the plant's signals counts even before it is
// reached, if it needs no saturation or the mode is the plant's own. Other growth that would end in
// saturation some day is what `unstable` warns of.
bool is_held(const JudgedRun& judged, const sim::Trace& trace, const DrawnPoles& poles, Pole pole) {
  const bool at_limit = ends_at_limit(judged, trace, 2);
  const bool limits_plant =
      std::ranges::any_of(judged.blueprint.condensed.rows,
                          [](const mpc::Row& row) { return row.group >= mpc::output_group; });
  if (poles.beyond_reach() || !(at_limit || limits_plant)) return false;
  const Aftermath after = aftermath_of(judged, {poles.plant_radius(), std::abs(pole)});
  const bool is_own = std::abs(pole) <= poles.plant_radius() + circle_width / 10;
  return !after.runs_away && ((at_limit && after.stays_at_limit) ||
                              (after.at_plant_limit && (is_own || !after.at_input_limit)));
}

std::string growth_in_words(const JudgedRun& judged, Pole pole) {
  return fmt::format(
      "a pole at {}, which doubles every {:.3g} s", mpc::describe_mode(pole),
      judged.blueprint.design.model.sample_time * std::numbers::ln2 / std::log(std::abs(pole)));
}

Judgement by_limits(const JudgedRun& judged, const sim::Trace& trace) {
  const Design& design = judged.draws.design();
  const std::vector<Excess> excesses = excesses_of(judged.draws, trace);
  if (excesses.empty()) {
    const std::vector<std::string> unwatched = unwatched_limits(judged.draws);
    return {Verdict::ok, unwatched.empty()
                             ? "The plant is under control, and passed no limit."
                             : fmt::format("The plant is under control, and passed no limit that "
                                           "is watched. Not watched: {}.",
                                           fmt::join(unwatched, ", "))};
  }
  const Excess& worst = excesses.front();
  const WatchedLimit& limit = judged.draws.limits()[worst.row];
  const std::string unit = unit_of(design.model, limit);
  std::string reason = fmt::format("The limit on {} is passed by {:.3g}{}{} at step {}.",
                                   report::signal_name(design, limit.group, limit.signal),
                                   worst.amount, unit.empty() ? "" : " ", unit, worst.step);
  if (excesses.size() > 1) reason += fmt::format(" In all, {} limits are passed.", excesses.size());
  return {Verdict::violated, reason};
}

}  // namespace

// While no limit binds, a stable loop's signals are as large as they are asked to be. An unstable
// plant, though, can be past saving before its inputs saturate.
bool may_run_away(const JudgedRun& judged, const sim::Trace& trace, const DrawnPoles& poles) {
  return (poles.plant_radius() > 1 + circle_width && !judged.blueprint.condensed.rows.empty()) ||
         ends_at_limit(judged, trace, 4);
}

Judgement judge(const JudgedRun& judged, const sim::Trace& trace, const DrawnPoles& poles,
                std::optional<Pole> pole) {
  const double excursion = excursion_of(judged.draws, trace);
  Judgement gone{Verdict::diverged, "The signals left all bounds of the problem's own sizes."};
  // A controller takes no measurement that is past all numbers, and the plant may then come to
  // rest.
  const bool blind = std::ranges::count(trace.steps, Status::invalid_input, &Step::status) > 0;
  if (std::isinf(excursion) || (blind && excursion > runaway)) return gone;
  if (!pole) {
    if (!may_run_away(judged, trace, poles) ||
        !aftermath_of(judged, {poles.plant_radius()}).runs_away) {
      return by_limits(judged, trace);
    }
    if (excursion <= runaway) {
      gone.reason = "The plant is running away: if the run goes on, its signals leave all bounds.";
    }
    gone.reason +=
        " The loop is stable without limits, but within them it does not hold the plant.";
    return gone;
  }
  const std::string growth = growth_in_words(judged, *pole);
  if (excursion <= beyond_all_limits && is_held(judged, trace, poles, *pole)) {
    Judgement held = by_limits(judged, trace);
    held.reason += fmt::format(" Only a limit holds the loop: without limits it has {}.", growth);
    held.held = true;
    return held;
  }
  const std::string cause = fmt::format("The loop has {}, and no limit holds it.", growth);
  if (excursion <= runaway) return {Verdict::unstable, cause};
  gone.reason += " " + cause;
  return gone;
}

Judgement judge(const JudgedRun& judged, const sim::Trace& trace) {
  const DrawnPoles poles(judged.blueprint, judged.draws.testbed());
  return judge(judged, trace, poles, poles.growing(judged.draws.draw(judged.run)));
}

Draws undrawn(const Design& design, const sim::Scenario& scenario) {
  return {{design, scenario, sim::Variation{}}, scenario.seed};
}

Judgement judge_simulation(const mpc::Core& controller, const sim::Scenario& scenario,
                           const sim::Trace& trace) {
  const Draws draws = undrawn(controller.design(), scenario);
  return judge({draws, 0, controller.blueprint(), controller.settings()}, trace);
}

}  // namespace dfgm::design
