#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dfgm/problem.hpp"
#include "mpc/bounds.hpp"
#include "mpc/checks.hpp"
#include "mpc/complete.hpp"
#include "mpc/field_error.hpp"
#include "qp/dense.hpp"
#include "qp/entries.hpp"

namespace dfgm::mpc {
namespace {

void complete_horizon(Horizon& horizon, std::size_t inputs) {
  if (horizon.steps == 0 || horizon.steps > max_steps) {
    throw FieldError("horizon.steps",
                     fmt::format("is {}, but must be from 1 to {}", horizon.steps, max_steps));
  }
  if (horizon.blocks.empty()) horizon.blocks.assign(horizon.steps, 1);
  for (const std::size_t length : horizon.blocks) {
    if (length > 0 && length <= horizon.steps) continue;
    throw FieldError("horizon.blocks", fmt::format("holds {}, but a block has from 1 to {} steps",
                                                   length, horizon.steps));
  }
  const std::size_t sum = std::reduce(horizon.blocks.begin(), horizon.blocks.end());
  if (sum != horizon.steps) {
    throw FieldError("horizon.blocks", fmt::format("adds up to {}, but must add up to the {} steps",
                                                   sum, horizon.steps));
  }
  if (horizon.blocks.size() * inputs > max_variables) {
    throw FieldError("horizon.steps", fmt::format("gives {} free moves, but the limit is {}",
                                                  horizon.blocks.size() * inputs, max_variables));
  }
}

void check_semidefinite(const std::string& key, Matrix weight) {
  double largest = 0;
  for (std::size_t i = 0; i < weight.rows(); ++i) largest = std::max(largest, weight(i, i));
  const double rounding = std::max(1e-10 * largest, 1e-300);
  for (std::size_t i = 0; i < weight.rows(); ++i) {
    weight(i, i) += rounding;
    for (std::size_t j = 0; j < i; ++j) {
      if (std::abs(weight(i, j) - weight(j, i)) <= rounding) continue;
      throw FieldError(key,
                       fmt::format("is {} in row {}, column {} and {} across the diagonal, but "
                                   "must be symmetric",
                                   weight(i, j), i + 1, j + 1, weight(j, i)));
    }
  }
  if (!qp::dense::cholesky(std::move(weight))) {
    throw FieldError(key, "has a negative eigenvalue, but must be positive semidefinite");
  }
}

void complete_weight(const std::string& key, Matrix& weight, Count count) {
  if (weight.rows() > 1) {
    check_matrix(key, weight, count, count);
    check_semidefinite(key, weight);
    return;
  }
  const std::span<const double> diagonal = entries(weight);
  check_vector(key, diagonal, count, Form::size);
  Matrix full(count.size, count.size);
  for (std::size_t i = 0; i < diagonal.size(); ++i) full(i, i) = diagonal[i];
  weight = std::move(full);
}

void complete_weights(Design& design, const Counts& counts) {
  Weights& weights = design.weights;
  if (weights.output.empty()) weights.output = Matrix::identity(design.model.C.rows());
  complete_weight("weights.output", weights.output, counts.of(Per::output));
  complete_weight("weights.input", weights.input, counts.of(Per::input));
  complete_weight("weights.rate", weights.rate, counts.of(Per::input));
  check_fields("weights", weights, counts);
  if (weights.input_target.empty()) weights.input_target = design.model.inputs.operating_point;
  weights.terminal = terminal_of(design);
}

void complete_steps(const std::string& key, std::vector<std::size_t>& steps, std::size_t N,
                    bool ahead) {
  if (steps.empty()) {
    steps.resize(N);
    std::iota(steps.begin(), steps.end(), ahead ? 1 : 0);
  }
  const std::size_t last = ahead ? N : N - 1;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index] > last) {
      throw FieldError(key, fmt::format("holds {}, but the last step is {}", steps[index], last));
    }
    if (index > 0 && steps[index] <= steps[index - 1]) {
      throw FieldError(
          key, fmt::format("holds {} after {}, but must rise", steps[index], steps[index - 1]));
    }
  }
}

void complete_limit(Design& design, std::size_t group, Count signals, bool ahead) {
  Limit& limit = limit_of(design.limits, group);
  complete_steps(key_of(group) + ".steps", limit.steps, design.horizon.steps, ahead);
  Limit full{Matrix(limit.steps.size(), signals.size), Matrix(limit.steps.size(), signals.size)};
  read_bounds(limit, group, bound_sizes(design, group), full);
  check_fields(key_of(group), limit, {.model = design.model, .signals = signals});
  limit.soft_linear.resize(signals.size);
  limit.soft_quadratic.resize(signals.size);
  limit.min = std::move(full.min);
  limit.max = std::move(full.max);
}

void complete_combination(Design& design, std::size_t group) {
  Combination& combination = design.limits.combinations[group - first_combination];
  const std::string key = key_of(group);
  const Count signals{std::max({combination.input.rows(), combination.rate.rows(),
                                combination.output.rows(), combination.state.rows()}),
                      "combination"};
  if (signals.size == 0) throw FieldError(key, "needs one of input, rate, output and state");
  check_fields(key, combination, {.model = design.model, .signals = signals});
  for (std::size_t i = combination.names.size(); i < signals.size; ++i) {
    combination.names.push_back(fmt::format("c{}.{}", group - first_combination + 1, i + 1));
  }
  complete_limit(design, group, signals, !combination.output.empty() || !combination.state.empty());
}

}  // namespace

Terminal terminal_of(const Design& design) noexcept {
  const Terminal given = design.weights.terminal;
  return given == Terminal::automatic && !any_nonzero(entries(design.model.D)) ? Terminal::none
                                                                               : given;
}

Design completed(Design design) {
  design.model = completed(std::move(design.model));
  const Counts counts{design.model};
  if (design.reduce_to && (*design.reduce_to == 0 || *design.reduce_to > design.model.A.rows())) {
    throw FieldError("model.reduce_to", fmt::format("is {}, but must be from 1 to the {} states",
                                                    *design.reduce_to, design.model.A.rows()));
  }
  complete_horizon(design.horizon, design.model.B.cols());
  complete_weights(design, counts);
  complete_limit(design, input_group, counts.of(Per::input), false);
  complete_limit(design, rate_group, counts.of(Per::input), false);
  complete_limit(design, output_group, counts.of(Per::output), true);
  for (std::size_t group = first_combination; group < group_count(design.limits); ++group) {
    complete_combination(design, group);
  }
  if (design.estimator) check_fields("estimator", *design.estimator, counts);
  return design;
}

}  // namespace dfgm::mpc
