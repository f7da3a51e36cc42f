#include "paper.hpp"
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>
#include "design/review/move_error.hpp"
#include "devices.hpp"
#include "io/errors.hpp"
#include "iter.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "sim/closed_loop.hpp"
#include "solver/engine.hpp"

namespace dfgm::cli {
namespace {

/// The recorded samples of the closed loops, with their optima, to be solved again in other ways.
class PaperSamples {
 public:
  /// `iter` must outlive this.
  explicit PaperSamples(const IterRun& iter);

  struct Replay {
    Accuracy all{}, active{};  ///< NaN without a sample, or if one failed
    Vector times_us{};
    std::size_t failed = 0;
  };
  enum class Choice { all, active };
  Replay replay(solver::Engine& engine, Choice choice) const;

  [[nodiscard]] const std::shared_ptr<const qp::Plan>& plan() const { return plan_; }
  [[nodiscard]] std::size_t count(Choice choice) const;
  /// Samples that are left out, because the exact solve verified no optimum.
  [[nodiscard]] std::size_t unverified() const { return unverified_; }

 private:
  struct Sample {
    std::span<const double> theta;
    Vector optimum;
    bool active = false;
  };
  /// Each equilibrium has its own distances to the limits.
  struct Group {
    Vector l, u;
    std::vector<Sample> samples{};
  };

  std::shared_ptr<const qp::Plan> plan_;
  design::MoveError error_of_;
  std::vector<Group> groups_;
  std::size_t unverified_ = 0;
};

Accuracy accuracy_of(const Vector& errors) {
  const double sum = std::reduce(errors.begin(), errors.end());
  const double none = std::numeric_limits<double>::quiet_NaN();
  if (errors.empty() || std::isnan(sum)) return {none, none};
  return {sum / static_cast<double>(errors.size()), std::ranges::max(errors)};
}

PaperSamples::PaperSamples(const IterRun& iter)
    : plan_(qp::make_plan(iter.first().blueprint->condensed.problem)),
      error_of_(*iter.first().blueprint) {
  ProgressLine progress("finding the optima", iter.scenarios.size());
  solver::Engine exact(plan_, Settings{});
  for (const auto& [scenario, run, assessment] : iter.scenarios) {
    const auto [l, u] = mpc::design_bounds(*run.blueprint);
    Group group{l, u};
    exact.set_offsets(group.l, group.u);
    for (std::size_t k = 0; k < run.trace.theta.rows(); ++k) {
      const Result& result = exact.solve(run.trace.theta.row(k));
      if (result.status == Status::solved) {
        const bool active = any_nonzero(result.y);
        group.samples.push_back({run.trace.theta.row(k), result.x, active});
      } else {
        ++unverified_;
      }
    }
    if (!group.samples.empty()) groups_.push_back(std::move(group));
    progress.advance();
  }
}

std::size_t PaperSamples::count(Choice choice) const {
  std::size_t total = 0;
  for (const Group& group : groups_) {
    for (const Sample& sample : group.samples) total += choice == Choice::all || sample.active;
  }
  return total;
}

PaperSamples::Replay PaperSamples::replay(solver::Engine& engine, Choice choice) const {
  Replay outcome;
  Vector errors;
  Vector active_errors;
  for (const Group& group : groups_) {
    engine.set_offsets(group.l, group.u);
    engine.respond(group.samples.front().theta);  // untimed: it takes the offsets to a device
    for (const Sample& sample : group.samples) {
      if (choice == Choice::active && !sample.active) continue;
      const sim::Stopwatch stopwatch;
      const Result& result = engine.respond(sample.theta);
      outcome.times_us.push_back(stopwatch.microseconds());
      outcome.failed += !succeeded(result.status, engine.settings());
      errors.push_back(error_of_(result.x, sample.optimum));
      if (sample.active) active_errors.push_back(errors.back());
    }
  }
  outcome.all = accuracy_of(errors);
  outcome.active = accuracy_of(active_errors);
  return outcome;
}

using Choice = PaperSamples::Choice;

/// The paper's Table 1, an entry for each of `paper_budgets`.
using Published = std::array<Accuracy, paper_budgets.size()>;
constexpr Published published_cpu_f64{
    {{10.43e-5, 6.73e-3}, {8.72e-5, 2.97e-3}, {0.90e-5, 0.14e-3}}};
constexpr Published published_cpu_f32{
    {{10.44e-5, 6.73e-3}, {8.74e-5, 2.98e-3}, {0.97e-5, 0.21e-3}}};
constexpr Published published_gpu_f32{
    {{10.44e-5, 6.73e-3}, {8.74e-5, 2.98e-3}, {0.97e-5, 0.23e-3}}};

Contender on_host(Backend backend, Precision precision, const std::string& hardware) {
  return {std::string(to_string(backend)), hardware, {.backend = backend, .precision = precision}};
}

Contender on_device(const std::optional<PaperDevice>& chosen, Kernel kernel) {
  Contender contender{
      .name = std::string(to_string(kernel)),
      .settings = {.backend = Backend::opencl, .precision = Precision::f32, .kernel = kernel}};
  if (chosen) {
    contender.hardware = chosen->device.name;
    contender.settings.backend = chosen->device.backend;
    contender.settings.device = chosen->index;
  } else {
    contender.skipped = "no GPU was found";
  }
  return contender;
}

class Experiment {
 public:
  Experiment(const IterRun& iter, const std::optional<PaperDevice>& device)
      : samples_(iter),
        run_{.device = device,
             .samples = samples_.count(Choice::all),
             .unverified = samples_.unverified(),
             .active = samples_.count(Choice::active)} {}

