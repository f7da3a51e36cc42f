#include "mpc/limit_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "mpc/bounds.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

constexpr std::size_t no_row = SIZE_MAX;

/// A row starts from the multiplier of the same signal one step later, or else from its own.
std::vector<std::int32_t> shifted_rows(const std::vector<Row>& rows) {
  std::map<std::tuple<std::size_t, std::size_t, bool>, std::int32_t> next_of_signal;
  std::vector<std::int32_t> sources(rows.size());
  for (auto i = static_cast<std::int32_t>(rows.size()); i-- > 0;) {
    const Row& row = rows[i];
    auto& next =
        next_of_signal.try_emplace({row.group, row.signal, row.before_move}, i).first->second;
    sources[i] = rows[next].step == row.step + 1 ? next : i;
    next = i;
  }
  return sources;
}

/// Its distance from `usual`, in the row's scale; 1 if there is none.
double farthest_bound(const Limit& limit, const Row& row, double usual) {
  double distance = 0;
  for (const Matrix* bounds : {&limit.min, &limit.max}) {
    const double bound = (*bounds)(row.first, row.signal);
    if (std::isfinite(bound)) distance = std::max(distance, std::abs(bound - usual));
  }
  return distance > 0 ? distance / row.scale : 1;
}

}  // namespace

LimitRows::LimitRows(const Design& design, const Predictor& predictor, const Layout& layout)
    : design_(design),
      predictor_(predictor),
      layout_(layout),
      state_scales_(state_scales(design.model)),
      bounded_(group_count(design.limits)),
      groups_(bounded_.size()) {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const Limit& limit = limit_of(design.limits, group);
    for (std::size_t i = 0; i < limit.min.cols(); ++i) {
      if (has_bound(limit, i)) bounded_[group].push_back(i);
    }
  }
}

void LimitRows::add(const Trajectory& now) {
  if (now.starts_block()) block_row_.assign(design_.model.B.cols(), no_row);
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    if (!bounded_[group].empty()) add_group(group, now);
  }
}

void LimitRows::add_group(std::size_t group, const Trajectory& now) {
  const Limit& limit = limit_of(design_.limits, group);
  // The first move changes an output with feed-through at once, so the limit of step 1 covers it.
  const bool borrowed = now.step() == 0 && limit.steps.front() == 1;
  const auto place = std::ranges::find(limit.steps, borrowed ? 1 : now.step());
  if (place == limit.steps.end() || (group == rate_group && !now.starts_block())) return;
  const auto index = static_cast<std::size_t>(place - limit.steps.begin());

  const Signal signal = signal_of(group, now, false);
  const bool jumps = now.starts_block() && now.step() > 0 && !signal.feed_through.isZero(0);
  const Signal before = jumps ? signal_of(group, now, true) : Signal{};
  for (const std::size_t i : bounded_[group]) {
    const bool feeds_through = signal.feed_through(eigen_index(i)) != 0;
    if (borrowed && !feeds_through) continue;
    if (group == input_group && is_hard(limit, i)) {
      if (block_row_[i] != no_row) {
        groups_[group][block_row_[i]].row.end = index + 1;
        continue;
      }
      block_row_[i] = groups_[group].size();
    }
    add_row(signal, now.moves(), {group, i, now.step(), index, index + 1});
    if (jumps && feeds_through)
      add_row(before, now.moves(), {group, i, now.step(), index, index + 1, true});
  }
}

void LimitRows::add_row(const Signal& signal, Index moves, Row row) {
  if (++count_ > max_rows) {
    throw FieldError("limits", fmt::format("make more than the {} rows that a problem may have; "
                                           "give them fewer steps",
                                           max_rows));
  }
  const Index i = eigen_index(row.signal);
  row.offset = signal.offset(i) + signal.scale(i) * signal.value(i, eigen_index(layout_.one));
  row.scale = signal.scale(i);
  row.size = row.group == output_group
                 ? predictor_.sizes.output(i)
                 : farthest_bound(limit_of(design_.limits, row.group), row, signal.offset(i));
  groups_[row.group].push_back(
      {row, signal.value.row(i).head(moves),
       signal.value.row(i).segment(eigen_index(layout_.estimate),
                                   eigen_index(layout_.one - layout_.estimate))});
}

