#pragma once

#include <memory>

#include "module.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"

namespace dfgm::python {

/// What a controller lends to a simulation, which then needs no set-up of its own.
struct SetUp {
  std::shared_ptr<const mpc::Blueprint> blueprint;
};

/// What `Simulation._from_trace` takes. For a completed design.
nb::dict trace_fields(const Design& design, const sim::Trace& trace,
                      const sim::Assessment& assessment);

}  // namespace dfgm::python
