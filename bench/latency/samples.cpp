#include "samples.hpp"

#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "solver/engine.hpp"

namespace dfgm::bench {

Loops record_iter(const tokamak::Options& options) {
  const tokamak::Study study(options);
  Loops all;
  for (const tokamak::Case& scenario : study.cases()) {
    const tokamak::Run run = study.run(scenario, {}, {.problems = true});
    const mpc::Blueprint& blueprint = *run.blueprint;
    if (!all.plan) all.plan = qp::make_plan(blueprint.condensed.problem);
    const auto [l, u] = mpc::design_bounds(blueprint);
    Loop& loop = all.loops.emplace_back(Loop{l, u, run.trace.theta, {}});
    solver::Engine exact(all.plan, Settings{});
    exact.set_offsets(loop.l, loop.u);
    for (std::size_t k = 0; k < loop.theta.rows(); ++k) {
      const Result& result = exact.solve(loop.theta.row(k));
      if (result.status != Status::solved) throw Error("a sample has no verified optimum");
      loop.optima.push_back(result.x);
    }
  }
  return all;
}

}  // namespace dfgm::bench
