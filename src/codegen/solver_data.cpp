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

bool is_narrow(const solver::Engine& engine) {
  return engine.settings().precision == Precision::f32;
}

/// The settings of the core's data that are the same in both forms.
struct Method {
  Method(const solver::Engine& engine, const SolverShape& shape, const Tables& data) {
    const qp::core::Data& own = engine.instance().work().data;
    const bool is_close = shape.is_exact() && !is_narrow(engine);
    tolerance = data.literal(own.exact.tolerance);
    slack = data.literal(is_close ? own.exact.slack : own.exact.tolerance);
    numbers = {{"n", shape.n},
               {"m", shape.m},
               {"slots", shape.slots},
               {"equality_count", own.equality_count},
               {"most_steps", shape.most_steps},
               {"refinement_rounds", is_narrow(engine) ? 8 : own.refinement_rounds},
               {"proximal_rounds", own.proximal_rounds},
               {"warm_start", own.warm_start},
               {"shortcut", 1}};
  }

  std::string tolerance, slack;
  std::vector<std::pair<std::string_view, std::size_t>> numbers;
};

SolverShape shape_of(const solver::Engine& engine, const qp::Plan& softest, bool updates) {
  const qp::Plan& plan = engine.plan();
  const qp::core::Data& own = engine.instance().work().data;
  SolverShape shape{.n = plan.n, .m = plan.m, .free = updates ? plan.n : plan.free};
  shape.budget = engine.settings().iterations;
  shape.stops_early = engine.settings().tolerance.has_value();
  shape.is_narrow = is_narrow(engine);
  shape.updates = updates;
  shape.singular = updates || plan.singular;
  shape.basis = updates ? 0 : plan.equalities.basis.size();
  shape.equality_passes = qp::equality_passes(plan);
  if (!shape.is_exact()) return shape;
  shape.slots = std::max<std::size_t>(  // with none, GCC warns of code that never runs
      1, qp::most_independent_rows(plan.m, shape.free, softest.rows.soft_quadratic));
  shape.most_steps = own.most_steps;
  shape.most_rounds = shape.singular      ? own.proximal_rounds
                      : is_narrow(engine) ? 8
                                          : own.refinement_rounds;
  return shape;
}

/// From the tables of core/work.h, with the largest types first so that nothing is padded.
void lay_out_work(SolverShape& shape, bool has_bound, std::size_t real_bytes, Tables& header) {
  using qp::core::WorkSize;
  const auto slots = static_cast<int>(shape.slots);
  const long factor_length =
      shape.has_pairs() ? (slots + 3L) * (slots + 3) / 2 : slots * (slots + 1L) / 2;
  const WorkSize size{static_cast<int>(shape.n),
                      static_cast<int>(shape.m),
                      static_cast<int>(shape.basis),
                      slots,
                      factor_length,
                      shape.is_exact(),
                      shape.is_exact() && shape.singular,
                      has_bound};
  std::string reals;
  std::string others;
  const auto add = [&](std::string_view type, std::string_view name, std::optional<long> length) {
    if (name == "gram_space") return;  // only the library's port uses it
    const std::size_t count = length && *length > 0 ? shape.padded(*length) : 1;
    const std::string_view c_type = type == "real"   ? "prefix_real"
                                    : type == "Span" ? "prefix_span"
                                                     : "int32_t";
    (type == "real" ? reals : others) +=
        fmt::format("  {} {}{};\n", c_type, name, length ? fmt::format("[{}]", count) : "");
    shape.work_bytes += count * (type == "real" ? real_bytes : type == "Span" ? 8 : 4);
  };
#define DFGM_NUMBER(type, name) add(#type, #name, {});
#define DFGM_VECTOR(type, name, length) add(#type, #name, length);
  WORK_NUMBERS(DFGM_NUMBER)
  WORK_VECTORS(DFGM_VECTOR, size)
  if (shape.updates) {
    LAZY_NUMBERS(DFGM_NUMBER)
    LAZY_VECTORS(DFGM_VECTOR, size.n, size.m)
    reals.insert(0, "  union {\n    const void* at;\n    double room;\n  } form;\n");
    shape.work_bytes += 8;
  }
  DFGM_NUMBER(Index, penalty_set)
#undef DFGM_NUMBER
#undef DFGM_VECTOR
  const std::size_t alignment = shape.updates ? 8 : real_bytes;
  shape.work_bytes = (shape.work_bytes + alignment - 1) / alignment * alignment;
  shape.work = fmt::format("typedef struct {{\n{}{}}} prefix_work;\n", reals, others);
  header.define("PREFIX_VARIABLES", shape.n, "of the QP");
  header.define("PREFIX_ROWS", shape.m);
  header.define("PREFIX_FLOAT32", real_bytes == 4);
  header.define("PREFIX_EXACT", shape.is_exact(), "0: a fixed budget");
  header.define("PREFIX_UPDATES", shape.updates, "1: P and A may change");
}

