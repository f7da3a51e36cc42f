// The loop goes on in rounds, each as long as all before it. A state that settles or cycles then
// keeps its range, one that drifts doubles it, and one that grows exponentially squares its factor.
// Only such ratios are judged, so no unit matters.
#include "design/verdict/aftermath.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/loops/loops.hpp"
#include "design/loops/meter.hpp"
#include "design/loops/watched.hpp"
#include "design/review/linear_loop.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

constexpr std::size_t first_round = 64;
/// In all: before a drift counts as harmless, before one counts as endless, and for any growth.
constexpr double harmless_steps = 2048, endless_steps = 32'768, most_steps = 131'072;
/// A growing mode is followed for this many time constants: the first half takes it from the nudge
/// to any limit, and the second shows whether that holds it.
constexpr double time_constants = 64;
/// Those of an unstable plant in a stable loop: at a limit, and with no limit in sight.
constexpr double plant_time_constants = 16, free_time_constants = 4;
/// Of an input's size. It starts a mode that the run left at rest.
constexpr double nudge = 1e-9;
/// Factors on a range or a peak in one round. No polynomial drift reaches `explosive`.
constexpr double steady = 1.05, drifting = 1.5, quadratic = 4.5, explosive = 100;
/// Since the first round.
constexpr double boundless = 1e30;

struct Round {
  Vector range{};                ///< of each state, over this round and those before
  double error = 0, excess = 0;  ///< the peaks of √((y − r)'Q(y − r)) and of the violation
  double input_change = 0;       ///< the largest |Δu|, over the largest |u| so far
  bool at_limit = false, at_input_limit = false, at_plant_limit = false, overflows = false;
};

class CarriedOn {
 public:
  explicit CarriedOn(const AssessedRun& assessed)
      : draws_(assessed.draws),
        controller_({std::shared_ptr<void>(), &assessed.blueprint}, on_the_host(assessed.settings)),
        plant_(draws_.plant()),
        scenario_(draws_.start(plant_, assessed.run, assessed.blueprint.design.horizon)),
        loop_(controller_, plant_, scenario_),
        meter_(draws_),
        input_sizes_(draws_.testbed().inputs()),
        worst_(draws_.limits().size()) {
    for (std::size_t k = 0; k < scenario_.steps; ++k) {
      const auto move = loop_.move();
      run_error_ = std::max(run_error_, take(move));
      loop_.advance(move);
    }
    plant_.calm_down();
    scenario_.reference = plant_.series(reference_channel, 1);
    scenario_.disturbance = plant_.series(disturbance_channel, 1);
    loop_.look_ahead();
    least_ = most_ = copy_of(plant_.state());
  }

  [[nodiscard]] double run_error() const noexcept { return run_error_; }

  void push() {
    const Design& design = draws_.design();
    const Signals& inputs = design.model.inputs;
    Vector pushed = copy_of(loop_.move());
    for (std::size_t j = 0; j < pushed.size(); ++j) {
      const double moved = input_sizes_[j] * inputs.scale[j];
      const double size = moved > 0
                              ? moved
                              : limit_size(design.limits.input, j, inputs.operating_point[j], 0)
                                    .value_or(inputs.scale[j]);
      pushed[j] += nudge * size / std::sqrt(static_cast<double>(j + 1));  // no two alike
    }
    loop_.advance(pushed);
  }

  /// `first` is the first round, or empty.
  Round go_on(std::size_t steps, const Round& first) {
    Round round{.range = Vector(least_.size())};
    for (std::size_t k = 0; k < steps && !round.overflows; ++k) {
      const auto move = loop_.move();
      round.error = std::max(round.error, take(move));
      round.excess = std::max(round.excess, meter_.violation(plant_.state(), worst_));
      for (std::size_t j = 0; j < move.size(); ++j) {
        const double change = std::abs(meter_.signals().last(move.size())[j]);
        if (change > 0) round.input_change = std::max(round.input_change, change / input_sizes_[j]);
      }
      note_limits(round);
      loop_.advance(move);
      const auto x = plant_.state();
      for (std::size_t i = 0; i < x.size(); ++i) {
        least_[i] = std::min(least_[i], x[i]);
        most_[i] = std::max(most_[i], x[i]);
        // A state's last digits count as no motion.
        round.range[i] = most_[i] - least_[i] + 1e-10 * std::max(most_[i], -least_[i]);
        round.overflows |= !std::isfinite(x[i]) || (!first.range.empty() && first.range[i] > 0 &&
                                                    round.range[i] > boundless * first.range[i]);
      }
    }
    return round;
  }

