// The plans of a controller's solvers.
#pragma once

#include <memory>

#include "mpc/blueprint.hpp"
#include "qp/network.hpp"
#include "qp/plan.hpp"

namespace dfgm::mpc {

/// The only hard limits are on inputs and rates, which the limiter reconciles.
bool is_always_feasible(const Condensed& condensed) noexcept;

/// These throw `FieldError` if the QP cannot be set up.
std::shared_ptr<const qp::Plan> plan_of(const Condensed& condensed);
/// The first call makes them, and all later ones share them.
const Plans& plans_of(const Blueprint& blueprint);

/// Throws `FieldError` if the layers, of which there must be some, do not fit the QP.
qp::Network network_of(const Condensed& condensed, LearnedStart start);

}  // namespace dfgm::mpc
