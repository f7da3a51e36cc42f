// What would become of a run if it went on. A run can be too short to show that: a plant that its
// inputs can no longer hold may have moved little, and one that a limit will hold may not be there.
// The loop goes on in rounds, each as long as all before it. A state that settles or cycles then
// keeps its range, one that drifts doubles it, and one that grows exponentially squares its factor.
// Only such ratios are judged, so no unit matters.
#include <algorithm>
#include <cmath>
#include <utility>

#include "design/loops/meter.hpp"
#include "design/loops/watched.hpp"
#include "design/vectors.hpp"
#include "design/verdict/assess.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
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
/// A row of the QP is at rest if, in so many steps, it covers only this share of its way to a
/// bound. No mode that counts as decaying would then take it there.
constexpr std::size_t resting_steps = 16;
constexpr double resting_share = circle_width;
/// Since the first round.
constexpr double boundless = 1e30;

struct Round {
  Vector range{};  ///< of each state, over this round and those before
  /// The peaks of each output's weighted error |Q(y − r)|ᵢ/√Qᵢᵢ, and of each limit's violation.
  /// Kept apart, so that a large offset of one hides no drift of another.
  Vector errors{}, excesses{};
  double input_change = 0;  ///< the largest |Δu|, over the largest |u| so far
  bool at_limit = false, at_input_limit = false, at_plant_limit = false, overflows = false;
  bool rests = false;  ///< it ended early, as no limit binds or comes nearer
};

/// The peaks of a run. Zeros only make the tests of a drift stricter.
struct Peaks {
  Vector inputs;     ///< of |u|
  double error = 0;  ///< of √((y − r)'Q(y − r))

  /// Returns the step's error.
  double take(const LiveRun& run, std::span<const double> move) {
    run.meter.take(run.plant.y(), move);
    for (std::size_t j = 0; j < move.size(); ++j) {
      inputs[j] = std::max(inputs[j], std::abs(run.meter.signals()[run.plant.y().size() + j]));
    }
    double tracking = 0;
    double effort = 0;
    run.meter.add_costs(run.plant, tracking, effort);
    return std::sqrt(std::abs(tracking));
  }
};

class CarriedOn {
 public:
  CarriedOn(const Draws& draws, const LiveRun& run, Peaks peaks)
      : draws_(draws), run_(run), peaks_(std::move(peaks)) {
    run.plant.calm_down();
    run.scenario.reference = run.plant.series(reference_channel, 1);
    run.scenario.disturbance = run.plant.series(disturbance_channel, 1);
    run.loop.look_ahead();
    least_ = most_ = copy_of(run.plant.state());
  }

  /// A run that is undecided after `patience` steps counts as running away.
  Aftermath follow(Growth growth, std::size_t patience);

 private:
  void push() {
    const Design& design = draws_.design();
    const Signals& inputs = design.model.inputs;
    Vector pushed = copy_of(run_.loop.move());
    for (std::size_t j = 0; j < pushed.size(); ++j) {
      const double moved = peaks_.inputs[j] * inputs.scale[j];
      const double size = moved > 0
                              ? moved
                              : limit_size(design.limits.input, j, inputs.operating_point[j], 0)
                                    .value_or(inputs.scale[j]);
      pushed[j] += nudge * size / std::sqrt(static_cast<double>(j + 1));  // no two alike
    }
    run_.loop.advance(pushed);
  }

  /// `first` is the first round, or empty.
  Round go_on(std::size_t steps, const Round& first) {
    const Matrix& Q = draws_.testbed().Q;
    Round round{Vector(least_.size()), Vector(Q.rows()),
                Vector(draws_.limits().size(), violation_tolerance)};
    for (std::size_t k = 0; k < steps && !round.overflows; ++k) {
      const auto move = run_.loop.move();
      const double rounding = 1e-6 * peaks_.take(run_, move);
      for (std::size_t i = 0; i < Q.rows(); ++i) {
        const double error =
            Q(i, i) > 0 ? std::abs(run_.meter.weighted_errors()[i]) / std::sqrt(Q(i, i)) : 0;
        round.errors[i] = std::max({round.errors[i], error, rounding});
      }
      run_.meter.violation(run_.plant.state(), round.excesses);
      for (std::size_t j = 0; j < move.size(); ++j) {
        const double change = std::abs(run_.meter.signals().last(move.size())[j]);
        if (change > 0)
          round.input_change = std::max(round.input_change, change / peaks_.inputs[j]);
      }
      free_steps_ = note_limits(round) ? 0 : free_steps_ + 1;
      round.rests = may_rest_ && free_steps_ % resting_steps == 1 && rows_rest();
      if (round.rests) break;
      run_.loop.advance(move);
      const auto x = run_.plant.state();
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

  /// Whether the controller is anything but linear in this step.
  bool note_limits(Round& round) const {
    const Step& step = run_.controller.last();
    bool at_limit = step.status != Status::solved || step.fallback;
    round.overflows |= step.status == Status::invalid_input;
    const auto multipliers = run_.controller.multipliers();
    for (std::size_t i = 0; i < multipliers.size(); ++i) {
      if (multipliers[i] == 0) continue;
      at_limit = true;
      const bool on_input = run_.controller.blueprint().condensed.rows[i].group < mpc::output_group;
      (on_input ? round.at_input_limit : round.at_plant_limit) = true;
    }
    round.at_limit |= at_limit;
    return at_limit;
  }

  /// Since the last call, if no limit has bound since. A row's value is Az less its shift by θ.
  bool rows_rest() {
    const mpc::Core& core = run_.controller;
    const Problem& problem = core.blueprint().condensed.problem;
    rows_.resize(problem.A.rows());
    bool rests = free_steps_ > 1;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double value = dot(problem.A.row(i), core.variables()) -
                           dot(problem.parameters->l.gain.row(i), core.theta());
      const double room = std::min(value - core.l()[i], core.u()[i] - value);
      rests &= std::abs(value - std::exchange(rows_[i], value)) <= resting_share * room;
    }
    return rests;
  }

  const Draws& draws_;
  LiveRun run_;
  Peaks peaks_;
  Vector rows_;
  std::size_t free_steps_ = 0;
  bool may_rest_ = false;
  Vector least_, most_;  // of x
};

/// Whether an entry has grown by more than this factor, from at least `floor`.
bool grows(const Vector& before, const Vector& now, double factor, double floor = 0) {
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now[i] > factor * std::max(before[i], floor)) return true;
  }
  return false;
}

