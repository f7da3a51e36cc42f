// The native part of the benchmark of large problems, which run.py starts:
//
//     large_bench FOLDER reference | cpu | cuda | opencl | DAQP_MODULE.so
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "../peers/contender.hpp"
#include "case.hpp"
#include "dfgm/error.hpp"
#include "qp/floating_point.hpp"
#include "solver/backends.hpp"
#include "solver/engine.hpp"

namespace dfgm::large_bench {
namespace {

// Short enough that rounding cannot have moved a restart.
constexpr int checked_iterations = 20;

// Lets engines with different budgets use one set-up.
class Borrowed final : public qp::BackendInterface {
 public:
  explicit Borrowed(qp::BackendInterface& backend) : backend_(backend) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    return backend_.iterate(sample, budget, lambda);
  }
  qp::ProductDevice* products() noexcept override { return backend_.products(); }

 private:
  qp::BackendInterface& backend_;
};

// One of dfgm's back ends, cold on every sample.
class Own {
 public:
  Own(const Case& problem, std::shared_ptr<const qp::Plan> plan, Backend backend)
      : case_(problem),
        plan_(std::move(plan)),
        float32_{.backend = backend, .precision = Precision::f32, .warm_start = false},
        float64_{.backend = backend, .warm_start = false},
        backend32_(solver::make_backend(*plan_, float32_, false)),
        backend64_(solver::make_backend(*plan_, float64_, false)),
        instance_(*plan_) {
    instance_.load(data(0));
    Settings on_cpu{.backend = Backend::cpu};
    expected_ = iterate(*solver::make_backend(*plan_, on_cpu, false), checked_iterations);
  }

  void time() {
    time_iteration(*backend32_, "iteration");
    if (float64_.backend == Backend::cuda) time_iteration(*backend64_, "float64 iteration");
    solver::Engine exact(plan_, float64_, std::make_unique<Borrowed>(*backend64_));
    for (std::size_t k = 0; k < case_.x.rows(); ++k) {
      time_budget(k);
      time_solve(exact, "exact", k);
    }
  }

 private:
  [[nodiscard]] int budget(std::size_t k) const { return static_cast<int>(case_.budgets(0, k)); }

  [[nodiscard]] qp::Instance::Data data(std::size_t k) const {
    return {case_.sequence.q.row(k), case_.sequence.l.row(k), case_.sequence.u.row(k)};
  }

  Vector iterate(qp::BackendInterface& backend, int count) const {
    const qp::FloatingPointMode mode;
    Vector lambda(plan_->m);
    if (!backend.iterate(instance_.sample(), {count}, lambda).device_ok) {
      throw Error("the device failed");
    }
    return lambda;
  }

  void time_iteration(qp::BackendInterface& backend, std::string_view measure) const {
    const int count = float32_.backend == Backend::cpu ? budget(0) : 1000;
    const double time = least_time([&] { iterate(backend, count); }) / count;
    case_.print(to_string(float32_.backend), measure, 0, time, count,
                relative_distance(iterate(backend, checked_iterations), expected_));
  }

  // A kernel that restarts at other times may need more than the CPU's budget.
  void time_budget(std::size_t k) {
    for (int count = budget(k); count < 2 * budget(k); count += 1 + count / 32) {
      float32_.iterations = count;
      solver::Engine engine(plan_, float32_, std::make_unique<Borrowed>(*backend32_));
      if (time_solve(engine, "budget", k) <= target_error) return;
    }
  }

  // Returns the error.
  double time_solve(solver::Engine& engine, std::string_view measure, std::size_t k) const {
    const double time = least_time([&] {
      engine.reset();
      engine.solve(data(k).q, data(k).l, data(k).u);
    });
    const double error = case_.error(k, engine.result().x);
    case_.print(to_string(float32_.backend), measure, k, time, engine.result().iterations, error);
    return error;
  }

  const Case& case_;
  std::shared_ptr<const qp::Plan> plan_;
  Settings float32_, float64_;
  std::unique_ptr<qp::BackendInterface> backend32_, backend64_;
  qp::Instance instance_;
  Vector expected_;
};

// Cold, at its default tolerance. One that only just meets the error saves no time.
void time_daqp(const Case& problem, const std::string& module) {
  const peers::Sequence sequence{problem.sequence};
  peers::Entries entries;
  void* const handle = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle == nullptr ? nullptr : dlsym(handle, "add_peer_entries");
  if (symbol == nullptr) throw Error(dlerror());
  reinterpret_cast<decltype(&add_peer_entries)>(symbol)(sequence, entries);
  const auto contender = std::ranges::find_if(entries, [&](const peers::Entry& entry) {
                           return entry.variant.starts_with("cold") && entry.knob == 1e-6;
                         })->set_up();
  wait_for_turn();
  for (std::size_t k = 0; k < problem.x.rows(); ++k) {
    contender->stage(k);
    const double time = least_time([&] { contender->solve(); });
    problem.print("DAQP", "exact", k, time, 0,
                  problem.error(k, {contender->x(), problem.x.cols()}));
  }
}

void run(const std::filesystem::path& folder, const std::string& what) {
  if (what == "reference") return write_reference(folder);
  const Case problem(folder);
  if (what.ends_with(".so")) return time_daqp(problem, what);
  for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::opencl}) {
    if (what != to_string(backend)) continue;
    Own own(problem, qp::make_plan(problem.sequence.problem), backend);
    wait_for_turn();
    return own.time();
  }
  throw Error(fmt::format("'{}' is not reference, cpu, cuda, opencl or a module", what));
}

}  // namespace
}  // namespace dfgm::large_bench

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw dfgm::Error("usage: large_bench FOLDER WHAT; bench/large/run does this");
    dfgm::large_bench::run(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "large_bench: {}\n", error.what());
    return 2;
  }
}
