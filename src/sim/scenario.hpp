#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "dfgm/design.hpp"

namespace dfgm::sim {

/// The members are the keys of a controller file's [simulation] table. A series has a column a
/// signal and a row a step; its last row is held, so one row is a constant.
struct Scenario {
  std::size_t steps = 0;
  std::optional<Model> plant{};  ///< unset: the design's model, not reduced
  Vector initial_state{};        ///< of the plant; empty: its operating point
  Vector initial_input{};        ///< before step 0; empty: the operating point
  Vector initial_estimate{};     ///< of the design's model; empty: its operating point
  Matrix reference{};            ///< empty: the operating point
  Matrix disturbance{};          ///< measured; empty: the operating point
  Matrix input_disturbance{};    ///< added to the plant's input, unknown to the controller
  Matrix output_disturbance{};   ///< added to the plant's output
  Vector measurement_noise{};    ///< standard deviations, for what the controller measures
  Vector process_noise{};        ///< standard deviations a sample, an entry a state of the plant
  std::uint64_t seed = 0;
};

/// Throws `FieldError` with keys under "simulation" and "plant". For a completed design.
void check_scenario(const Design& design, const Scenario& scenario);

/// A series at a step: its last row is held, and `absent` stands for an empty series.
inline std::span<const double> at_step(const Matrix& series, std::size_t step,
                                       std::span<const double> absent = {}) {
  return series.empty() ? absent : series.row(std::min(step, series.rows() - 1));
}

}  // namespace dfgm::sim