/// A state may drift, as a position does at a set speed, if nothing that matters follows it.
bool is_harmless(const Round& before, const Round& now) {
  return !grows(before.range, now.range, quadratic) &&
         !grows(before.errors, now.errors, 1 + 1e-6) &&
         !grows(before.excesses, now.excesses, 1 + 1e-6) && now.input_change <= 1e-7;
}

Aftermath CarriedOn::follow(Growth growth, std::size_t patience) {
  const double radius = growth.loop > 0 ? growth.loop : growth.plant;
  const double time_constant = radius > 1 + circle_width ? 1 / std::log(radius) : 0;
  const double needed = time_constant * (growth.loop > 0 ? time_constants : plant_time_constants);
  may_rest_ = growth.loop == 0;
  if (!may_rest_) push();
  std::size_t steps = std::max(first_round, 2 * run_.controller.design().horizon.steps);
  const Round first = go_on(steps, {});
  Round before;
  Round now = first;
  bool stays = true;
  const auto outcome = [&](bool runs_away) {
    return Aftermath{runs_away, stays && now.at_limit, now.at_input_limit, now.at_plant_limit};
  };
  const auto reached = [&steps](double count) { return static_cast<double>(steps) >= count; };
  while (!now.overflows && !now.rests && !reached(std::clamp(needed, endless_steps, most_steps))) {
    // An unstable plant may still creep to a limit, along a slow mode of its loop.
    const bool is_safe =
        time_constant == 0 || (reached(free_time_constants * time_constant) &&
                               !before.range.empty() && !grows(before.range, now.range, steady));
    if (!now.at_limit && growth.loop == 0 && is_safe) return {};
    if (steps >= patience) return {.runs_away = true};
    before = std::exchange(now, go_on(steps, first));
    stays &= now.at_limit || 2 * steps < draws_.steps();
    steps *= 2;
    const bool is_calm = !grows(before.range, now.range, steady) ||
                         (reached(harmless_steps) && is_harmless(before, now));
    if (!now.overflows && reached(needed) && is_calm) return outcome(false);
  }
  if (now.overflows || now.rests) return {.runs_away = now.overflows};
  if (before.range.empty() || (!now.at_limit && growth.loop == 0)) return {};
  const bool drifts = growth.plant > 1 - circle_width / 10 &&
                      (grows(before.errors, now.errors, drifting, 1e-6 * peaks_.error) ||
                       grows(before.excesses, now.excesses, drifting));
  const bool too_slow_to_tell = growth.loop > 0 && !reached(needed);
  return outcome(drifts || too_slow_to_tell || grows(before.range, now.range, explosive));
}

}  // namespace

Aftermath aftermath_of(const AssessedRun& assessed, Growth growth) {
  const qp::FloatingPointMode mode;
  const Draws& draws = assessed.draws;
  mpc::Core controller({std::shared_ptr<void>(), &assessed.blueprint},
                       on_the_host(assessed.settings));
  sim::LinearPlant plant = draws.plant();
  sim::Scenario scenario = draws.start(plant, assessed.run, assessed.blueprint.design.horizon);
  sim::ClosedLoop loop(controller, plant, scenario);
  Meter meter(draws);
  const LiveRun run{controller, plant, scenario, loop, meter};
  Peaks peaks{Vector(draws.testbed().inputs())};
  for (std::size_t k = 0; k < scenario.steps; ++k) {
    const auto move = loop.move();
    peaks.error = std::max(peaks.error, peaks.take(run, move));
    loop.advance(move);
  }
  return CarriedOn(draws, run, peaks).follow(growth, SIZE_MAX);
}

bool soon_settles(const Draws& draws, const LiveRun& run, double plant_radius) {
  CarriedOn carried(draws, run, {Vector(draws.testbed().inputs())});
  return !carried.follow({plant_radius}, static_cast<std::size_t>(2 * harmless_steps)).runs_away;
}

}  // namespace dfgm::design
