// What the commands that run a closed loop say of it.
#pragma once

#include <string>

#include "flags.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"

namespace dfgm::cli {

/// Whether every move came from a verified plan within the hard limits, or from a fixed budget.
bool all_steps_succeeded(const sim::Trace& trace, const Settings& settings);

/// "4 states, 2 inputs, 2 outputs; horizon 10: 20 variables, 40 rows"
std::string describe_controller(const mpc::Blueprint& blueprint);

/// The fields of a summary, from the back end to the times: statuses, fallbacks, limits that bound.
void print_closed_loop(const mpc::Blueprint& blueprint, const sim::Trace& trace,
                       const Settings& settings);

void print_verdict(const sim::Assessment& assessment);

/// Each output at the last step, beside its reference.
void print_last_outputs(const Model& model, const sim::Trace& trace);

/// -o and --export-qp.
void add_trace_outputs(CLI::App& command, CommonFlags& flags, std::optional<Path>& problems);

}  // namespace dfgm::cli
