// Code for a controller.
#include <fmt/core.h>

#include "codegen/assembly.hpp"
#include "codegen/footprint.hpp"
#include "codegen/self_test.hpp"
#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "mpc/engines.hpp"
#include "mpc/tables.hpp"

namespace dfgm::codegen {
namespace {

void list_signals(std::string_view kind, const Signals& signals, std::vector<std::string>& lines) {
  for (std::size_t i = 0; i < signals.names.size(); ++i) {
    const std::string unit = signals.units[i].empty() ? "" : " (" + signals.units[i] + ")";
    lines.push_back(fmt::format("{} {}: {}{}", kind, i, signals.names[i], unit));
  }
}

std::vector<std::string> notes_on(const Design& design, const mpc::Condensed& condensed,
                                  const Settings& settings) {
  std::vector<std::string> notes;
  if (!design.learned_start.layers.empty()) {
    notes.emplace_back(
        "the learned start is left out: the optimum is the same, but may take more iterations");
  }
  if (settings.iterations && !mpc::is_always_feasible(condensed)) {
    notes.emplace_back(
        "a fixed budget cannot tell when hard limits on outputs or combinations conflict; make "
        "them soft");
  }
  return notes;
}

}  // namespace

Code generate(const Design& design, const std::optional<sim::Scenario>& scenario,
              const Options& options) {
  check_prefix(options.prefix);
  if (options.updates) throw Error("only a solver can take new matrices, and this is a controller");
  const Settings settings = host_settings(options.settings);
  Design unlearned = design;
  unlearned.learned_start = {};
  const auto blueprint = std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(unlearned));
  check_size(blueprint->condensed.problem);
  const mpc::Core core(blueprint, settings);
  const solver::Engine& engine = core.engine();
  Code code{.prefix = options.prefix,
            .method = describe_method(engine),
            .notes = notes_on(design, blueprint->condensed, settings)};

  Parts parts(settings.precision);
  parts.is_controller = true;
  parts.solver = add_cached_form(engine, core.backup(), true, parts.header, parts.data);
  const control::Tables tables =
      mpc::controller_tables(*blueprint, settings, engine.tolerance(), settings.precision);
  const ControllerEntries entries =
      add_controller_data(*blueprint, tables, parts.solver.gives_x0, parts.header, parts.data);
  parts.shifts_target = tables.shape.target_limits > 0;
  add_groups(blueprint->design.limits, parts.gateway);
  const Model& model = blueprint->design.model;
  parts.remarks.emplace_back();
  list_signals("input", model.inputs, parts.remarks);
  list_signals("output", model.outputs, parts.remarks);
  list_signals("disturbance", model.disturbances, parts.remarks);

  add_controller_samples(blueprint, scenario, settings, parts.samples, code);
  code.footprint = footprint_of(parts.solver, tables, entries, parts.data);
  assemble(parts, code);
  return code;
}

}  // namespace dfgm::codegen
