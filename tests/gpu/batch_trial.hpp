// What the tests of the batch kernels share: samples, a model of the iteration, and a runner.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "device/batch/layout.hpp"
#include "device/batch/slot.hpp"

namespace dfgm::gpu::trial {

struct Start {
  Vector x0, lo, hi, lambda;
  double floor = 0;

  [[nodiscard]] qp::Sample sample() const { return {x0, lo, hi}; }
};

struct End {
  Vector lambda;
  int iterations = 0;

  friend bool operator==(const End&, const End&) = default;
};

/// That of `fixtures::parametric_problem`, whose first rows become declared equalities.
std::shared_ptr<const qp::Plan> plan_of(std::size_t n, std::size_t m, std::size_t equalities = 0);

/// For such a plan, from easy to hard. Every other one is warm.
std::vector<Start> starts(const qp::Plan& plan, std::size_t count);

/// x₀ − R'λ
Vector primal(const qp::Plan& plan, const Start& start, const Vector& lambda);

/// The iteration in float64, with what each stopping test finds.
struct Model {
  Vector lambda;
  /// The left side of each stopping test over its right side.
  std::vector<double> tests;
};
Model model(const qp::Plan& plan, const Start& start, const qp::Budget& budget);

/// Expects each problem to end at the model's first test that passes, with the model's multipliers.
void expect_as_modelled(const qp::Plan& plan, const std::vector<Start>& starts,
                        const std::vector<End>& ends, const qp::Budget& budget, double rounding);

/// The device under test.
std::shared_ptr<Runtime> test_runtime();

/// Fails the test if the device does.
std::vector<End> run(Runtime& runtime, const qp::Plan& plan, const BatchLayout& layout,
                     const std::vector<Start>& starts, const qp::Budget& budget,
                     std::size_t launch_operations = watchdog_operations);

}  // namespace dfgm::gpu::trial
