#include "tokamak/study.hpp"

#include <algorithm>

#include "io/errors.hpp"
#include "io/text.hpp"
#include "mpc/bounds.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"
#include "tokamak/equilibrium.hpp"
#include "tokamak/full_plant.hpp"
#include "tokamak/shape_control.hpp"

namespace dfgm::tokamak {
namespace {

/// An equilibrium, with all that its cases share.
struct Stage {
  Moment moment;
  CrossSection section;
  OpenLoop plant;
  Lifted lifted{};
  Model model{};
  std::shared_ptr<const mpc::Blueprint> blueprint{};
};

Machine machine_of(const Options& options) {
  Machine machine = read_machine(options.machine);
  if (options.derated && !options.fast_transition && machine.tuning.derated_transition_time > 0) {
    machine.events.transition_time = machine.tuning.derated_transition_time;
  }
  return machine;
}

std::string place_of(const Options& options, const Moment& moment) {
  if (!options.plant.empty()) return options.plant.string();
  return fmt::format("{}: equilibrium {}",
                     options.machine.empty() ? "ITER" : options.machine.string(), moment.name);
}

Stage stage_at(const Machine& machine, const Magnetics& magnetics, const Moment& moment,
               const Options& options) {
  Stage stage{moment, {}, {}};
  const Equilibrium equilibrium = io::within(place_of({.machine = options.machine}, moment), [&] {
    Equilibrium found = shaped_equilibrium(machine, magnetics, moment);
    stage.section = cross_section_of(machine, magnetics.grid(), found.plasma);
    return found;
  });
  const VectorXd currents = equilibrium.currents.head(eigen_index(machine.circuits.size()));
  if (options.plant.empty()) {
    stage.plant = open_loop_of(
        magnetics,
        linearise(magnetics, machine.shape, moment, equilibrium.plasma, stage.section.gaps),
        currents);
  } else {
    stage.plant = read_plant(options.plant, machine, currents);
  }
  return stage;
}

/// A user's plant stands at the last equilibrium, and there are no others.
std::vector<Stage> stages_of(const Machine& machine, const Options& options) {
  const Magnetics magnetics(machine);
  std::vector<Stage> stages;
  for (const Moment& moment :
       std::span(machine.moments).last(options.plant.empty() ? machine.moments.size() : 1)) {
    stages.push_back(stage_at(machine, magnetics, moment, options));
  }
  return stages;
}

/// The blueprint of a design that differs only in its outputs' operating point and bounds. The
/// matrices are in deviations, so they stay.
mpc::Blueprint moved(mpc::Blueprint blueprint, const Design& design) {
  blueprint.design = mpc::completed(design);
  for (mpc::Row& row : blueprint.condensed.rows) {
    if (row.group == mpc::output_group)
      row.offset = design.model.outputs.operating_point[row.signal];
  }
  return blueprint;
}

void count_binding_rows(Run& run) {
  const auto is_voltage = [&run](std::uint32_t row) {
    return run.blueprint->condensed.rows[row].group == mpc::input_group;
  };
  for (const std::vector<std::uint32_t>& rows : run.trace.active_rows) {
    run.voltage_steps += std::ranges::any_of(rows, is_voltage) ? 1 : 0;
    run.current_steps += std::ranges::all_of(rows, is_voltage) ? 0 : 1;
    run.active_steps += rows.empty() ? 0 : 1;
    run.most_active_rows = std::max(run.most_active_rows, rows.size());
  }
}

}  // namespace

struct Study::Parts {
  explicit Parts(const Options& options);

  [[nodiscard]] const Stage& stage_of(const Case& chosen) const;
  [[nodiscard]] FullPlant plant_of(const Case& chosen, Vector widths) const;

