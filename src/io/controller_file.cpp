#include "io/controller_file.hpp"

#include <algorithm>
#include <utility>

#include "dfgm/io.hpp"
#include "io/model_table.hpp"
#include "io/value_reader.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"
#include "mpc/field_error.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {
namespace {

TomlTable with_known_keys(TomlTable document) {
  document.check_format(controller_format);
  document.allow_only({"format", "model", "horizon", "weights", "limits", "estimator", "simulation",
                       "plant", "campaign", "learned_start"});
  document.table("simulation").allow_only(keys_of(sim::Scenario{}, "preview"));
  return document;
}

/// Reads the tables whose fields count the signals of a model.
class FieldReader {
 public:
  FieldReader(ValueReader& values, const Model& model, const Model& plant, bool has_estimator)
      : values_(values),
        sample_time_(model.sample_time),
        columns_(model),
        plant_states_{plant.A.rows()},
        measurements_(has_estimator ? columns_.outputs : plant_states_) {}

  /// `signals` are those that the table is about. A missing key leaves its field as it is.
  template <class Group>
  void read(const TomlTable& table, Group& group, Columns signals = {},
            std::string_view also = {}) const {
    table.allow_only(keys_of(group, also));
    for_each_field(group, [&](const char* key, auto& field, Per per = {}, Form form = {}) {
      if constexpr (std::is_same_v<Group, Combination>) {
        signals = {std::max({group.input.rows(), group.rate.rows(), group.output.rows(),
                             group.state.rows()}),
                   group.names};
      }
      if (!table.has(key)) return;
      if (per == Per::disturbance && columns_.disturbances.count == 0) {
        table.refuse(
            key,
            "needs a model with E or F; for one that is not measured, use input_disturbance "
            "or output_disturbance");
      }
      read_field(table, key, field, per == Per::signal ? signals : columns_of(per), form);
    });
  }

 private:
  [[nodiscard]] Columns columns_of(Per per) const {
    switch (per) {
      case Per::state: return columns_.states;
      case Per::input: return columns_.inputs;
      case Per::output: return columns_.outputs;
      case Per::disturbance: return columns_.disturbances;
      case Per::plant_state: return plant_states_;
      case Per::measurement: return measurements_;
      default: return {};
    }
  }

  template <class Field>
  void read_field(const TomlTable& table, std::string_view key, Field& field,
                  const Columns& columns, Form form) const {
    if constexpr (std::is_same_v<Field, bool>) {
      field = table.flag(key, false);
    } else if constexpr (std::is_integral_v<Field>) {
      field = table.count(key);
    } else if constexpr (std::is_same_v<Field, double>) {
      field = table.number(key);
    } else if constexpr (std::is_enum_v<Field>) {
      field = static_cast<Field>(table.choice(key, names_of(field)));
    } else if constexpr (std::is_same_v<Field, Vector>) {
      field = values_.vector(table, key, columns);
    } else if constexpr (std::is_same_v<Field, Matrix>) {
      field = form == Form::plain
                  ? values_.matrix(table, key, 0, columns)
                  : values_.rows(table, key, columns,
                                 form == Form::series ? std::optional(sample_time_) : std::nullopt);
      if (form == Form::weight && field.cols() == 1)
        field = matrix_from(entries(field), 1, field.rows());
    } else if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
      field = table.texts(key);
    } else if constexpr (std::is_same_v<Field, std::vector<std::size_t>>) {
      field = table.counts(key);
      if (field.empty() && key == "steps")
        table.refuse(key, "is empty; list a step, or remove the key for all");
    } else if constexpr (HasFields<Field>) {
      read(table.table(key), field, columns);
    } else {
      for (const TomlTable& entry : table.tables(key)) read(entry, field.emplace_back());
    }
  }

  ValueReader& values_;
  double sample_time_;
  ModelColumns columns_;
  Columns plant_states_, measurements_;
};

