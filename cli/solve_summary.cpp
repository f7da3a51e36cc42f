// What `dfgm solve` prints for a reader.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "devices.hpp"
#include "dfgm/devices.hpp"
#include "solve.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

constexpr std::size_t most_samples_named = 5;
constexpr std::size_t most_variables_shown = 12;

bool has_iterate(const Result& result) {
  return result.status == Status::solved || result.status == Status::budget_spent;
}

std::string describe_stop(const Settings& settings) {
  const std::string tolerance =
      settings.tolerance ? fmt::format("a tolerance of {:g}", *settings.tolerance) : "";
  if (settings.iterations) {
    return fmt::format("stops at {}{}{}", tolerance, settings.tolerance ? " or " : "",
                       counted(*settings.iterations, "iteration"));
  }
  std::string text = "exact";
  if (settings.tolerance) text += ", checked to " + tolerance;
  if (settings.max_steps) text += ", at most " + counted(*settings.max_steps, "active-set step");
  return text;
}

/// Three digits, rounded up, so that a bound stays one.
std::string rounded_up(double bound) {
  std::string nearest = fmt::format("{:.2e}", bound);
  if (std::strtod(nearest.c_str(), nullptr) >= bound) return nearest;
  return fmt::format("{:.2e}", bound + 0.005 * std::pow(10, std::floor(std::log10(bound))));
}

std::string sample_advice(Status status) {
  switch (status) {
    case Status::solved: break;
    case Status::budget_spent: return fmt::format("x is not verified: {}", unverified_advice);
    case Status::infeasible: return "the hard rows cannot all hold: check l <= u, or soften rows";
    case Status::unbounded: return "the objective falls without limit: add bounds or curvature";
    case Status::invalid_input: return "look for NaN in q, l and u, and for infinity in q";
    case Status::device_error: return "the device failed: try --backend cpu";
  }
  return {};
}

/// "samples 3, 4, 9, 10, 11, ..., counted from 0"
std::string name_samples(const std::vector<std::size_t>& indices) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(indices.size(), most_samples_named); ++i) {
    names.push_back(std::to_string(indices[i]));
  }
  if (indices.size() > most_samples_named) names.emplace_back("...");
  return (indices.size() == 1 ? "sample " : "samples ") + join(names, ", ") + ", counted from 0";
}

void raise_to(double& worst, double value) {
  if (std::isnan(value) || value > worst) worst = value;
}

void print_residuals(const SolveRun& run) {
  std::optional<Residuals> worst;
  for (const io::TimedResult& sample : run.samples) {
    if (!has_iterate(sample.result)) continue;
    if (!worst) worst = Residuals{};
    raise_to(worst->violation, sample.result.residuals.violation);
    raise_to(worst->complementarity, sample.result.residuals.complementarity);
    raise_to(worst->stationarity, sample.result.residuals.stationarity);
  }
  if (!worst) return;
  print_field("residuals",
              fmt::format("worst violation {:.1e}, complementarity {:.1e}, stationarity {:.1e}",
                          worst->violation, worst->complementarity, worst->stationarity));
}

/// What is promised of the results that need not be optimal.
void print_guarantee(const SolveRun& run) {
  double violation = 0;
  std::vector<double> bounds;
  for (const io::TimedResult& sample : run.samples) {
    const Result& result = sample.result;
    if (!has_iterate(result)) continue;
    if (!run.settings.iterations && result.status == Status::solved) continue;
    raise_to(violation, result.violation);
    bounds.push_back(result.error_bound);
  }
  if (bounds.empty()) return;
  print_field("hard rows",
              fmt::format("violated by at most {}, in their own units", rounded_up(violation)));
  print_field("error in x",
              describe_bounds(bounds, run.settings.iterations ? "sample" : "unverified sample"));
}