  /// The shortcut stays on: where it applies, λ stays 0 through any number of iterations.
  void add_accuracy(const Contender& contender, const Published& published) {
    for (std::size_t k = 0; k < paper_budgets.size(); ++k) {
      AccuracyRow row{.contender = contender, .published = published[k]};
      row.contender.settings.iterations = paper_budgets[k];
      const PaperSamples::Replay outcome = replay(row.contender, Choice::all, nullptr);
      row.all = outcome.all;
      row.active = outcome.active;
      run_.accuracy.push_back(row);
    }
  }

  void add_time(TimeRow row, std::unique_ptr<qp::BackendInterface> backend = nullptr) {
    row.contender.settings.iterations = paper_timed_budget;
    row.contender.settings.shortcut = false;
    if (run_.active == 0) row.contender.skipped = "no sample has an active row";
    const PaperSamples::Replay outcome = replay(row.contender, Choice::active, std::move(backend));
    row.times = report::spread_of(outcome.times_us);
    row.accuracy = outcome.active;
    run_.times.push_back(row);
  }

  void add_blas_time(const std::optional<baseline::Blas>& blas) {
    Contender contender{.name = "blas", .settings = {.precision = Precision::f32}};
    blas ? contender.hardware = blas->name
         : contender.skipped = "neither MKL nor OpenBLAS is installed";
    add_time({contender}, blas ? baseline::make_backend(*samples_.plan(), *blas) : nullptr);
  }

  [[nodiscard]] const PaperRun& result() const { return run_; }

 private:
  /// A kernel that the device cannot take is no error.
  PaperSamples::Replay replay(Contender& contender, Choice choice,
                              std::unique_ptr<qp::BackendInterface> backend) {
    if (contender.skipped) return {};
    const ProgressLine progress(
        fmt::format("{}, K = {}", contender.name, *contender.settings.iterations));
    contender.settings.warm_start = false;
    try {
      solver::Engine engine =
          backend ? solver::Engine(samples_.plan(), contender.settings, std::move(backend))
                  : solver::Engine(samples_.plan(), contender.settings);
      if (contender.settings.device) contender.name = to_string(engine.settings().kernel);
      PaperSamples::Replay outcome = samples_.replay(engine, choice);
      run_.failed += outcome.failed;
      return outcome;
    } catch (const Error& error) {
      if (!contender.settings.device) throw;
      contender.skipped = error.what();
      return {};
    }
  }

  PaperSamples samples_;
  PaperRun run_;
};

}  // namespace

std::optional<PaperDevice> choose_paper_device(std::optional<int> index) {
  const std::vector<Device> found = devices_including(index);
  const int chosen =
      index.value_or(static_cast<int>(std::ranges::find_if(found, &Device::gpu) - found.begin()));
  if (chosen == std::ssize(found)) return {};
  return PaperDevice{chosen, found[chosen]};
}

PaperRun repeat_paper(const IterRun& iter, const std::optional<baseline::Blas>& blas,
                      const std::optional<PaperDevice>& device) {
  Experiment experiment(iter, device);
  const Contender cpu = on_host(Backend::cpu, Precision::f32, instruction_set());
  experiment.add_accuracy(on_host(Backend::cpu, Precision::f64, instruction_set()),
                          published_cpu_f64);
  experiment.add_accuracy(cpu, published_cpu_f32);
  experiment.add_accuracy(on_device(device, Kernel::automatic), published_gpu_f32);

  experiment.add_time({on_host(Backend::reference, Precision::f32, "plain loops")});
  experiment.add_blas_time(blas);
  experiment.add_time({cpu});
  experiment.add_time({.contender = on_device(device, Kernel::paper_global),
                       .published_mean_us = 6010,
                       .published_worst_us = 6190});
  experiment.add_time({.contender = on_device(device, Kernel::paper_local),
                       .published_mean_us = 1760,
                       .published_worst_us = 1780});
  experiment.add_time({on_device(device, Kernel::tuned)});
  return experiment.result();
}

}  // namespace dfgm::cli