  Machine machine;
  std::vector<Stage> stages;
  ShapeControl control;
  std::vector<Case> cases;
};

Study::Parts::Parts(const Options& options)
    : machine(machine_of(options)),
      stages(stages_of(machine, options)),
      control(io::within(place_of(options, machine.moments.back()),
                         [&] { return ShapeControl(machine, stages.back().plant, options); })) {
  const mpc::Blueprint blueprint = io::within(place_of(options, machine.moments.back()), [&] {
    const Stage& last = stages.back();
    return mpc::make_blueprint(control.design_at(control.operating_point(last.plant, last.moment)));
  });
  for (Stage& stage : stages) {
    io::within(place_of(options, stage.moment), [&] {
      stage.model = control.model_of(stage.plant);
      stage.lifted = lift(stage.plant, machine);
    });
    const Vector point = control.operating_point(stage.plant, stage.moment);
    stage.model.outputs.operating_point = point;
    stage.blueprint = std::make_shared<mpc::Blueprint>(moved(blueprint, control.design_at(point)));
    for (const Event& event : events_at(machine.events, stage.moment)) {
      const std::string& when = stage.moment.name;
      cases.push_back({event.name + "-" + when, event.name, when, event.title + " at " + when});
    }
  }
}

const Stage& Study::Parts::stage_of(const Case& chosen) const {
  for (const Stage& stage : stages) {
    if (stage.moment.name == chosen.equilibrium) return stage;
  }
  io::fail("{} has no equilibrium '{}'", machine.name, io::printable(chosen.equilibrium));
}

FullPlant Study::Parts::plant_of(const Case& chosen, Vector widths) const {
  const Stage& stage = stage_of(chosen);
  const Sensors sensors{control.output_map(), stage.model.outputs.operating_point};
  for (const Event& event : events_at(machine.events, stage.moment)) {
    if (event.name != chosen.event) continue;
    return {machine, stage.moment, stage.plant, stage.lifted, std::move(widths), sensors, event};
  }
  io::fail("there is no event '{}'", io::printable(chosen.event));
}

Study::Study(const Options& options) : parts_(std::make_shared<Parts>(options)) {}

const std::string& Study::machine_name() const { return parts_->machine.name; }

const std::vector<Case>& Study::cases() const { return parts_->cases; }

const Case& Study::find(std::string_view name) const {
  std::string names;
  for (const Case& known : cases()) {
    if (known.name == name) return known;
    names += (names.empty() ? "" : ", ") + known.name;
  }
  io::fail("there is no scenario '{}'; choose from {}", io::printable(name), names);
}

Run Study::run(const Case& chosen, const Settings& settings,
               const sim::Recording& recording) const {
  const Stage& stage = parts_->stage_of(chosen);
  Vector widths;
  for (const Gap& gap : stage.section.gaps) widths.push_back(length(gap.wall - gap.boundary));
  FullPlant plant = parts_->plant_of(chosen, std::move(widths));
  mpc::Core controller(stage.blueprint, settings);
  Run run{{stage.blueprint, controller.settings(),
           sim::simulate(controller, plant, {.steps = parts_->machine.events.steps}, recording)}};
  const MatrixXd history = plant.history();
  const MatrixXd gaps = history.rightCols(stage.plant.gap_count());
  run.gap_errors = to_matrix(gaps);
  run.vs_current = to_vector(history.col(stage.plant.vs_current_row()));
  run.peak_gap_error = gaps.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  run.final_gap_error = gaps.bottomRows(1).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  run.peak_vs_current = plant.peak_vs_current();
  run.max_vs_current = parts_->machine.stabilisation.circuit.max_current;
  run.narrowest_gap = plant.narrowest_gap();
  run.contact_time = plant.contact_time();
  count_binding_rows(run);
  return run;
}

// The general layer knows no disturbance that enters the state unmeasured. By superposition, the
// event is an output disturbance: what the outputs would do with the voltages at zero.
Export Study::exported(const Case& chosen) const {
  const Stage& stage = parts_->stage_of(chosen);
  const std::size_t steps = parts_->machine.events.steps;
  FullPlant plant = parts_->plant_of(chosen, {});
  const Vector rest(parts_->machine.circuits.size());
  for (std::size_t k = 0; k < steps; ++k) plant.advance(rest);
  const MatrixXd drift = times(plant.history(), parts_->control.output_map().transpose());
  return {parts_->control.design_at(stage.model.outputs.operating_point),
          {.steps = steps, .plant = stage.model, .output_disturbance = to_matrix(drift)}};
}

void Study::save_plant(const Case& chosen, const std::filesystem::path& path) const {
  write_plant(path, parts_->stage_of(chosen).plant);
}

const CrossSection& Study::cross_section(const Case& chosen) const {
  return parts_->stage_of(chosen).section;
}

}  // namespace dfgm::tokamak
