#pragma once

#include <cstddef>
#include <vector>

#include "core/controller_tables.hpp"
#include "dfgm/model.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::mpc {

using control::PastInput;

/// x⁺ = Ax + Bu + Ev + offset,  y = Cx + Du + Fv
struct System {
  MatrixXd A, B, C, D, E, F;
  MatrixXd offset{};  ///< one column
};

/// A discrete model whose input j arrives `delay[j]` samples late. Where the delay has a fraction,
/// B_late and D_late take the input of one sample earlier still.
struct Sampled : System {
  MatrixXd B_late, D_late;
  std::vector<std::size_t> delay;
};

/// For a completed model, in its own units; exact for inputs that are held over a sample.
/// `as_released` rounds as release 3ea2d50 did.
Sampled sample(const Model& model, bool as_released = false);

/// The delays as states, after the model's own.
struct Delayed : System {
  std::vector<PastInput> past;
};
Delayed with_delay_line(const Sampled& sampled);

/// Both steps, for the plant of a scenario. Throws `FieldError` with the key "plant".
Delayed sample_plant(const Model& plant);

}  // namespace dfgm::mpc
