// dfgm.review, dfgm.tune and dfgm.learn
#include <optional>
#include <type_traits>

#include "arrays.hpp"
#include "design/learn/learn.hpp"
#include "design/review/review.hpp"
#include "design/tune/tune.hpp"
#include "io/errors.hpp"
#include "module.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

/// None leaves `target` as it is. An `Error` names the keyword.
template <class Value>
void take_option(const nb::dict& given, const char* name, Value& target) {
  if (given[name].is_none() || nb::try_cast(given[name], target)) return;
  io::fail("{} is {}, but must be {}", name, nb::repr(given[name]).c_str(),
           std::is_integral_v<Value> ? "a whole number from 0 to 2^64 - 1" : "a number");
}

template <class Value>
void take_option(const nb::dict& given, const char* name, std::optional<Value>& target) {
  if (!given[name].is_none()) take_option(given, name, target.emplace());
}

/// Returns `work()`, and writes its page under this name.
template <class Found, class Work>
Found run_tool(const io::Specification& spec, nb::handle page, std::string_view name,
               report::Page (*page_of)(std::string_view, const Found&), const Work& work) {
  const auto path = optional_path("report", page);
  return without_gil([&] {
    if (path) report::check_page_path(*path);
    Found found = spec.locating(work);
    if (path) report::save_page(*path, page_of(name, found));
    return found;
  });
}

nb::str review_spec(const io::Specification& spec, const nb::dict& keywords, const nb::dict& given,
                    nb::handle page, nb::handle callback) {
  design::ReviewOptions options{.settings = settings_of(keywords),
                                .progress = progress_of(callback)};
  take_option(given, "deadline_us", options.goal.deadline_us);
  take_option(given, "accuracy", options.goal.accuracy);
  take_option(given, "runs", options.runs);
  take_option(given, "seed", options.seed);
  return to_str(to_json(run_tool(spec, page, {}, design::review_page,
                                 [&] { return design::review(spec, options); })));
}

/// From the keywords of `dfgm.tune`. None leaves a default.
design::TuneOptions tune_options(const nb::dict& given) {
  design::TuneOptions options;
  take_option(given, "range", options.range);
  take_option(given, "effort", options.priorities.effort);
  take_option(given, "violation", options.priorities.violation);
  take_option(given, "evaluations", options.evaluations);
  take_option(given, "runs", options.runs);
  take_option(given, "unseen", options.unseen);
  take_option(given, "seed", options.seed);
  take_option(given, "threads", options.threads);
  const nb::object method = given["method"];
  const nb::object search = given["search"];
  const nb::object yardstick = given["yardstick"];
  if (!method.is_none()) options.method = nb::str(method).c_str();
  for (const nb::handle choice : search) options.search.emplace_back(nb::str(choice).c_str());
  if (!yardstick.is_none()) {
    options.priorities.yardstick = nb::cast<const io::Specification&>(yardstick).design.weights;
  }
  return options;
}

nb::tuple tune_spec(const io::Specification& spec, const nb::dict& keywords, const nb::dict& given,
                    nb::handle page, nb::handle callback) {
  design::TuneOptions options = tune_options(given);
  options.settings = settings_of(keywords);
  const design::Progress progress = progress_of(callback);
  const auto tuned = run_tool(spec, page, "a controller", design::tune_page,
                              [&] { return design::tune(spec, options, progress); });
  return nb::make_tuple(tuned.spec, to_str(to_json(tuned)), to_str(verdict(tuned)));
}

/// From the keywords of `dfgm.learn`. None leaves a default.
design::LearnOptions learn_options(const nb::dict& given) {
  design::LearnOptions options;
  take_option(given, "runs", options.runs);
  take_option(given, "samples", options.samples);
  take_option(given, "epochs", options.epochs);
  take_option(given, "starts", options.starts);
  take_option(given, "seed", options.seed);
  take_option(given, "threads", options.threads);
  const nb::object trainer = given["trainer"];
  const nb::object hidden = given["hidden"];
  options.trainer = nb::str(trainer).c_str();
  options.hidden.clear();
  for (const nb::handle width : hidden) {
    if (nb::try_cast(width, options.hidden.emplace_back())) continue;
    io::fail("hidden holds {}, but must hold whole numbers from 1 up", nb::repr(width).c_str());
  }
  return options;
}

nb::tuple learn_spec(const io::Specification& spec, const nb::dict& keywords, const nb::dict& given,
                     nb::handle page, nb::handle callback) {
  design::LearnOptions options = learn_options(given);
  options.settings = settings_of(keywords);
  options.progress = progress_of(callback);
  const auto learned = run_tool(spec, page, "a controller", design::learn_page,
                                [&] { return design::learn(spec, options); });
  return nb::make_tuple(
      learned.spec, to_str(to_json(learned)),
      to_str(budget_verdict(learned).text + "\n" + settings_verdict(learned).text));
}

}  // namespace

void add_tools(nb::module_& module) {
  const auto add = [&](const char* name, auto tool) {
    module.def(name, tool, nb::arg("spec"), nb::arg("settings"), nb::arg("options"),
               nb::arg("report").none(), nb::arg("progress").none());
  };
  add("review", review_spec);
  add("tune", tune_spec);
  add("learn", learn_spec);
}

}  // namespace dfgm::python
