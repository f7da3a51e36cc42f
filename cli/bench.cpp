// dfgm bench
#include <algorithm>
#include <cmath>
#include <map>

#include "design/vectors.hpp"
#include "problem_files.hpp"
#include "report/solver_fields.hpp"
#include "sim/closed_loop.hpp"
#include "solver/engine.hpp"

namespace dfgm::cli {
namespace {

constexpr double flops_a_row = 4e9;  // about a second of the reference back end
constexpr double most_solves = 1000;
constexpr std::size_t wanted_solves = 100;  // enough for a p99

/// A sample's mean times on a device, and the rates that they imply.
Json profile_json(const std::vector<qp::DeviceProfile>& profiles) {
  using Profile = qp::DeviceProfile;
  const auto mean = [&](auto field) {
    double total = 0;
    for (const Profile& profile : profiles) total += static_cast<double>(profile.*field);
    return total / static_cast<double>(profiles.size());
  };
  const auto per_nanosecond = [&](auto amount, auto time_us) {
    return mean(amount) / (1e3 * mean(time_us));
  };
  return {{"upload_us", mean(&Profile::upload_us)},
          {"kernel_us", mean(&Profile::kernel_us)},
          {"download_us", mean(&Profile::download_us)},
          {"upload_gb_per_s", per_nanosecond(&Profile::upload_bytes, &Profile::upload_us)},
          {"kernel_gb_per_s", per_nanosecond(&Profile::kernel_bytes, &Profile::kernel_us)},
          {"download_gb_per_s", per_nanosecond(&Profile::download_bytes, &Profile::download_us)},
          {"kernel_gflop_per_s", per_nanosecond(&Profile::kernel_flops, &Profile::kernel_us)}};
}

/// Runs any back end on the same samples of one plan. Those follow from the sizes, not from a
/// clock, so every machine times the same.
struct Bench {
  std::shared_ptr<const qp::Plan> plan;
  const io::Sequence& sequence;
  std::vector<std::size_t> samples{};      ///< evenly spread over the sequence
  std::size_t repeats = 1;                 ///< passes over them
  bool warms_up = false;                   ///< one untimed solve comes first
  std::map<std::size_t, Vector> optima{};  ///< by sample, where they are known

  void choose_samples(int iterations) {
    // Two products with an m × n matrix, and an allowance for what does not shrink with the
    // problem.
    const double flops =
        4 * static_cast<double>(sequence.problem.P.rows() * sequence.problem.A.rows()) + 1000;
    const auto affordable = static_cast<std::size_t>(
        std::clamp(flops_a_row / (flops * std::max(iterations, 1)), 1.0, most_solves));
    const std::size_t total = sequence.q.rows();
    const std::size_t count = std::min(total, affordable);
    for (std::size_t i = 0; i < count; ++i) {
      samples.push_back((2 * i + 1) * total / (2 * count));  // the middle of each stretch
    }
    repeats = std::min(affordable / count, (wanted_solves + count - 1) / count);
    warms_up = affordable > 1;
    pass("solving exactly", {plan, Settings{}}, 1,
         [&](std::size_t sample, solver::Engine& engine, double) {
           if (engine.result().status == Status::solved) optima[sample] = engine.result().x;
         });
  }

  /// Calls `take(sample, engine, time_us)` after each solve.
  void pass(const std::string& name, solver::Engine engine, std::size_t times,
            const auto& take) const {
    ProgressLine progress(name, samples.size() * times);
    const auto solve = [&](std::size_t k) {
      engine.solve(sequence.q.row(k), sequence.l.row(k), sequence.u.row(k));
    };
    if (warms_up && engine.settings().iterations) solve(samples.front());
    for (std::size_t i = 0; i < samples.size() * times; ++i, progress.advance()) {
      const std::size_t sample = samples[i % samples.size()];
      const sim::Stopwatch stopwatch;
      solve(sample);
      take(sample, engine, stopwatch.microseconds());
    }
  }

  /// Throws `Error` if the back end cannot take the problem.
  [[nodiscard]] Json measure(const std::string& name, const Settings& settings) const {
    double error = 0, largest = 0;  // max ‖x − x*‖∞ and max ‖x*‖∞
    Vector times_us;
    std::size_t failed = 0;
    pass(name, {plan, settings}, repeats,
         [&](std::size_t sample, solver::Engine& engine, double time_us) {
           times_us.push_back(time_us);
           failed += report::succeeded(engine.result().status, settings) ? 0 : 1;
           if (!optima.contains(sample)) return;
           const Vector& optimum = optima.at(sample);
           error = std::max(error, design::largest_gap(engine.result().x, optimum));
           largest = std::max(largest, design::largest_gap(optimum, Vector(optimum.size())));
         });
    const report::Spread times = report::spread_of(times_us);
    Json row{
        {"mean_us", times.mean},
        {"p99_us", times.p99},
        {"worst_us", times.most},
        {"error", optima.empty() || std::isinf(error) ? NAN : error / (largest > 0 ? largest : 1)},
        {"failed", failed}};
    if (!settings.device) return row;
    // A pass of its own, because profiling slows the calls down.
    std::vector<qp::DeviceProfile> profiles;
    pass(name + ", profiled", {plan, settings, /*profile=*/true}, 1,
         [&](std::size_t, solver::Engine& engine, double) {
           const auto events = engine.profile();
           if (events && report::succeeded(engine.result().status, settings))
             profiles.push_back(*events);
         });
    if (!profiles.empty()) row["profile"] = profile_json(profiles);
    return row;
  }

