#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "dfgm/error.hpp"
#include "io/controller_file.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "qp/entries.hpp"
#include "result.hpp"
#include "settings.hpp"
#include "simulation.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

using namespace nb::literals;

/// A controller that threads may share. Its design and settings never change, so need no turn.
struct SharedController {
  SharedController(const Design& design, const Settings& settings) : core(design, settings) {}

  Turns turns;
  mpc::Core core;
};

void make_controller(SharedController* self, const io::Specification& spec,
                     const nb::dict& keywords) {
  const Settings settings = settings_of(keywords);
  without_gil([&] { spec.locating([&] { new (self) SharedController(spec.design, settings); }); });
}

/// An entry a signal or, with preview, a row of those for each of up to `steps` steps.
std::span<const double> series_in(Numbers& given, std::size_t signals, std::size_t steps,
                                  std::string_view each) {
  const std::size_t size = given.entries().size();
  if (steps == 1 || signals == 0 || size == signals || given.dimensions() == 0) {
    return given.spread(signals, each);
  }
  const bool has_rows = given.rows().cols() == signals || (signals == 1 && given.dimensions() == 1);
  if (has_rows && size > 0 && size <= steps * signals) return given.entries();
  given.refuse_shape(
      fmt::format("have a column for each {} ({}) and at most {} rows", each, signals, steps));
}

nb::object take_step(SharedController& self, nb::handle measurement, nb::handle reference,
                     nb::handle applied, nb::handle disturbance) {
  const Model& model = self.core.design().model;
  const mpc::Layout& layout = self.core.blueprint().condensed.layout;
  const Numbers measured("measurement", measurement);
  Numbers wanted("reference", reference);
  const Numbers input("applied", applied);
  Numbers known("disturbance", disturbance);
  if (self.core.design().estimator) {
    measured.require_vector(model.C.rows(), "output");
  } else {
    measured.require_vector(model.A.rows(), "state, as the design has no estimator");
  }
  if (input.given()) input.require_vector(model.B.cols(), "input");
  const auto references = series_in(wanted, model.C.rows(), layout.reference_steps, "output");
  if (known.given() && model.E.cols() == 0) known.require_vector(0, "measured disturbance");
  const StepInputs more{input.entries(), series_in(known, model.E.cols(), layout.disturbance_steps,
                                                   "measured disturbance")};
  return to_array(self.turns.take([&] {
    const auto move = self.core.step(measured.entries(), references, more);
    return Vector(move.begin(), move.end());
  }));
}

nb::tuple step_fields(const Step& step) {
  return nb::make_tuple(status_name(step.status), step.iterations, step.rate_relaxed, step.fallback,
                        step.error_bound);
}

/// The fields, and the bytes of ζ from which `prediction_of` can still tell the plan later.
nb::tuple last_step(SharedController& self) {
  const auto [step, zeta] =
      self.turns.take([&] { return std::pair(self.core.last(), copy_of(self.core.zeta())); });
  return nb::make_tuple(step_fields(step), nb::bytes(zeta.data(), zeta.size() * sizeof(double)));
}

nb::tuple prediction_of(SharedController& self, const nb::bytes& sample) {
  Vector zeta(self.core.zeta().size());
  std::memcpy(zeta.data(), sample.data(), std::min(sample.size(), zeta.size() * sizeof(double)));
  const Prediction plan = self.turns.take([&] { return self.core.prediction(zeta); });
  return nb::make_tuple(to_array(plan.inputs), to_array(plan.outputs));
}

void reset_controller(SharedController& self, nb::handle input, nb::handle state) {
  const Vector previous = vector_of("input", input);
  const Vector estimate = vector_of("state", state);
  self.turns.take([&] { self.core.reset(previous, estimate); });
}

void take_over_from(SharedController& self, SharedController& other) {
  if (&self == &other) return;
  without_gil([&] {
    // In one order for all, or two that take over from each other would wait for ever.
    const auto [first, second] = std::minmax({&self.turns, &other.turns}, std::less{});
    const std::lock_guard one(*first);
    const std::lock_guard two(*second);
    self.core.take_over(other.core);
  });
}

/// As in a file: a bare number holds for every signal, and a list for one signal has an entry a
/// step.
Matrix bounds_of(const std::string& name, nb::handle value, std::size_t signals) {
  const Numbers given(name.c_str(), value);
  const auto entries = given.entries();
  if (entries.empty()) given.refuse_shape("hold bounds, which may be infinite");
  if (given.dimensions() == 0) return Matrix::from_strided(entries.data(), 1, signals, 0, 0);
  if (given.dimensions() == 2 || signals != 1) return matrix_of(name, value);
  return Matrix::from_strided(entries.data(), entries.size(), 1, 1, 0);
}

/// In Python, a tuple of these three.
struct LimitChange {
  std::size_t group;
  bool is_max;
  Matrix bounds;
};

template <class AnyLimits>
auto& bounds_in(AnyLimits& limits, std::size_t group, bool is_max) {
  auto& limit = mpc::limit_of(limits, group);
  return is_max ? limit.max : limit.min;
}

