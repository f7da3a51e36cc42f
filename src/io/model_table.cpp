#include "io/model_table.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "io/errors.hpp"
#include "io/text.hpp"
#include "mpc/complete.hpp"
#include "mpc/time_base.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {
namespace {

constexpr std::string_view in_both_places = "is given here and in the model's file; remove one";

Columns columns_of(const Signals& signals, std::size_t count, char letter) {
  if (signals.names.size() == count) return {count, signals.names, signals.units};
  Columns columns{.count = count, .units = signals.units, .names_are_defaults = true};
  for (std::size_t i = 0; i < count; ++i) columns.names.push_back(letter + std::to_string(i + 1));
  return columns;
}

ModelFile named_file(const TomlTable& table, ValueReader& reader) {
  if (!table.has("file")) return {};
  const std::filesystem::path path = reader.source(table.text("file"));
  if (lower_case(path.extension().string()) == ".csv") {
    table.refuse("file", "names a CSV file, which holds one matrix; write A = \"A.csv\" and so on");
  }
  ModelFile file = within(table.place_of("file") + ": " + table.full_key("file"),
                          [&] { return read_model_file(path); });
  const Matrix& E = file.model.E;
  if (E.rows() > 1 && E.rows() == E.cols() && file.model.F.empty() && !table.has("disturbances")) {
    table.refuse("file", fmt::format("holds a square E, as a descriptor model does; divide A and B "
                                     "by it, or add [{}] if it takes measured disturbances",
                                     table.full_key("disturbances")));
  }
  return file;
}

/// `known_disturbances` gives a bare 0 for E or F its width; 0 if only the names can.
void read_system(const TomlTable& table, ValueReader& reader, std::size_t known_disturbances,
                 Model& model) {
  const auto read = [&](std::string_view key, Matrix& matrix, std::size_t rows,
                        const Columns& columns) {
    if (!table.has(key)) return;
    if (!matrix.empty()) table.refuse(key, in_both_places);
    matrix = reader.matrix(table, key, rows, columns);
  };
  const Columns inputs{.names = model.inputs.names};
  Columns disturbances{std::max(known_disturbances, model.disturbances.names.size()),
                       model.disturbances.names};
  read("A", model.A, 0, {});
  read("B", model.B, model.A.rows(), inputs);
  read("C", model.C, 0, {model.A.rows()});
  read("D", model.D, model.C.rows(), {model.B.cols(), inputs.names});
  read("E", model.E, model.A.rows(), disturbances);
  if (!model.E.empty()) disturbances.count = model.E.cols();
  read("F", model.F, model.C.rows(), disturbances);
}

void read_sampling(const TomlTable& table, const ModelFile& file, Model& model) {
  model.continuous = table.flag("continuous", file.says_continuous || file.suggests_continuous);
  if (model.continuous ? file.says_discrete : file.says_continuous) {
    table.refuse("continuous",
                 fmt::format("is {}, but the sample time in the model's file says that it is {}; "
                             "remove one",
                             model.continuous, file.says_discrete ? "discrete" : "continuous"));
  }
  const double in_file = file.model.sample_time;
  model.sample_time = table.number("sample_time", in_file);
  if (in_file > 0 && std::abs(model.sample_time - in_file) > 1e-6 * in_file) {
    table.refuse("sample_time",
                 fmt::format("is {}, but the model's file has {}", model.sample_time, in_file));
  }
}

bool has_time_base(const TomlTable& table, const ModelFile& file) {
  return table.has("continuous") || file.says_continuous || file.says_discrete ||
         file.suggests_continuous;
}

void convert_delays(const ModelFile& file, Model& model) {
  if (!file.delay_in_samples) return;
  for (double& delay : model.input_delay) delay *= model.sample_time;
}

void read_labels(const TomlTable& table, Signals& signals) {
  table.allow_only(keys_of(signals));
  if (table.has("names")) signals.names = table.texts("names");
  if (table.has("units")) signals.units = table.texts("units");
  for (auto name = signals.names.begin(); name != signals.names.end(); ++name) {
    if (std::find(signals.names.begin(), name, *name) == name) continue;
    table.refuse("names", fmt::format("holds \"{}\" twice", printable(*name)));
  }
}

void read_levels(const TomlTable& table, ValueReader& reader, const Columns& columns,
                 Signals& signals) {
  signals.operating_point = reader.vector(table, "operating_point", columns);
  signals.scale = reader.vector(table, "scale", columns);
}

Model read_any_model(const TomlTable& table, ValueReader& reader, const ModelFile& file,
                     std::size_t known_disturbances) {
  Model model = file.model;
  read_labels(table.table("inputs"), model.inputs);
  read_labels(table.table("outputs"), model.outputs);
  read_labels(table.table("disturbances"), model.disturbances);
  read_system(table, reader, known_disturbances, model);
  read_sampling(table, file, model);
  const ModelColumns columns(model);
  if (table.has("input_delay")) {
    if (!model.input_delay.empty()) table.refuse("input_delay", in_both_places);
    model.input_delay = reader.vector(table, "input_delay", columns.inputs);
  }
  if (table.has("offset")) {
    if (!model.offset.empty()) table.refuse("offset", in_both_places);
    model.offset = reader.vector(table, "offset", columns.states);
  }
  read_levels(table.table("inputs"), reader, columns.inputs, model.inputs);
  read_levels(table.table("outputs"), reader, columns.outputs, model.outputs);
  read_levels(table.table("disturbances"), reader, columns.disturbances, model.disturbances);
  model.state_operating_point = reader.vector(table, "state_operating_point", columns.states);
  return model;
}

bool is_set(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return value != 0; });
}

