// Drivers have miscompiled loops with barriers. So the kernels that prepare and verify first run on
// a small problem, and every field of its result is compared with the host's.
#include <algorithm>
#include <cmath>

#include "device/arrays/arrays.hpp"
#include "device/known_answer.hpp"
#include "dfgm/error.hpp"
#include "qp/error_bound.hpp"

namespace dfgm::gpu {
namespace {

constexpr std::size_t check_variables = 10;
constexpr std::size_t check_rows = 12;
constexpr double check_tolerance = 1e-8;

// Bounds, hard rows of two variables, a soft row and an equality: every loop with a barrier then
// runs.
Problem check_problem() {
  constexpr std::size_t n = check_variables;
  Problem problem{.P = Matrix::identity(n),
                  .A = Matrix(check_rows, n),
                  .soft_quadratic = Vector(check_rows),
                  .equalities = {n + 1}};
  for (std::size_t j = 0; j < n; ++j) {
    if (j > 1) problem.P(j, j - 1) = 0.25;
    problem.A(j, j) = 1;
    if (j > 7) problem.A(j, j - 1) = 0.5;
    problem.A(n, j) = 1;
  }
  problem.soft_quadratic[n] = 2;
  problem.A(n + 1, 0) = 1;
  return problem;
}

struct CheckSample {
  Vector q = Vector(check_variables, -3);
  Vector l = Vector(check_rows, -1);
  Vector u = Vector(check_rows, 1);
  Vector y = Vector(check_rows, 0.125);  // better than zero, and far from optimal

  CheckSample() { l.back() = u.back() = 0.5; }
};

// x, y, and then the other numbers of a result. Stationarity is only rounding error.
std::vector<Vector> numbers_on_host(const qp::Plan& plan, const CheckSample& sample) {
  qp::Instance instance(plan, {.tolerance = check_tolerance});
  Result result{.x = Vector(plan.n), .y = Vector(plan.m)};
  instance.load({sample.q, sample.l, sample.u});
  instance.call(&qp::core::Methods::offer_start, sample.y.data());
  instance.call(&qp::core::Methods::keep_if_useful);
  instance.verify_iterate();
  instance.report(result);
  const Residuals& residuals = result.residuals;
  return {
      result.x,           result.y,
      {result.objective}, {residuals.violation, residuals.complementarity, residuals.stationarity},
      {result.violation}, {qp::ErrorBound(instance, plan.H_diagonal, plan.H_norm).of(result.x)}};
}

bool kernels_give_known_answers(Runtime& runtime, const ArrayKernels& kernels) {
  const auto plan = qp::make_plan(check_problem());
  const CheckSample sample;
  const std::vector<Vector> expected = numbers_on_host(*plan, sample);

  const ArraySolver solver(runtime, *plan, {.iterations = 0}, check_tolerance, nullptr, kernels);
  ArrayWorker worker(solver, 1);
  const auto array = [&](const Vector& content) {
    return Array{worker.stream.add(std::as_bytes(std::span(content)))};
  };
  std::vector<Array> out(expected.size());
  std::ranges::transform(expected, out.begin(),
                         [&](const Vector& field) { return array(Vector(field.size(), -1)); });
  const Mirror status(worker.stream, 1, sizeof(Status));
  worker.solve(
      {.q = array(sample.q), .l = array(sample.l), .u = array(sample.u), .start = array(sample.y)},
      {status.device, nullptr, out[0], out[1], out[2], out[3], out[4], out[5]}, 1);
  status.download(*worker.stream, 1);
  const auto agrees = [&](const Array& on_device, const Vector& field) {
    Vector found(field.size());
    worker.stream->download(*on_device.buffer, 0, std::as_writable_bytes(std::span(found)));
    worker.finish();
    return std::ranges::equal(found, field,
                              [](double a, double b) { return std::abs(a - b) <= 1e-9; });
  };
  return std::ranges::equal(out, expected, agrees) &&
         *reinterpret_cast<const Status*>(status.host) == Status::budget_spent;
}

}  // namespace

std::unique_ptr<ArraySolver> make_array_solver(Runtime& runtime, const qp::Plan& plan,
                                               const Settings& settings, double tolerance) {
  if (!settings.iterations) {
    throw Error(
        "iterations is not set, but a batch on a device needs a fixed budget: the active-set "
        "method runs on the host");
  }
  std::unique_ptr<BatchKernel> kernel = kernel_for(runtime, plan, settings);
  const ArrayKernels others = choose_array_kernels(runtime.device(), runtime.architecture(), plan);
  if (!kernels_give_known_answers(runtime, others)) {
    refuse_kernel("the kernel that checks a batch", runtime.device(), {});
  }
  return std::make_unique<ArraySolver>(runtime, plan, settings, tolerance, std::move(kernel),
                                       others);
}

}  // namespace dfgm::gpu
