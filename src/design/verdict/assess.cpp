#include "design/verdict/assess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include "design/loops/draws.hpp"
#include "design/loops/meter.hpp"
#include "design/loops/watched.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "mpc/linalg.hpp"
#include "mpc/modes.hpp"
#include "mpc/units.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

/// A row for each row of `Watched`, and a column a step.
Matrix watched_series(const Draws& draws, const sim::Trace& trace) {
  Meter meter(draws);
  Matrix series(draws.limits().size(), trace.y.rows());
  for (std::size_t k = 0; k < series.cols(); ++k) {
    meter.take(sim::scaled_levels(copy_of(trace.y.row(k)), draws.design().model.outputs),
               trace.u.row(k));
    const auto values = meter.watched(trace.x.empty() ? std::span<const double>() : trace.x.row(k));
    for (std::size_t i = 0; i < values.size(); ++i) series(i, k) = values[i];
  }
  return series;
}

/// The largest scaled deviation in each column.
Vector peaks_of(const Matrix& series, const Signals& signals) {
  Vector peaks(series.cols());
  for (std::size_t k = 0; k < series.rows(); ++k) {
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] = std::max(peaks[i], std::abs(mpc::scaled(signals, i, series(k, i))));
    }
  }
  return peaks;
}

/// A size for a row that rests on its bound, and whose range is thus only rounding: what the
/// references ask of it, or a thousandth of what the inputs do to it in a few steps.
double pressure_on(const Draws& draws, const sim::Trace& trace, std::size_t row) {
  const Testbed& testbed = draws.testbed();
  const Model& model = draws.design().model;
  const mpc::Index n = eigen_index(testbed.states());
  const mpc::Index m = eigen_index(testbed.inputs());
  const mpc::MatrixXd gain = view(testbed.watched.gain).row(eigen_index(row));
  const mpc::MatrixXd of_outputs = gain.leftCols(eigen_index(testbed.outputs()));
  mpc::MatrixXd of_state = mpc::times(of_outputs, view(testbed.output).leftCols(n));
  if (!testbed.watched.state_gain.empty())
    of_state += view(testbed.watched.state_gain.row(row)).transpose();
  mpc::MatrixXd of_inputs =
      gain.rightCols(m).cwiseAbs() + gain.middleCols(of_outputs.cols(), m).cwiseAbs();
  for (int step = 0; step < 5; ++step) {
    const mpc::MatrixXd next = mpc::times(of_state, view(testbed.advance));
    of_inputs += next.middleCols(n, m).cwiseAbs();
    of_state = next.leftCols(n);
  }
  return of_outputs.row(0).cwiseAbs().dot(view(peaks_of(trace.reference, model.outputs))) +
         1e-3 * of_inputs.row(0).dot(view(peaks_of(trace.u, model.inputs)));
}

/// The peak of the outputs, in units of what the scenario asks of them or does to them: by the
/// weighted norm or, where that is 0, output by output. Infinite if an output is not finite.
double excursion_of(const Draws& draws, const sim::Trace& trace) {
  const Testbed& testbed = draws.testbed();
  const Signals& outputs = draws.design().model.outputs;
  if (!view(trace.y).allFinite()) return qp::infinity;
  const Vector peaks = peaks_of(trace.y, outputs);
  Vector sizes = draws.sizes().demand;
  double furthest = 0;
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    const auto room = limit_size(draws.design().limits.output, i, outputs.operating_point[i], 0);
    sizes[i] = std::max(sizes[i], room.value_or(0) / outputs.scale[i]);
    if (sizes[i] > 0) furthest = std::max(furthest, peaks[i] / sizes[i]);
  }
  const double usual = weighted_size(testbed, sizes);
  return usual > 0 ? weighted_size(testbed, peaks) / usual : furthest;
}

using sim::Assessment;
using sim::Verdict;

/// An excursion after which a limit holds nothing that matters: it stood for infinity.
constexpr double beyond_all_limits = 1e6;

/// Whether the controller was anything but linear in the last 1/`part` of the run, or the last
/// horizon of it.
bool ends_at_limit(const AssessedRun& assessed, std::size_t free_steps, std::size_t part) {
  const std::size_t steps = assessed.draws.steps();
  return free_steps <
         std::min(steps, std::max(steps / part, assessed.blueprint.design.horizon.steps));
}

// A limit counts if the run shows it at work. One on the plant's signals counts even before it is
// reached, if it needs no saturation or the mode is the plant's own. Other growth that would end in
// saturation some day is what `unstable` warns of.
bool is_held(const AssessedRun& assessed, const sim::Trace& trace, const DrawnPoles& poles,
             Pole pole) {
  const bool at_limit = ends_at_limit(assessed, free_steps_of(trace), 2);
  const bool limits_plant =
      std::ranges::any_of(assessed.blueprint.condensed.rows,
                          [](const mpc::Row& row) { return row.group >= mpc::output_group; });
  if (poles.beyond_reach() || !(at_limit || limits_plant)) return false;
  const Aftermath after = aftermath_of(assessed, {poles.plant_radius(), std::abs(pole)});
  const bool is_own = std::abs(pole) <= poles.plant_radius() + circle_width / 10;
  return !after.runs_away && ((at_limit && after.stays_at_limit) ||
                              (after.at_plant_limit && (is_own || !after.at_input_limit)));
}

