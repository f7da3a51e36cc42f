// The memory and the data of a generated solver, from the library's own plan.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "codegen/tables.hpp"
#include "solver/engine.hpp"

namespace dfgm::codegen {

/// What the size and the work of a generated solver follow from.
struct SolverShape {
  std::size_t n = 0, m = 0, free = 0, basis = 0;
  std::size_t slots = 0;  ///< of the working set; 0 with a fixed budget
  std::size_t P = 0, A = 0, G = 0, R = 0, H = 0, particular = 0, prices = 0;  ///< stored entries
  std::size_t equality_passes = 0;
  std::size_t most_steps = 0, most_rounds = 0;
  std::size_t solves = 1;       ///< 2 with a softened fallback
  std::optional<int> budget{};  ///< unset: exact
  bool stops_early = false;
  bool is_narrow = false;  ///< float32
  bool singular = false;
  bool has_gram = false;
  bool gives_x0 = false;  ///< a controller finds x₀ from θ, and q from that
  bool updates = false;   ///< the lazy form, and not the cached one
  std::string work{};     ///< the C of its memory
  std::size_t work_bytes = 0;

  [[nodiscard]] bool is_exact() const { return !budget; }
  /// Its vectors are padded for core/ports/pairs.h. An overflow in the descent of a singular P
  /// could leave NaN in that padding for good.
  [[nodiscard]] bool has_pairs() const { return is_exact() && !is_narrow && !singular; }
  [[nodiscard]] std::size_t padded(std::size_t count) const {
    return has_pairs() ? count + count % 2 : count;
  }
};

/// Only what the generated code has of them, on the CPU. Throws `Error` on bad settings.
Settings host_settings(const Settings& asked);

/// Throws `Error` if the data would be more than a compiler takes.
void check_size(const Problem& problem);

/// The cached form. `backup` may be null. These throw `Error` if float32 leaves P no digit.
SolverShape add_cached_form(const solver::Engine& engine, const solver::Engine* backup,
                            bool is_controller, Tables& header, Tables& data);
SolverShape add_lazy_form(const solver::Engine& engine, const Problem& problem, Tables& header,
                          Tables& data);

/// Such as "float32, 100 iterations".
std::string describe_method(const solver::Engine& engine);

}  // namespace dfgm::codegen
