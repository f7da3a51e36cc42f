#pragma once

#include "io/output.hpp"
#include "module.hpp"
#include "report/report.hpp"

namespace dfgm::python {

/// What a controller lends to a simulation, which then needs no set-up of its own.
struct SetUp {
  std::shared_ptr<const mpc::Blueprint> blueprint;
};

/// NumPy arrays by name; texts are a list.
nb::dict to_dict(const std::vector<io::OutputArray>& arrays);
/// What `Simulation._from_trace` takes.
nb::dict run_fields(const report::Run& run);

}  // namespace dfgm::python
