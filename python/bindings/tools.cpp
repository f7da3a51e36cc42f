// dfgm.review, dfgm.tune, dfgm.learn and dfgm.codegen
#include "arrays.hpp"
#include "codegen/json.hpp"
#include "design/learn/learn.hpp"
#include "design/review/review.hpp"
#include "design/tune/tune.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

/// From the arguments of the package's function, by name. None leaves a default.
template <class Options>
Options options_of(const nb::dict& given, const nb::dict& keywords) {
  Options options{.settings = settings_of(keywords), .progress = progress_of(given["progress"])};
  for_each_field(options, [&]<class Value>(const char* name, Value& target, const auto&...) {
    if (given[name].is_none() || nb::try_cast(given[name], target)) return;
    io::fail("{} is {}, but must be {}", name, nb::repr(given[name]).c_str(),
             std::is_integral_v<Value>                         ? "a whole number from 0 to 2^64 - 1"
             : std::is_same_v<Value, std::vector<std::size_t>> ? "a list of whole numbers"
             : std::is_assignable_v<Value&, std::nullopt_t> || std::is_floating_point_v<Value>
                 ? "a number"
                 : "text");
  });
  return options;
}

/// Returns what the tool finds, and writes its page if that is asked for.
auto run_tool(const auto& tool, const io::Specification& spec, const auto& options,
              const nb::dict& given) {
  const auto path = report_path(given["report"]);
  return without_gil([&] {
    auto found = spec.locating([&] { return tool(spec, options); });
    if (path) report::save_page(*path, page_of("a controller", found));
    return found;
  });
}

nb::str review_spec(const io::Specification& spec, const nb::dict& keywords,
                    const nb::dict& given) {
  const auto options = options_of<design::ReviewOptions>(given, keywords);
  return to_str(to_json(run_tool(design::review, spec, options, given)));
}

nb::tuple tune_spec(const io::Specification& spec, const nb::dict& keywords,
                    const nb::dict& given) {
  auto options = options_of<design::TuneOptions>(given, keywords);
  if (const auto* other = nb::cast<const io::Specification*>(given["yardstick"])) {
    options.priorities.yardstick = other->design.weights;
  }
  const auto tuned = run_tool(design::tune, spec, options, given);
  return nb::make_tuple(tuned.spec, to_str(to_json(tuned)), to_str(verdict(tuned)));
}

nb::tuple learn_spec(const io::Specification& spec, const nb::dict& keywords,
                     const nb::dict& given) {
  const auto learned =
      run_tool(design::learn, spec, options_of<design::LearnOptions>(given, keywords), given);
  return nb::make_tuple(
      learned.spec, to_str(to_json(learned)),
      to_str(budget_verdict(learned).text + "\n" + settings_verdict(learned).text));
}

/// From the specification or, without one, from the files.
nb::str generate_code(const io::Specification* spec, const nb::list& sources, nb::handle target,
                      const nb::bytes& prefix, bool updates, const nb::dict& keywords) {
  const codegen::Options options{{prefix.c_str(), prefix.size()}, settings_of(keywords), updates};
  const std::filesystem::path folder = path_of("folder", target);
  std::vector<std::filesystem::path> inputs;
  for (const nb::handle source : sources) inputs.push_back(path_of("source", source));
  const codegen::Code written = without_gil([&] {
    if (spec == nullptr) return codegen::generate_files(inputs, folder, options);
    codegen::Code code = codegen::generate(spec->design, spec->scenario, options);
    codegen::save(code, folder);
    return code;
  });
  return to_str(report::one_line(summary_json(written, {})));
}

}  // namespace

void add_tools(nb::module_& module) {
  using namespace nb::literals;
  module.def("review", review_spec).def("tune", tune_spec).def("learn", learn_spec);
  module.def("codegen", generate_code, "spec"_a.none(), "sources"_a, "folder"_a.none(), "prefix"_a,
             "updates"_a, "settings"_a);
}

}  // namespace dfgm::python
