#include "io/controller_file.hpp"

#include <utility>

#include "dfgm/io.hpp"
#include "io/model_table.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::io {
namespace {

TomlTable with_known_keys(TomlTable document) {
  document.check_format(controller_format);
  document.allow_only({"format", "model", "horizon", "weights", "limits", "estimator", "simulation",
                       "plant", "campaign", "learned_start"});
  document.table("simulation").allow_only(keys_of(sim::Scenario{}, {"preview"}));
  return document;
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

Design read_design(const TomlTable& document, std::vector<std::filesystem::path>& sources) {
  const TomlTable model = document.table("model");
  if (!document.has("model")) document.refuse("model", "is missing");
  Design design{.model = read_model(model, sources)};
  if (model.has("reduce_to")) design.reduce_to = model.get<std::size_t>("reduce_to");
  const FieldReader fields{sources, {design.model}};
  const TomlTable simulation = document.table("simulation");
  design.horizon = {.preview = simulation.get("preview", false)};
  fields.read(document.table("horizon"), design.horizon);
  design.horizon.steps = document.table("horizon").get<std::size_t>("steps");  // it must be there
  if (simulation.get("preview", design.horizon.preview) != design.horizon.preview) {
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

void read_loops(const TomlTable& document, Specification& spec) {
  const Design& design = spec.design;
  const Design complete = mpc::completed(design);
  sim::Scenario& scenario = spec.scenario;
  const TomlTable simulation = document.table("simulation");
  if (document.has("simulation")) {
    scenario.steps = simulation.get<std::size_t>("steps");  // it must be there
    if (document.has("plant"))
      scenario.plant = read_plant(document.table("plant"), spec.sources, design);
  }
  if (simulation.has("initial_estimate") && !design.estimator) {
    simulation.refuse("initial_estimate",
                      "needs an [estimator]: without one, the state is measured");
  }
  const Model& plant = scenario.plant ? *scenario.plant : design.model;
  const FieldReader fields{spec.sources, {design.model, plant, design.estimator.has_value()}};
  fields.read(simulation, scenario, {}, {"preview"});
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
  Specification spec{.sources = {path}, .document = with_known_keys(document)};
  spec.locating([&] {
    spec.design = read_design(document, spec.sources);
    read_loops(document, spec);
  });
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
  std::vector sources{path};
  return Specification{.document = document}.locating([&] {
    Design design = read_design(document, sources);
    // Some faults show only in building, and later nothing knows their line.
    const mpc::Core trial(design, {.backend = Backend::cpu});
    return design;
  });
}

}  // namespace dfgm::io
