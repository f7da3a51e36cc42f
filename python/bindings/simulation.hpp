#pragma once

#include "module.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"

namespace dfgm::python {

/// What `Simulation._from_trace` takes. For a completed design.
nb::dict trace_fields(const Design& design, const sim::Trace& trace,
                      const sim::Assessment& assessment);

}  // namespace dfgm::python