  /// A kernel that does not fit is no error; a host back end that refuses the problem is.
  void add_row(Json& rows, const Settings& settings, const std::string& hardware) const {
    std::string name(to_string(settings.backend));
    Json& row = rows.emplace_back(Json{{"backend", name}});
    if (settings.device) {
      row.update({{"device", *settings.device}, {"kernel", to_string(settings.kernel)}});
      name += fmt::format(" {} {}", *settings.device, to_string(settings.kernel));
    }
    row.update({{"label", name}, {"hardware", hardware}});
    try {
      row.update(measure(name, settings));
      row["speedup"] = rows[0]["mean_us"].get<double>() / row["mean_us"].get<double>();
    } catch (const Error& error) {
      if (!settings.device) throw;
      row["skipped"] = error.what();
    }
  }
};

Content bench_tables(const Json& rows) {
  const auto rate = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.2f}", value) : "-";
  };
  Json profiled;
  Content remarks;
  for (const Json& row : rows) {
    const std::string name = row["label"];
    if (row.contains("profile")) profiled.emplace_back(row["profile"])["label"] = name;
    if (row.contains("skipped")) {
      remarks += report::paragraph(
          fmt::format("{} was skipped: {}", name, row["skipped"].get<std::string>()));
    } else if (row["failed"] > 0) {
      remarks += report::paragraph(
          fmt::format("{}: {} failed, which skews its times; 'dfgm solve' says why", name,
                      counted(row["failed"], "solve")));
    }
  }
  return report::table(rows, {{"host to host", "/label"},
                              {"mean", "/mean_us", format_time},
                              {"p99", "/p99_us", format_time},
                              {"worst", "/worst_us", format_time},
                              {"speed-up", "/speedup", rate},
                              {"error", "/error",
                               [](double error) { return fmt::format("{:.1e}", error); }}}) +
         report::table(profiled, {{"on the device", "/label"},
                                  {"upload", "/upload_us", format_time},
                                  {"GB/s", "/upload_gb_per_s", rate},
                                  {"kernel", "/kernel_us", format_time},
                                  {"GB/s", "/kernel_gb_per_s", rate},
                                  {"GFLOP/s", "/kernel_gflop_per_s", rate},
                                  {"download", "/download_us", format_time},
                                  {"GB/s", "/download_gb_per_s", rate}}) +
         remarks;
}

}  // namespace

bool run_bench(Command& command) {
  int iterations = 1000;
  std::optional<int> only;
  command.add_files("FILE", problem_files_help, true);
  command.add("--iterations", "K", "Iterations a sample", iterations);
  command.add_settings({"precision"});
  command.add("--device", "INDEX", "A device from 'dfgm devices' (default: each)", only);
  command.parse();
  const std::vector<Device> found = devices_including(only);
  const io::Sequence sequence = read_problem_files(command.files);
  Bench bench{set_up(command.files, [&] { return qp::make_plan(sequence.problem); }), sequence};
  bench.choose_samples(iterations);
  const std::size_t count = bench.samples.size();
  const Precision precision = command.settings.precision;
  Content summary = problem_field(command.files, sequence);
  summary += field("method", fmt::format("{}, exactly {} a sample, cold start",
                                         to_string(precision), counted(iterations, "iteration")));
  summary +=
      field("timed",
            fmt::format("{} of {}{}; {} each", count, counted(sequence.q.rows(), "sample"),
                        count < sequence.q.rows() ? ", evenly spread, to bound the run time" : "",
                        counted(bench.repeats, "solve")));
  summary += field(
      "error",
      fmt::format(
          "the worst in x over its largest entry, against the {} that the exact solve verified",
          counted(bench.optima.size(), "sample")));
  summary += field("cpu", instruction_set());

  Json rows;
  const auto add = [&](Backend backend, const std::string& hardware, std::optional<int> device = {},
                       Kernel kernel = Kernel::automatic) {
    // Cold and with no shortcut, so that every sample costs the whole budget.
    bench.add_row(rows,
                  {.backend = backend,
                   .precision = precision,
                   .iterations = iterations,
                   .warm_start = false,
                   .shortcut = false,
                   .device = device,
                   .kernel = kernel},
                  hardware);
  };
  add(Backend::reference, "host");
  add(Backend::cpu, instruction_set());
  for (int index = 0; index < std::ssize(found); ++index) {
    if (only && *only != index) continue;
    summary +=
        field(fmt::format("{} {}", to_string(found[index].backend), index), found[index].name);
    for (const Kernel kernel : {Kernel::tuned, Kernel::general, Kernel::spread,
                                Kernel::paper_global, Kernel::paper_local}) {
      add(found[index].backend, found[index].name, index, kernel);
    }
  }
  const Json object{{"precision", to_string(precision)}, {"iterations", iterations},
                    {"samples", bench.samples},          {"repeats", bench.repeats},
                    {"compared", bench.optima.size()},   {"rows", rows}};
  command.show(summary + bench_tables(rows), [&] { return report::one_line(object); });
  return std::ranges::none_of(rows, [](const Json& row) { return row.value("failed", 0) > 0; });
}

}  // namespace dfgm::cli
