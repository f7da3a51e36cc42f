#include "device/arrays/self_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "dfgm/error.hpp"
#include "qp/error_bound.hpp"

namespace dfgm::gpu::arrays {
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

}  // namespace

bool kernels_give_known_answers(Runtime& runtime, const ArrayKernels& kernels) {
  const auto plan = qp::make_plan(check_problem());
  const CheckSample sample;
  const std::vector<Vector> expected = numbers_on_host(*plan, sample);

  const ArraySolver solver(runtime, *plan, {.iterations = 0}, check_tolerance, nullptr, kernels);
  std::vector<std::unique_ptr<Buffer>> buffers;
  ArrayWorker worker(solver, 1);
  Queue& queue = worker.queue();
  const auto array = [&](const Vector& content) {
    buffers.push_back(uploaded(runtime, queue, std::as_bytes(std::span(content))));
    return Array{.buffer = buffers.back().get()};
  };
  std::vector<Vector> found;
  std::vector<Array> out;
  out.reserve(expected.size());
  for (const Vector& field : expected) out.push_back(array(found.emplace_back(field.size(), -1)));
  const Buffer* status_buffer = array({0}).buffer;
  worker.solve(
      {.q = array(sample.q), .l = array(sample.l), .u = array(sample.u), .start = array(sample.y)},
      {status_buffer, nullptr, out[0], out[1], out[2], out[3], out[4], out[5]}, 1);

  std::array status{Status::device_error};
  queue.download(*status_buffer, 0, std::as_writable_bytes(std::span(status)));
  for (std::size_t k = 0; k < out.size(); ++k) {
    queue.download(*out[k].buffer, 0, std::as_writable_bytes(std::span(found[k])));
  }
  if (!queue.finish()) throw Error("could not download a result: " + queue.failure());
  const auto agree = [](const Vector& a, const Vector& b) {
    return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) <= 1e-9; });
  };
  return status[0] == Status::budget_spent && std::ranges::equal(found, expected, agree);
}

}  // namespace dfgm::gpu::arrays
