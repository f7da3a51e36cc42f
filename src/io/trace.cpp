#include "io/trace.hpp"

#include <numeric>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/layout.hpp"
#include "io/output.hpp"

namespace dfgm::io {
namespace {

constexpr std::int64_t trace_version = 1;

using OutputArrays = std::vector<OutputArray>;

template <class List, class ValueAt>
OutputArray by_step(std::string name, const sim::Trace& trace, const ValueAt& value_at) {
  List values;
  values.reserve(trace.steps.size());
  for (std::size_t k = 0; k < trace.steps.size(); ++k) values.emplace_back(value_at(k));
  return {std::move(name), {values.size()}, std::move(values)};
}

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
    Vector column(values.rows());
    for (std::size_t k = 0; k < values.rows(); ++k) column[k] = values(k, j);
    arrays.push_back({name + "." + signals.names[j], {values.rows()}, std::move(column)});
  }
}

void add_outcomes(OutputArrays& arrays, const sim::Trace& trace) {
  const std::vector<Step>& steps = trace.steps;
  arrays.insert(
      arrays.end(),
      {by_step<Texts>("status", trace, [&](auto k) { return to_string(steps[k].status); }),
       by_step<Integers>("iterations", trace, [&](auto k) { return steps[k].iterations; }),
       by_step<Integers>("fallback", trace, [&](auto k) { return steps[k].fallback; }),
       by_step<Integers>("rate_relaxed", trace, [&](auto k) { return steps[k].rate_relaxed; }),
       by_step<Integers>("active_rows", trace, [&](auto k) { return trace.active_rows[k].size(); }),
       by_step<Vector>("time_us", trace, [&](auto k) { return trace.time_us[k]; }),
       by_step<Vector>("error_bound", trace, [&](auto k) { return steps[k].error_bound; })});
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

std::vector<OutputArray> trace_arrays(const std::filesystem::path& path, const Model& model,
                                      const sim::Trace& trace) {
  const bool as_columns = extension_of(path) == ".csv";
  const auto time_at = [&](std::size_t k) { return static_cast<double>(k) * model.sample_time; };
  OutputArrays arrays{{"format", {}, Integers{trace_version}},
                      by_step<Integers>("step", trace, [](std::size_t k) { return k; }),
                      by_step<Vector>("time", trace, time_at)};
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

void check_problems_path(const std::filesystem::path& path) {
  if (extension_of(path) != ".npz" && extension_of(path) != ".mat") {
    fail("{}: the name of a file of problems must end in .npz or .mat", display_name(path));
  }
  check_arrays_path(path);
}

void save_problems(const std::filesystem::path& path, const mpc::Blueprint& blueprint,
                   const sim::Trace& trace) {
  check_problems_path(path);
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
