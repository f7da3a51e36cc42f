// Batches that go to the device under test as arrays, and come back as results.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "device/arrays/arrays.hpp"
#include "dfgm/result.hpp"
#include "support/planted.hpp"

namespace dfgm::gpu::fixtures {

/// A row a sample. Either θ is empty, or q, l and u are; the start may be.
struct Samples {
  std::vector<Vector> q{}, l{}, u{}, theta{}, start{};

  [[nodiscard]] std::size_t count() const { return std::max(q.size(), theta.size()); }
  void add(const testing::Qp& qp);
};

/// Those of `parametric_problem`. From one to the next more rows are active; every fifth has none.
Samples parametric_samples(std::size_t count);

Runtime& runtime_under_test();

/// The `reference` back end in the place of the device's kernel, so that the iterates are those of
/// `results_on_host`.
std::unique_ptr<BatchKernel> reference_kernel(const qp::Plan& plan, Precision precision);

/// With `kernel` in the place of the device's.
ArraySolver solver_with(const qp::Plan& plan, const Settings& settings,
                        std::unique_ptr<BatchKernel> kernel);

/// Checks that nothing is written between or after the rows, which have gaps.
std::vector<Result> results_on_device(const ArraySolver& solver, const qp::Plan& plan,
                                      const Samples& samples, std::size_t capacity = 1000);
/// With `reference_kernel`.
std::vector<Result> results_on_device(const Problem& problem, const Settings& settings,
                                      const Samples& samples);
std::vector<Result> results_on_host(const Problem& problem, Settings settings,
                                    const Samples& samples);

/// The same statuses and iterations, and numbers that agree to `accuracy` for their size.
void expect_agreement(const std::vector<Result>& found, const std::vector<Result>& expected,
                      double accuracy);

/// Returns the device's results.
inline std::vector<Result> expect_as_on_host(const Problem& problem, const Settings& settings,
                                             const Samples& samples, double accuracy = 1e-10) {
  std::vector<Result> results = results_on_device(problem, settings, samples);
  expect_agreement(results, results_on_host(problem, settings, samples), accuracy);
  return results;
}

inline std::size_t count_of(const std::vector<Result>& results, Status status) {
  return static_cast<std::size_t>(std::ranges::count(results, status, &Result::status));
}

bool same_bits(const Result& a, const Result& b);

}  // namespace dfgm::gpu::fixtures