/// Files and pickles of format 1 that were saved, and so spell out every default, may say "none"
/// though nobody chose it. Where that is refused, they get the default.
Terminal terminal_in(const TomlTable& document, Design design) {
  const Terminal stated = std::exchange(design.weights.terminal, Terminal::automatic);
  const Terminal usual = mpc::terminal_of(design);
  const TomlTable weights = document.table("weights");
  if (!weights.has("terminal")) return usual;
  const bool was_saved =
      document.has("format") && document.table("model").has("continuous") && weights.has("target");
  if (!was_saved || stated != Terminal::none || usual == stated) return stated;
  design.weights.terminal = stated;
  try {
    mpc::make_blueprint(design);
  } catch (const mpc::FieldError& error) {
    if (error.key() == "weights.terminal") return usual;
  }
  return stated;
}

Design read_design(const TomlTable& document, ValueReader& reader) {
  const TomlTable model = document.table("model");
  if (!document.has("model")) document.refuse("model", "is missing");
  Design design{.model = read_model(model, reader)};
  if (model.has("reduce_to")) design.reduce_to = model.count("reduce_to");
  const FieldReader fields(reader, design.model, design.model, false);
  const TomlTable simulation = document.table("simulation");
  design.horizon = {.preview = simulation.flag("preview", false)};
  fields.read(document.table("horizon"), design.horizon);
  design.horizon.steps = document.table("horizon").count("steps");  // it must be there
  if (simulation.flag("preview", design.horizon.preview) != design.horizon.preview) {
    simulation.refuse("preview", "contradicts horizon.preview; remove one");
  }
  fields.read(document.table("weights"), design.weights);
  fields.read(document.table("limits"), design.limits);
  if (document.has("estimator"))
    fields.read(document.table("estimator"), design.estimator.emplace());
  if (document.has("learned_start")) {  // its shapes are left to the controller's set-up
    const TomlTable table = document.table("learned_start");
    table.check_format(learned_start_format);
    table.allow_only({"format", "layers"});
    for (const TomlTable& layer : table.tables("layers"))
      fields.read(layer, design.learned_start.layers.emplace_back());
    if (design.learned_start.layers.empty()) table.refuse("layers", "is missing");
  }
  design.weights.terminal = terminal_in(document, design);
  return design;
}

void read_loops(const TomlTable& document, ValueReader& reader, Specification& spec) {
  const Design& design = spec.design;
  const Design complete = mpc::completed(design);
  sim::Scenario& scenario = spec.scenario;
  const TomlTable simulation = document.table("simulation");
  if (document.has("simulation")) {
    scenario.steps = simulation.count("steps");  // it must be there
    if (document.has("plant")) scenario.plant = read_plant(document.table("plant"), reader, design);
  }
  if (simulation.has("initial_estimate") && !design.estimator) {
    simulation.refuse("initial_estimate",
                      "needs an [estimator]: without one, the state is measured");
  }
  const FieldReader fields(reader, design.model, scenario.plant ? *scenario.plant : design.model,
                           design.estimator.has_value());
  fields.read(simulation, scenario, {}, "preview");
  if (document.has("simulation")) sim::check_scenario(complete, scenario);
  if (!document.has("campaign")) return;
  fields.read(document.table("campaign"), spec.variation.emplace());
  sim::check_variation(complete, scenario, *spec.variation);
}

}  // namespace

Specification read_controller_file(const std::filesystem::path& path) {
  return read_controller_file(TomlTable::read(path), path);
}

Specification read_controller_file(const TomlTable& document, const std::filesystem::path& path) {
  Specification spec{.document = with_known_keys(document)};
  ValueReader reader(path);
  spec.locating([&] {
    spec.design = read_design(document, reader);
    read_loops(document, reader, spec);
  });
  spec.sources = reader.sources();
  return spec;
}

Specification read_for_loops(const std::filesystem::path& path) {
  const TomlTable document = TomlTable::read(path);
  Specification spec = read_controller_file(document, path);
  if (document.has("plant") && !document.has("simulation")) {
    document.refuse("plant", "needs a [simulation] table with steps");
  }
  return spec;
}

Design load_design(const std::filesystem::path& path) {
  const TomlTable document = with_known_keys(TomlTable::read(path));
  ValueReader reader(path);
  return Specification{.document = document}.locating([&] {
    Design design = read_design(document, reader);
    // Some faults show only in building, and later nothing knows their line.
    const mpc::Core trial(design, {.backend = Backend::cpu});
    return design;
  });
}

}  // namespace dfgm::io
