// What `dfgm bench` prints for a reader.
#include <fmt/core.h>

#include <cmath>

#include "bench.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

std::string describe_sampling(const Sampling& sampling, std::size_t total) {
  const std::size_t count = sampling.samples.size();
  const auto which =
      count == total
          ? "every sample"
          : fmt::format("{} of {} samples, evenly spread, to bound the run time", count, total);
  return fmt::format("{}; {} each", which, counted(sampling.repeats, "solve"));
}

std::string describe_yardstick(const BenchRun& run) {
  const std::size_t missed = run.sampling.samples.size() - run.compared;
  if (run.compared == 0) return "unknown: the exact solve verified no optimum";
  return "the worst in x against the exact solve, over the largest entry of x" +
         (missed > 0 ? "; leaves out " + counted(missed, "unverified sample") : "");
}

void print_hardware(const BenchRun& run) {
  std::optional<int> last_device;
  for (const BenchRow& row : run.rows) {
    if (row.settings.backend == Backend::cpu) print_field("cpu", row.hardware);
    if (row.settings.device == last_device) continue;
    last_device = row.settings.device;
    print_field(fmt::format("{} {}", to_string(row.settings.backend), *last_device), row.hardware);
  }
}

void print_times(const BenchRun& run) {
  Table table{{"host to host", "mean", "p99", "worst", "speed-up", "error"}};
  for (const BenchRow& row : run.rows) {
    if (row.skipped) continue;
    table.push_back({row_name(row.settings), format_time(row.times.mean),
                     format_time(row.times.p99), format_time(row.times.most),
                     fmt::format("{:.2f}", row.speedup),
                     std::isnan(row.error) ? "-" : fmt::format("{:.1e}", row.error)});
  }
  print_table(table);
}

void print_splits(const BenchRun& run) {
  const auto rate = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.2f}", value) : "-";
  };
  Table table{{"on the device", "upload", "GB/s", "kernel", "GB/s", "GFLOP/s", "download", "GB/s"}};
  for (const BenchRow& row : run.rows) {
    if (!row.split) continue;
    const DeviceSplit& split = *row.split;
    table.push_back({row_name(row.settings), format_time(split.upload_us),
                     rate(split.upload_gb_per_s), format_time(split.kernel_us),
                     rate(split.kernel_gb_per_s), rate(split.kernel_gflop_per_s),
                     format_time(split.download_us), rate(split.download_gb_per_s)});
  }
  if (table.size() == 1) return;
  print_table(table);
}

void print_remarks(const BenchRun& run) {
  std::vector<std::string> remarks;
  for (const BenchRow& row : run.rows) {
    const std::string name = row_name(row.settings);
    if (row.skipped) remarks.push_back(fmt::format("{} was skipped: {}", name, *row.skipped));
    if (row.failed == 0) continue;
    remarks.push_back(fmt::format("{}: {} failed, which skews its times; 'dfgm solve' says why",
                                  name, counted(row.failed, "solve")));
  }
  if (!remarks.empty()) print_line();
  for (const std::string& remark : remarks) print_line(remark);
}

}  // namespace

std::string row_name(const Settings& settings) {
  if (!settings.device) return std::string(to_string(settings.backend));
  return fmt::format("{} {} {}", to_string(settings.backend), *settings.device,
                     to_string(settings.kernel));
}

void print_bench_table(const Files& files, const io::Sequence& sequence, const BenchRun& run) {
  print_field("problem", describe_problem(files, sequence));
  print_field("method",
              fmt::format("{}, exactly {} a sample, cold start", to_string(run.settings.precision),
                          counted(*run.settings.iterations, "iteration")));
  print_field("timed", describe_sampling(run.sampling, sequence.q.rows()));
  print_field("error", describe_yardstick(run));
  print_hardware(run);
  print_times(run);
  print_splits(run);
  print_remarks(run);
}

}  // namespace dfgm::cli
