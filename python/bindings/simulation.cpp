// Closed loops: of a design, and of the tokamak's study.
#include "simulation.hpp"

#include <memory>
#include <vector>

#include "arrays.hpp"
#include "design/loops/loops.hpp"
#include "design/verdict/assess.hpp"
#include "design/verdict/plasma.hpp"
#include "io/controller_file.hpp"
#include "mpc/core.hpp"
#include "report/report.hpp"
#include "settings.hpp"
#include "threads.hpp"
#include "tokamak/study.hpp"

namespace dfgm::python {
namespace {

using namespace nb::literals;

/// A tuple (name, unit, min, max) a signal, with the bounds at the first step that has any.
nb::list signal_fields(const Signals& signals, const Limit& limit) {
  nb::list fields;
  for (std::size_t i = 0; i < signals.names.size(); ++i) {
    fields.append(nb::make_tuple(to_str(signals.names[i]), to_str(signals.units[i]),
                                 limit.min(0, i), limit.max(0, i)));
  }
  return fields;
}

nb::dict simulate_spec(const io::Specification& spec, const SetUp* set_up, const nb::dict& keywords,
                       nb::handle page, nb::handle callback) {
  const Settings settings = settings_of(keywords);
  const auto path = optional_path("report", page);
  const design::Progress progress = progress_of(callback);
  const sim::Scenario& scenario = spec.scenario;
  std::unique_ptr<mpc::Core> core;
  sim::Assessment assessment;
  const sim::Trace trace = without_gil([&] {
    if (path) report::check_page_path(*path);
    core = spec.locating([&] {
      return set_up != nullptr ? std::make_unique<mpc::Core>(set_up->blueprint, settings)
                               : std::make_unique<mpc::Core>(spec.design, settings);
    });
    const auto plant = spec.locating([&] { return sim::make_plant(core->design(), scenario); });
    double done = 0;
    const auto advance = [&] { progress(++done / static_cast<double>(scenario.steps)); };
    sim::Trace steps = sim::simulate(*core, *plant, scenario, {.after_step = advance});
    assessment = design::assess_simulation(*core, scenario, steps);
    const report::Run run{core->blueprint(), core->settings(), steps, scenario.initial_input};
    if (path) report::save_page(*path, report::run_page("Closed loop", run, assessment));
    return steps;
  });
  return trace_fields(core->design(), trace, assessment);
}

void make_study(tokamak::Study* self, nb::handle machine, nb::handle plant, bool hard_limits,
                bool derated) {
  const tokamak::Options options{optional_path("machine", machine).value_or(""),
                                 optional_path("plant", plant).value_or(""), hard_limits, derated};
  without_gil([&] { new (self) tokamak::Study(options); });
}

nb::list scenario_names(const tokamak::Study& study) {
  nb::list names;
  for (const tokamak::Case& each : study.cases()) names.append(to_str(each.name));
  return names;
}

io::Specification scenario_spec(const tokamak::Study& study, const char* name) {
  return without_gil([&] {
    tokamak::Export exported = study.exported(study.find(name));
    return io::Specification{std::move(exported.design), std::move(exported.scenario)};
  });
}

nb::dict run_scenario(const tokamak::Study& study, const char* name, const nb::dict& keywords) {
  const Settings settings = settings_of(keywords);
  const design::Progress progress = progress_of(nb::none());
  const tokamak::Run run = without_gil(
      [&] { return study.run(study.find(name), settings, {.after_step = [&] { progress(0); }}); });
  const sim::Assessment assessment =
      without_gil([&] { return design::PlasmaAssessor(study).assess(study.find(name), run); });
  nb::dict fields = trace_fields(run.blueprint->design, run.trace, assessment);
  fields["gap_error"] = to_array(run.gap_errors);
  fields["vs_current"] = to_array(run.vs_current);
  return fields;
}

}  // namespace

nb::dict trace_fields(const Design& design, const sim::Trace& trace,
                      const sim::Assessment& assessment) {
  const auto column = [&](auto member) {
    Vector values;
    for (const Step& step : trace.steps) values.push_back(static_cast<double>(step.*member));
    return to_array(values);
  };
  nb::dict fields;
  fields["verdict"] = to_str(to_string(assessment.verdict));
  fields["reason"] = to_str(assessment.reason);
  fields["sample_time"] = design.model.sample_time;
  fields["inputs"] = signal_fields(design.model.inputs, design.limits.input);
  fields["outputs"] = signal_fields(design.model.outputs, design.limits.output);
  fields["u"] = to_array(trace.u);
  fields["y"] = to_array(trace.y);
  fields["reference"] = to_array(trace.reference);
  fields["disturbance"] = to_array(trace.disturbance);
  fields["time_us"] = to_array(trace.time_us);
  fields["status"] = column(&Step::status);
  fields["iterations"] = column(&Step::iterations);
  fields["rate_relaxed"] = column(&Step::rate_relaxed);
  fields["fallback"] = column(&Step::fallback);
  fields["error_bound"] = column(&Step::error_bound);
  return fields;
}

void add_simulation(nb::module_& module) {
  const nb::class_<SetUp> opaque(module, "SetUp");
  module.def("simulate", simulate_spec, "spec"_a, "set_up"_a.none(), "settings"_a,
             "report"_a.none(), "progress"_a.none());
  nb::class_<tokamak::Study>(module, "Study")
      .def("__init__", make_study, "machine"_a.none(), "plant"_a.none(), "hard_limits"_a,
           "derated"_a)
      .def("scenarios", scenario_names)
      .def("spec", scenario_spec)
      .def("run", run_scenario);
}

}  // namespace dfgm::python
