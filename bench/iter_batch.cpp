#include "iter_batch.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "mpc/core.hpp"
#include "qp/instance.hpp"
#include "support/draws.hpp"
#include "tokamak/study.hpp"

namespace dfgm::bench {
namespace {

struct Limits {
  Vector l, u;  // at θ = 0

  bool operator==(const Limits&) const = default;
};

/// A sample with active rows, and the one after it.
struct Stretch {
  Vector from, to;
  std::size_t equilibrium = 0;
};

struct Loops {
  Problem problem{};
  std::vector<Limits> equilibria{};
  std::vector<Stretch> stretches{};
};

Vector copy_of(std::span<const double> values) { return {values.begin(), values.end()}; }

Loops run_loops(bool derated) {
  const tokamak::Study study({.derated = derated, .fast_transition = true});
  Loops loops;
  for (const tokamak::Case& scenario : study.cases()) {
    const tokamak::Run run = study.run(scenario, {}, {.problems = true});
    const auto [l, u] = mpc::design_bounds(*run.blueprint);
    const Limits limits{l, u};
    if (loops.equilibria.empty() || loops.equilibria.back() != limits) {
      loops.equilibria.push_back(limits);
    }
    loops.problem = run.blueprint->condensed.problem;
    const Matrix& theta = run.trace.theta;
    for (std::size_t k = 0; k + 1 < theta.rows(); ++k) {
      if (run.trace.active_rows[k].empty()) continue;
      loops.stretches.push_back(
          {copy_of(theta.row(k)), copy_of(theta.row(k + 1)), loops.equilibria.size() - 1});
    }
  }
  return loops;
}

Matrix widened(const Matrix& gain, std::size_t columns) {
  Matrix wide(gain.rows(), gain.cols() + columns);
  for (std::size_t i = 0; i < gain.rows(); ++i) std::ranges::copy(gain.row(i), wide.row(i).begin());
  return wide;
}

void add_equilibria(ParameterMaps& maps, std::span<const Limits> equilibria) {
  const std::size_t own = maps.q.gain.cols();
  const auto add = [&](AffineMap& map, Vector Limits::*side) {
    map = {equilibria.front().*side, widened(map.gain, equilibria.size())};
    for (std::size_t e = 1; e < equilibria.size(); ++e) {
      for (std::size_t i = 0; i < map.offset.size(); ++i) {
        map.gain(i, own + e) = (equilibria[e].*side)[i] - map.offset[i];
      }
    }
  };
  maps.q.gain = widened(maps.q.gain, equilibria.size());
  add(maps.l, &Limits::l);
  add(maps.u, &Limits::u);
}

void draw_theta(const Loops& loops, testing::Draws& draws, std::span<double> theta) {
  const Stretch& stretch = loops.stretches[draws.up_to(loops.stretches.size() - 1)];
  const double share = draws.between(0, 1);
  std::ranges::fill(theta, 0);
  for (std::size_t j = 0; j < stretch.from.size(); ++j) {
    theta[j] = std::lerp(stretch.from[j], stretch.to[j], share);
  }
  theta[stretch.from.size() + stretch.equilibrium] = 1;
}

}  // namespace

IterBatch iter_batch(std::size_t count, bool derated) {
  Loops loops = run_loops(derated);
  add_equilibria(*loops.problem.parameters, loops.equilibria);
  const std::shared_ptr<const qp::Plan> plan = qp::make_plan(loops.problem);
  IterBatch batch{{loops.problem, Matrix(count, plan->n), Matrix(count, plan->m),
                   Matrix(count, plan->m), Vector(count)},
                  Matrix(count, plan->parameters.count)};

  qp::Instance instance(*plan);
  testing::Draws draws(1);
  std::set<double> seen;  // of the first entry of q
  for (std::size_t k = 0; k < count;) {
    draw_theta(loops, draws, batch.theta.row(k));
    const qp::Instance::Data data = instance.expand(batch.theta.row(k));
    instance.load(data);
    if (instance.work().x0_is_feasible != 0) continue;
    if (!seen.insert(data.q.front()).second) continue;
    std::ranges::copy(data.q, batch.q.row(k).begin());
    std::ranges::copy(data.l, batch.l.row(k).begin());
    std::ranges::copy(data.u, batch.u.row(k).begin());
    ++k;
  }
  return batch;
}

}  // namespace dfgm::bench
