// The [model] and [plant] tables of a controller file, and the files that they name.
#pragma once

#include <filesystem>

#include "dfgm/model.hpp"
#include "io/toml_table.hpp"
#include "io/value_reader.hpp"
#include "mpc/design_fields.hpp"

namespace dfgm::io {

/// What a MAT, NPZ or JSON file says of a model.
struct ModelFile {
  /// A to F, `offset` and `input_delay`. `sample_time` is the file's, else 0.
  Model model{};
  /// The file has a sample time of 0, which MATLAB and python-control give a continuous model.
  bool says_continuous = false;
  /// It has a positive one; or MATLAB's −1 or Python's True, for a discrete model that has none.
  bool says_discrete = false;
  /// It has dt = None, which is continuous in SciPy, though unknown in python-control.
  bool suggests_continuous = false;
  /// `input_delay` counts samples, as MATLAB's InputDelay does in a discrete model.
  bool delay_in_samples = false;
};

/// Errors name the file. Shapes are left to `mpc::completed`.
ModelFile read_model_file(const std::filesystem::path& path);

/// The keys of a table, and `also` unless that is empty.
std::vector<std::string_view> keys_of(const auto& group, std::string_view also = {}) {
  std::vector<std::string_view> keys;
  for_each_field(group, [&](const char* key, const auto&... /*rest*/) { keys.emplace_back(key); });
  if (!also.empty()) keys.push_back(also);
  return keys;
}

/// The signals of a model, as the columns of the values that refer to them.
struct ModelColumns {
  explicit ModelColumns(const Model& model);

  Columns states, inputs, outputs, disturbances;
};

/// Throws `FieldError` as well as `Error`. The model is checked, but not completed.
Model read_model(const TomlTable& table, ValueReader& reader);

/// Takes the sample time and the operating points from the design's model where the table has none.
/// Anything else in which that model departs from the defaults must be stated again.
Model read_plant(const TomlTable& table, ValueReader& reader, const Design& design);

}  // namespace dfgm::io
