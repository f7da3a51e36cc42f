#include "codegen/footprint.hpp"

#include <algorithm>

namespace dfgm::codegen {
namespace {

/// Bytes of code, as GCC 12 at -Os makes them for a Cortex-M7. They vary a little with the sizes.
constexpr std::size_t solver_code = 7400;
constexpr std::size_t iteration_code = 800;
constexpr std::size_t active_set_code = 13400;
constexpr std::size_t descent_code = 2800;
constexpr std::size_t update_code = 4500;
constexpr std::size_t target_code = 1800;
constexpr std::size_t controller_code = 5200;

std::size_t room(std::size_t count) { return std::max<std::size_t>(count, 1); }
std::size_t aligned(std::size_t bytes, std::size_t to) { return (bytes + to - 1) / to * to; }

std::size_t code_bytes(const SolverShape& s) {
  return solver_code + (s.is_exact() ? active_set_code : iteration_code) +
         (s.is_exact() && s.singular ? descent_code : 0) + (s.updates ? update_code : 0);
}

/// Of core/target.h: each pass may rebuild the whole basis.
std::uint64_t target_operations(const control::Shape& c) {
  const std::uint64_t size = c.inputs + 2;
  const std::uint64_t rows = 2 * c.target_limits;
  const std::uint64_t pass = 20 * size * size * (size + 1) + rows * (4 * size + 6);
  return c.target_steps * (16 * (rows + size) * pass + 4 * rows + 2 * size * size);
}

/// Of every solve that a step can take. A shorter horizon has fewer rows that can enter.
std::uint64_t planner_operations(SolverShape s, const control::Tables& c, std::size_t entries) {
  const std::uint64_t around = s.solves * (2 * entries + 2 * s.n + 5 * s.m);
  std::uint64_t count = solver_operations(s) + around;
  for (const int steps : c.shorter_horizons) {
    const std::size_t rows =
        std::count_if(c.limit_rows.begin(), c.limit_rows.begin() + c.shape.rows,
                      [&](const auto& row) { return row.step < steps; });
    s.slots = std::min(s.slots, rows);
    if (rows == 0) s.most_steps = 0;
    count += solver_operations(s) + around;
  }
  return count;
}

}  // namespace

Footprint footprint_of(const SolverShape& s, const Tables& data) {
  const std::size_t real = data.real_bytes();
  return {.ram = aligned(3 * real, s.updates ? 8 : real) + s.work_bytes,
          .data = data.bytes(),
          .code = code_bytes(s),
          .operations = solver_operations(s)};
}

Footprint footprint_of(const SolverShape& s, const control::Tables& tables,
                       ControllerEntries entries, const Tables& data) {
  const control::Shape& c = tables.shape;
  const std::size_t real = data.real_bytes();
  const std::size_t inputs = c.inputs;
  const std::size_t target = tables.target_work();
  const std::size_t integers = 6 + inputs + (target > 0 ? inputs + 2 : 0);
  const std::size_t reals = tables.first_move.cols() + 3 * tables.transition.cols() +
                            tables.seen() + (1 + s.solves) * room(s.m) +
                            room(c.step_cap < 0 ? 0 : s.m);
  const std::size_t doubles = 6 * inputs + 2 * s.m + target;
  const std::size_t head = aligned(real + 4 * integers, real);

  const std::uint64_t own = 2 * entries.once + 2 * s.P + s.n;
  const std::uint64_t in_double = 3 * (c.shifts_at - c.references_at) +
                                  (c.is_filtered ? 3 * c.outputs : 2 * c.states) + 15 * inputs +
                                  18 * tables.links.size() + target_operations(c);
  return {.ram = aligned(head + s.work_bytes + reals * real, 8) + 8 * doubles,
          .data = data.bytes(),
          .code = code_bytes(s) + controller_code + (target > 0 ? target_code : 0),
          .operations =
              own + planner_operations(s, tables, entries.each_solve) + (real == 8 ? in_double : 0),
          .float64_operations = real == 8 ? 0 : in_double};
}

}  // namespace dfgm::codegen
