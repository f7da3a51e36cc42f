// Writes a design and its scenario as a controller file.
#include <limits>
#include <utility>

#include "io/arrays_file.hpp"
#include "io/controller_file.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/learned_start_table.hpp"
#include "io/output.hpp"
#include "mpc/complete.hpp"

namespace dfgm::io {
namespace {

/// Leaves out what is empty, and tables with nothing in them.
class TomlWriter {
 public:
  void table(std::string name) { next_ = TomlSection{std::move(name)}; }
  void listed_table(std::string name, std::size_t index) {
    next_ = TomlSection{std::move(name), index + 1};
  }
  void keep_table() {
    if (next_) sections_.push_back(std::move(*next_));
    next_.reset();
  }

  void put(std::string_view key, TomlEntry::Value value) {
    keep_table();
    sections_.back().entries.push_back({std::string(key), std::move(value)});
  }

  template <class Entry>
  void list(std::string_view key, const std::vector<Entry>& entries) {
    if (!entries.empty()) put(key, entries);
  }

  void matrix(std::string_view key, const Matrix& values) {
    if (!values.empty()) put(key, values);
  }

  [[nodiscard]] std::vector<TomlSection> sections() && { return std::move(sections_); }

 private:
  std::vector<TomlSection> sections_ = std::vector<TomlSection>(1);
  std::optional<TomlSection> next_;
};

void write_signals(TomlWriter& out, const std::string& name, const Signals& signals) {
  out.table(name);
  out.list("names", signals.names);
  out.list("units", signals.units);
  out.list("operating_point", signals.operating_point);
  out.list("scale", signals.scale);
}

void write_model(TomlWriter& out, const std::string& name, const Model& model,
                 std::optional<std::size_t> reduce_to) {
  out.table(name);
  out.matrix("A", model.A);
  out.matrix("B", model.B);
  out.matrix("C", model.C);
  out.matrix("D", model.D);
  out.matrix("E", model.E);
  out.matrix("F", model.F);
  out.put("sample_time", model.sample_time);
  out.put("continuous", model.continuous);
  out.list("input_delay", model.input_delay);
  out.list("state_operating_point", model.state_operating_point);
  out.list("offset", model.offset);
  if (reduce_to) out.put("reduce_to", *reduce_to);
  write_signals(out, name + ".inputs", model.inputs);
  write_signals(out, name + ".outputs", model.outputs);
  write_signals(out, name + ".disturbances", model.disturbances);
}

void write_cost(TomlWriter& out, const Design& design) {
  const Horizon& horizon = design.horizon;
  const Weights& weights = design.weights;
  out.table("horizon");
  out.put("steps", horizon.steps);
  out.list("blocks", horizon.blocks);
  if (horizon.preview) out.put("preview", true);
  out.table("weights");
  out.matrix("output", weights.output);
  out.matrix("input", weights.input);
  out.matrix("rate", weights.rate);
  out.list("input_target", weights.input_target);
  out.put("target", std::string(target_names()[static_cast<std::size_t>(weights.target)]));
  if (const Terminal terminal = mpc::terminal_of(design); terminal != Terminal::automatic) {
    out.put("terminal", std::string(terminal_names()[static_cast<std::size_t>(terminal)]));
  }
}

void write_limit(TomlWriter& out, const Limit& limit) {
  out.matrix("min", limit.min);
  out.matrix("max", limit.max);
  out.list("soft_linear", limit.soft_linear);
  out.list("soft_quadratic", limit.soft_quadratic);
  out.list("steps", limit.steps);
}

void write_limits(TomlWriter& out, const Limits& limits) {
  out.table("limits.input");
  write_limit(out, limits.input);
  out.table("limits.rate");
  write_limit(out, limits.rate);
  out.table("limits.output");
  write_limit(out, limits.output);
  for (std::size_t index = 0; index < limits.combinations.size(); ++index) {
    const Combination& combination = limits.combinations[index];
    out.listed_table("limits.combinations", index);
    out.list("names", combination.names);
    out.matrix("input", combination.input);
    out.matrix("rate", combination.rate);
    out.matrix("output", combination.output);
    out.matrix("state", combination.state);
    write_limit(out, combination.limit);
  }
}

void write_estimator(TomlWriter& out, const Estimator& estimator) {
  out.table("estimator");
  out.keep_table();
  out.list("measurement_noise", estimator.measurement_noise);
  out.list("process_noise", estimator.process_noise);
  out.list("input_noise", estimator.input_noise);
  out.list("input_disturbance", estimator.input_disturbance);
  out.list("output_disturbance", estimator.output_disturbance);
}

/// With its defaults written out, as a reader would take some of them from the design's model.
Model explicit_plant(const Model& given, const Model& model) {
  Model plant = mpc::completed(given, "plant");
  if (!model.offset.empty()) plant.offset.resize(plant.A.rows());
  for (const auto member : {&Model::inputs, &Model::outputs, &Model::disturbances}) {
    Vector levels = std::move((plant.*member).operating_point);
    plant.*member = given.*member;
    (plant.*member).operating_point = std::move(levels);
  }
  return plant;
}

void write_scenario(TomlWriter& out, const sim::Scenario& scenario, const Design& design) {
  if (scenario.seed > std::numeric_limits<std::int64_t>::max()) {
    fail("the seed {} is past the largest integer of TOML", scenario.seed);
  }
  out.table("simulation");
  out.put("steps", scenario.steps);
  out.list("initial_state", scenario.initial_state);
  out.list("initial_input", scenario.initial_input);
  if (design.estimator) out.list("initial_estimate", scenario.initial_estimate);
  out.matrix("reference", scenario.reference);
  out.matrix("disturbance", scenario.disturbance);
  out.matrix("input_disturbance", scenario.input_disturbance);
  out.matrix("output_disturbance", scenario.output_disturbance);
  out.list("measurement_noise", scenario.measurement_noise);
  out.list("process_noise", scenario.process_noise);
  if (scenario.seed != 0) out.put("seed", std::size_t{scenario.seed});
  if (scenario.plant) write_model(out, "plant", explicit_plant(*scenario.plant, design.model), {});
}

void write_learned_start(TomlWriter& out, const LearnedStart& start) {
  if (start.layers.empty()) return;
  out.table("learned_start");
  out.put("format", learned_start_format);
  for (std::size_t index = 0; index < start.layers.size(); ++index) {
    out.listed_table("learned_start.layers", index);
    out.matrix("gain", start.layers[index].gain);
    out.list("offset", start.layers[index].offset);
  }
}

void write_tables(TomlWriter& out, const Design& design, const sim::Scenario& scenario) {
  out.put("format", controller_format);
  write_model(out, "model", design.model, design.reduce_to);
  write_cost(out, design);
  write_limits(out, design.limits);
  if (design.estimator) write_estimator(out, *design.estimator);
  if (scenario.steps > 0) write_scenario(out, scenario, design);
  write_learned_start(out, design.learned_start);
}

void write_variation(TomlWriter& out, const sim::Variation& variation) {
  out.table("campaign");
  out.keep_table();
  if (variation.amplitude != 0) out.put("amplitude", variation.amplitude);
  if (variation.changes != sim::Variation{}.changes) out.put("changes", variation.changes);
  for (const auto& [key, sizes] : sim::variation_lists) out.list(key, variation.*sizes);
}

}  // namespace

std::vector<TomlSection> controller_sections(const Design& design, const sim::Scenario& scenario,
                                             const std::optional<sim::Variation>& variation) {
  TomlWriter out;
  write_tables(out, design, scenario);
  if (variation) write_variation(out, *variation);
  return std::move(out).sections();
}

std::string format_controller_file(const Design& design, const sim::Scenario& scenario,
                                   const std::optional<sim::Variation>& variation) {
  return format_toml(controller_sections(design, scenario, variation));
}

void check_controller_path(const std::filesystem::path& path) {
  within(display_name(path), [&] {
    if (extension_of(path) != ".toml") fail("the name of a controller file must end in .toml");
    check_replaceable(path);
  });
}

void save_controller_file(const std::filesystem::path& path, const Design& design,
                          const sim::Scenario& scenario,
                          const std::optional<sim::Variation>& variation,
                          const std::function<std::string(const std::string&)>& annotated) {
  check_controller_path(path);
  within(display_name(path), [&] {
    std::vector<TomlSection> sections = controller_sections(design, scenario, variation);
    const ArraysFile beside = take_big_matrices(sections, path);
    const std::string text = format_toml(sections);
    replace_file(path, [&](const std::filesystem::path& temporary) {
      write_bytes(temporary, annotated ? annotated(text) : text);
      if (!beside.arrays.empty()) write_arrays(beside.path, beside.arrays);
    });
  });
}

}  // namespace dfgm::io