void print_effort(const SolveRun& run) {
  Vector iterations;
  Vector times_us;
  for (const io::TimedResult& sample : run.samples) {
    iterations.push_back(sample.result.iterations);
    times_us.push_back(sample.time_us);
  }
  print_iterations(iterations);
  const double mean = report::spread_of(times_us).mean;
  const std::string time =
      run.shares
          ? fmt::format("{} in all, {} a sample",
                        format_time(mean * static_cast<double>(times_us.size())), format_time(mean))
          : format_times(times_us);
  print_field("time", fmt::format("{}; set-up {}", time, format_time(run.set_up_us)));
}

void print_backend(const SolveRun& run) {
  if (!run.shares || run.shares->empty())
    return print_field("back end", describe_backend(run.settings));
  for (const BatchResult::Share& share : *run.shares) {
    const Device device = devices().at(static_cast<std::size_t>(share.device));
    print_field(&share == &run.shares->front() ? "back end" : "",
                fmt::format("{}, {} on device {} ({})", to_string(device.backend),
                            counted(share.problems, "sample"), share.device, device.name));
  }
}

void print_solution(const Result& result) {
  if (!has_iterate(result)) return;
  print_field("objective", fmt::format("{:.8g}", result.objective));
  if (result.x.size() > most_variables_shown) return;
  print_field("x", fmt::format("{:.6g}", fmt::join(result.x, "  ")));
}

}  // namespace

std::string describe_method(const Settings& settings) {
  return fmt::format("{}, {}, {} start", to_string(settings.precision), describe_stop(settings),
                     settings.warm_start ? "warm" : "cold");
}

std::string describe_bounds(const std::vector<double>& bounds, std::string_view noun) {
  double worst = 0;
  std::size_t proven = 0;
  for (const double bound : bounds) {
    if (!std::isfinite(bound)) continue;
    worst = std::max(worst, bound);
    ++proven;
  }
  if (proven == 0) return "no bound is proven";
  return fmt::format("at most {}, proven for {} of {}", rounded_up(worst), proven,
                     counted(bounds.size(), noun));
}

void print_statuses(const std::vector<Status>& statuses, const Settings& settings,
                    std::string_view spent, std::string (*name)(const Indices&),
                    std::string (*advice)(Status)) {
  std::map<Status, Indices> groups;
  for (std::size_t k = 0; k < statuses.size(); ++k) groups[statuses[k]].push_back(k);
  for (const auto& [status, indices] : groups) {
    const std::string_view label = status == groups.begin()->first ? "status" : "";
    const std::string count = fmt::format("{} {}", indices.size(), to_string(status));
    if (status == Status::solved) {
      print_field(label, count);
    } else if (succeeded(status, settings)) {
      print_field(label, fmt::format("{} ({})", count, spent));
    } else {
      print_field(label, fmt::format("{} ({})", count, name(indices)));
      print_field("", "  " + advice(status));
    }
  }
}

void print_iterations(const Vector& iterations) {
  const report::Spread spread = report::spread_of(iterations);
  print_field("iterations", fmt::format("mean {:.1f}, worst {:.0f}", spread.mean, spread.most));
}

std::string format_times(const Vector& times_us) {
  const report::Spread times = report::spread_of(times_us);
  return fmt::format("mean {}, p99 {}, worst {}", format_time(times.mean), format_time(times.p99),
                     format_time(times.most));
}

void print_summary(const SolveOptions& options, const io::Sequence& sequence, const SolveRun& run) {
  print_field("problem", describe_problem(options.files, sequence));
  print_backend(run);
  print_field("method", describe_method(run.settings));
  std::vector<Status> statuses;
  statuses.reserve(run.samples.size());
  for (const io::TimedResult& sample : run.samples) statuses.push_back(sample.result.status);
  print_statuses(statuses, run.settings, "x is the last iterate, and misses the tolerance",
                 name_samples, sample_advice);
  print_residuals(run);
  print_guarantee(run);
  print_effort(run);
  if (run.samples.size() == 1) print_solution(run.samples.front().result);
  options.print_written();
}

}  // namespace dfgm::cli
