// The core's whole solver on a device: the plain port on OpenCL, and the team's on CUDA.
#include <gmock/gmock.h>

#include <limits>
#include <sstream>

#include "device/cuda/cuda.hpp"
#include "device/runtime.hpp"
#include "gpu/arrays_fixtures.hpp"
#include "qp/workspace.hpp"
#include "support/awkward.hpp"
#include "support/kkt.hpp"

namespace dfgm::gpu {
namespace {

using qp::core::WorkSize;
#include "gpu/ports/job.h"

Program core_program(const std::string& port) {
  Program program{{"work.h", "job.h", "memory.cl", "types.h", "ports/stored_matrix.h", "data.h",
                   port, "ports/scalar_kernels.h", "vectors.h", "forms/lazy.h"},
                  "-DFLOAT64=1"};
  const std::string opening = "#include \"core/";
  std::istringstream methods(
      std::string(std::ranges::find(kernel_files(), "methods.h", &KernelFile::name)->text));
  for (std::string line; std::getline(methods, line);) {
    if (line.starts_with(opening))
      program.files.emplace_back(line, opening.size(), line.rfind('"') - opening.size());
  }
  program.files.insert(program.files.end(), {"forms/update.h", "solve_jobs.cl"});
  return program;
}

/// What the kernel reads and writes.
struct Jobs {
  std::vector<Job> jobs;
  std::vector<int> equalities{0};  // no buffer is empty
  Vector numbers;

  int append(std::span<const double> values) {
    const auto start = static_cast<int>(numbers.size());
    numbers.insert(numbers.end(), values.begin(), values.end());
    return start;
  }

  int append_given(const testing::Qp& qp) {
    const Problem& problem = qp.problem;
    const std::size_t n = qp.q.size();
    const std::size_t m = qp.l.size();
    Vector w = problem.soft_linear;
    Vector W = problem.soft_quadratic;
    w.resize(m);
    W.resize(m);
    for (std::size_t i = 0; i < m; ++i) {
      if (w[i] == 0 && W[i] == 0) w[i] = std::numeric_limits<double>::infinity();
    }
    const int start = append({problem.P.data(), n * n});
    append({problem.A.data(), m * n});
    for (const Vector& part : {qp.q, qp.l, qp.u, w, W}) append(part);
    return start;
  }

  /// A variable without curvature takes its unit from a set-up.
  int append_units(const qp::Plan& plan, const Matrix& A) {
    const int start = append(std::span(plan.P_root).first(plan.n));
    append(std::span(plan.x_scale).first(plan.n));
    for (std::size_t j = 0; j < plan.n; ++j) numbers.push_back(qp::core::column_size_of(A, j));
    return start;
  }

  void add(const testing::Qp& qp) {
    const auto plan = qp::make_plan(qp.problem);
    const std::size_t n = qp.q.size();
    const auto data = qp::sized_data(n, qp.l.size(), n, qp.problem.soft_quadratic, {});
    const WorkSize size{data.n, data.m, 0, data.slots, data.slots * (data.slots + 1L) / 2, 1, 1, 0};
    long entries = 0;
#define DFGM_COUNT(type, name, length) entries += (length);
    WORK_VECTORS(DFGM_COUNT, size)
    LAZY_VECTORS(DFGM_COUNT, size.n, size.m)
#undef DFGM_COUNT
    jobs.push_back({.tolerance = data.exact.tolerance,
                    .slack = data.exact.slack,
                    .rounding = data.exact.rounding,
                    .size = size,
                    .most_steps = data.most_steps,
                    .refinement_rounds = data.refinement_rounds,
                    .proximal_rounds = data.proximal_rounds,
                    .equality_count = static_cast<int>(qp.problem.equalities.size()),
                    .equalities = static_cast<int>(equalities.size()),
                    .linear = plan->linear ? 1 : 0,
                    .given = append_given(qp),
                    .units = append_units(*plan, qp.problem.A),
                    .answer = append(Vector(n + qp.l.size())),
                    .work = append(Vector(static_cast<std::size_t>(entries))),
                    .status = static_cast<int>(Status::device_error)});
    for (const std::size_t row : qp.problem.equalities) equalities.push_back(static_cast<int>(row));
  }