bool is_set(const Matrix& matrix) { return is_set(entries(matrix)); }

/// Leaving one of these out could mean the model's value as well as none.
void require_restated(const TomlTable& table, const Model& plant, const Model& model) {
  const auto require = [&](std::string_view key, const auto member) {
    if (!(plant.*member).empty() || !is_set(model.*member)) return;
    table.refuse(key, "is missing, and the model has one; give the plant's, or 0 for none");
  };
  require("D", &Model::D);
  require("E", &Model::E);
  require("F", &Model::F);
  require("offset", &Model::offset);
  require("input_delay", &Model::input_delay);
  require("state_operating_point", &Model::state_operating_point);
}

void connect_signals(const TomlTable& table, Signals& plant, std::size_t count,
                     const Signals& model) {
  if (plant.operating_point.empty() && count == model.operating_point.size()) {
    plant.operating_point = model.operating_point;
  }
  if (plant.names == model.names) return;
  for (std::size_t i = 0; i < std::min(plant.names.size(), model.names.size()); ++i) {
    const std::string& name = plant.names[i];
    if (name == model.names[i] || std::ranges::count(model.names, name) == 0) continue;
    table.refuse("names", fmt::format("has \"{}\" in another place than the model, but signals are "
                                      "connected in order",
                                      printable(name)));
  }
}

}  // namespace

ModelColumns::ModelColumns(const Model& model)
    : states{model.A.rows()},
      inputs(columns_of(model.inputs, model.B.cols(), 'u')),
      outputs(columns_of(model.outputs, model.C.rows(), 'y')),
      disturbances(columns_of(model.disturbances, std::max(model.E.cols(), model.F.cols()), 'v')) {}

Model read_model(const TomlTable& table, ValueReader& reader) {
  std::vector<std::string_view> keys = keys_of(Model{}, "file");
  keys.emplace_back("reduce_to");
  table.allow_only(keys);
  const ModelFile file = named_file(table, reader);
  Model model = read_any_model(table, reader, file, 0);
  if (model.sample_time == 0 && !table.has("sample_time") && !model.A.empty()) {
    table.refuse("sample_time", "is missing");
  }
  convert_delays(file, model);
  static_cast<void>(mpc::completed(model));
  if (!has_time_base(table, file)) mpc::require_sampled_look(model.A, "model");
  return model;
}

Model read_plant(const TomlTable& table, ValueReader& reader, const Design& design) {
  table.allow_only(keys_of(Model{}, "file"));
  const Model model = mpc::completed(design.model);
  const ModelFile file = named_file(table, reader);
  Model plant = read_any_model(table, reader, file, model.E.cols());
  if (plant.sample_time == 0 && !table.has("sample_time")) plant.sample_time = model.sample_time;
  convert_delays(file, plant);
  static_cast<void>(mpc::completed(plant, "plant"));
  if (!has_time_base(table, file)) {
    if (model.continuous) {
      table.refuse("continuous", "is missing, and the model is continuous; say true or false");
    }
    mpc::require_sampled_look(plant.A, "plant");
  }

  // Output levels that follow from the state's keep following when the plant has its own.
  const bool derives_outputs = !plant.state_operating_point.empty() &&
                               plant.outputs.operating_point.empty() &&
                               design.model.outputs.operating_point.empty();
  const ModelColumns columns(plant);
  connect_signals(table.table("inputs"), plant.inputs, columns.inputs.count, model.inputs);
  connect_signals(table.table("outputs"), plant.outputs, columns.outputs.count, model.outputs);
  connect_signals(table.table("disturbances"), plant.disturbances, columns.disturbances.count,
                  model.disturbances);
  if (derives_outputs) plant.outputs.operating_point.clear();
  const bool shares_state = !design.estimator && plant.A.rows() == model.A.rows();
  if (shares_state && plant.state_operating_point.empty()) {
    plant.state_operating_point = model.state_operating_point;
  }
  require_restated(table, plant, model);
  return plant;
}

}  // namespace dfgm::io
