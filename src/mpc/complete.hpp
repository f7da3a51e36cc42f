// Validation. What comes back has every default written out, so later code needs no special cases.
#pragma once

#include <cstddef>
#include <string>

#include "dfgm/design.hpp"

namespace dfgm::mpc {

inline constexpr std::size_t max_states = 5000;
inline constexpr std::size_t max_steps = 10'000;

/// Throws `FieldError` with keys under `key`. In the result D, E and F have their full shapes, and
/// every list of `Signals` and the delays their full lengths. The offset may stay empty.
Model completed(Model model, const std::string& key = "model");

/// Throws `FieldError`. In the result the model is complete, the blocks are listed, the weights are
/// full matrices, and each limit lists its steps and has a row of `min` and `max` for each.
Design completed(Design design);

/// `automatic` stays so only for a model with feed-through.
Terminal terminal_of(const Design& design) noexcept;

/// For a model that nobody has called discrete or continuous. Throws a `FieldError` that asks for
/// `key`.continuous if no sampled plant has such an A: sampling puts a pole in the left half-plane
/// only for a mode that turns by more than 90° a step. A must be square and finite.
void require_sampled_look(const Matrix& A, const std::string& key);

}  // namespace dfgm::mpc