 private:
  /// Returns √((y − r)'Q(y − r)).
  double take(std::span<const double> move) {
    meter_.take(plant_.y(), move);
    for (std::size_t j = 0; j < move.size(); ++j) {
      input_sizes_[j] =
          std::max(input_sizes_[j], std::abs(meter_.signals()[plant_.y().size() + j]));
    }
    double tracking = 0;
    double effort = 0;
    meter_.add_costs(plant_, tracking, effort);
    return std::sqrt(std::abs(tracking));
  }

  void note_limits(Round& round) const {
    const bool unsolved =
        controller_.last().status != Status::solved || controller_.last().fallback;
    round.at_limit |= unsolved;
    round.overflows |= controller_.last().status == Status::invalid_input;
    const auto multipliers = controller_.multipliers();
    for (std::size_t i = 0; i < multipliers.size(); ++i) {
      if (multipliers[i] == 0) continue;
      round.at_limit = true;
      const bool on_input = controller_.blueprint().condensed.rows[i].group < mpc::output_group;
      (on_input ? round.at_input_limit : round.at_plant_limit) = true;
    }
  }

  const Draws& draws_;
  mpc::Core controller_;
  sim::LinearPlant plant_;
  sim::Scenario scenario_;
  sim::ClosedLoop loop_;
  Meter meter_;
  Vector input_sizes_, worst_;
  Vector least_, most_;  // of x
  double run_error_ = 0;
};

bool widens(const Round& before, const Round& now, double factor) {
  for (std::size_t i = 0; i < now.range.size(); ++i) {
    if (now.range[i] > factor * before.range[i]) return true;
  }
  return false;
}

/// A state may drift, as a position does at a set speed, if nothing that matters follows it.
bool is_harmless(const Round& before, const Round& now) {
  return !widens(before, now, quadratic) && now.error <= before.error * (1 + 1e-6) &&
         now.excess <= std::max(before.excess * (1 + 1e-6), violation_tolerance) &&
         now.input_change <= 1e-7;
}

}  // namespace

Aftermath aftermath_of(const AssessedRun& assessed, Growth growth) {
  const qp::FloatingPointMode mode;
  const double radius = growth.loop > 0 ? growth.loop : growth.plant;
  const double time_constant = radius > 1 + circle_width ? 1 / std::log(radius) : 0;
  const double needed = time_constant * (growth.loop > 0 ? time_constants : plant_time_constants);
  CarriedOn loop(assessed);
  if (growth.loop > 0) loop.push();
  std::size_t steps = std::max(first_round, 2 * assessed.blueprint.design.horizon.steps);
  const Round first = loop.go_on(steps, {});
  Round before;
  Round now = first;
  bool stays = true;
  const auto outcome = [&](bool runs_away) {
    return Aftermath{runs_away, stays && now.at_limit, now.at_input_limit, now.at_plant_limit};
  };
  const auto reached = [&steps](double count) { return static_cast<double>(steps) >= count; };
  while (!now.overflows && !reached(std::clamp(needed, endless_steps, most_steps))) {
    // An unstable plant may still creep to a limit, along a slow mode of its loop.
    const bool is_safe =
        time_constant == 0 || (reached(free_time_constants * time_constant) &&
                               !before.range.empty() && !widens(before, now, steady));
    if (!now.at_limit && growth.loop == 0 && is_safe) return {};
    before = std::exchange(now, loop.go_on(steps, first));
    stays &= now.at_limit || 2 * steps < assessed.draws.steps();
    steps *= 2;
    const bool is_calm =
        !widens(before, now, steady) || (reached(harmless_steps) && is_harmless(before, now));
    if (!now.overflows && reached(needed) && is_calm) return outcome(false);
  }
  if (now.overflows) return {.runs_away = true};
  if (before.range.empty() || (!now.at_limit && growth.loop == 0)) return {};
  const bool drifts = growth.plant > 1 - circle_width / 10 &&
                      (now.error > drifting * std::max(before.error, 1e-6 * loop.run_error()) ||
                       now.excess > drifting * std::max(before.excess, violation_tolerance));
  const bool too_slow_to_tell = growth.loop > 0 && !reached(needed);
  return outcome(drifts || too_slow_to_tell || widens(before, now, explosive));
}

}  // namespace dfgm::design
