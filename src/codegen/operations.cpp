// Bounds on the floating-point operations of the core, named after their
// functions. A product takes at most two an entry.
#include <algorithm>

#include "codegen/footprint.hpp"
#include "qp/backend.hpp"

namespace dfgm::codegen {
namespace {

using Count = std::uint64_t;

Count measure_from_x0(const SolverShape& s) { return 2 * s.A + 8 * s.m + 3 * s.n + 1; }
Count take_sample(const SolverShape& s) { return 5 * s.m + 5 * s.n; }
Count response(const SolverShape& s) { return 2 * s.R + s.m + s.n; }
Count gradient_step(const SolverShape& s) { return 4 * s.G + 3 * s.m; }
Count recover_x(const SolverShape& s) { return response(s) + 2 * s.A + 11 * s.m; }

/// A'y, once the equalities have taken up what they can.
Count sum_rows(const SolverShape& s) {
  return s.basis == 0 ? 2 * s.A + s.m
                      : 3 * (2 * s.A + s.m) + 2 * (s.n + 2 * s.prices + 3 * s.basis);
}

/// The sums of |P||x| and |A|'|y| for every entry of the gradient. Zeros of A count there too.
Count gradient_terms(const SolverShape& s) { return 2 * s.P + 2 * s.m * s.n + 8 * s.n; }

Count check_kkt(const SolverShape& s) {
  const Count size_of_zero = 12;
  const Count rows = 2 * (s.m * s.n + (size_of_zero + 4) * s.A) + 52 * s.m;
  const Count floors = s.n * (size_of_zero + 16 + 4 * s.m);
  return 14 * s.n + rows + gradient_terms(s) + floors + 16 * s.n + 16;
}

/// The rows may be checked plainly, then without a floor, and then in full.
Count verify(const SolverShape& s) {
  return 2 * s.P + sum_rows(s) + 16 * s.n + 44 * s.m + 4 * s.A + check_kkt(s);
}

/// The most rows of a combination that depend on each other.
Count combined(const SolverShape& s) { return std::min(s.m, s.slots + s.basis + 1); }

Count leeways(const SolverShape& s) {
  return 2 * std::min<Count>(s.A, combined(s) * s.n) + combined(s) * (s.n + 20);
}

Count check_combination(const SolverShape& s) {
  return sum_rows(s) + 4 * (2 * s.A + combined(s) * (2 * s.n + 16) + 8 * s.n + leeways(s) + 4);
}

Count choose_start(const SolverShape& s) { return 3 * (2 * s.G + 2 * s.n + 9 * s.m + 2) + 2 * s.m; }

Count spend_budget(const SolverShape& s) {
  const auto budget = static_cast<Count>(*s.budget);
  const Count tests = s.stops_early ? budget / qp::test_interval : 0;
  return choose_start(s) + budget * (gradient_step(s) + 10 * s.m + 24) +
         tests * (gradient_step(s) + response(s) + 3 * s.m + 2 * s.n + 3) +
         (s.stops_early ? 5 : 1) * (3 * s.m + recover_x(s) + verify(s) + 1);
}

Count solve_exactly(const SolverShape& s) {
  const Count k = s.slots;
  const Count working = 2 * std::min<Count>(s.G, k * s.free);  // a product with its rows of G
  const Count solve = 2 * k * k + 5 * k;
  const Count form_row = s.updates ? s.H + 3 * s.n + 14 : 0;
  const Count project = (s.is_narrow ? 4 : 2) * (2 * working + 2 * s.n + solve + 8 * k) + form_row;
  const Count most_violated = (s.has_gram ? 2 * s.m * s.m : response(s) + 2 * s.A) + 11 * s.m;
  const Count resolve_dependence = response(s) +
                                   2 * (sum_rows(s) + 2 * k * s.n + (s.updates ? s.H : 0) + solve) +
                                   check_combination(s) + 2 * leeways(s) + 11 * s.m + 9 * k + 40;
  const Count on_face = newton_operations(s) + 2 * (2 * k * s.n + solve + response(s) + 4 * k);
  const Count descend = 21 * on_face + 50 * s.P + 18 * s.A + 60 * (s.n + s.m);
  // That of `enter`, or of the descent. A step of `settle` takes less.
  const Count step =
      std::max(project + resolve_dependence + 2 * k * k + 24 * k + 16 + most_violated,
               s.singular ? descend : 0);
  const Count round = most_violated + recover_x(s) + verify(s) + 2 * gradient_terms(s) + 8 * s.A +
                      30 * (s.n + s.m) + 2 * newton_operations(s) + 2 * s.P + measure_from_x0(s);
  const Count rebuild = s.m * (working + solve + form_row + 8);
  return choose_start(s) + s.most_steps * step + 2 * (rebuild + s.most_rounds * round) +
         s.most_steps / 50 * rebuild;
}

}  // namespace

std::uint64_t newton_operations(const SolverShape& s) {
  return 2 * s.H + 2 * s.n +
         s.equality_passes * (2 * s.basis * (s.n + 1) + 2 * s.particular + 2 * s.n);
}

std::uint64_t solver_operations(const SolverShape& s) {
  const Count x0 = s.gives_x0 ? 0 : 2 * newton_operations(s) + 4 * s.P + 2 * s.A + 14 * (s.n + s.m);
  const Count conflicts = s.basis > 0 ? s.m * (leeways(s) + check_combination(s)) : 3 * s.m;
  return s.solves *
         (take_sample(s) + x0 + measure_from_x0(s) + conflicts +
          (s.budget ? spend_budget(s) : 2 * (recover_x(s) + verify(s)) + solve_exactly(s)));
}

}  // namespace dfgm::codegen
