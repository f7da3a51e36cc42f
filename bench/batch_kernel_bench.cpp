// The batch kernels alone, timed by the device's events, with no transfer counted.
//
//     batch_kernel_bench DEVICE [CASE...]
//
// A case is PROBLEM[,f32|f64[,COUNT[,ITERATIONS]]]. PROBLEM is `iter`, `derated`, or NxM for a
// seeded one, or NxM@E for one whose P has condition 10^E. Every kernel that fits runs, the default
// first.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <regex>
#include <string>
#include <vector>

#include "device/batch/layout.hpp"
#include "device/batch/slot.hpp"
#include "dfgm/error.hpp"
#include "iter_batch.hpp"
#include "qp/instance.hpp"
#include "solver/backends.hpp"
#include "support/draws.hpp"
#include "support/planted.hpp"

namespace {

using namespace dfgm;

constexpr int timed_runs = 3;
// The errors are those of so many problems, after the case's iterations and after a long run.
constexpr std::size_t checked_problems = 64;
constexpr int long_run = 2000;

struct Sample {
  Vector x0, lo, hi;
};

struct Case {
  Precision precision = Precision::f32;
  std::size_t count = 65536;
  int iterations = 250;
  std::shared_ptr<const qp::Plan> plan;
  std::vector<Sample> samples;  // which repeat if there are fewer than `count`

  void add(qp::Instance& instance, const qp::Instance::Data& data) {
    instance.load(data);
    const auto [x0, lo, hi] = instance.sample();
    samples.push_back({{x0.begin(), x0.end()}, {lo.begin(), lo.end()}, {hi.begin(), hi.end()}});
  }
};

void add_iter_problems(Case& job, bool derated) {
  const bench::IterBatch batch = bench::iter_batch(job.count, derated);
  job.plan = qp::make_plan(batch.problem);
  qp::Instance instance(*job.plan);
  const auto row = [](const Matrix& matrix, std::size_t i) {
    return std::span(matrix.data() + i * matrix.cols(), matrix.cols());
  };
  for (std::size_t p = 0; p < job.count; ++p) {
    job.add(instance, {row(batch.q, p), row(batch.l, p), row(batch.u, p)});
  }
}

// Half the rows are soft, and about n/3 are active.
void add_seeded_problems(Case& job, std::size_t n, std::size_t m, double condition) {
  const testing::Planted planted = testing::plant(
      {.n = n, .m = m, .active = std::min(n / 3 + 1, m), .soft = m / 2, .condition = condition});
  job.plan = qp::make_plan(planted.problem);
  qp::Instance instance(*job.plan);
  testing::Draws draws(1);
  for (std::size_t p = 0; p < checked_problems; ++p) {
    Vector q = planted.q;
    for (double& entry : q) entry *= draws.between(0.99, 1.01);
    job.add(instance, {q, planted.l, planted.u});
  }
}

Case parse_case(const std::string& text) {
  static const std::regex form(
      R"((iter|derated|([1-9]\d*)x([1-9]\d*)(?:@(\d+))?)(?:,(f32|f64)(?:,([1-9]\d*)(?:,(\d+))?)?)?)");
  std::smatch parts;
  if (!std::regex_match(text, parts, form)) {
    throw Error(fmt::format("the case {} is not like iter or 50x150,f32,65536,250", text));
  }
  Case job;
  if (parts[5] == "f64") job.precision = Precision::f64;
  if (parts[6].matched) job.count = std::max<std::size_t>(std::stoul(parts[6]), checked_problems);
  if (parts[7].matched) job.iterations = std::max(std::stoi(parts[7]), 1);
  if (parts[2].matched) {
    add_seeded_problems(job, std::stoul(parts[2]), std::stoul(parts[3]),
                        std::pow(10, parts[4].matched ? std::stoi(parts[4]) : 2));
  } else {
    add_iter_problems(job, parts[1] == "derated");
  }
  return job;
}

// One kernel with the case's problems. Every run starts from λ = 0.
class Runner {
 public:
  Runner(gpu::Runtime& runtime, const Case& job, const gpu::BatchLayout& layout, std::size_t count)
      : job_(job),
        count_(count),
        kernel_(gpu::load_batch_kernel(runtime, *job.plan, layout)),
        slot_(runtime, *kernel_, *job.plan, layout.precision, count, true) {}