LimitRows::Signal LimitRows::signal_of(std::size_t group, const Trajectory& now,
                                       bool before_move) const {
  const Signals& inputs = design_.model.inputs;
  const Signals& outputs = design_.model.outputs;
  const VectorXd none = VectorXd::Zero(predictor_.B.cols());
  switch (group) {
    case input_group: return {now.input(), view(inputs.operating_point), view(inputs.scale), none};
    case rate_group: return {now.input() - now.previous_input(), none, view(inputs.scale), none};
    case output_group:
      return {before_move ? now.output_for(now.previous_input()) : now.output(),
              view(outputs.operating_point), view(outputs.scale), predictor_.D.rowwise().norm()};
    default:
      return combined(design_.limits.combinations[group - first_combination], now, before_move);
  }
}

LimitRows::Signal LimitRows::combined(const Combination& combination, const Trajectory& now,
                                      bool before_move) const {
  const Index count = eigen_index(combination.names.size());
  Signal sum{Linear::Zero(count, now.input().cols()), VectorXd::Zero(count), VectorXd::Ones(count),
             VectorXd::Zero(count)};
  const auto add = [&](const Matrix& coefficients, const Signal& part) {
    if (coefficients.empty()) return;
    now.add(sum.value, view(coefficients) * part.scale.asDiagonal(), part.value);
    sum.offset += times(view(coefficients), part.offset);
    sum.feed_through += times(view(coefficients).cwiseAbs(), part.feed_through);
  };
  Signal input = signal_of(input_group, now, false);
  if (before_move) input.value = now.previous_input();
  add(combination.input, input);
  if (!before_move) add(combination.rate, signal_of(rate_group, now, false));
  if (!combination.output.empty())
    add(combination.output, signal_of(output_group, now, before_move));
  if (!combination.state.empty()) {
    const MatrixXd& right = predictor_.projection.right;
    now.add(sum.value, times(view(combination.state), right), now.state());
    sum.offset += times(view(combination.state), view(design_.model.state_operating_point));
  }
  // The QP takes a bound from 1e20 for none, so a combination of large signals gets their scale.
  const Vector scales = combined_scales(combination, design_.model, state_scales_);
  for (Index i = 0; i < count; ++i) {
    const double scale = scales[static_cast<std::size_t>(i)];
    if (ceiling_of(scale) > infinite_bound) sum.value.row(i) /= sum.scale(i) = scale;
  }
  return sum;
}

void LimitRows::finish(Condensed& condensed) const {
  Problem& problem = condensed.problem;
  problem.A = Matrix(count_, layout_.estimate);
  AffineMap bound{Vector(count_), Matrix(count_, layout_.one - layout_.estimate)};
  for (const std::vector<Entry>& entries : groups_) {
    for (const auto& [row, of_moves, of_theta] : entries) {
      const Index i = eigen_index(condensed.rows.size());
      const Limit& limit = limit_of(design_.limits, row.group);
      view(problem.A).row(i).head(of_moves.size()) = of_moves;
      view(bound.gain).row(i) = -of_theta;
      const double unit = row.group < first_combination ? 1 : row.scale;  // of its soft weights
      problem.soft_linear.push_back(limit.soft_linear[row.signal] * unit);
      problem.soft_quadratic.push_back(limit.soft_quadratic[row.signal] * unit * unit);
      condensed.rows.push_back(row);
    }
  }
  problem.parameters->l = bound;
  problem.parameters->u = std::move(bound);
  condensed.warm_source = shifted_rows(condensed.rows);
}

}  // namespace dfgm::mpc
