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

/// Its distance from the operating point, in the row's scale; 1 if there is none.
double farthest_bound(const Limit& limit, const Row& row) {
  double distance = 0;
  for (const Matrix* bounds : {&limit.min, &limit.max}) {
    const double bound = (*bounds)(row.first, row.signal);
    if (std::isfinite(bound)) distance = std::max(distance, std::abs(bound - row.offset));
  }
  return distance > 0 ? distance / row.scale : 1;
}

/// The signals of a group are offset + scale·(these times the scaled deviations).
struct Terms {
  Linear input, rate, output;
  VectorXd offset, scale;
};

Terms terms_of(const Design& design, std::size_t group) {
  const Model& model = design.model;
  const Combination combination = as_combination(design, group);
  const Index count = eigen_index(limit_of(design.limits, group).min.cols());
  Terms terms{.input = {},
              .rate = {},
              .output = {},
              .offset = VectorXd::Zero(count),
              .scale = view((group == output_group ? model.outputs : model.inputs).scale)};
  if (group >= first_combination) {
    // The QP takes a bound from 1e20 for none, so a combination of large signals gets their scale.
    const Vector scales = combined_scales(combination, model, state_scales(model));
    terms.scale =
        view(scales).unaryExpr([](double s) { return ceiling_of(s) > infinite_bound ? s : 1; });
  }
  const auto part = [&](const Matrix& coefficients, const Signals& signals,
                        bool is_level) -> Linear {
    if (coefficients.empty()) return zeros(count, eigen_index(signals.scale.size()));
    if (is_level) terms.offset += times(view(coefficients), view(signals.operating_point));
    return (view(coefficients) * view(signals.scale).asDiagonal()).array().colwise() /
           terms.scale.array();
  };
  terms.input = part(combination.input, model.inputs, true);
  terms.rate = part(combination.rate, model.inputs, false);
  terms.output = part(combination.output, model.outputs, true);
  if (!combination.state.empty())
    terms.offset += times(view(combination.state), view(model.state_operating_point));
  return terms;
}

void add_group(const Design& design, const Predictor& predictor, std::size_t group,
               std::vector<Row>& rows) {
  const Limit& limit = limit_of(design.limits, group);
  const Terms terms = terms_of(design, group);
  const VectorXd feed_through = times(terms.output.cwiseAbs(), predictor.D.rowwise().norm());
  std::vector<std::size_t> bounded;
  for (std::size_t i = 0; i < limit.min.cols(); ++i) {
    if (has_bound(limit, i)) bounded.push_back(i);
  }
  std::vector<std::size_t> block_row;  // each hard input's row in the present block, or none
  for (std::size_t k = 0, block = 0, block_end = 0; k <= design.horizon.steps; ++k) {
    const bool starts_block = k == block_end && k < design.horizon.steps;
    if (starts_block) block_end += design.horizon.blocks[block++];
    if (starts_block) block_row.assign(design.model.B.cols(), no_row);
    // The first move changes an output with feed-through at once, so the limit of step 1 covers it.
    const bool borrowed = k == 0 && limit.steps.front() == 1;
    const auto place = std::ranges::find(limit.steps, borrowed ? 1 : k);
    if (place == limit.steps.end() || (group == rate_group && !starts_block)) continue;
    const auto index = static_cast<std::size_t>(place - limit.steps.begin());
    for (const std::size_t i : bounded) {
      const Index signal = eigen_index(i);
      if (borrowed && feed_through(signal) == 0) continue;
      if (group == input_group && is_hard(limit, i)) {
        if (block_row[i] != no_row) {
          rows[block_row[i]].end = index + 1;
          continue;
        }
        block_row[i] = rows.size();
      }
      Row row{group, i, k, index, index + 1, false, terms.offset(signal), terms.scale(signal)};
      row.size =
          group == output_group ? predictor.sizes.output(signal) : farthest_bound(limit, row);
      rows.push_back(row);
      row.before_move = starts_block && k > 0 && feed_through(signal) != 0;
      if (row.before_move) rows.push_back(row);
    }
    if (rows.size() > max_rows) {
      throw FieldError("limits", fmt::format("make more than the {} rows that a problem may have; "
                                             "give them fewer steps",
                                             max_rows));
    }
  }
}

/// Sets `value` to the row's signal, from ζ.
void find_value(const Row& row, const Terms& terms, const MatrixXd& D, const Trajectory& path,
                Eigen::RowVectorXd& value) {
  const Index i = eigen_index(row.signal);
  const LinearRows u = path.input(row.step);
  const LinearRows before = path.previous_input(row.step);
  const LinearRows y = path.output(row.step);
  const auto state_part = path.state_parts.find({row.group, row.step});
  value.setZero();
  if (state_part != path.state_parts.end()) value = state_part->second.row(i) / row.scale;
  for (Index j = 0; j < u.rows(); ++j) {
    if (terms.input(i, j) != 0) value += terms.input(i, j) * (row.before_move ? before : u).row(j);
    if (terms.rate(i, j) != 0 && !row.before_move)
      value += terms.rate(i, j) * (u.row(j) - before.row(j));
  }
  for (Index j = 0; j < y.rows(); ++j) {
    if (terms.output(i, j) == 0) continue;
    if (row.before_move) {
      value += terms.output(i, j) * (y.row(j) - times(D.row(j), u - before));
    } else {
      value += terms.output(i, j) * y.row(j);
    }
  }
}

}  // namespace

std::vector<Row> limit_rows(const Design& design, const Predictor& predictor) {
  std::vector<Row> rows;
  for (std::size_t group = 0; group < group_count(design.limits); ++group)
    add_group(design, predictor, group, rows);
  return rows;
}

void condense_rows(const Design& design, const Predictor& predictor, const Trajectory& path,
                   Condensed& condensed) {
  const Layout& layout = condensed.layout;
  const std::size_t count = condensed.rows.size();
  Problem& problem = condensed.problem;
  problem.A = Matrix(count, layout.estimate);
  AffineMap bound{Vector(count), Matrix(count, layout.one - layout.estimate)};
  Eigen::RowVectorXd value(layout.one + 1);
  Terms terms;
  for (std::size_t i = 0; i < count; ++i) {
    Row& row = condensed.rows[i];
    if (i == 0 || row.group != condensed.rows[i - 1].group) terms = terms_of(design, row.group);
    find_value(row, terms, predictor.D, path, value);
    const Index n = view(problem.A).cols();
    view(problem.A).row(eigen_index(i)) = value.head(n);
    view(bound.gain).row(eigen_index(i)) = -value.segment(n, value.size() - n - 1);
    row.offset += row.scale * value(value.size() - 1);
    const Limit& limit = limit_of(design.limits, row.group);
    const double unit = row.group < first_combination ? 1 : row.scale;  // of its soft weights
    problem.soft_linear.push_back(limit.soft_linear[row.signal] * unit);
    problem.soft_quadratic.push_back(limit.soft_quadratic[row.signal] * unit * unit);
  }
  problem.parameters->l = bound;
  problem.parameters->u = std::move(bound);
  condensed.warm_source = shifted_rows(condensed.rows);
}

}  // namespace dfgm::mpc
