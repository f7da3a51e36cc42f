#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "dfgm/design.hpp"
#include "sim/scenario.hpp"

namespace dfgm::sim {

/// How the runs of a campaign differ from their scenario. The members are the keys of a controller
/// file's [campaign] table, in the signals' own units. A list has an entry a signal, or is empty
/// for none. Unless said, a value s means a uniform draw from −s to s.
struct Variation {
  double amplitude = 0;     ///< the scenario's series, as deviations, are multiplied by 1 + this
  std::size_t changes = 2;  ///< how often in a run each of the next four jumps to a new level
  Vector reference{};
  Vector disturbance{};
  Vector input_disturbance{};
  Vector output_disturbance{};
  Vector initial_state{};      ///< of the plant; added to the scenario's
  Vector measurement_noise{};  ///< standard deviations; empty: the scenario's
  Vector process_noise{};      ///< likewise
  Vector input_gain{};         ///< relative
  Vector output_gain{};
  Vector input_lag{};  ///< a time constant from 0 to this, in seconds

  bool operator==(const Variation&) const = default;
};

/// The lists, by their keys.
inline constexpr std::array<std::pair<std::string_view, Vector Variation::*>, 10> variation_lists{{
    {"reference", &Variation::reference},
    {"disturbance", &Variation::disturbance},
    {"input_disturbance", &Variation::input_disturbance},
    {"output_disturbance", &Variation::output_disturbance},
    {"initial_state", &Variation::initial_state},
    {"measurement_noise", &Variation::measurement_noise},
    {"process_noise", &Variation::process_noise},
    {"input_gain", &Variation::input_gain},
    {"output_gain", &Variation::output_gain},
    {"input_lag", &Variation::input_lag},
}};

/// Throws `FieldError` with keys under "campaign". For a completed design and a checked scenario.
void check_variation(const Design& design, const Scenario& scenario, const Variation& variation);

}  // namespace dfgm::sim