/// The fields of a struct's initialiser.
struct Fields {
  void number(std::string_view name, const auto& value) {
    items.push_back(fmt::format(".{} = {}", name, value));
  }
  template <class Entry>
  void vector(std::string_view name, const Entry* entries, std::size_t count) {
    std::vector<std::string> literals(std::max<std::size_t>(shape.padded(count), 1), "0");
    // The library's reals have their padding.
    for (std::size_t k = 0; k < (std::is_integral_v<Entry> ? count : shape.padded(count)); ++k) {
      literals[k] =
          std::is_integral_v<Entry> ? fmt::format("{}", entries[k]) : data.literal(entries[k]);
    }
    bytes += literals.size() * (std::is_integral_v<Entry> ? 4 : data.real_bytes());
    number(name, fmt::format("{{\n{}}}", wrapped(literals)));
  }
  std::size_t matrix(std::string_view name, const Matrix& values,
                     Tables::Use use = Tables::Use::rows) {
    const Tables::Stored stored = data.store(name, values, use);
    number(name, stored.initialiser);
    return stored.entries;
  }

  const SolverShape& shape;
  Tables& data;
  std::vector<std::string> items{};
  std::size_t bytes = 0;
};

void add_matrices(const qp::Plan& plan, SolverShape& shape, Fields& fields) {
  shape.P = fields.matrix("P", dense(plan.P_rows));
  shape.A = fields.matrix("A", dense(plan.A_rows));
  shape.G = fields.matrix("G", dense(plan.G));
  shape.R = fields.matrix("R", dense(plan.R));
  shape.prices = fields.matrix("prices", dense(plan.equalities.multipliers), Tables::Use::product);
  if (shape.gives_x0 && !shape.is_exact()) return;
  shape.H = fields.matrix("H", dense(plan.H));
  shape.particular = fields.matrix("particular", dense(plan.equalities.particular_columns));
  // A step then reads a few rows of GG', and not all of A. It may at most double the data.
  const std::size_t others = shape.P + shape.A + shape.G + shape.R + shape.H;
  shape.has_gram = shape.is_exact() && !plan.gram.empty() && plan.m * plan.m <= 2 * others;
  if (shape.has_gram) fields.matrix("gram", dense(plan.gram), Tables::Use::whole_rows);
}

void add_vectors(const qp::core::Data& own, bool has_bound, Fields& fields) {
  const std::size_t n = own.n;
  const std::size_t m = own.m;
  Tables& data = fields.data;
#define DFGM_VECTOR(name, length) fields.vector(#name, own.name, length)
  DFGM_VECTOR(P_root, n);
  DFGM_VECTOR(x_scale, n);
  DFGM_VECTOR(x_unit, n);
  DFGM_VECTOR(scale, m);
  DFGM_VECTOR(even_norm, m);
  DFGM_VECTOR(length2, m);
  DFGM_VECTOR(inverse_length, m);
  DFGM_VECTOR(bounded_variable, m);
  DFGM_VECTOR(fixed_rows, own.fixed_count);
  DFGM_VECTOR(equalities, own.equality_count);
  DFGM_VECTOR(basis, own.basis_count);
  DFGM_VECTOR(recovery_error, has_bound ? m : 0);
  DFGM_VECTOR(norm, has_bound ? m : 0);
  DFGM_VECTOR(warm_source, own.shifts * m);
  DFGM_VECTOR(warm_gain, own.shifts * m);
#undef DFGM_VECTOR
  for (const auto& [name, length] : std::initializer_list<std::pair<const char*, std::size_t>>{
           {"N", n},
           {"M", m},
           {"FIXED", own.fixed_count},
           {"EQUALITIES", own.equality_count},
           {"BASIS", own.basis_count},
           {"BOUND", has_bound ? m : 0},
           {"SHIFT", own.shifts * m}}) {
    data.define(fmt::format("{}_LONG", name), fields.shape.padded(length));
  }
}

