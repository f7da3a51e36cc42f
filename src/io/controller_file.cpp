#include "io/controller_file.hpp"

#include <algorithm>
#include <utility>

#include "dfgm/io.hpp"
#include "io/learned_start_table.hpp"
#include "io/model_table.hpp"
#include "io/value_reader.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::io {
namespace {

TomlTable with_known_keys(TomlTable document) {
  document.check_format(controller_format);
  document.allow_only({"format", "model", "horizon", "weights", "limits", "estimator", "simulation",
                       "plant", "campaign", "learned_start"});
  document.table("simulation")
      .allow_only({"steps", "initial_state", "initial_input", "initial_estimate", "reference",
                   "disturbance", "input_disturbance", "output_disturbance", "measurement_noise",
                   "process_noise", "seed", "preview"});
  return document;
}

Horizon read_horizon(const TomlTable& table, const TomlTable& simulation) {
  table.allow_only({"steps", "blocks", "preview"});
  Horizon horizon{.steps = table.count("steps"),
                  .preview = table.flag("preview", simulation.flag("preview", false))};
  if (simulation.flag("preview", horizon.preview) != horizon.preview) {
    simulation.refuse("preview", "contradicts horizon.preview; remove one");
  }
  if (table.has("blocks")) horizon.blocks = table.counts("blocks");
  return horizon;
}

Weights read_weights(const TomlTable& table, ValueReader& reader, const ModelColumns& columns) {
  table.allow_only({"output", "input", "rate", "input_target", "target", "terminal"});
  return {.output = reader.weight(table, "output", columns.outputs),
          .input = reader.weight(table, "input", columns.inputs),
          .rate = reader.weight(table, "rate", columns.inputs),
          .input_target = reader.vector(table, "input_target", columns.inputs),
          .target = static_cast<Target>(table.choice("target", target_names())),
          .terminal = static_cast<Terminal>(table.choice("terminal", terminal_names()))};
}

Limit read_limit(const TomlTable& table, ValueReader& reader, const Columns& signals) {
  Limit limit{.min = reader.rows(table, "min", signals),
              .max = reader.rows(table, "max", signals),
              .soft_linear = reader.vector(table, "soft_linear", signals),
              .soft_quadratic = reader.vector(table, "soft_quadratic", signals)};
  if (!table.has("steps")) return limit;
  limit.steps = table.counts("steps");
  if (limit.steps.empty())
    table.refuse("steps", "is empty; list a step, or remove the key for all");
  return limit;
}

Combination read_combination(const TomlTable& table, ValueReader& reader,
                             const ModelColumns& columns) {
  table.allow_only({"input", "rate", "output", "state", "min", "max", "soft_linear",
                    "soft_quadratic", "steps", "names"});
  Combination combination{.input = reader.matrix(table, "input", 0, columns.inputs),
                          .rate = reader.matrix(table, "rate", 0, columns.inputs),
                          .output = reader.matrix(table, "output", 0, columns.outputs),
                          .state = reader.matrix(table, "state", 0, columns.states)};
  if (table.has("names")) combination.names = table.texts("names");
  const std::size_t count = std::max({combination.input.rows(), combination.rate.rows(),
                                      combination.output.rows(), combination.state.rows()});
  combination.limit = read_limit(table, reader, {count, combination.names});
  return combination;
}

Limits read_limits(const TomlTable& table, ValueReader& reader, const ModelColumns& columns) {
  table.allow_only({"input", "rate", "output", "combinations"});
  const auto read = [&](std::string_view key, const Columns& signals) {
    table.table(key).allow_only({"min", "max", "soft_linear", "soft_quadratic", "steps"});
    return read_limit(table.table(key), reader, signals);
  };
  Limits limits{.input = read("input", columns.inputs),
                .rate = read("rate", columns.inputs),
                .output = read("output", columns.outputs)};
  for (const TomlTable& combination : table.tables("combinations")) {
    limits.combinations.push_back(read_combination(combination, reader, columns));
  }
  return limits;
}

Estimator read_estimator(const TomlTable& table, ValueReader& reader, const ModelColumns& columns) {
  table.allow_only({"measurement_noise", "process_noise", "input_noise", "input_disturbance",
                    "output_disturbance"});
  return {.measurement_noise = reader.vector(table, "measurement_noise", columns.outputs),
          .process_noise = reader.vector(table, "process_noise", columns.states),
          .input_disturbance = reader.vector(table, "input_disturbance", columns.inputs),
          .output_disturbance = reader.vector(table, "output_disturbance", columns.outputs),
          .input_noise = reader.vector(table, "input_noise", columns.inputs)};
}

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
  const ModelColumns columns(design.model);
  design.horizon = read_horizon(document.table("horizon"), document.table("simulation"));
  design.weights = read_weights(document.table("weights"), reader, columns);
  design.limits = read_limits(document.table("limits"), reader, columns);
  if (document.has("estimator")) {
    design.estimator = read_estimator(document.table("estimator"), reader, columns);
  }
  if (document.has("learned_start")) {
    design.learned_start = read_learned_start(document.table("learned_start"), reader);
  }
  design.weights.terminal = terminal_in(document, design);
  return design;
}

