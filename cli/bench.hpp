// dfgm bench
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/io.hpp"
#include "dfgm/settings.hpp"
#include "flags.hpp"
#include "problem_files.hpp"
#include "text.hpp"

namespace dfgm::cli {

/// How the work is bounded. The choice follows from the sizes, not from a clock, so every machine
/// times the same samples.
struct Sampling {
  std::vector<std::size_t> samples{};  ///< evenly spread over the sequence
  std::size_t repeats = 1;             ///< passes over them
  bool warm_up = false;                ///< one untimed solve comes first
};

struct BenchOptions : CommonFlags {
  Files files{};
  /// Cold and with no shortcut, so that every sample costs the whole budget.
  Settings settings{.iterations = 1000, .warm_start = false, .shortcut = false};
};

/// A sample's mean times on a device, from profiling events, and the rates that they imply.
struct DeviceSplit {
  double upload_us = 0;
  double kernel_us = 0;
  double download_us = 0;
  double upload_gb_per_s = 0;
  double kernel_gb_per_s = 0;
  double download_gb_per_s = 0;
  double kernel_gflop_per_s = 0;
};

/// A back end, or one kernel on one device.
struct BenchRow {
  Settings settings{};
  std::string hardware{};
  std::optional<std::string> skipped{};  ///< why it cannot run; then what follows means nothing
  report::Spread times{};                ///< host to host, with profiling off
  double speedup = 0;                    ///< of the mean, over the reference back end
  /// max ‖x − x*‖∞ / max ‖x*‖∞ over the samples whose optimum x* is known; NaN if there is none.
  double error = 0;
  std::size_t failed = 0;  ///< solves that gave no iterate
  std::optional<DeviceSplit> split{};
};

struct BenchRun {
  Settings settings{};
  Sampling sampling{};
  std::size_t compared = 0;  ///< samples whose optimum is known
  std::vector<BenchRow> rows{};
};

ExitCode run_bench(const BenchOptions& options);

/// "cpu", "opencl 0 tuned"
std::string row_name(const Settings& settings);
void print_bench_table(const Files& files, const io::Sequence& sequence, const BenchRun& run);

}  // namespace dfgm::cli