  // Millions of iterations a second, by the counts that the kernel reports: the median of runs.
  double rate(const qp::Budget& budget) {
    Vector rates;
    Vector lambda(job_.plan->m);
    for (int repeat = 0; repeat < timed_runs; ++repeat) {
      const double microseconds = run(count_, budget);
      double iterations = 0;
      for (std::size_t p = 0; p < count_; ++p) iterations += slot_.get(p, lambda);
      rates.push_back(iterations / microseconds);
    }
    std::ranges::sort(rates);
    return rates[rates.size() / 2];
  }

  // x = x₀ − R'λ of the checked problems.
  std::vector<Vector> answers(int iterations) {
    run(checked_problems, {.iterations = iterations});
    const qp::Plan& plan = *job_.plan;
    std::vector<Vector> all;
    Vector lambda(plan.m);
    for (std::size_t p = 0; p < checked_problems; ++p) {
      slot_.get(p, lambda);
      Vector& x = all.emplace_back(job_.samples[p].x0);
      for (std::size_t i = 0; i < plan.m; ++i) {
        for (std::size_t j = 0; j < plan.n; ++j) x[j] -= plan.R(i, j) * lambda[i];
      }
    }
    return all;
  }

 private:
  // A floor of −∞ lets no stopping test pass.
  double run(std::size_t count, const qp::Budget& budget) {
    const Vector cold(job_.plan->m);
    for (std::size_t p = 0; p < count; ++p) {
      const Sample& sample = job_.samples[p % job_.samples.size()];
      slot_.put(p, {sample.x0, sample.lo, sample.hi}, -HUGE_VAL, cold);
    }
    slot_.start(count, budget);
    if (!slot_.wait()) throw Error("the device failed: " + slot_.failure());
    return slot_.take_profile().kernel_us;
  }

  const Case& job_;
  std::size_t count_;
  std::unique_ptr<gpu::BatchKernel> kernel_;
  gpu::BatchSlot slot_;
};

// The median and the largest of ‖x − exact‖∞/‖exact‖∞.
std::string errors(const std::vector<Vector>& x, const std::vector<Vector>& exact) {
  Vector sizes;
  for (std::size_t p = 0; p < x.size(); ++p) {
    sizes.push_back(testing::distance(x[p], exact[p]) / testing::max_abs(exact[p]));
  }
  std::ranges::sort(sizes);
  return fmt::format("{:.1e} / {:.1e}", sizes[sizes.size() / 2], sizes.back());
}

void report(gpu::Runtime& runtime, const std::string& name) {
  const Case job = parse_case(name);
  const qp::Plan& plan = *job.plan;
  const auto layouts = [&](Precision precision) {
    return gpu::batch_layouts(plan, precision, runtime.device(), runtime.architecture());
  };
  Runner float64(runtime, job, layouts(Precision::f64).back(), checked_problems);
  const std::vector<Vector> exact = float64.answers(job.iterations);
  const std::vector<Vector> exact_later = float64.answers(long_run);
  for (const gpu::BatchLayout& layout : layouts(job.precision)) {
    Runner runner(runtime, job, layout, job.count);
    const double rate = runner.rate({.iterations = job.iterations});
    fmt::print("| {} | {} | {:.5g} | {:.1f} | {:.5g} | {} | {} |\n", name, layout.name, rate,
               4e-6 * static_cast<double>(plan.m * plan.free) * rate,
               runner.rate({.iterations = job.iterations, .stop_early = true}),
               errors(runner.answers(job.iterations), exact),
               errors(runner.answers(long_run), exact_later));
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw Error("usage: batch_kernel_bench DEVICE [CASE...]");
  Settings settings{.precision = Precision::f64, .device = std::stoi(argv[1])};
  const std::vector<Device> all = devices();
  const auto index = static_cast<std::size_t>(*settings.device);
  if (index >= all.size()) throw Error("there is no such device: see `dfgm devices`");
  settings.backend = all[index].backend;
  const auto runtime = solver::open_device(settings);

  std::vector<std::string> cases(argv + 2, argv + argc);
  if (cases.empty()) {
    cases = {"iter",
             "iter,f64",
             "33x99@4",
             "50x150,f32,33792",
             "100x300,f32,16896",
             "200x600,f32,8448,64",
             "500x1500,f32,4096,64"};
  }
  fmt::print("{}, {}. Errors in x against float64: median / worst.\n", all[index].name,
             all[index].platform);
  fmt::print("| Case | Kernel | M iterations/s | TFLOP/s | With tests | Error | After {} |\n",
             long_run);
  for (const std::string& name : cases) report(*runtime, name);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