/// Names the worst violation, as a share of its limit's size. A limit with no size of its own, such
/// as y ≥ 0, takes the range of its signal.
Assessment by_limits(const Draws& draws, const sim::Trace& trace) {
  const Design& design = draws.design();
  const Watched& watched = draws.testbed().watched;
  const Matrix series = watched_series(draws, trace);
  std::string reason;
  double worst = 0;
  int count = 0;
  for (std::size_t row = 0; row < draws.limits().size(); ++row) {
    const WatchedLimit& limit = draws.limits()[row];
    const auto values = series.row(row);
    const auto [least, most] = std::ranges::minmax_element(values);
    const double below = watched.min[row] - *least;
    const double above = *most - watched.max[row];
    const double amount = std::max(below, above) * limit.size;
    if (!(amount > 0)) continue;
    const double range = limit.size * std::max(std::max(*most, 0.0) - std::min(*least, 0.0),
                                               pressure_on(draws, trace, row));
    const double size =
        limit_size(mpc::limit_of(design.limits, limit.group), limit.signal, limit.usual, range)
            .value_or(range);
    if (!(amount > violation_tolerance * size)) continue;
    ++count;
    if (amount / size <= worst) continue;
    worst = amount / size;
    const std::string unit = unit_of(design.model, limit);
    reason =
        fmt::format("The limit on {} is passed by {:.3g}{}{} at step {}.",
                    report::signal_name(design, limit.group, limit.signal), amount,
                    unit.empty() ? "" : " ", unit, (below > above ? least : most) - values.begin());
  }
  if (count > 1) reason += fmt::format(" In all, {} limits are passed.", count);
  if (count > 0) return {Verdict::violated, reason};
  reason = "The plant is under control, and passed no limit";
  const std::vector<std::string> unwatched = unwatched_limits(draws);
  if (!unwatched.empty())
    reason += fmt::format(" that is watched. Not watched: {}", fmt::join(unwatched, ", "));
  return {Verdict::ok, reason + "."};
}

}  // namespace

std::size_t free_steps_of(const sim::Trace& trace) {
  std::size_t k = trace.steps.size();
  while (k > 0 && trace.active_rows[k - 1].empty() && trace.steps[k - 1].status == Status::solved &&
         !trace.steps[k - 1].fallback) {
    --k;
  }
  return trace.steps.size() - k;
}

bool leaves_bounds(const Draws& draws, const sim::Trace& trace) {
  return excursion_of(draws, trace) > runaway;
}

// While no limit binds, a stable loop's signals are as large as they are asked to be. An unstable
// plant, though, can be past saving before its inputs saturate.
bool may_run_away(const AssessedRun& assessed, std::size_t free_steps, const DrawnPoles& poles) {
  return (poles.plant_radius() > 1 + circle_width && !assessed.blueprint.condensed.rows.empty()) ||
         ends_at_limit(assessed, free_steps, 4);
}

Assessment assess(const AssessedRun& assessed, const sim::Trace& trace, const DrawnPoles& poles,
                  std::optional<Pole> pole) {
  const double excursion = excursion_of(assessed.draws, trace);
  Assessment gone{Verdict::diverged, "The signals left all bounds of the problem's own sizes."};
  // A controller takes no measurement that is past all numbers, and the plant may then come to
  // rest.
  const bool blind = std::ranges::count(trace.steps, Status::invalid_input, &Step::status) > 0;
  if (std::isinf(excursion) || (blind && excursion > runaway)) return gone;
  if (!pole) {
    if (!may_run_away(assessed, free_steps_of(trace), poles) ||
        !aftermath_of(assessed, {poles.plant_radius()}).runs_away) {
      return by_limits(assessed.draws, trace);
    }
    if (excursion <= runaway) {
      gone.reason = "The plant is running away: if the run goes on, its signals leave all bounds.";
    }
    gone.reason +=
        " The loop is stable without limits, but within them it does not hold the plant.";
    return gone;
  }
  const std::string growth = fmt::format(
      "a pole at {}, which doubles every {:.3g} s", mpc::describe_mode(*pole),
      assessed.blueprint.design.model.sample_time * std::numbers::ln2 / std::log(std::abs(*pole)));
  if (excursion <= beyond_all_limits && is_held(assessed, trace, poles, *pole)) {
    Assessment held = by_limits(assessed.draws, trace);
    held.reason += fmt::format(" Only a limit holds the loop: without limits it has {}.", growth);
    held.held = true;
    return held;
  }
  const std::string cause = fmt::format("The loop has {}, and no limit holds it.", growth);
  if (excursion <= runaway) return {Verdict::unstable, cause};
  gone.reason += " " + cause;
  return gone;
}

Assessment assess(const AssessedRun& assessed, const sim::Trace& trace) {
  const DrawnPoles poles(assessed.blueprint, assessed.draws.testbed());
  return assess(assessed, trace, poles, poles.growing(assessed.draws.draw(assessed.run)));
}

Draws undrawn(const Design& design, const sim::Scenario& scenario) {
  return {{design, scenario, sim::Variation{}}, scenario.seed};
}

report::Run simulate(const Specification& spec, std::shared_ptr<const mpc::Blueprint> blueprint,
                     const Settings& settings, const sim::Recording& recording) {
  return spec.locating([&] {
    if (!blueprint) blueprint = shared_blueprint(spec.design);
    mpc::Core controller(blueprint, settings);
    const auto plant = sim::make_plant(blueprint->design, spec.scenario);
    report::Run run{blueprint, controller.settings(),
                    sim::simulate(controller, *plant, spec.scenario, recording),
                    spec.scenario.initial_input};
    run.assessment =
        assess({undrawn(blueprint->design, spec.scenario), 0, *blueprint, run.settings}, run.trace);
    return run;
  });
}

}  // namespace dfgm::design
