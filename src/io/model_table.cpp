#include "io/model_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/files.hpp"
#include "io/text.hpp"
#include "mpc/complete.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {
namespace {

ModelFile named_file(const TomlTable& table, const FieldReader& reader) {
  if (!table.has("file")) return {};
  const std::filesystem::path path = reader.source(table.get<std::string>("file"));
  if (extension_of(path) == ".csv") {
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

void check_timing(const TomlTable& table, const ModelFile& file, const Model& model) {
  if (file.is_continuous == !model.continuous) {
    table.refuse("continuous",
                 fmt::format("is {}, but the sample time in the model's file says that it is {}; "
                             "remove one",
                             model.continuous, model.continuous ? "discrete" : "continuous"));
  }
  const double in_file = file.model.sample_time;
  if (in_file > 0 && std::abs(model.sample_time - in_file) > 1e-6 * in_file) {
    table.refuse("sample_time",
                 fmt::format("is {}, but the model's file has {}", model.sample_time, in_file));
  }
}

/// Before the matrices, whose columns they may head.
void read_labels(const TomlTable& table, Signals& signals) {
  signals.names = table.get("names", signals.names);
  signals.units = table.get("units", signals.units);
  for (const std::string& name : signals.names) {
    if (std::ranges::count(signals.names, name) > 1)
      table.refuse("names", fmt::format("holds \"{}\" twice", printable(name)));
  }
}

/// Checked, but not completed. A plant has the completed model of its `controller`.
Model read_any_model(const TomlTable& table, std::vector<std::filesystem::path>& sources,
                     const Model* controller) {
  Model model;
  const FieldReader reader{.sources = sources,
                           .counts = {model},
                           .disturbances = controller != nullptr ? controller->E.cols() : 0};
  const ModelFile file = named_file(table, reader);
  model = file.model;
  read_labels(table.table("inputs"), model.inputs);
  read_labels(table.table("outputs"), model.outputs);
  read_labels(table.table("disturbances"), model.disturbances);
  std::vector<std::string_view> more_keys{"file"};
  if (controller == nullptr) more_keys.emplace_back("reduce_to");
  reader.read(table, model, {}, more_keys);
  check_timing(table, file, model);
  if (model.sample_time == 0 && !table.has("sample_time") && !model.A.empty()) {
    if (controller == nullptr) table.refuse("sample_time", "is missing");
    model.sample_time = controller->sample_time;
  }
  for (double& delay : model.input_delay) delay *= file.delay_in_samples ? model.sample_time : 1;
  static_cast<void>(mpc::completed(model, table.full_key("")));
  if (table.has("continuous") || file.is_continuous.has_value() || model.continuous) return model;
  if (controller != nullptr && controller->continuous)
    table.refuse("continuous", "is missing, and the model is continuous; say true or false");
  mpc::require_sampled_look(model.A, table.full_key(""));
  return model;
}

bool is_set(const Vector& values) { return any_nonzero(values); }
bool is_set(const Matrix& matrix) { return any_nonzero(entries(matrix)); }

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

Model read_model(const TomlTable& table, std::vector<std::filesystem::path>& sources) {
  return read_any_model(table, sources, nullptr);
}

Model read_plant(const TomlTable& table, std::vector<std::filesystem::path>& sources,
                 const Design& design) {
  const Model model = mpc::completed(design.model);
  Model plant = read_any_model(table, sources, &model);
  // Output levels that follow from the state's keep following when the plant has its own.
  const bool derives_outputs = !plant.state_operating_point.empty() &&
                               plant.outputs.operating_point.empty() &&
                               design.model.outputs.operating_point.empty();
  connect_signals(table.table("inputs"), plant.inputs, plant.B.cols(), model.inputs);
  connect_signals(table.table("outputs"), plant.outputs, plant.C.rows(), model.outputs);
  connect_signals(table.table("disturbances"), plant.disturbances,
                  std::max(plant.E.cols(), plant.F.cols()), model.disturbances);
  if (derives_outputs) plant.outputs.operating_point.clear();
  const bool shares_state = !design.estimator && plant.A.rows() == model.A.rows();
  if (shares_state && plant.state_operating_point.empty()) {
    plant.state_operating_point = model.state_operating_point;
  }
  require_restated(table, plant, model);
  return plant;
}

}  // namespace dfgm::io
