#include "bench.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>

#include "devices.hpp"
#include "io/errors.hpp"
#include "json_output.hpp"
#include "progress.hpp"
#include "qp/plan.hpp"
#include "sim/closed_loop.hpp"
#include "solver/engine.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

constexpr double flops_a_row = 4e9;  // about a second of the reference back end
constexpr double most_solves = 1000;
constexpr std::size_t wanted_solves = 100;  // enough for a p99

/// Two products with an m × n matrix, and an allowance for what does not shrink with the problem.
double iteration_flops(const Problem& problem) {
  return 4 * static_cast<double>(problem.P.rows() * problem.A.rows()) + 1000;
}

Sampling choose_sampling(const io::Sequence& sequence, int iterations) {
  const double flops = iteration_flops(sequence.problem);
  const auto affordable = static_cast<std::size_t>(
      std::clamp(flops_a_row / (flops * std::max(iterations, 1)), 1.0, most_solves));
  const std::size_t total = sequence.q.rows();
  const std::size_t count = std::min(total, affordable);

  Sampling sampling;
  for (std::size_t i = 0; i < count; ++i) {
    sampling.samples.push_back((2 * i + 1) * total / (2 * count));  // the middle of each stretch
  }
  sampling.repeats = std::min(affordable / count, (wanted_solves + count - 1) / count);
  sampling.warm_up = affordable > 1;
  return sampling;
}

/// x by the index of its sample.
using Solutions = std::map<std::size_t, Vector>;

double relative_error(const Solutions& found, const Solutions& optima) {
  if (optima.empty()) return std::numeric_limits<double>::quiet_NaN();
  double error = 0;
  double largest = 0;
  for (const auto& [sample, optimum] : optima) {
    const Vector& x = found.at(sample);
    for (std::size_t j = 0; j < x.size(); ++j) {
      if (std::isnan(x[j])) return x[j];
      error = std::max(error, std::abs(x[j] - optimum[j]));
      largest = std::max(largest, std::abs(optimum[j]));
    }
  }
  return largest > 0 ? error / largest : error;
}

DeviceSplit mean_split(const std::vector<qp::DeviceProfile>& profiles) {
  using Profile = qp::DeviceProfile;
  const auto mean = [&](auto field) {
    double total = 0;
    for (const Profile& profile : profiles) total += static_cast<double>(profile.*field);
    return total / static_cast<double>(profiles.size());
  };
  const auto per_nanosecond = [&](auto amount, auto time_us) {
    return mean(amount) / (1e3 * mean(time_us));
  };
  return {.upload_us = mean(&Profile::upload_us),
          .kernel_us = mean(&Profile::kernel_us),
          .download_us = mean(&Profile::download_us),
          .upload_gb_per_s = per_nanosecond(&Profile::upload_bytes, &Profile::upload_us),
          .kernel_gb_per_s = per_nanosecond(&Profile::kernel_bytes, &Profile::kernel_us),
          .download_gb_per_s = per_nanosecond(&Profile::download_bytes, &Profile::download_us),
          .kernel_gflop_per_s = per_nanosecond(&Profile::kernel_flops, &Profile::kernel_us)};
}

/// Runs any back end on the same samples of one plan.
class Bench {
 public:
  Bench(std::shared_ptr<const qp::Plan> plan, const io::Sequence& sequence,
        const Sampling& sampling)
      : plan_(std::move(plan)), sequence_(sequence), sampling_(sampling), optima_(find_optima()) {}

  [[nodiscard]] std::size_t known_optima() const { return optima_.size(); }

  /// Throws `Error` if the row's back end cannot take the problem.
  void measure(BenchRow& row) const {
    ProgressLine progress(row_name(row.settings), sampling_.samples.size() * sampling_.repeats);
    solver::Engine engine(plan_, row.settings);
    warm_up(engine);
    Solutions found;
    std::vector<double> times_us;
    for (std::size_t pass = 0; pass < sampling_.repeats; ++pass) {
      for (const std::size_t sample : sampling_.samples) {
        const sim::Stopwatch stopwatch;
        const Result& result = solve(engine, sample);
        const double time_us = stopwatch.microseconds();
        times_us.push_back(time_us);
        found[sample] = result.x;
        if (!succeeded(result.status, row.settings)) ++row.failed;
        progress.advance();
      }
    }
    row.times = report::spread_of(times_us);
    row.error = relative_error(found, optima_);
  }

