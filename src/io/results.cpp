#include "io/results.hpp"

#include <numeric>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/layout.hpp"
#include "io/output.hpp"

namespace dfgm::io {
namespace {

constexpr std::int64_t results_version = 1;

template <class List, class ValueAt>
OutputArray column_of(std::string name, const auto& rows, const ValueAt& value_of) {
  List values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.emplace_back(std::invoke(value_of, row));
  return {std::move(name), {values.size()}, std::move(values)};
}

OutputArray rows_of(std::string name, std::span<const TimedResult> results, Vector Result::*field) {
  const std::size_t length = results.empty() ? 0 : (results.front().result.*field).size();
  Vector values;
  values.reserve(results.size() * length);
  for (const TimedResult& timed : results) {
    values.insert(values.end(), (timed.result.*field).begin(), (timed.result.*field).end());
  }
  return {std::move(name), {results.size(), length}, std::move(values)};
}

using OutputArrays = std::vector<OutputArray>;

/// A CSV file has no place for names but its header. The prefix keeps them apart, and keeps a
/// spreadsheet from taking one for a formula.
void add_signals(OutputArrays& arrays, const std::string& name, const Matrix& values,
                 const Signals& signals, bool as_columns) {
  if (values.empty()) return;
  if (!as_columns) {
    arrays.push_back(OutputArray::of(name, values));
    arrays.push_back({name + "_names", {values.cols()}, signals.names});
    arrays.push_back({name + "_units", {values.cols()}, signals.units});
    return;
  }
  for (std::size_t j = 0; j < values.cols(); ++j) {
    arrays.push_back({name + "." + signals.names[j], {values.rows()}, dfgm::column_of(values, j)});
  }
}

void add_outcomes(OutputArrays& arrays, const sim::Trace& trace) {
  const std::vector<Step>& steps = trace.steps;
  arrays.insert(
      arrays.end(),
      {column_of<Texts>("status", steps, [](auto& step) { return to_string(step.status); }),
       column_of<Integers>("iterations", steps, &Step::iterations),
       column_of<Integers>("fallback", steps, &Step::fallback),
       column_of<Integers>("rate_relaxed", steps, &Step::rate_relaxed),
       column_of<Integers>("active_rows", trace.active_rows, std::ranges::size),
       {"time_us", {steps.size()}, trace.time_us},
       column_of<Vector>("error_bound", steps, &Step::error_bound)});
}

/// The first rows of `Condensed::inputs`, split into their parts for z and for θ, and unscaled.
void add_move_map(OutputArrays& arrays, const mpc::Blueprint& blueprint, const Matrix& theta) {
  const Signals& inputs = blueprint.design.model.inputs;
  Matrix gain(inputs.scale.size(), blueprint.condensed.problem.P.rows());
  Matrix offset(theta.rows(), gain.rows());
  for (std::size_t i = 0; i < gain.rows(); ++i) {
    const auto row = blueprint.condensed.inputs.row(i);
    for (std::size_t j = 0; j < gain.cols(); ++j) gain(i, j) = inputs.scale[i] * row[j];
    for (std::size_t k = 0; k < theta.rows(); ++k) {
      const double deviation = std::inner_product(theta.row(k).begin(), theta.row(k).end(),
                                                  row.subspan(gain.cols()).begin(), row.back());
      offset(k, i) = inputs.operating_point[i] + inputs.scale[i] * deviation;
    }
  }
  arrays.push_back(OutputArray::of("move_gain", gain));
  arrays.push_back(OutputArray::of("move_offset", offset));
}

}  // namespace

void save_results(const std::filesystem::path& path, std::span<const TimedResult> results) {
  const std::vector<OutputArray> arrays{
      {"format", {}, Integers{results_version}},
      column_of<Texts>("status", results, [](auto& t) { return to_string(t.result.status); }),
      column_of<Vector>("objective", results, [](auto& t) { return t.result.objective; }),
      column_of<Integers>("iterations", results, [](auto& t) { return t.result.iterations; }),
      column_of<Vector>("time_us", results, [](auto& t) { return t.time_us; }),
      column_of<Vector>("violation", results, [](auto& t) { return t.result.residuals.violation; }),
      column_of<Vector>("complementarity", results,
                        [](auto& t) { return t.result.residuals.complementarity; }),
      column_of<Vector>("stationarity", results,
                        [](auto& t) { return t.result.residuals.stationarity; }),
      column_of<Vector>("hard_violation", results, [](auto& t) { return t.result.violation; }),
      column_of<Vector>("error_bound", results, [](auto& t) { return t.result.error_bound; }),
      rows_of("x", results, &Result::x),
      rows_of("y", results, &Result::y),
  };
  write_arrays(path, arrays);
}

std::vector<OutputArray> trace_arrays(const std::filesystem::path& path, const Model& model,
                                      const sim::Trace& trace) {
  const bool as_columns = extension_of(path) == ".csv";
  const auto time_at = [&](std::size_t k) { return static_cast<double>(k) * model.sample_time; };
  std::vector<std::size_t> numbers(trace.steps.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  OutputArrays arrays{{"format", {}, Integers{results_version}},
                      column_of<Integers>("step", numbers, std::identity()),
                      column_of<Vector>("time", numbers, time_at)};
  add_signals(arrays, "u", trace.u, model.inputs, as_columns);
  add_signals(arrays, "y", trace.y, model.outputs, as_columns);
  add_signals(arrays, "reference", trace.reference, model.outputs, as_columns);
  add_signals(arrays, "disturbance", trace.disturbance, model.disturbances, as_columns);
  add_outcomes(arrays, trace);
  return arrays;
}

void save_trace(const std::filesystem::path& path, const Model& model, const sim::Trace& trace) {
  write_arrays(path, trace_arrays(path, model, trace));
}

void save_problems(const std::filesystem::path& path, const mpc::Blueprint& blueprint,
                   const sim::Trace& trace) {
  check_matrices_path(path);
  const Problem& problem = blueprint.condensed.problem;
  OutputArrays arrays{{"format", {}, Integers{problem_version}},
                      OutputArray::of("P", problem.P),
                      OutputArray::of("q", trace.q)};
  if (!problem.A.empty()) {
    arrays.insert(arrays.end(), {OutputArray::of("A", problem.A),
                                 OutputArray::of("l", trace.l),
                                 OutputArray::of("u", trace.u_bound),
                                 {"soft_linear", {problem.A.rows()}, problem.soft_linear},
                                 {"soft_quadratic", {problem.A.rows()}, problem.soft_quadratic}});
  }
  add_move_map(arrays, blueprint, trace.theta);
  write_arrays(path, arrays);
}

}  // namespace dfgm::io
