// Closed loops: of a design, and of the tokamak's study.
#include "simulation.hpp"

#include "arrays.hpp"
#include "design/verdict/assess.hpp"
#include "design/verdict/plasma.hpp"
#include "io/results.hpp"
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
  const auto path = report_path(page);
  const design::Progress progress = progress_of(callback);
  double done = 0;
  const auto advance = [&] { progress(++done / static_cast<double>(spec.scenario.steps)); };
  return run_fields(without_gil([&] {
    report::Run run = design::simulate(spec, set_up != nullptr ? set_up->blueprint : nullptr,
                                       settings, {.after_step = advance});
    if (path) report::save_page(*path, report::run_page("Closed loop", run, {}));
    return run;
  }));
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
  const tokamak::Run run = without_gil([&] {
    tokamak::Run done = study.run(study.find(name), settings, {.after_step = [&] { progress(0); }});
    done.assessment = design::PlasmaAssessor(study).assess(study.find(name), done);
    return done;
  });
  nb::dict fields = run_fields(run);
  fields["gap_error"] = to_array(run.gap_errors);
  fields["vs_current"] = to_array(run.vs_current);
  return fields;
}

}  // namespace

nb::dict to_dict(const std::vector<io::OutputArray>& arrays) {
  nb::dict named;
  for (const io::OutputArray& array : arrays) {
    nb::object values;
    if (const auto* counts = std::get_if<io::Integers>(&array.values)) {
      values = to_array(Vector(counts->begin(), counts->end())).attr("astype")("int64");
    } else if (const auto* texts = std::get_if<io::Texts>(&array.values)) {
      nb::list list;
      for (const std::string& text : *texts) list.append(to_str(text));
      values = list;
    } else {
      values = to_array(std::get<Vector>(array.values));
    }
    if (array.shape.size() == 2) values = values.attr("reshape")(array.rows(), array.cols());
    named[to_str(array.name)] = values;
  }
  return named;
}

nb::dict run_fields(const report::Run& run) {
  const Design& design = run.design();
  nb::dict fields = to_dict(io::trace_arrays({}, design.model, run.trace));
  fields["disturbance"] = to_array(run.trace.disturbance);  // also if it has no column
  fields["verdict"] = to_str(to_string(run.assessment.verdict));
  fields["reason"] = to_str(run.assessment.reason);
  fields["_inputs"] = signal_fields(design.model.inputs, design.limits.input);
  fields["_outputs"] = signal_fields(design.model.outputs, design.limits.output);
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
