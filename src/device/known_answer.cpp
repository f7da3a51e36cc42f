#include "device/known_answer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dfgm/error.hpp"
#include "qp/floating_point.hpp"
#include "qp/gradient/reference.hpp"

namespace dfgm::gpu {
namespace {

// p = λ − GG'λ
Vector host_gradient_step(const qp::Plan& plan, Vector lambda) {
  Vector z(plan.free);
  for (std::size_t i = 0; i < plan.m; ++i) {
    for (std::size_t j = 0; j < plan.free; ++j) z[j] += plan.G(i, j) * lambda[i];
  }
  for (std::size_t i = 0; i < plan.m; ++i) {
    lambda[i] -= std::inner_product(z.begin(), z.end(), plan.G.row(i), 0.0);
  }
  return lambda;
}

}  // namespace

// The optimum puts p at δ = ±1 beyond a bound in a few rows, and between the bounds in the others.
bool gives_known_answers(qp::BackendInterface& backend, const qp::Plan& plan, Precision precision) {
  Vector optimum(plan.m), delta(plan.m), start(plan.m);
  for (std::size_t i = 0; i < plan.m; i += plan.m / 8 + 1) {
    if (plan.rows.scale[i] > 0) delta[i] = i % 2 == 0 ? 1 : -1;
    optimum[i] = delta[i] * std::min(1.0, plan.rows.cap_offset[i] + plan.rows.cap_slope[i]);
  }
  const Vector x0(plan.n), p = host_gradient_step(plan, optimum);
  Vector lo(plan.m, -qp::infinity), hi(plan.m, qp::infinity);
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (plan.rows.scale[i] == 0) continue;
    lo[i] = p[i] - 2 * delta[i] - 1;
    hi[i] = p[i] - 2 * delta[i] + 1;
    start[i] = 0.25;
  }
  const double tolerance = precision == Precision::f32 ? 1e-3 : 1e-10;
  const auto ends_at = [&](const qp::Budget& budget, Vector lambda, int iterations,
                           const Vector& expected) {
    const qp::Progress progress = backend.iterate({x0, lo, hi}, budget, lambda);
    return progress.device_ok && progress.iterations == iterations &&
           std::ranges::equal(lambda, expected,
                              [&](double a, double b) { return std::abs(a - b) <= tolerance; });
  };

  // Rounding cannot yet have moved a restart.
  Vector third = start;
  reference::make_backend(plan, Precision::f64)->iterate({x0, lo, hi}, {.iterations = 3}, third);
  // The optimum stays where it is, and passes the first stopping test that is lenient enough.
  const qp::Budget lenient{.iterations = 99, .stop_early = true, .floor = 1e37};
  return ends_at({.iterations = 3}, start, 3, third) &&
         ends_at(lenient, optimum, qp::test_interval, optimum);
}

void refuse_kernel(const std::string& name, const Device& device, const std::string& failure) {
  if (!failure.empty()) throw Error(name + " could not run on " + device.name + ": " + failure);
  throw Error(name + " fails its known-answer check on " + device.name +
              ": try another kernel, device or driver");
}

}  // namespace dfgm::gpu