void add_penalties(const std::vector<const solver::Engine*>& engines, const SolverShape& shape,
                   Tables& data) {
  std::vector<std::string> sets;
  Fields fields{shape, data};
  for (const solver::Engine* engine : engines) {
    const qp::core::Penalties& own = engine->instance().work().penalties;
    fields.items.clear();
    fields.vector("linear", own.linear, engine->plan().m);
    fields.vector("quadratic", own.quadratic, engine->plan().m);
    fields.vector("kink", own.kink, engine->plan().m);
    fields.vector("compliance", own.compliance, engine->plan().m);
    sets.push_back(fmt::format("{{\n{}}}", wrapped(fields.items)));
  }
  data.define("PENALTY_SETS", sets.size(), "the second is the fallback's");
  data.array("Penalties penalties[]", sets, fields.bytes / sets.size());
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

SolverShape add_cached_form(const solver::Engine& engine, const solver::Engine* backup,
                            bool is_controller, Tables& header, Tables& data) {
  const qp::Plan& plan = engine.plan();
  const qp::core::Data& own = engine.instance().work().data;
  if (is_narrow(engine) && (plan.singular || plan.condition > float32_condition)) {
    io::fail("P has a condition of {:.1e}, which leaves float32 no digit; use f64",
             plan.singular ? HUGE_VAL : plan.condition);
  }
  std::vector engines{&engine};
  if (backup != nullptr) engines.push_back(backup);
  SolverShape shape = shape_of(engine, engines.back()->plan(), false);
  shape.solves = engines.size();
  shape.gives_x0 = is_controller && !plan.singular && (is_narrow(engine) || !shape.is_exact());
  // Set-up's bound on stationarity is for float64.
  const bool has_bound =
      shape.is_exact() && !is_narrow(engine) && plan.x0_error <= engine.tolerance();
  lay_out_work(shape, has_bound, data.real_bytes(), header);

  const Method method(engine, shape, data);
  Fields fields{shape, data};
  for (const auto& [name, value] : method.numbers) fields.number(name, value);
  fields.number("exact", fmt::format("{{{}, {}, 32 * EPSILON}}", method.tolerance, method.slack));
#define DFGM_INTEGER(name) fields.number(#name, own.name)
#define DFGM_REAL(name) fields.number(#name, data.literal(own.name))
  DFGM_INTEGER(free), DFGM_INTEGER(fixed_count), DFGM_INTEGER(basis_count),
      DFGM_INTEGER(equality_passes);
  DFGM_INTEGER(singular), DFGM_INTEGER(linear), DFGM_INTEGER(shifts);
  DFGM_REAL(P_norm), DFGM_REAL(condition), DFGM_REAL(root_condition);
#undef DFGM_INTEGER
#undef DFGM_REAL
  fields.number("x0_error", data.literal(has_bound ? own.x0_error : HUGE_VAL));
  add_matrices(plan, shape, fields);
  add_vectors(own, has_bound, fields);
  data.object("Data data", fields.items, fields.bytes + 260);
  add_penalties(engines, shape, data);
  if (shape.is_exact()) return shape;
  data.define("BUDGET", *shape.budget);
  data.define("STOPS_EARLY", shape.stops_early);
  data.reals("cap_offsets", std::span(plan.rows.cap_offset).first(plan.m));
  data.reals("cap_slopes", std::span(plan.rows.cap_slope).first(plan.m));
  data.reals("residual_weights", std::span(plan.rows.residual_weight).first(plan.m));
  return shape;
}

SolverShape add_lazy_form(const solver::Engine& engine, const Problem& problem, Tables& header,
                          Tables& data) {
  const qp::Plan& plan = engine.plan();
  SolverShape shape = shape_of(engine, plan, true);
  shape.P = shape.H = plan.n * (plan.n + 1);
  shape.A = shape.G = plan.m * plan.n;
  shape.R = shape.G + shape.H;
  lay_out_work(shape, false, data.real_bytes(), header);

  const Method method(engine, shape, data);
  std::string settings;
  for (const auto& [name, value] : method.numbers)
    settings += fmt::format("{} \\\n  (data)->{} = {}", settings.empty() ? "" : ",", name, value);
  data.define("SET_SIZES_AND_SETTINGS(data)", settings);
  data.define("TOLERANCE", method.tolerance);
  data.define("SLACK", method.slack);
  data.define("IS_LINEAR", plan.linear);
  Vector columns(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) columns[j] = qp::core::column_size_of(problem.A, j);
  data.reals("known_roots", std::span(plan.P_root).first(plan.n));
  data.reals("known_scales", std::span(plan.x_scale).first(plan.n));
  data.reals("known_columns", columns);
  data.reals("linear_weights", std::span(plan.rows.soft_linear).first(plan.m));
  data.reals("quadratic_weights", std::span(plan.rows.soft_quadratic).first(plan.m));
  data.integers("equalities", {problem.equalities.begin(), problem.equalities.end()});
  data.reals("first_P", {dense(plan.P_rows).data(), plan.n * plan.n});
  data.reals("first_A", {problem.A.data(), plan.m * plan.n});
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