void check_measured_disturbance(const TomlTable& table, const ModelColumns& columns) {
  if (!table.has("disturbance") || columns.disturbances.count > 0) return;
  table.refuse("disturbance",
               "needs a model with E or F; for one that is not measured, use input_disturbance "
               "or output_disturbance");
}

sim::Scenario read_scenario(const TomlTable& document, ValueReader& reader, const Design& design) {
  const TomlTable table = document.table("simulation");
  sim::Scenario scenario{.steps = table.count("steps"), .seed = table.count("seed", 0)};
  if (document.has("plant")) scenario.plant = read_plant(document.table("plant"), reader, design);
  if (table.has("initial_estimate") && !design.estimator) {
    table.refuse("initial_estimate", "needs an [estimator]: without one, the state is measured");
  }
  const ModelColumns columns(design.model);
  const Columns states{scenario.plant ? scenario.plant->A.rows() : columns.states.count};
  check_measured_disturbance(table, columns);
  const auto series = [&](std::string_view key, const Columns& signals) {
    return reader.series(table, key, signals, design.model.sample_time);
  };
  scenario.initial_state = reader.vector(table, "initial_state", states);
  scenario.initial_input = reader.vector(table, "initial_input", columns.inputs);
  scenario.initial_estimate = reader.vector(table, "initial_estimate", columns.states);
  scenario.reference = series("reference", columns.outputs);
  scenario.disturbance = series("disturbance", columns.disturbances);
  scenario.input_disturbance = series("input_disturbance", columns.inputs);
  scenario.output_disturbance = series("output_disturbance", columns.outputs);
  scenario.measurement_noise =
      reader.vector(table, "measurement_noise", design.estimator ? columns.outputs : states);
  scenario.process_noise = reader.vector(table, "process_noise", states);
  return scenario;
}

sim::Variation read_variation(const TomlTable& table, ValueReader& reader, const Design& design,
                              const sim::Scenario& scenario) {
  table.allow_only({"amplitude", "changes", "reference", "disturbance", "input_disturbance",
                    "output_disturbance", "initial_state", "measurement_noise", "process_noise",
                    "input_gain", "output_gain", "input_lag"});
  const ModelColumns columns(design.model);
  const Columns states{(scenario.plant ? *scenario.plant : design.model).A.rows()};
  check_measured_disturbance(table, columns);
  return {.amplitude = table.number("amplitude", 0),
          .changes = table.count("changes", sim::Variation{}.changes),
          .reference = reader.vector(table, "reference", columns.outputs),
          .disturbance = reader.vector(table, "disturbance", columns.disturbances),
          .input_disturbance = reader.vector(table, "input_disturbance", columns.inputs),
          .output_disturbance = reader.vector(table, "output_disturbance", columns.outputs),
          .initial_state = reader.vector(table, "initial_state", states),
          .measurement_noise = reader.vector(table, "measurement_noise",
                                             design.estimator ? columns.outputs : states),
          .process_noise = reader.vector(table, "process_noise", states),
          .input_gain = reader.vector(table, "input_gain", columns.inputs),
          .output_gain = reader.vector(table, "output_gain", columns.outputs),
          .input_lag = reader.vector(table, "input_lag", columns.inputs)};
}

}  // namespace

std::vector<std::string_view> target_names() { return {"fixed", "disturbance", "steady_state"}; }
std::vector<std::string_view> terminal_names() { return {"none", "lqr"}; }

ControllerFile read_controller_file(const std::filesystem::path& path) {
  return read_controller_file(TomlTable::read(path), path);
}

ControllerFile read_controller_file(const TomlTable& document, const std::filesystem::path& path) {
  ControllerFile file{.document = with_known_keys(document)};
  ValueReader reader(path);
  file.locating([&] {
    file.design = read_design(file.document, reader);
    const Design complete = mpc::completed(file.design);
    if (file.document.has("simulation")) {
      file.scenario = read_scenario(file.document, reader, file.design);
      sim::check_scenario(complete, *file.scenario);
    }
    if (!file.document.has("campaign")) return;
    const sim::Scenario scenario = file.scenario.value_or(sim::Scenario{});
    file.variation = read_variation(file.document.table("campaign"), reader, file.design, scenario);
    sim::check_variation(complete, scenario, *file.variation);
  });
  file.sources = reader.sources();
  return file;
}

Design load_design(const std::filesystem::path& path) {
  const ControllerFile file{.document = with_known_keys(TomlTable::read(path))};
  ValueReader reader(path);
  return file.locating([&] {
    Design design = read_design(file.document, reader);
    // Some faults show only in building, and later nothing knows their line.
    const mpc::Core trial(design, {.backend = Backend::cpu});
    return design;
  });
}

}  // namespace dfgm::io
