// The [model] and [plant] tables of a controller file, and the files that they name.
#pragma once

#include <filesystem>
#include <optional>

#include "io/field_reader.hpp"

namespace dfgm::io {

/// What a MAT, NPZ or JSON file says of a model.
struct ModelFile {
  /// `sample_time` is the file's, else 0. `continuous` is also true for dt = None, which is
  /// continuous in SciPy, though unknown in python-control.
  Model model{};
  /// True for a sample time of 0, as MATLAB and python-control have it. False for a positive one,
  /// and for MATLAB's −1 or Python's True, which give none.
  std::optional<bool> is_continuous{};
  /// `input_delay` counts samples, as MATLAB's InputDelay does in a discrete model.
  bool delay_in_samples = false;
};

/// Errors name the file. Shapes are left to `mpc::completed`.
ModelFile read_model_file(const std::filesystem::path& path);

/// Throws `FieldError` as well as `Error`. The model is checked, but not completed.
Model read_model(const TomlTable& table, std::vector<std::filesystem::path>& sources);

/// Takes the sample time and the operating points from the design's model where the table has none.
/// Anything else in which that model departs from the defaults must be stated again.
Model read_plant(const TomlTable& table, std::vector<std::filesystem::path>& sources,
                 const Design& design);

}  // namespace dfgm::io
