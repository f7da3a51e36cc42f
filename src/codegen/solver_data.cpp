#include "codegen/solver_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/errors.hpp"
#include "qp/validate.hpp"

namespace dfgm::codegen {
namespace {

constexpr std::size_t most_entries = 20'000'000;
constexpr double float32_condition = 1e7;

Matrix dense(const qp::PaddedMatrix<double>& matrix) {
  return Matrix::from_strided(matrix.row(0), matrix.rows(), matrix.cols(),
                              static_cast<std::ptrdiff_t>(matrix.stride()), 1);
}

Matrix dense(const qp::PanelMatrix& matrix) { return dense(unpacked(matrix)); }

/// Only quadratic soft rows let the working set outgrow the free variables.
std::size_t slots_for(const qp::Plan& plan) {
  const auto soft = static_cast<std::size_t>(
      std::ranges::count_if(plan.rows.soft_quadratic, [](double W) { return W > 0; }));
  return std::max<std::size_t>(std::min(plan.m, plan.free + soft), 1);
}

void add_rows(const qp::Plan& plan, Tables& data) {
  const qp::RowData& rows = plan.rows;
  std::vector<std::string> items;
  items.reserve(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) {
    items.push_back(
        fmt::format("{{.norm = {}, .even_norm = {}, .scale = {}, .weight = {},\n   .length2 = {}, "
                    ".inverse_length = {}, "
                    ".warm_gain = {}, .warm_source = {}}}",
                    data.literal(rows.norm[i]), data.literal(rows.even_norm[i]),
                    data.literal(rows.scale[i]), data.literal(rows.residual_weight[i]),
                    data.literal(rows.length2[i]), data.literal(rows.inverse_length[i]),
                    data.literal(rows.warm_gain[i]), rows.warm_source[i]));
  }
  data.array("Row rows[]", items, 8 * data.real_bytes());
}

void add_columns(const qp::Plan& plan, Tables& data) {
  std::vector<std::string> items;
  items.reserve(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    items.push_back(fmt::format("{{.root = {}, .scale = {}}}", data.literal(plan.P_root[j]),
                                data.literal(plan.x_scale[j])));
  }
  data.array("Column columns[]", items, 2 * data.real_bytes());
}

void add_penalties(const std::vector<const qp::Plan*>& plans, Tables& data) {
  std::vector<std::string> items;
  for (const qp::Plan* plan : plans) {
    const qp::RowData& rows = plan->rows;
    for (std::size_t i = 0; i < plan->m; ++i) {
      items.push_back(fmt::format(
          "{{.linear = {}, .quadratic = {}, .cap_offset = {},\n   .cap_slope = {}, .kink = {}, "
          ".compliance = {}}}",
          data.literal(rows.soft_linear[i]), data.literal(rows.soft_quadratic[i]),
          data.literal(rows.cap_offset[i]), data.literal(rows.cap_slope[i]),
          data.literal(rows.kink[i]), data.literal(rows.compliance[i])));
    }
  }
  data.array("Penalty penalties[]", items, 6 * data.real_bytes(),
             plans.size() > 1 ? "Those of the design, then those of the fallback" : "");
}

void add_matrices(const qp::Plan& plan, SolverShape& shape, Tables& data) {
  const qp::Equalities& equalities = plan.equalities;
  shape.P = data.matrix("P", dense(plan.P));
  shape.A = data.matrix("A", dense(plan.A_rows));
  shape.G = data.matrix("G", dense(plan.G));
  shape.R = data.matrix("R", dense(plan.R));
  data.define("EQUALITIES", equalities.declared.size(), "declared, and so eliminated");
  data.define("BASIS", equalities.basis.size(), "those that are independent");
  data.integers("equalities", {equalities.declared.begin(), equalities.declared.end()});
  data.integers("basis", {equalities.basis.begin(), equalities.basis.end()});
  shape.prices = data.matrix("equality_prices", dense(equalities.multipliers),
                             "y of the basis = -this * (Px + q + A'y of the other rows)");
  if (!shape.has_newton) return;
  data.define("EQUALITY_PASSES", shape.equality_passes);
  shape.H = data.matrix("H", dense(plan.H));
  shape.particular = data.matrix("particular", dense(equalities.particular),
                                 "The change of x0 with the bounds of the basis");
}

void add_method(const solver::Engine& engine, const SolverShape& shape, Tables& data) {
  const qp::Plan& plan = engine.plan();
  const auto budget = [](std::optional<int> iterations) {
    return iterations ? std::to_string(*iterations) : "EXACTLY";
  };
  data.define("BUDGET", budget(shape.budgets.front()));
  data.define("STOPS_EARLY", shape.stops_early);
  data.define("MOST_STEPS", shape.most_steps, "of the finish");
  data.define("MOST_ROUNDS", most_rounds, "of its refinement");
  data.define("PROJECTION_PASSES", shape.projection_passes);
  data.define("WARM_START", engine.settings().warm_start);
  data.define("SHIFTS", plan.rows.shifts, "the rows lie along a horizon");
  data.define("TOLERANCE", data.literal(engine.tolerance()));
  const bool is_close = shape.is_exact() && engine.settings().precision == Precision::f64;
  const double slack = is_close ? engine.instance().work().data.exact.slack : engine.tolerance();
  data.define("SLACK", data.literal(slack));
  data.define("ROOT_CONDITION", data.literal(std::sqrt(plan.condition)), "of P");
}

}  // namespace

Settings host_settings(const Settings& asked) {
  const Settings settings{.backend = Backend::cpu,
                          .precision = asked.precision,
                          .iterations = asked.iterations,
                          .tolerance = asked.tolerance,
                          .warm_start = asked.warm_start,
                          .max_steps = asked.max_steps};
  qp::validate(settings);
  if (settings.precision == Precision::f32 && settings.tolerance.value_or(1) < 1e-6) {
    io::fail("the tolerance is {}, but code in float32 can check no less than 1e-06",
             *settings.tolerance);
  }
  return settings;
}

void check_size(const Problem& problem) {
  const std::size_t n = problem.P.rows();
  if (const std::size_t entries = n * (2 * n + 3 * problem.A.rows()); entries > most_entries) {
    io::fail("its matrices have {} entries, and generated code may have {}", entries, most_entries);
  }
}

SolverShape add_solver_data(const solver::Engine& engine, const solver::Engine* backup,
                            bool has_newton, Tables& header, Tables& data) {
  const qp::Plan& plan = engine.plan();
  if (plan.singular) {
    io::fail(
        "P is singular or nearly so, which generated code does not support; give every "
        "variable a weight (in a controller, weights.input or weights.rate)");
  }
  if (engine.settings().precision == Precision::f32 && plan.condition > float32_condition) {
    io::fail("P has a condition of {:.1e}, which leaves float32 no digit; use f64", plan.condition);
  }
  SolverShape shape{.n = plan.n, .m = plan.m, .free = plan.free};
  std::vector<const qp::Plan*> plans{&plan};
  shape.budgets = {engine.settings().iterations};
  if (backup != nullptr) {
    plans.push_back(&backup->plan());
    shape.budgets.push_back(backup->settings().iterations);
  }
  shape.basis = plan.equalities.basis.size();
  shape.slots = shape.is_exact() ? slots_for(*plans.back()) : 0;
  shape.equality_passes = qp::equality_passes(plan);
  shape.projection_passes = engine.settings().precision == Precision::f32 ? 4 : 2;
  shape.most_steps = static_cast<std::size_t>(engine.most_steps());
  shape.stops_early = engine.settings().tolerance.has_value();
  shape.has_newton = has_newton || shape.is_exact();

  header.define("PREFIX_VARIABLES", plan.n, "of the QP");
  header.define("PREFIX_ROWS", plan.m);
  header.define("PREFIX_FLOAT32", engine.settings().precision == Precision::f32);
  header.define("PREFIX_EXACT", shape.is_exact(), "0: a fixed budget");
  if (shape.is_exact()) header.define("PREFIX_SLOTS", shape.slots, "private");
  add_method(engine, shape, data);
  add_matrices(plan, shape, data);
  add_columns(plan, data);
  add_rows(plan, data);
  add_penalties(plans, data);
  return shape;
}

std::string describe_method(const solver::Engine& engine) {
  const Settings& settings = engine.settings();
  const std::string method =
      settings.iterations
          ? fmt::format("{}{} iterations", settings.tolerance ? "up to " : "", *settings.iterations)
          : fmt::format("exact, in up to {} steps", engine.most_steps());
  return fmt::format("float{}, {}, tolerance {}, {} start",
                     settings.precision == Precision::f32 ? 32 : 64, method, engine.tolerance(),
                     settings.warm_start ? "warm" : "cold");
}

}  // namespace dfgm::codegen