  /// A pass of its own, because profiling slows the calls down.
  [[nodiscard]] std::optional<DeviceSplit> profile(const Settings& settings) const {
    ProgressLine progress(row_name(settings) + ", profiled", sampling_.samples.size());
    solver::Engine engine(plan_, settings, /*profile=*/true);
    warm_up(engine);
    std::vector<qp::DeviceProfile> profiles;
    for (const std::size_t sample : sampling_.samples) {
      const bool ran = succeeded(solve(engine, sample).status, settings);
      if (const auto events = engine.profile(); ran && events) profiles.push_back(*events);
      progress.advance();
    }
    if (profiles.empty()) return {};
    return mean_split(profiles);
  }

 private:
  const Result& solve(solver::Engine& engine, std::size_t sample) const {
    return engine.solve(sequence_.q.row(sample), sequence_.l.row(sample), sequence_.u.row(sample));
  }

  void warm_up(solver::Engine& engine) const {
    if (sampling_.warm_up) solve(engine, sampling_.samples.front());
  }

  [[nodiscard]] Solutions find_optima() const {
    ProgressLine progress("solving exactly", sampling_.samples.size());
    solver::Engine engine(plan_, Settings{});
    Solutions optima;
    for (const std::size_t sample : sampling_.samples) {
      const Result& result = solve(engine, sample);
      if (result.status == Status::solved) optima[sample] = result.x;
      progress.advance();
    }
    return optima;
  }

  std::shared_ptr<const qp::Plan> plan_;
  const io::Sequence& sequence_;
  const Sampling& sampling_;
  Solutions optima_;
};

/// The reference back end comes first.
std::vector<BenchRow> list_rows(const Settings& common) {
  const std::vector<Device> found = devices_including(common.device);
  const auto count = static_cast<int>(found.size());
  std::vector<BenchRow> rows;
  const auto add = [&](Backend backend, const std::string& hardware, std::optional<int> device = {},
                       Kernel kernel = Kernel::automatic) {
    rows.push_back({.settings = common, .hardware = hardware});
    rows.back().settings.backend = backend;
    rows.back().settings.device = device;
    rows.back().settings.kernel = kernel;
  };
  add(Backend::reference, "host");
  add(Backend::cpu, instruction_set());
  for (int index = 0; index < count; ++index) {
    if (common.device && *common.device != index) continue;
    for (const Kernel kernel : {Kernel::tuned, Kernel::general, Kernel::spread,
                                Kernel::paper_global, Kernel::paper_local}) {
      add(found[index].backend, found[index].name, index, kernel);
    }
  }
  return rows;
}

/// A kernel that does not fit is no error; a host back end that refuses the problem is.
void fill_row(const Bench& bench, BenchRow& row) {
  if (!row.settings.device) return bench.measure(row);
  try {
    bench.measure(row);
    row.split = bench.profile(row.settings);
  } catch (const Error& error) {
    row.skipped = error.what();
  }
}

}  // namespace

ExitCode run_bench(const BenchOptions& options) {
  BenchRun run;
  run.settings = options.settings;
  run.rows = list_rows(options.settings);
  const io::Sequence sequence = read_problem_files(options.files);
  run.sampling = choose_sampling(sequence, *options.settings.iterations);
  auto plan = set_up(options.files, [&] { return qp::make_plan(sequence.problem); });
  const Bench bench(std::move(plan), sequence, run.sampling);
  run.compared = bench.known_optima();
  for (BenchRow& row : run.rows) {
    fill_row(bench, row);
    if (!row.skipped) row.speedup = run.rows.front().times.mean / row.times.mean;
  }

  if (options.json) {
    print_json(run);
  } else {
    print_bench_table(options.files, sequence, run);
  }
  const bool any_failed =
      std::ranges::any_of(run.rows, [](const BenchRow& row) { return row.failed > 0; });
  return any_failed ? ExitCode::unsolved : ExitCode::success;
}

}  // namespace dfgm::cli
