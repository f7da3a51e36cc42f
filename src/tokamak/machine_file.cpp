#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpc/complete.hpp"
#include "tokamak/conductors.hpp"
#include "tokamak/fields.hpp"

namespace dfgm::tokamak {
namespace {

using enum Rule;

constexpr std::size_t max_run_steps = 100'000;
/// The work grows with the cube of the cells and of the loops, and the square of the filaments.
constexpr double max_cells = 10'000;
constexpr double max_loops = 1000;
constexpr double max_filaments = 10'000;

/// Names go into file names and column headers.
std::string unique_name(const TomlTable& table, std::set<std::string>& taken) {
  auto name = table.get<std::string>("name");
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    table.refuse("name", "must be made of letters, digits, '_' and '.'");
  }
  if (!taken.insert(name).second) table.refuse("name", fmt::format("'{}' is used twice", name));
  return name;
}

/// `fields` are those that its table has beside a circuit's.
void read_circuit(const TomlTable& table, std::set<std::string>& names, Circuit& circuit,
                  std::vector<Field> fields = {}) {
  fields.insert(fields.begin(), {"name",
                                 "coils",
                                 {"max_current", circuit.max_current},
                                 {"max_voltage", circuit.max_voltage},
                                 {"resistance", circuit.resistance, not_negative, true},
                                 {"lag", circuit.lag}});
  read_fields(table, fields);
  circuit.name = unique_name(table, names);
  for (const TomlTable& entry : tables_at(table, "coils")) {
    Point centre;
    Vector size;
    double turns = 0;
    read_fields(entry, {{"centre", centre}, {"size", size, 2}, {"turns", turns, finite}});
    if (!(size[0] > 0 && size[1] > 0 && size[0] < 2 * centre.R))
      entry.refuse("size", "must be a positive width and height that keep the coil at R > 0");
    require(entry, "turns", turns != 0, "positive or negative");
    circuit.coils.push_back({circuit.name, centre, size[0], size[1], turns});
  }
}

void read_conductors(const TomlTable& file, Machine& machine) {
  std::set<std::string> names;
  for (const TomlTable& table : tables_at(file, "circuits"))
    read_circuit(table, names, machine.circuits.emplace_back());
  if (machine.circuits.size() < 2) file.refuse("circuits", "must have 2 or more entries");
  if (!file.has("stabilisation")) file.refuse("stabilisation", "is missing");
  const TomlTable fast = file.table("stabilisation");
  Stabilisation& loop = machine.stabilisation;
  read_circuit(fast, names, loop.circuit,
               {{"current_gain", loop.current_gain, finite},
                {"velocity_gain", loop.velocity_gain, finite},
                {"delay", loop.delay},
                {"step", loop.step}});
  require(fast, "delay", loop.delay <= 1000 * loop.step, "at most 1000 times the step");
  for (const TomlTable& table : tables_at(file, "shells")) {
    Shell& shell = machine.shells.emplace_back();
    shell.closed = table.get("closed", false);
    read_fields(table, {"name",
                        {"corners", shell.corners, shell.closed ? 3U : 2U},
                        "closed",
                        {"thickness", shell.thickness},
                        {"resistivity", shell.resistivity}});
    shell.name = table.get<std::string>("name");
    if (shell.closed && length(shell.corners.back() - shell.corners.front()) == 0)
      shell.corners.pop_back();
  }
}

double filaments_in(const Circuit& circuit, double size) {
  double count = 0;
  for (const Coil& coil : circuit.coils) {
    count += std::ceil(coil.width / size) * std::ceil(coil.height / size);
  }
  return count;
}

void read_mesh(const TomlTable& file, Machine& machine) {
  Mesh& mesh = machine.mesh;
  const TomlTable table = read_table(file, "mesh",
                                     {{"low", mesh.low},
                                      {"high", mesh.high},
                                      {"cell", mesh.cell},
                                      {"coil_filament", mesh.coil_filament},
                                      {"shell_filament", mesh.shell_filament},
                                      {"shell_loop", mesh.shell_loop}});
  if (mesh.high.R <= mesh.low.R || mesh.high.Z <= mesh.low.Z)
    table.refuse("high", "must be above mesh.low in both R and Z");
  const auto limit = [&table](const char* key, double count, double most, const char* what) {
    if (count <= most) return;
    table.refuse(key,
                 fmt::format("gives {:.6g} {}, but the limit is {}", std::ceil(count), what, most));
  };
  const Point cells = 1 / mesh.cell * (mesh.high - mesh.low);
  require(table, "cell", cells.R >= 8 && cells.Z >= 8, "at most an eighth of the grid's sides");
  limit("cell", cells.R * cells.Z, max_cells, "cells");
  double filaments = filaments_in(machine.stabilisation.circuit, mesh.coil_filament);
  for (const Circuit& circuit : machine.circuits)
    filaments += filaments_in(circuit, mesh.coil_filament);
  limit("coil_filament", filaments, max_filaments, "filaments");
  double perimeter = 0;
  for (const Shell& shell : machine.shells) perimeter += length(shell);
  limit("shell_loop", perimeter / mesh.shell_loop, max_loops, "loops");
  limit("shell_filament", perimeter / mesh.shell_filament, max_filaments, "filaments");
}

void check_on_grid(const TomlTable& table, std::string_view key, Point point, const Mesh& mesh) {
  if (point.R > mesh.low.R && point.R < mesh.high.R && point.Z > mesh.low.Z &&
      point.Z < mesh.high.Z) {
    return;
  }
  table.refuse(key, fmt::format("holds [{}, {}], which is outside the mesh", point.R, point.Z));
}

void read_plasma(const TomlTable& file, Machine& machine) {
  Shape& shape = machine.shape;
  const TomlTable target = read_table(file, "shape",
                                      {{"major_radius", shape.major_radius},
                                       {"boundary", shape.boundary, 3},
                                       {"x_point", shape.x_point},
                                       {"profile_exponent", shape.profile_exponent, finite},
                                       {"x_point_weight", shape.x_point_weight},
                                       {"pull", shape.pull}});
  require(target, "profile_exponent", shape.profile_exponent >= 1, "1 or more");
  for (const Point point : shape.boundary) check_on_grid(target, "boundary", point, machine.mesh);
  check_on_grid(target, "x_point", shape.x_point, machine.mesh);

  std::set<std::string> names;
  for (const TomlTable& table : tables_at(file, "equilibria")) {
    Moment& moment = machine.moments.emplace_back();
    read_fields(table, {"name",
                        {"plasma_current", moment.plasma_current},
                        {"beta_p", moment.beta_p, not_negative},
                        {"li", moment.li},
                        {"programme", moment.programme, machine.circuits.size()}});
    moment.name = unique_name(table, names);
  }

  GapRays& rays = machine.gaps;
  const TomlTable gaps = read_table(file, "gaps",
                                    {{"centre", rays.centre},
                                     {"first_angle", rays.first_angle, finite},
                                     {"last_angle", rays.last_angle, finite},
                                     {"count", rays.count, 2, 1000}});
  check_on_grid(gaps, "centre", rays.centre, machine.mesh);
  const double span = rays.last_angle - rays.first_angle;
  require(gaps, "last_angle", span > 0 && span < 360, "above first_angle, by less than 360");
}

void read_horizon(const TomlTable& table, const TomlTable& limits, Tuning& tuning) {
  tuning.blocks = table.get<std::vector<std::size_t>>("blocks");
  std::size_t horizon = 0;
  for (const std::size_t block : tuning.blocks) horizon += std::min(block, mpc::max_steps + 1);
  if (horizon == 0 || horizon > mpc::max_steps || std::ranges::min(tuning.blocks) == 0) {
    table.refuse("blocks", fmt::format("must be lengths of 1 or more that add up to at most {}",
                                       mpc::max_steps));
  }
  const auto& steps = tuning.limit_steps = limits.get<std::vector<std::size_t>>("steps");
  if (steps.empty() || steps.front() == 0 || steps.back() > horizon ||
      std::ranges::adjacent_find(steps, std::greater_equal{}) != steps.end()) {
    limits.refuse("steps", fmt::format("must rise, and lie from 1 to {}", horizon));
  }
}

void read_tuning(const TomlTable& file, Machine& machine) {
  Tuning& tuning = machine.tuning;
  const std::size_t circuits = machine.circuits.size();
  const TomlTable table =
      read_table(file, "controller",
                 {{"sample_time", tuning.sample_time},
                  {"states", tuning.states, circuits, mpc::max_states},
                  {"gap_modes", tuning.gap_modes, 1, std::min(circuits - 1, machine.gaps.count)},
                  "blocks",
                  "scales",
                  "weights",
                  "estimator",
                  "current_limits",
                  "derated"});
  const double steps = tuning.sample_time / machine.stabilisation.step;
  require(table, "sample_time", std::abs(steps - std::round(steps)) < 1e-9 * steps && steps <= 2000,
          "a multiple of stabilisation.step, up to 2000 times");
  read_table(table, "scales",
             {{"current", tuning.current_scale},
              {"plasma_current", tuning.plasma_current_scale},
              {"gap", tuning.gap_scale}});
  read_table(table, "weights",
             {{"current", tuning.current_weight, not_negative},
              {"plasma_current", tuning.plasma_current_weight},
              {"gap", tuning.gap_weight},
              {"input", tuning.input_weight, not_negative},
              {"rate", tuning.rate_weight, not_negative}});
  read_table(table, "estimator",
             {{"measurement_noise", tuning.measurement_noise},
              {"input_drift", tuning.input_drift},
              {"output_drift", tuning.output_drift}});
  const TomlTable limits = read_table(table, "current_limits",
                                      {{"fraction", tuning.current_fraction, fraction},
                                       "steps",
                                       {"soft_linear", tuning.soft_linear, not_negative},
                                       {"soft_quadratic", tuning.soft_quadratic, not_negative}});
  read_horizon(table, limits, tuning);
  read_table(table, "derated",
             {{"voltage", tuning.derated_voltage, fraction},
              {"current", tuning.derated_current, fraction},
              {"transition_time", tuning.derated_transition_time, positive, true}});
}

void read_events(const TomlTable& file, Events& events) {
  const TomlTable table = read_table(
      file, "events",
      {{"steps", events.steps, 1, max_run_steps}, "disruption", "elm", "transition", "vde"});
  const auto read_drop = [&](const char* key, Drop& drop, std::vector<Field> fields) {
    fields.insert(fields.begin(), {{"beta_p", drop.beta_p, loss},
                                   {"beta_p_recovery", drop.beta_p_recovery, recovery},
                                   {"li", drop.li, loss},
                                   {"li_recovery", drop.li_recovery, recovery}});
    read_table(table, key, fields);
  };
  read_drop("disruption", events.disruption, {});
  read_drop("elm", events.elm, {Field("period", events.elm_period)});
  read_table(
      table, "transition",
      {{"beta_p", events.transition_beta_p, not_negative}, {"time", events.transition_time}});
  read_table(table, "vde", {Field("displacement", events.displacement, finite)});
}

}  // namespace

Machine read_machine(const std::filesystem::path& path) {
  const TomlTable file =
      path.empty() ? TomlTable::of(io::parse_toml(iter_machine_text, "iter.toml"), "iter.toml")
                   : TomlTable::read(path);
  file.check_format(1);
  Machine machine;
  read_fields(file, {"format",
                     "name",
                     {"first_wall", machine.first_wall, 3},
                     "circuits",
                     "stabilisation",
                     "shells",
                     "mesh",
                     "shape",
                     "equilibria",
                     "gaps",
                     "controller",
                     "events"});
  machine.name = file.get<std::string>("name");
  read_conductors(file, machine);
  read_mesh(file, machine);
  read_plasma(file, machine);
  read_tuning(file, machine);
  read_events(file, machine.events);
  return machine;
}

}  // namespace dfgm::tokamak
