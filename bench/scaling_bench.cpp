// Rows of one length against the scaling of set-up, on cold samples with active rows: the gradient
// iterations to an error of 1e-3 in x, and the error after a fixed budget.
// Usage: scaling_bench SEQUENCE..., each a file or the name of a public set
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "dfgm/io.hpp"
#include "qp/scaling.hpp"
#include "qp/simd.hpp"
#include "solver/engine.hpp"
#include "support/files.hpp"
#include "support/planted.hpp"
#include "support/public_sets.hpp"

namespace {

using namespace dfgm;
using PlanPointer = std::shared_ptr<const qp::Plan>;

constexpr double accuracy = 1e-3;
constexpr int most_iterations = 200'000;
constexpr std::size_t most_samples = 40;

struct Case {
  std::span<const double> q, l, u;
  Vector x;  ///< the optimum
};

/// Spread evenly over the samples that have an active row.
std::vector<Case> choose_cases(const io::Sequence& sequence, const PlanPointer& plan) {
  solver::Engine exact(plan, {});
  std::vector<Case> active;
  for (std::size_t k = 0; k < sequence.q.rows(); ++k) {
    const Result& result = exact.solve(sequence.q.row(k), sequence.l.row(k), sequence.u.row(k));
    if (result.status != Status::solved || testing::max_abs(result.y) == 0) continue;
    active.push_back({sequence.q.row(k), sequence.l.row(k), sequence.u.row(k), result.x});
  }
  std::vector<Case> chosen(std::min(most_samples, active.size()));
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    chosen[k] = active[k * active.size() / chosen.size()];
  }
  return chosen;
}

void rescale_row(qp::RowData& rows, std::size_t i, double factor) {
  rows.scale[i] *= factor;
  rows.residual_weight[i] /= factor;
  rows.inverse_length[i] /= factor;
  rows.length2[i] *= factor * factor;
  rows.kink[i] /= factor;
  rows.compliance[i] *= factor * factor;
  if (std::isinf(rows.soft_linear[i])) return;
  const double c = 1 / rows.compliance[i];
  rows.cap_offset[i] = rows.kink[i] / (1 + c);
  rows.cap_slope[i] = c / (1 + c);
}

/// The same plan with rows of one length.
PlanPointer with_equal_rows(qp::Plan plan) {
  Vector factor(plan.rows.inverse_length.begin(), plan.rows.inverse_length.end());
  for (std::size_t i = 0; i < plan.m; ++i) qp::simd::scale(plan.G.row(i), plan.free, factor[i]);
  const double step = 1 / std::sqrt(qp::lipschitz_constant(plan.G));
  for (double& entry : factor) entry *= step;
  for (std::size_t i = 0; i < plan.m; ++i) {
    qp::simd::scale(plan.G.row(i), plan.free, step);
    for (std::size_t j = 0; j < plan.n; ++j) plan.R(i, j) *= factor[i];
    for (std::size_t j = 0; j < plan.gram.cols(); ++j) plan.gram(i, j) *= factor[i] * factor[j];
    if (factor[i] > 0) rescale_row(plan.rows, i, factor[i]);
  }
  return std::make_shared<const qp::Plan>(std::move(plan));
}

Vector errors_after(int iterations, Precision precision, const PlanPointer& plan,
                    const std::vector<Case>& cases) {
  solver::Engine engine(plan,
                        {.precision = precision, .iterations = iterations, .warm_start = false});
  Vector errors;
  for (const Case& one : cases) {
    errors.push_back(testing::distance(engine.solve(one.q, one.l, one.u).x, one.x));
  }
  return errors;
}

/// The first budget that reaches the accuracy, among budgets 6% apart.
Vector iterations_needed(const PlanPointer& plan, std::vector<Case> cases) {
  Vector counts;
  for (int budget = 1; !cases.empty(); budget += 1 + budget / 16) {
    const Vector errors = errors_after(budget, Precision::f64, plan, cases);
    for (std::size_t k = cases.size(); k-- > 0;) {
      if (errors[k] > accuracy && budget < most_iterations) continue;
      counts.push_back(errors[k] > accuracy ? HUGE_VAL : budget);
      cases.erase(cases.begin() + k);
    }
  }
  return counts;
}

double geometric_mean(const Vector& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

void print_median_and_largest(Vector values, const char* format) {
  std::ranges::sort(values);
  fmt::print(fmt::runtime(format), values[values.size() / 2], values.back());
}

void print_line(std::string_view name, std::string_view rows, const PlanPointer& plan,
                const std::vector<Case>& cases) {
  constexpr const char* errors = " | {:7.1e} {:7.1e}";
  fmt::print("{:18} {:10}", name, rows);
  const Vector counts = iterations_needed(plan, cases);
  fmt::print(" | {:7.0f}", geometric_mean(counts));
  print_median_and_largest(counts, " | {:6.0f} {:6.0f}");
  print_median_and_largest(errors_after(100, Precision::f64, plan, cases), errors);
  print_median_and_largest(errors_after(1000, Precision::f64, plan, cases), errors);
  print_median_and_largest(errors_after(1000, Precision::f32, plan, cases), errors);
  fmt::print("\n");
}

void compare(const std::filesystem::path& path) {
  const auto sets = testing::public_sets();
  const io::Sequence sequence = io::load_sequence(
      exists(path) || !sets ? std::vector{path} : testing::public_files(*sets, path));
  const PlanPointer plan = qp::make_plan(sequence.problem);
  const std::vector<Case> cases = choose_cases(sequence, plan);
  const std::string name = path.stem();
  if (cases.empty()) return fmt::print("{:18} no solved sample has an active row\n", name);
  print_line(name, "equal", with_equal_rows(*plan), cases);
  print_line(name, "gershgorin", plan, cases);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("name at least one file or public set");
  fmt::print("{:18} {:10} | geomean | {:13} | {:15} | {:15} | {}\n", "median, largest", "rows",
             "iterations", "error, K = 100", "K = 1000", "K = 1000, f32");
  for (const char* name : std::span(argv + 1, argv + argc)) compare(name);
} catch (const std::exception& error) {
  std::fprintf(stderr, "scaling_bench: %s\n", error.what());
  return 2;
}
