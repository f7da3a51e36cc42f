// The memory and the work of generated code. These formulas follow runtime/ line by line; the tests
// hold them against the compiler's sizes and against a count on an emulated processor.
#pragma once

#include <cstdint>

#include "codegen/codegen.hpp"
#include "codegen/controller_data.hpp"
#include "codegen/solver_data.hpp"

namespace dfgm::codegen {

Footprint footprint_of(const SolverShape& solver, const Tables& data);
Footprint footprint_of(const SolverShape& solver, const control::Tables& tables,
                       ControllerEntries entries, const Tables& data);

/// Of a step from the sample to the checked answer, any fallback included.
std::uint64_t solver_operations(const SolverShape& shape);
/// Of a Newton step on the equalities.
std::uint64_t newton_operations(const SolverShape& shape);

}  // namespace dfgm::codegen
