#include "dfgm/solver.hpp"

#include <algorithm>
#include <utility>

#include "c_api/config.hpp"
#include "qp/floating_point.hpp"
#include "qp/validate.hpp"

struct dfgm_solver {
  explicit dfgm_solver(const dfgm_config& config)
      : solver(config.problem, config.settings),
        n(config.problem.P.rows()),
        m(config.problem.A.rows()),
        no_answer(std::max(n, m), dfgm::qp::not_a_number),
        options{.threads = config.threads} {
    if (const auto& maps = config.problem.parameters) parameters = dfgm::qp::parameter_count(*maps);
    refuse();
  }

  bool accepts(const double* q, size_t q_length, const double* l, const double* u,
               size_t bounds) noexcept {
    return message.accepts({"q", q, q_length}, n) && message.accepts({"l", l, bounds}, m) &&
           message.accepts({"u", u, bounds}, m);
  }

  bool accepts(const double* theta, size_t length) noexcept {
    if (parameters) return message.accepts({"theta", theta, length}, *parameters);
    message.fail(DFGM_ERROR_ARGUMENT, "theta is given, but the problem has no parameters");
    return false;
  }

  dfgm_code publish(const dfgm::Result& answer) noexcept {
    result = {dfgm::c_api::to_c(answer.status),
              answer.iterations,
              n,
              m,
              answer.x.data(),
              answer.y.data(),
              answer.objective,
              answer.violation,
              answer.error_bound};
    return DFGM_OK;
  }

  /// No earlier answer may pass for that of a call that failed.
  dfgm_code refuse() noexcept {
    const double nan = dfgm::qp::not_a_number;
    result = {DFGM_INVALID_INPUT, 0, n, m, no_answer.data(), no_answer.data(), nan, nan, nan};
    return DFGM_ERROR_ARGUMENT;
  }

  template <class... Views>
  dfgm_code solve_batch(size_t count, const Views&... arrays) noexcept {
    return message.guard(DFGM_ERROR_SETUP, [&] {
      if (count > no_answer.max_size() / std::max({n, m, parameters.value_or(0)})) {
        throw std::bad_alloc();
      }
      batch = solver.solve_batch(arrays..., options, std::move(batch));
      statuses.resize(count);
      std::ranges::transform(batch.status, statuses.begin(), dfgm::c_api::to_c);
      batch_result = {count,
                      statuses.data(),
                      batch.iterations.data(),
                      batch.x.data(),
                      batch.y.data(),
                      batch.objective.data(),
                      batch.violation.data(),
                      batch.error_bound.data()};
    });
  }

  dfgm::Solver solver;
  size_t n, m;
  std::optional<size_t> parameters;  // the length of θ
  dfgm::Vector no_answer;
  dfgm_result result{};
  dfgm::BatchOptions options;
  dfgm::BatchResult batch;
  std::vector<dfgm_status> statuses;
  dfgm_batch_result batch_result{};
  dfgm::c_api::Message message;
};

const char* dfgm_version() { return DFGM_VERSION; }

const char* dfgm_status_name(dfgm_status status) {
  return to_string(static_cast<dfgm::Status>(status)).data();  // a literal, so it ends in a NUL
}

dfgm_code dfgm_solver_create(dfgm_config* config, dfgm_solver** solver) {
  if (solver != nullptr) *solver = nullptr;
  if (config == nullptr) return DFGM_ERROR_ARGUMENT;
  return config->create("solver", config->controller_key, solver);
}

void dfgm_solver_free(dfgm_solver* solver) { delete solver; }

const char* dfgm_solver_message(const dfgm_solver* solver) {
  return solver == nullptr ? "solver is NULL" : solver->message.text();
}

dfgm_code dfgm_solver_solve(dfgm_solver* solver, const double* q, size_t n, const double* l,
                            const double* u, size_t m) {
  if (solver == nullptr) return DFGM_ERROR_ARGUMENT;
  if (!solver->accepts(q, n, l, u, m)) return solver->refuse();
  return solver->publish(solver->solver.solve({q, n}, {l, m}, {u, m}));
}

dfgm_code dfgm_solver_solve_theta(dfgm_solver* solver, const double* theta, size_t length) {
  if (solver == nullptr) return DFGM_ERROR_ARGUMENT;
  if (!solver->accepts(theta, length)) return solver->refuse();
  return solver->publish(solver->solver.solve({theta, length}));
}

const dfgm_result* dfgm_solver_result(const dfgm_solver* solver) {
  return solver == nullptr ? nullptr : &solver->result;
}

dfgm_code dfgm_solver_solve_batch(dfgm_solver* solver, size_t count, const double* q, size_t n,
                                  const double* l, const double* u, size_t m) {
  using dfgm::MatrixView;
  if (solver == nullptr) return DFGM_ERROR_ARGUMENT;
  solver->batch_result = {};
  if (count == 0) return DFGM_OK;
  if (!solver->accepts(q, n, l, u, m)) return DFGM_ERROR_ARGUMENT;
  return solver->solve_batch(count, MatrixView(q, count, n), MatrixView(l, count, m),
                             MatrixView(u, count, m));
}

dfgm_code dfgm_solver_solve_batch_theta(dfgm_solver* solver, size_t count, const double* theta,
                                        size_t length) {
  if (solver == nullptr) return DFGM_ERROR_ARGUMENT;
  solver->batch_result = {};
  if (count == 0) return DFGM_OK;
  if (!solver->accepts(theta, length)) return DFGM_ERROR_ARGUMENT;
  return solver->solve_batch(count, dfgm::MatrixView(theta, count, length));
}

const dfgm_batch_result* dfgm_solver_batch_result(const dfgm_solver* solver) {
  return solver == nullptr ? nullptr : &solver->batch_result;
}

dfgm_code dfgm_solver_update(dfgm_solver* solver, const double* P, size_t P_length, const double* A,
                             size_t A_length) {
  if (solver == nullptr || !solver->message.accepts({"P", P, P_length}, solver->n * solver->n) ||
      !solver->message.accepts({"A", A, A_length}, solver->m * solver->n)) {
    return DFGM_ERROR_ARGUMENT;
  }
  return solver->message.guard(DFGM_ERROR_SETUP, [&] {
    solver->solver.update({P, solver->n, solver->n}, {A, solver->m, solver->n});
    solver->refuse();  // the last answer is not that of this problem
  });
}

dfgm_code dfgm_solver_warm_start(dfgm_solver* solver, const double* y, size_t m) {
  if (solver == nullptr || !solver->message.accepts({"y", y, m}, solver->m)) {
    return DFGM_ERROR_ARGUMENT;
  }
  return solver->message.guard(DFGM_ERROR_ARGUMENT, [&] { solver->solver.warm_start({y, m}); });
}

dfgm_code dfgm_solver_reset(dfgm_solver* solver) {
  if (solver == nullptr) return DFGM_ERROR_ARGUMENT;
  solver->solver.reset();
  return DFGM_OK;
}
