// What set-up costs.
//     setup_bench [n m]       the time and the peak memory of a Solver for a dense planted problem
//     setup_bench controller  the time of constructing a Controller with 12 states and 4 inputs
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "dfgm/controller.hpp"
#include "dfgm/solver.hpp"
#include "qp/plan.hpp"
#include "support/planted.hpp"

namespace {

/// The most that the process has had resident, in bytes. Linux counts it in KiB.
double peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

/// Prints the time, and the error of a solve as evidence that the set-up is right.
void time_set_up(const dfgm::testing::Planted& planted) {
  const auto start = std::chrono::steady_clock::now();
  dfgm::Solver solver(planted.problem);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const dfgm::Result& result = solver.solve(planted.q, planted.l, planted.u);
  fmt::print("set-up       {:.3g} s\nerror in x   {:.1e}\n", time.count(),
             dfgm::testing::distance(result.x, planted.x));
}

/// Six masses in a row, joined by springs, of which four are pushed. All states are outputs.
dfgm::Design masses() {
  dfgm::Design design;
  design.model = {.A = dfgm::Matrix(12, 12),
                  .B = dfgm::Matrix(12, 4),
                  .C = dfgm::Matrix::identity(12),
                  .sample_time = 0.2,
                  .continuous = true};
  dfgm::Matrix& A = design.model.A;
  dfgm::Matrix& B = design.model.B;
  for (std::size_t i = 0; i < 6; ++i) {
    A(i, 6 + i) = 1;
    A(6 + i, i) = -2;
    if (i > 0) A(6 + i, i - 1) = A(5 + i, i) = 1;
  }
  for (std::size_t i = 6; i < 12; ++i) {
    for (std::size_t j = 0; j < 6; ++j) A(i, 6 + j) = 0.05 * A(i, j);
  }
  B(6, 0) = B(8, 1) = B(9, 2) = B(11, 3) = 1;
  design.horizon = {.steps = 50};
  design.weights.input = design.weights.rate = {{0.1, 0.1, 0.1, 0.1}};
  design.limits.input = {.min = {{-1, -1, -1, -1}}, .max = {{1, 1, 1, 1}}};
  return design;
}

void time_controller(std::string_view limits, const dfgm::Design& design) {
  dfgm::Vector times(31);
  for (double& time : times) {
    const std::clock_t start = std::clock();
    const dfgm::Controller controller(design);
    time = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
  const double first = times.front();
  std::ranges::sort(times);
  fmt::print("{:<24}{:>7.2f}{:>7.2f}{:>7.2f}\n", limits, first, times[times.size() / 2], times[0]);
}

void time_controllers() {
  fmt::print("{:<24}{:>7}{:>7}{:>7}\n", "ms of CPU time", "first", "median", "least");
  dfgm::Design design = masses();
  time_controller("inputs", design);
  dfgm::Limit& output = design.limits.output;
  output.min = output.max = dfgm::Matrix(1, 12);
  std::ranges::fill(output.min.row(0), -4);
  std::ranges::fill(output.max.row(0), 4);
  output.soft_quadratic.assign(12, 1e3);
  time_controller("inputs and soft outputs", design);
  output.soft_quadratic.clear();
  time_controller("inputs and hard outputs", design);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "controller") {
    time_controllers();
    return 0;
  }
  const std::size_t n = argc == 3 ? std::strtoul(argv[1], nullptr, 10) : 2000;
  const std::size_t m = argc == 3 ? std::strtoul(argv[2], nullptr, 10) : 6000;
  if ((argc != 1 && argc != 3) || n == 0) {
    std::fputs("usage: setup_bench [n m | controller], with n at least 1\n", stderr);
    return 2;
  }
  const auto planted = dfgm::testing::plant({.n = n, .m = m, .active = n / 20});
  fmt::print("size         n = {}, m = {}\n", n, m);
  time_set_up(planted);
  const double peak = peak_memory();
  const auto plan = static_cast<double>(dfgm::qp::bytes(*dfgm::qp::make_plan(planted.problem)));
  fmt::print("plan         {:.0f} MB\n", plan / 1e6);
  fmt::print("peak memory  {:.0f} MB with the problem, {:.2f} times the plan\n", peak / 1e6,
             peak / plan);
}
