#include "device/known_answer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "dfgm/error.hpp"
#include "qp/gradient/reference.hpp"

namespace dfgm::gpu {
namespace {

// A sample with its optimal multipliers, which are of size 1 at most.
struct KnownAnswer {
  Vector x0, lo, hi, lambda;

  [[nodiscard]] qp::Sample sample() const { return {.x0 = x0, .lo = lo, .hi = hi}; }
};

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

// Puts p at δ = ±1 beyond a bound in a few rows, and between the bounds in the others.
KnownAnswer plant_answer(const qp::Plan& plan) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  KnownAnswer known{.x0 = Vector(plan.n),
                    .lo = Vector(plan.m, -infinity),
                    .hi = Vector(plan.m, infinity),
                    .lambda = Vector(plan.m)};
  Vector delta(plan.m);
  for (std::size_t i = 0; i < plan.m; i += plan.m / 8 + 1) {
    if (plan.rows.scale[i] > 0) delta[i] = i % 2 == 0 ? 1 : -1;
    known.lambda[i] = delta[i] * std::min(1.0, plan.rows.cap_offset[i] + plan.rows.cap_slope[i]);
  }
  const Vector p = host_gradient_step(plan, known.lambda);
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (plan.rows.scale[i] == 0) continue;
    known.lo[i] = p[i] - 2 * delta[i] - 1;
    known.hi[i] = p[i] - 2 * delta[i] + 1;
  }
  return known;
}

bool ends_at(qp::BackendInterface& backend, const KnownAnswer& known, const qp::Budget& budget,
             Vector lambda, int iterations, const Vector& expected, double tolerance) {
  const qp::Progress progress = backend.iterate(known.sample(), budget, lambda);
  return progress.device_ok && progress.iterations == iterations &&
         std::ranges::equal(lambda, expected,
                            [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

}  // namespace

bool gives_known_answers(qp::BackendInterface& backend, const qp::Plan& plan, Precision precision) {
  const KnownAnswer known = plant_answer(plan);
  const double tolerance = precision == Precision::f32 ? 1e-3 : 1e-10;

  // Rounding cannot yet have moved a restart.
  const qp::Budget three{.iterations = 3};
  Vector start(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) start[i] = plan.rows.scale[i] > 0 ? 0.25 : 0;
  Vector third = start;
  reference::make_backend(plan, Precision::f64)->iterate(known.sample(), three, third);

  // The optimum stays where it is, and passes the first stopping test that is lenient enough.
  const qp::Budget lenient{.iterations = 99, .stop_early = true, .floor = 1e37};
  return ends_at(backend, known, three, start, 3, third, tolerance) &&
         ends_at(backend, known, lenient, known.lambda, qp::test_interval, known.lambda, tolerance);
}

void refuse_kernel(const std::string& name, const Device& device, const std::string& failure) {
  if (!failure.empty()) throw Error(name + " could not run on " + device.name + ": " + failure);
  throw Error(name + " fails its known-answer check on " + device.name +
              ": try another kernel, device or driver");
}

}  // namespace dfgm::gpu
