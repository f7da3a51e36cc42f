#include <algorithm>

#include "io/controller_file.hpp"
#include "io/output.hpp"
#include "io/results.hpp"
#include "iter.hpp"

namespace dfgm::cli {
namespace {

template <class Entry>
void append(std::vector<Entry>& all, const std::vector<Entry>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

void append(Matrix& all, const Matrix& more) {
  Matrix both(all.rows() + more.rows(), more.cols());
  std::ranges::copy(entries(more), std::ranges::copy(entries(all), both.data()).out);
  all = std::move(both);
}

/// The file of `dfgm simulate`, in which steps and times start anew with each scenario.
void save_steps(const Path& path, const IterRun& iter) {
  const Model& model = iter.first().blueprint->design.model;
  io::Texts names;
  io::Integers steps;
  Vector times;
  Vector vs_current;
  Matrix gap_errors;
  for (const auto& [scenario, run, assessment] : iter.scenarios) {
    for (std::size_t k = 0; k < run.trace.steps.size(); ++k) {
      names.push_back(scenario.name);
      steps.push_back(static_cast<std::int64_t>(k));
      times.push_back(static_cast<double>(k) * model.sample_time);
    }
    append(vs_current, run.vs_current);
    append(gap_errors, run.gap_errors);
  }
  std::vector<io::OutputArray> arrays = io::trace_arrays(path, model, stacked_trace(iter));
  for (io::OutputArray& array : arrays) {
    if (array.name == "step") array.values = steps;
    if (array.name == "time") array.values = times;
  }
  arrays.insert(arrays.begin(), {"scenario", {names.size()}, names});
  arrays.push_back(io::OutputArray::of("gap_error", gap_errors));
  if (!vs_current.empty()) arrays.push_back({"vs_current", {vs_current.size()}, vs_current});
  io::write_arrays(path, arrays);
}

}  // namespace

sim::Trace stacked_trace(const IterRun& iter) {
  using sim::Trace;
  Trace all;
  for (const ScenarioRun& each : iter.scenarios) {
    const Trace& trace = each.run.trace;
    for (const auto matrix : {&Trace::u, &Trace::y, &Trace::reference, &Trace::disturbance,
                              &Trace::theta, &Trace::q, &Trace::l, &Trace::u_bound}) {
      append(all.*matrix, trace.*matrix);
    }
    append(all.steps, trace.steps);
    append(all.time_us, trace.time_us);
    append(all.active_rows, trace.active_rows);
  }
  return all;
}

void save_iter_files(const IterRun& iter) {
  const IterOptions& options = iter.options;
  if (options.output) save_steps(*options.output, iter);
  if (options.problems)
    io::save_problems(*options.problems, *iter.first().blueprint, stacked_trace(iter));
  if (options.plant) iter.study.save_plant(iter.scenarios.front().scenario, *options.plant);
  if (options.controller) {  // last, so that its arrays take no name of another output
    const tokamak::Export exported = iter.study.exported(iter.scenarios.front().scenario);
    io::save_controller_file(*options.controller, {exported.design, exported.scenario});
  }
}

}  // namespace dfgm::cli
