// The library's port of the core's controller: see src/core/README.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "mpc/tables.hpp"
#include "qp/aligned.hpp"
#include "qp/floating_point.hpp"
#include "qp/panel_matrix.hpp"
#include "qp/simd.hpp"
#include "solver/engine.hpp"

namespace dfgm::control {

/// All that a step reads and writes. The tables give the rest its sizes.
struct Workspace {
  using Panels = qp::PanelMatrix;

  Tables tables;
  Panels transition{tables.transition}, output_map{tables.output_map};
  Panels filter_gain{tables.filter_gain}, from_model{tables.from_model}, to_model{tables.to_model};
  Panels first_move{tables.first_move}, target_values{tables.target_values};
  Panels response{tables.response}, matching{tables.matching};
  qp::Aligned<double> zeta = qp::padded_vector(first_move.cols());
  qp::Aligned<double> known = qp::padded_vector(transition.cols()), ahead = known, next = known;
  qp::Aligned<double> seen = qp::padded_vector(tables.seen());
  qp::Aligned<double> wanted = qp::padded_vector(response.rows()), mismatch = wanted;
  Vector move = Vector(first_move.rows()), previous = move, widened = move, started{0};
  Vector l = Vector(tables.shape.rows), u = l;
  std::vector<Interval> limits = tables.design_limits;  ///< in force
  Vector target_work = Vector(tables.target_work());
  std::vector<std::int32_t> target_rows = std::vector<std::int32_t>(move.size() + 2);

  std::unique_ptr<solver::Engine> engine{}, backup{};
  const Result* result = nullptr;  ///< of the last solve
  const ParameterMaps* maps = nullptr;
  Vector kept_l = l, kept_u = l, progress = l;
  int imposed = -1;  ///< the steps whose l and u the engines have; −1 if those have changed since
};

using real = double;
using Controller = Workspace*;
using Values = const double*;

inline double magnitude(double value) noexcept { return std::abs(value); }

#define CORE_FUNCTION [[maybe_unused]] static inline
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FOR_EACH(i, count) for (int i = 0, i##_end = (count); i < i##_end; ++i)
#define BARRIER()
#define MAY_BE(condition) (condition)
#define NOT_A_NUMBER dfgm::qp::not_a_number
#define SHAPE t->tables.shape
#define ENTRY(Type, table, i) t->tables.table[i]
#define LIMIT(row) t->limits[row]
#define OWN(vector, i) t->vector[i]
#define VALUE(values, i) (values)[i]
#define PLACE(vector) t->vector.data()
#define NO_BASE nullptr
#define APPLY(M, in, base, out) qp::simd::multiply(t->M, in, 1, base, out)

// clang-format off
#include "core/limiter.h"
#include "core/estimator.h"
#include "core/controller.h"
#include "core/target.h"
#include "core/target_shifts.h"
#include "core/planner.h"
#include "core/prediction.h"
// clang-format on

CORE_FUNCTION solver::Engine& engine_of(Controller t, int softened) {
  return softened != 0 ? *t->backup : *t->engine;
}

CORE_FUNCTION Attempt solve_sample(Controller t, int softened, int steps) {
  if (std::exchange(t->imposed, steps) != steps) {
    kept_bounds(t, steps, t->kept_l.data(), t->kept_u.data());
    t->engine->set_offsets(t->kept_l, t->kept_u);
    if (t->backup) t->backup->set_offsets(t->kept_l, t->kept_u);
  }
  const std::span<const double> theta(&t->zeta[SHAPE.variables], &t->zeta[SHAPE.one_at]);
  const bool is_first = softened == 0 && steps == ALL_STEPS;
  t->result = &(is_first ? t->engine->respond(theta) : engine_of(t, softened).solve(theta));
  std::ranges::copy(t->result->x, t->zeta.begin());
  const Status status = t->result->status;
  return {static_cast<int>(status), t->result->iterations,
          status == Status::solved || (status == Status::budget_spent && !SHAPE.is_exact)};
}

CORE_FUNCTION void forget_start(Controller t, int softened) { engine_of(t, softened).reset(); }

CORE_FUNCTION int keep_start(Controller t) {
  std::ranges::copy(t->result->y, t->progress.begin());
  return std::ranges::all_of(t->progress, [](double y) { return std::abs(y) < infinite_bound; });
}

CORE_FUNCTION void restore_start(Controller t) { t->engine->resume(t->progress); }

CORE_FUNCTION double at_theta(Controller t, const AffineMap& map, int row) {
  const auto gain = map.gain.row(row);
  return std::inner_product(gain.begin(), gain.end(), &t->zeta[SHAPE.variables], map.offset[row]);
}

CORE_FUNCTION double cost_slope(Controller t, int j) { return at_theta(t, t->maps->q, j); }

CORE_FUNCTION double active_bound(Controller t, int i) {
  const double y = t->result->y[i];
  if (y == 0) return 0;
  const auto& rows = t->engine->plan().rows;
  return ((y > 0 ? t->u : t->l)[i] + at_theta(t, t->maps->l, i)) * rows.scale[i] *
         rows.inverse_length[i];
}

}  // namespace dfgm::control
