// The solvers of a controller.
#pragma once

#include <memory>

#include "dfgm/settings.hpp"
#include "mpc/condensed.hpp"
#include "solver/engine.hpp"

namespace dfgm::mpc {

/// The only hard limits are on inputs and rates, which the limiter reconciles.
bool is_always_feasible(const Condensed& condensed) noexcept;

/// A null `backend` means the one that the settings name.
solver::Engine make_engine(const Condensed& condensed, const Settings& settings,
                           std::unique_ptr<qp::BackendInterface> backend,
                           const LearnedStart& learned_start = {});

/// A solver on the CPU for the steps in which `engine` gives no move, with the hard limits on
/// outputs and combinations made soft. Null if there are no such limits and `engine` cannot fail.
std::unique_ptr<solver::Engine> make_backup(const Condensed& condensed,
                                            const solver::Engine& engine, bool engine_can_fail);

}  // namespace dfgm::mpc
