// What must not matter to a status or an answer. DFGM_PROPERTY_SWEEP=N tries N problems for each.
#include <cstdlib>
#include <functional>
#include <iostream>

#include "solver/common.hpp"
#include "support/kkt.hpp"
#include "support/structured.hpp"

namespace dfgm::testing {
namespace {

// Mostly sparse, and one in four dense and degenerate.
Awkward any_problem(std::uint64_t seed) {
  const std::size_t largest = seed % 100 == 0 ? 80 : 24;
  if (seed % 4 != 0) return structured_problem(seed, largest, false);
  if (seed % 3 == 0) return awkward_problem(seed, largest);
  Awkward singular = awkward_singular_problem(seed, largest);
  singular.condition = inf;
  return singular;
}

Awkward regular_problem(std::uint64_t seed) {
  return structured_problem(seed, seed % 100 == 0 ? 80 : 24, true);
}

// The solver is set up in units that are up to 10 times off, and has solved a sample there.
Result after_an_update(const Qp& qp) {
  const Qp before = rescaled(qp, qp.q.size() * 1000 + qp.l.size(), 1);
  Solver solver(before.problem);
  solve(solver, before);
  solver.update(qp.problem);
  return solve(solver, qp);
}

Result after_set_up(const Qp& qp) { return Solver(qp.problem).solve(qp.q, qp.l, qp.u); }
Result in_one_call(const Qp& qp) { return dfgm::solve(qp.problem, qp.q, qp.l, qp.u); }

struct Way {
  const char* name;
  Result (*solve)(const Qp&);
};
void PrintTo(const Way& way, std::ostream* out) { *out << way.name; }  // NOLINT(*-naming)

class Properties : public ::testing::TestWithParam<Way> {
 protected:
  /// `seeds` are those that once failed.
  static void expect_no_change(const std::function<Awkward(std::uint64_t)>& draw,
                               const std::function<Restated(const Qp&, std::uint64_t)>& restate,
                               std::vector<std::uint64_t> seeds = {},
                               double most_unsettled = 1e-3) {
    const char* sweep = std::getenv("DFGM_PROPERTY_SWEEP");
    const std::uint64_t count = sweep == nullptr ? 1500 : std::stoull(sweep);
    for (std::uint64_t seed = 0; seed < count; ++seed) seeds.push_back(seed);
    int unsettled = 0;
    for (const std::uint64_t seed : seeds) {
      const Awkward truth = draw(seed);
      const Restated restated = restate(truth, seed);
      const Result result = GetParam().solve(restated);
      EXPECT_EQ(fault_in(result, restated.x_unit, truth), "") << "seed " << seed;
      if (result.status == Status::solved) {
        EXPECT_TRUE(passes_whole_check(*qp::make_plan(restated.problem), restated, result))
            << "seed " << seed;
      }
      if (result.status != Status::budget_spent) continue;
      if (++unsettled <= 5) std::cout << "seed " << seed << " ends as budget_spent\n";
    }
    std::cout << unsettled << " of " << seeds.size() << " end as budget_spent\n";
    EXPECT_LT(unsettled, most_unsettled * static_cast<double>(count));
  }
};

INSTANTIATE_TEST_SUITE_P(, Properties,
                         ::testing::Values(Way{"AfterSetUp", after_set_up},
                                           Way{"AfterAnUpdate", after_an_update},
                                           Way{"InOneCall", in_one_call}),
                         ::testing::PrintToStringParamName());

TEST_P(Properties, UnitsChangeNothing) {
  expect_no_change(any_problem, [](const Qp& qp, auto seed) { return rescaled(qp, seed); },
                   {12261, 71528, 78952});
}

TEST_P(Properties, DeclaringTheEqualitiesChangesNothing) {
  expect_no_change(any_problem,
                   [](const Qp& qp, auto) { return with_equalities_declared(unchanged(qp)); });
}

TEST_P(Properties, RoundOffEntriesChangeNothing) {
  expect_no_change(regular_problem, [](const Qp& qp, auto seed) {
    const Restated noisy = unchanged(with_round_off(qp, seed));
    return seed % 2 == 0 ? noisy : with_equalities_declared(noisy);
  });
}

TEST_P(Properties, NorDoUnitsWithDeclaredEqualities) {
  expect_no_change(any_problem, [](const Qp& qp, auto seed) {
    return with_equalities_declared(rescaled(qp, seed));
  });
}

// Round-off in a large unit is larger than true entries in a small one. The solver may then give
// up.
TEST_P(Properties, RoundOffInFarUnitsMakesNoAnswerWrong) {
  expect_no_change(
      regular_problem,
      [](const Qp& qp, auto seed) { return rescaled(with_round_off(qp, seed), seed); },
      {4755, 9909, 37302, 65391}, 0.1);
}

}  // namespace
}  // namespace dfgm::testing
