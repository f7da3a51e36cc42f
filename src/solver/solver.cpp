#include "dfgm/solver.hpp"

#include <utility>

#include "qp/entries.hpp"
#include "qp/network.hpp"
#include "qp/validate.hpp"
#include "solver/batch/batch.hpp"
#include "solver/batch/device_batch.hpp"
#include "solver/engine.hpp"
#include "solver/lazy_engine.hpp"

namespace dfgm {

namespace {

void copy_rows(const Problem& from, Problem& to) {
  to.soft_linear = from.soft_linear;
  to.soft_quadratic = from.soft_quadratic;
  to.equalities = from.equalities;
}

using qp::has_learned_start;

bool have_same_parameters(const Problem& a, const Problem& b) {
  if (!a.parameters || !b.parameters) return !a.parameters && !b.parameters;
  const auto is_same = [&](AffineMap ParameterMaps::*map) {
    const AffineMap& first = (*a.parameters).*map;
    const AffineMap& second = (*b.parameters).*map;
    return first.offset == second.offset && first.gain == second.gain;
  };
  return is_same(&ParameterMaps::q) && is_same(&ParameterMaps::l) && is_same(&ParameterMaps::u) &&
         !has_learned_start(a) && !has_learned_start(b);
}

}  // namespace

Solver::Solver(const Problem& problem, const Settings& settings) : requested_(settings) {
  set_up(problem);
}

Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

const Result& Solver::solve(std::span<const double> q, std::span<const double> l,
                            std::span<const double> u) noexcept {
  return is_lazy_ ? lazy_engine_->solve(q, l, u) : engine_->solve(q, l, u);
}

const Result& Solver::solve(std::span<const double> theta) noexcept {
  if (!is_lazy_) return engine_->solve(theta);
  const qp::FloatingPointMode mode;
  const auto [q, l, u] = engine_->expand(theta);  // the maps are still those of its plan
  return lazy_engine_->solve(q, l, u);
}

BatchResult Solver::solve_batch(MatrixView q, MatrixView l, MatrixView u,
                                const BatchOptions& options, BatchResult&& reuse) {
  return batch().solve({q, l, u}, options, std::move(reuse));
}

BatchResult Solver::solve_batch(MatrixView theta, const BatchOptions& options,
                                BatchResult&& reuse) {
  return batch().solve({.theta = theta}, options, std::move(reuse));
}

solver::Batch& Solver::batch() {
  if (!batch_) batch_ = std::make_unique<solver::Batch>(plan(), requested_);
  return *batch_;
}

void Solver::solve_batch_on_device(DeviceInput q, DeviceInput l, DeviceInput u,
                                   const DeviceBatchResult& result,
                                   const DeviceBatchOptions& options) {
  device_batch().solve({q, l, u}, result, options);
}

void Solver::solve_batch_on_device(DeviceInput theta, const DeviceBatchResult& result,
                                   const DeviceBatchOptions& options) {
  device_batch().solve({.theta = theta}, result, options);
}

solver::DeviceBatch& Solver::device_batch() {
  if (!device_batch_) {
    device_batch_ = std::make_unique<solver::DeviceBatch>(plan(), requested_);
  }
  return *device_batch_;
}

void Solver::warm_start(std::span<const double> y) {
  is_lazy_ ? lazy_engine_->workspace().warm_start(y) : engine_->warm_start(y);
}

void Solver::reset() noexcept {
  is_lazy_ ? lazy_engine_->workspace().call(&qp::core::Methods::forget_samples) : engine_->reset();
}

void Solver::set_up(const Problem& problem) {
  auto engine = std::make_unique<solver::Engine>(qp::make_plan(problem), requested_);
  if (has_learned_start(problem))
    engine->supply_starts(qp::Network(problem.parameters->learned_start));
  std::unique_ptr<solver::LazyEngine> lazy_engine;
  if (solver::LazyEngine::suits(problem, requested_)) {
    // Units that are in doubt need both plans, and so a whole set-up.
    const qp::Plan* known = engine->plan().second ? nullptr : &engine->plan();
    lazy_engine = std::make_unique<solver::LazyEngine>(problem, requested_, known);
  }
  Problem rest{.parameters = problem.parameters};
  const std::size_t m = problem.A.rows();
  for (Vector* weights : {&rest.soft_linear, &rest.soft_quadratic}) weights->reserve(m);
  rest.equalities.reserve(m);
  copy_rows(problem, rest);
  if (engine_ && requested_.warm_start && engine_->plan().m == m) {
    Vector y(m);
    workspace().next_start(y);
    engine->offer_start(y);
  }
  rest_ = std::move(rest);
  engine_ = std::move(engine);
  lazy_engine_ = std::move(lazy_engine);
  is_lazy_ = false;
  batch_.reset();
  device_batch_.reset();
}

bool Solver::updates_lazily(MatrixView P, MatrixView A) noexcept {
  if (!lazy_engine_ || !lazy_engine_->update(P, A)) return false;
  if (!std::exchange(is_lazy_, true)) lazy_engine_->resume(engine_->instance());
  batch_.reset();
  device_batch_.reset();
  return true;
}

void Solver::update(const Problem& problem) {
  if (!lazy_engine_ || problem.A.rows() != engine_->plan().m ||
      !have_same_parameters(problem, rest_)) {
    return set_up(problem);
  }
  if (problem.soft_linear == rest_.soft_linear && problem.soft_quadratic == rest_.soft_quadratic &&
      problem.equalities == rest_.equalities) {
    if (!updates_lazily(problem.P, problem.A)) set_up(problem);
    return;
  }
  if (qp::rows_are_valid(problem) && lazy_engine_->set_rows(problem) &&
      updates_lazily(problem.P, problem.A)) {
    return copy_rows(problem, rest_);
  }
  lazy_engine_->set_rows(rest_);
  set_up(problem);
}

void Solver::update(MatrixView P, MatrixView A) {
  if (updates_lazily(P, A)) return;
  Problem problem = rest_;
  problem.P = matrix_from({P.data(), P.rows() * P.cols()}, P.rows(), P.cols());
  problem.A = matrix_from({A.data(), A.rows() * A.cols()}, A.rows(), A.cols());
  set_up(problem);
}

Problem Solver::problem() const {
  const qp::core::Data& data = workspace().work().data;
  const auto copy = [&](const qp::core::RowMatrix& M) {
    return Matrix::from_strided(M.entries, M.rows, M.rows == 0 ? 0 : data.n, M.stride, 1);
  };
  Problem problem = rest_;
  problem.P = copy(data.P);
  problem.A = copy(data.A);
  return problem;
}

const qp::Workspace& Solver::workspace() const noexcept {
  if (is_lazy_) return lazy_engine_->workspace();
  return engine_->instance();
}

std::shared_ptr<const qp::Plan> Solver::plan() const {
  return is_lazy_ ? qp::make_plan(problem()) : engine_->shared_plan();
}

std::optional<int> Solver::iterations_for(double accuracy, std::span<const double> y_bound) const {
  return qp::iterations_for(*plan(), accuracy, y_bound, requested_.warm_start,
                            has_learned_start(rest_));
}

const Settings& Solver::settings() const noexcept { return engine_->settings(); }

Result solve(const Problem& problem, std::span<const double> q, std::span<const double> l,
             std::span<const double> u, const Settings& settings) {
  if (solver::LazyEngine::suits(problem, settings) && !problem.P.empty() && !problem.parameters &&
      qp::rows_are_valid(problem)) {
    solver::LazyEngine engine(problem, settings, nullptr);
    if (engine.update(problem.P, problem.A)) {
      const Result& result = engine.solve(q, l, u);
      if (result.status != Status::budget_spent) return result;
    }
  }
  return solver::Engine(qp::make_plan(problem), settings).solve(q, l, u);
}

}  // namespace dfgm