Limits changed(Limits limits, const std::vector<LimitChange>& changes) {
  for (const LimitChange& each : changes) bounds_in(limits, each.group, each.is_max) = each.bounds;
  return limits;
}

std::vector<LimitChange> changes_since_set_up(const mpc::Core& core) {
  std::vector<LimitChange> changes;
  for (std::size_t group = 0; group < mpc::group_count(core.design().limits); ++group) {
    for (const bool is_max : {false, true}) {
      const Matrix& bounds = bounds_in(core.limits(), group, is_max);
      if (bounds == bounds_in(core.design().limits, group, is_max)) continue;
      changes.push_back({group, is_max, bounds});
    }
  }
  return changes;
}

void change_limits(SharedController& self, const nb::list& given) {
  const Limits& declared = self.core.design().limits;
  std::vector<LimitChange> changes;
  for (const nb::handle change : given) {
    const auto group = nb::cast<std::size_t>(change[0]);
    const bool is_max = nb::cast<bool>(change[1]);
    const std::string key = mpc::key_of(group);
    if (group >= mpc::group_count(declared)) throw Error(key + " is not in the design");
    const std::size_t signals = mpc::limit_of(declared, group).min.cols();
    changes.push_back(
        {group, is_max, bounds_of(key + (is_max ? ".max" : ".min"), change[2], signals)});
  }
  self.turns.take([&] { self.core.set_limits(changed(self.core.limits(), changes)); });
}

io::Specification with_limits_in_force(SharedController& self, io::Specification spec) {
  const auto changes = self.turns.take([&] { return changes_since_set_up(self.core); });
  spec.design = mpc::with_limits(spec.design, changed(spec.design.limits, changes));
  return spec;
}

nb::list changed_keys(SharedController& self) {
  nb::list keys;
  for (const LimitChange& each : self.turns.take([&] { return changes_since_set_up(self.core); })) {
    keys.append(to_str(mpc::key_of(each.group) + (each.is_max ? ".max" : ".min")));
  }
  return keys;
}

nb::dict running_state(SharedController& self) {
  const auto now = self.turns.take(
      [&] { return std::pair(self.core.memory(), changes_since_set_up(self.core)); });
  nb::dict state;
  state["zeta"] = to_array(now.first.zeta);
  state["move"] = to_array(now.first.move);
  state["observer"] = to_array(now.first.observer);
  state["multipliers"] = to_array(now.first.multipliers);
  state["last"] = step_fields(now.first.last);
  if (now.first.to_model.rows() > 0) state["to_model"] = to_array(now.first.to_model);
  nb::list limits;
  for (const LimitChange& each : now.second) {
    limits.append(nb::make_tuple(each.group, each.is_max, to_array(each.bounds)));
  }
  state["limits"] = limits;
  nb::list origins;
  for (const mpc::Origin origin : now.first.origins) origins.append(static_cast<int>(origin));
  state["origins"] = origins;
  return state;
}

void resume_from(SharedController& self, const nb::dict& state) {
  const nb::object last = state["last"];
  const auto saved = [&](const char* key) { return vector_of(key, state[key]); };
  mpc::Memory memory{saved("zeta"),
                     saved("move"),
                     saved("observer"),
                     saved("multipliers"),
                     {status_of(last[0]), nb::cast<int>(last[1]), nb::cast<bool>(last[2]),
                      nb::cast<bool>(last[3]), nb::cast<double>(last[4])}};
  if (state.contains("to_model")) memory.to_model = matrix_of("to_model", state["to_model"]);
  if (state.contains("origins")) {
    for (const nb::handle origin : nb::cast<nb::list>(state["origins"])) {
      memory.origins.push_back(static_cast<mpc::Origin>(nb::cast<std::uint8_t>(origin)));
    }
  }
  change_limits(self, nb::cast<nb::list>(state["limits"]));
  self.turns.take([&] { self.core.resume(std::move(memory)); });
}

nb::str describe_controller(const SharedController& self) {
  const Design& design = self.core.design();
  return to_str(fmt::format("states={}, inputs={}, outputs={}, horizon={}, sample_time={}",
                            design.model.A.rows(), design.model.B.cols(), design.model.C.rows(),
                            design.horizon.steps, design.model.sample_time));
}

}  // namespace

void add_controller(nb::module_& module) {
  nb::class_<SharedController>(module, "Controller")
      .def("__init__", make_controller)
      .def("step", take_step, "measurement"_a.none(), "reference"_a.none(), "applied"_a.none(),
           "disturbance"_a.none())
      .def("last", last_step)
      .def("prediction", prediction_of)
      .def("set_up",
           [](const SharedController& self) { return SetUp{self.core.shared_blueprint()}; })
      .def("reset", reset_controller, "input"_a.none(), "state"_a.none())
      .def("take_over", take_over_from)
      .def("set_limits", change_limits)
      .def("with_limits", with_limits_in_force)
      .def("changed_limits", changed_keys)
      .def("state", running_state)
      .def("resume", resume_from)
      .def("describe", describe_controller)
      .def("settings", [](const SharedController& self) { return to_dict(self.core.settings()); });
}

}  // namespace dfgm::python
