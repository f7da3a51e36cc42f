#include "design/loops/watched.hpp"

#include <algorithm>
#include <cmath>

#include "mpc/bounds.hpp"
#include "qp/entries.hpp"
#include "report/report.hpp"

namespace dfgm::design {
namespace {

constexpr double lopsided = 100;

/// A limited signal in its own units: usual + gain·(y, u, Δu) + state_gain·x.
struct LimitedSignal {
  Vector gain, state_gain;
  double usual = 0;
};

LimitedSignal limited_signal(const Testbed& testbed, const Model& model,
                             const Combination& combination, std::size_t signal) {
  LimitedSignal limited{{}, Vector(testbed.states())};
  const auto add = [&](const Matrix& gains, const Signals& signals, bool is_level) {
    for (std::size_t i = 0; i < signals.scale.size(); ++i) {
      const double gain = gains.empty() ? 0 : gains(signal, i);
      limited.gain.push_back(gain * signals.scale[i]);
      if (is_level) limited.usual += gain * signals.operating_point[i];
    }
  };
  add(combination.output, model.outputs, true);
  add(combination.input, model.inputs, true);
  add(combination.rate, model.inputs, false);
  if (combination.state.empty() || !any_nonzero(combination.state.row(signal))) return limited;
  for (std::size_t i = 0; i < combination.state.cols(); ++i) {
    const double offset = testbed.state_offset.empty() ? 0 : testbed.state_offset[i];
    limited.state_gain[i] = combination.state(signal, i);
    limited.usual += combination.state(signal, i) * (model.state_operating_point[i] + offset);
  }
  return limited;
}

// The controller itself enforces a hard limit on an input or rate, if that holds at step 0.
bool can_watch(const Design& design, std::size_t group, std::size_t signal, bool same_states) {
  const Limit& limit = mpc::limit_of(design.limits, group);
  if (!std::isfinite(mpc::lower_bound(limit, 0, signal)) &&
      !std::isfinite(mpc::upper_bound(limit, 0, signal))) {
    return false;
  }
  if (design.horizon.steps > 1 && limit.steps.front() == design.horizon.steps) return false;
  if (group < mpc::output_group) return !mpc::is_hard(limit, signal) || limit.steps.front() > 0;
  if (group == mpc::output_group || same_states) return true;
  const Matrix& state = design.limits.combinations[group - mpc::first_combination].state;
  return state.empty() || !any_nonzero(state.row(signal));
}

}  // namespace

std::optional<double> limit_size(const Limit& limit, std::size_t signal, double usual,
                                 double scale) {
  const double min = mpc::lower_bound(limit, 0, signal);
  const double max = mpc::upper_bound(limit, 0, signal);
  const double nearest = std::min(std::abs(min - usual), std::abs(max - usual));
  const double half_span = (max - min) / 2;
  const double size = half_span <= lopsided * std::max(nearest, scale) ? half_span : nearest;
  if (size > 0 && std::isfinite(size)) return size;
  return {};
}

std::vector<WatchedLimit> set_watched(Testbed& testbed, const Design& design, bool same_states,
                                      const Vector& demand) {
  std::vector<WatchedLimit> limits;
  Vector gains;
  Vector state_gains;
  for (std::size_t group = 0; group < mpc::group_count(design.limits); ++group) {
    const Limit& limit = mpc::limit_of(design.limits, group);
    const Combination combination = mpc::as_combination(design, group);
    const Signals& signals =
        group == mpc::output_group ? design.model.outputs : design.model.inputs;
    for (std::size_t signal = 0; signal < limit.min.cols(); ++signal) {
      if (!can_watch(design, group, signal, same_states)) continue;
      const LimitedSignal limited = limited_signal(testbed, design.model, combination, signal);
      const double given = group < mpc::first_combination ? signals.scale[signal] : 1;
      const auto size_at = [&](double scale) {
        return limit_size(limit, signal, limited.usual, scale).value_or(scale);
      };
      const bool has_demand =
          group == mpc::output_group && !demand.empty() && std::isnormal(demand[signal]);
      const double size = size_at(has_demand ? demand[signal] : given);
      for (const double gain : limited.gain) gains.push_back(gain / size);
      for (const double gain : limited.state_gain) state_gains.push_back(gain / size);
      testbed.watched.min.push_back((mpc::lower_bound(limit, 0, signal) - limited.usual) / size);
      testbed.watched.max.push_back((mpc::upper_bound(limit, 0, signal) - limited.usual) / size);
      limits.push_back({group, signal, size, size != size_at(given), limited.usual});
    }
  }
  testbed.watched.gain =
      matrix_from(gains, limits.size(), testbed.outputs() + 2 * testbed.inputs());
  if (any_nonzero(state_gains)) {
    testbed.watched.state_gain = matrix_from(state_gains, limits.size(), testbed.states());
  }
  return limits;
}

std::string unit_of(const Model& model, const WatchedLimit& limit) {
  if (limit.group >= mpc::first_combination) return {};
  return (limit.group == mpc::output_group ? model.outputs : model.inputs).units[limit.signal];
}

std::vector<std::string> unwatched_limits(const Draws& draws) {
  const Limits& limits = draws.design().limits;
  std::vector<std::string> names;
  for (std::size_t group = 0; group < mpc::group_count(limits); ++group) {
    const Limit& limit = mpc::limit_of(limits, group);
    for (std::size_t signal = 0; signal < limit.min.cols(); ++signal) {
      const bool watched = std::ranges::any_of(draws.limits(), [&](const WatchedLimit& other) {
        return other.group == group && other.signal == signal;
      });
      if (watched || !mpc::has_bound(limit, signal)) continue;
      if (group < mpc::output_group && mpc::is_hard(limit, signal)) continue;
      names.push_back(report::signal_name(draws.design(), group, signal));
    }
  }
  return names;
}

}  // namespace dfgm::design
