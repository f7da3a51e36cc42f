// Drivers have miscompiled loops with barriers. So the kernels that prepare and verify first run on
// a small problem, and every field of its result is compared with the host's.
#include <algorithm>
#include <cmath>

#include "device/arrays/arrays.hpp"
#include "device/known_answer.hpp"
#include "dfgm/error.hpp"
#include "qp/error_bound.hpp"
#include "qp/instance.hpp"

namespace dfgm::gpu {
namespace {

// Bounds, hard rows of two variables, a soft row and an equality: every loop with a barrier then
// runs.
Problem check_problem() {
  constexpr std::size_t n = 10;
  Problem problem{.P = Matrix::identity(n),
                  .A = Matrix(n + 2, n),
                  .soft_quadratic = Vector(n + 2),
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

bool kernels_give_known_answers(Runtime& runtime, const ArrayKernels& kernels) {
  constexpr double tolerance = 1e-8;
  const auto plan = qp::make_plan(check_problem());
  const Vector q(plan->n, -3), y(plan->m, 0.125);  // better than zero, and far from optimal
  Vector l(plan->m, -1), u(plan->m, 1);
  l.back() = u.back() = 0.5;

  qp::Instance instance(*plan, {.tolerance = tolerance});
  Result host{.x = q, .y = y};
  instance.load({q, l, u});
  instance.call(&qp::core::Methods::offer_start, y.data());
  instance.call(&qp::core::Methods::keep_if_useful);
  instance.verify_iterate();
  instance.report(host);
  const auto [violation, complementarity, stationarity] = host.residuals;
  const double bound = qp::ErrorBound(instance, plan->H_diagonal, plan->H_norm).of(host.x);
  const std::vector<Vector> expected{host.x,           host.y,
                                     {host.objective}, {violation, complementarity, stationarity},
                                     {host.violation}, {bound}};

  const ArraySolver solver(runtime, *plan, {.iterations = 0}, tolerance, nullptr, kernels);
  ArrayWorker worker(solver, 1);
  const auto array = [&](const Vector& content) {
    return Array{worker.stream.add(std::as_bytes(std::span(content)))};
  };
  std::vector<Array> out(expected.size());
  std::ranges::transform(expected, out.begin(),
                         [&](const Vector& field) { return array(Vector(field.size(), -1)); });
  const Mirror status(worker.stream, 1, sizeof(Status));
  worker.solve({.q = array(q), .l = array(l), .u = array(u), .start = array(y)},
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