  void launch() {
    Runtime& runtime = fixtures::runtime_under_test();
    const bool is_team = runtime.architecture() >= volta;
    const auto kernel =
        runtime.build(core_program(is_team ? "ports/team.cuh" : "ports/plain.h"), "solve_jobs");
    const auto queue = runtime.make_queue(false);
    const auto job_buffer = uploaded(runtime, *queue, std::as_bytes(std::span(jobs)));
    const auto row_buffer = uploaded(runtime, *queue, std::as_bytes(std::span(equalities)));
    const auto number_buffer = uploaded(runtime, *queue, std::as_bytes(std::span(numbers)));
    const Grid grid{.groups = (jobs.size() + 1) / 2, .threads = is_team ? 64U : 2U};
    const std::vector<Argument> arguments{job_buffer.get(), integer(jobs.size()),
                                          integer(grid.threads), row_buffer.get(),
                                          number_buffer.get()};
    queue->launch(*kernel, grid, arguments);
    queue->download(*job_buffer, 0, std::as_writable_bytes(std::span(jobs)));
    queue->download(*number_buffer, 0, std::as_writable_bytes(std::span(numbers)));
    ASSERT_TRUE(queue->finish()) << queue->failure();
  }
};

template <class Case>
std::vector<Result> solve_on_device(const std::vector<Case>& cases) {
  Jobs batch;
  for (const testing::Qp& qp : cases) batch.add(qp);
  batch.launch();
  std::vector<Result> results;
  for (const Job& job : batch.jobs) {
    const auto x = batch.numbers.begin() + job.answer;
    Result& result = results.emplace_back();
    result.status = job.status < 0 ? Status::invalid_input : static_cast<Status>(job.status);
    result.x.assign(x, x + job.size.n);
    result.y.assign(x + job.size.n, x + job.size.n + job.size.m);
  }
  return results;
}

TEST(CorePorts, FindPlantedOptima) {
  const std::vector cases{
      testing::plant({.n = 1}),
      testing::plant({.n = 5, .m = 9, .active = 3}),
      testing::plant({.n = 7, .m = 12, .active = 6, .soft = 6, .seed = 2}),
      testing::plant({.n = 12, .m = 20, .active = 8, .equalities = 4, .condition = 1e5}),
      testing::plant({.n = 32, .m = 32, .active = 32, .seed = 3}),
      testing::plant({.n = 67, .m = 101, .active = 45, .soft = 30, .equalities = 6}),
      testing::paper_sized()};
  const std::vector<Result> results = solve_on_device(cases);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    SCOPED_TRACE(k);
    EXPECT_EQ(results[k].status, Status::solved);
    EXPECT_LE(testing::distance(results[k].x, cases[k].x), 1e-8 * testing::max_abs(cases[k].x));
    EXPECT_LE(testing::distance(results[k].y, cases[k].y), 1e-7 * testing::max_abs(cases[k].y));
  }
}

void expect_planted_outcomes(const std::vector<testing::Awkward>& cases) {
  EXPECT_GT(std::ranges::count(cases, Status::infeasible, &testing::Awkward::status), 0);
  const std::vector<Result> results = solve_on_device(cases);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    SCOPED_TRACE(k);
    EXPECT_EQ(results[k].status, cases[k].status);
    if (cases[k].status != Status::solved) continue;
    EXPECT_LT(testing::kkt_residual(cases[k], results[k]), 1e-7);
    const double least = testing::objective_at(cases[k], cases[k].x);
    EXPECT_NEAR(testing::objective_at(cases[k], results[k].x), least, 1e-6 * std::abs(least));
  }
}

TEST(CorePorts, SettleAwkwardProblems) {
  std::vector<testing::Awkward> cases;
  for (std::uint64_t seed = 1; seed <= 41; ++seed)
    cases.push_back(testing::awkward_problem(seed, seed % 4 == 0 ? 48 : 12));
  expect_planted_outcomes(cases);
}

TEST(CorePorts, SettleProblemsWithASingularP) {
  std::vector<testing::Awkward> cases;
  for (std::uint64_t seed = 1; seed <= 60; ++seed)
    cases.push_back(testing::awkward_singular_problem(seed, seed % 4 == 0 ? 48 : 12));
  EXPECT_GT(std::ranges::count(cases, Status::unbounded, &testing::Awkward::status), 0);
  expect_planted_outcomes(cases);
}

#ifdef DFGM_TEST_NVRTC
// The emulator builds with the host's compiler.
TEST(CudaCoreCompiler, BuildsTheSolverForAWarp) {
  EXPECT_THAT(cuda::compile(core_program("ports/team.cuh"), 90, cuda::Cache::bypass).log,
              ::testing::HasSubstr("'solve_jobs' for 'sm_90"));
}
#endif

}  // namespace
}  // namespace dfgm::gpu
