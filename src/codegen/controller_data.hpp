// The data of a generated controller: the library's own tables, as C.
#pragma once

#include <cstddef>

#include "codegen/tables.hpp"
#include "core/controller_tables.hpp"
#include "mpc/blueprint.hpp"

namespace dfgm::codegen {

/// The stored entries of the matrices that a step multiplies with.
struct ControllerEntries {
  std::size_t once = 0;        ///< a step, with one more for each of their rows
  std::size_t each_solve = 0;  ///< those of the gain from θ to the bounds
};

ControllerEntries add_controller_data(const mpc::Blueprint& blueprint,
                                      const control::Tables& tables, bool gives_x0, Tables& header,
                                      Tables& data);

/// GROUPS, each group's count of steps, and where it starts among the signals of all.
void add_groups(const Limits& limits, Tables& data);

}  // namespace dfgm::codegen
