// The plans of a controller's solvers.
#pragma once

#include <memory>

#include "mpc/blueprint.hpp"
#include "qp/plan.hpp"

namespace dfgm::mpc {

/// The only hard limits are on inputs and rates, which the limiter reconciles.
bool is_always_feasible(const Condensed& condensed) noexcept;

/// These throw `FieldError` if the QP cannot be set up, or the network does not fit it.
std::shared_ptr<const qp::Plan> plan_of(const Condensed& condensed, LearnedStart start = {});
/// With the design's learned start. The first call makes them, and all later ones share them.
const Plans& plans_of(const Blueprint& blueprint);

}  // namespace dfgm::mpc
