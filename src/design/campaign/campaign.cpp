#include "design/campaign/campaign.hpp"

#include <algorithm>
#include <cmath>

#include "design/verdict/assess.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "mpc/core.hpp"
#include "solver/backends.hpp"
#include "solver/engine.hpp"

namespace dfgm::design {
namespace {

constexpr double seconds_between_checkpoints = 5;
constexpr std::size_t first_piece_a_thread = 8;
constexpr std::size_t first_piece_on_a_device = 16'384;

Settings with_backend(Settings settings) {
  if (settings.backend == Backend::automatic) {
    settings.backend = solver::automatic_backend(settings);
  }
  return settings;
}

/// Leaves out the device and the kernel, which change only rounding. Checkpoints store it.
std::string solver_in_words(const Settings& settings) {
  std::string words =
      fmt::format("{}, {}, {}, {}", to_string(settings.backend), to_string(settings.precision),
                  settings.iterations ? fmt::format("K = {}", *settings.iterations) : "exact",
                  settings.warm_start ? "warm" : "cold");
  if (settings.tolerance) words += fmt::format(", tolerance {}", *settings.tolerance);
  if (settings.max_steps) words += fmt::format(", at most {} steps", *settings.max_steps);
  return settings.shortcut ? words : words + ", no shortcut";
}

constexpr std::size_t repeated_runs = 32;
constexpr double repeat_tolerance = 1e-3;  // of a cost: above the rounding of float32 loops

/// Repeats the first runs and the costliest.
void check_reproduced(const Shard& all, const Campaign& campaign) {
  const auto costliest = std::ranges::max_element(all.runs, {}, &RunSummary::cost);
  const auto repeat = [&](std::size_t first, std::size_t count) {
    const Shard again = campaign.run_shard(first, count);
    for (std::size_t i = 0; i < count; ++i) {
      const RunSummary& then = all.runs[first + i];
      const RunSummary& now = again.runs[i];
      const double change =
          std::abs(now.tracking - then.tracking) + std::abs(now.effort - then.effort);
      if (now == then || change <= repeat_tolerance * then.cost()) continue;
      io::fail(
          "is from an earlier version of dfgm, in which this controller acted otherwise: run {} "
          "cost {:.4g}, and now costs {:.4g}; start a new checkpoint",
          first + i, then.cost(), now.cost());
    }
  };
  repeat(0, std::min(repeated_runs, all.runs.size()));
  repeat(static_cast<std::size_t>(costliest - all.runs.begin()), 1);
}

}  // namespace

Campaign::Campaign(const Specification& spec, std::uint64_t seed, const Settings& settings)
    : draws_(spec, seed),
      blueprint_(shared_blueprint(spec.design)),
      settings_(with_backend(settings)),
      identity_{fingerprint_of(spec) + controller_revision, seed, solver_in_words(settings_)},
      poles_(*blueprint_, draws_.testbed()) {
  solver::tolerance_of(settings_);
  const mpc::Core trial(blueprint_,
                        {.backend = Backend::cpu});  // shows the last faults of a design
}

Shard Campaign::start() const { return {identity_, 0, {}, Envelopes(draws_.testbed())}; }

Shard Campaign::run_shard(std::size_t first, std::size_t count, std::size_t threads,
                          const Progress& progress) const {
  Shard shard = start();
  shard.first = first;
  const bool is_stable = growing_poles(poles_.nominal()).empty();
  const auto clears = [&](const LiveRun& run, std::size_t free_steps) {
    return !may_run_away({draws_, 0, *blueprint_, settings_}, free_steps, poles_) ||
           (is_stable && soon_settles(draws_, run, poles_.plant_radius()));
  };
  shard.runs = run_loops(draws_, blueprint_,
                         {.settings = settings_,
                          .first = first,
                          .count = count,
                          .threads = threads,
                          .progress = progress,
                          .clears = clears,
                          .envelopes = &shard.envelopes});
  return shard;
}

report::Run Campaign::replay(std::size_t run, const Settings& settings,
                             const sim::Recording& recording) const {
  mpc::Core controller(blueprint_, settings);
  return {blueprint_, controller.settings(), design::replay(draws_, run, controller, recording),
          draws_.initial_input()};
}

Shard Campaign::run(const CampaignOptions& options) const {
  io::require_between("runs", options.runs, 1, max_runs);
  if (!options.checkpoint) return run_shard(0, options.runs, options.threads, options.progress);
  Shard all = resume(*options.checkpoint, options.runs, *this);
  all.runs.reserve(options.runs);
  run_in_pieces(all, options);
  return all;
}

// A piece doubles while it is short, or while setting it up and saving it take much of its time.
void Campaign::run_in_pieces(Shard& all, const CampaignOptions& options) const {
  const std::size_t threads = threads_for(options.threads);
  std::size_t piece = names_a_device(settings_)
                          ? first_piece_on_a_device
                          : first_piece_a_thread * std::min(threads, options.runs);
  double last_pace = 0;  // runs a second
  while (all.end() < options.runs) {
    const std::size_t count = std::min(piece, options.runs - all.end());
    const auto share = [&](std::size_t runs) {
      return static_cast<double>(runs) / static_cast<double>(options.runs);
    };
    const sim::Stopwatch stopwatch;
    all.append(run_shard(all.end(), count, threads,
                         part_of(options.progress, share(all.end()), share(all.end() + count))));
    const double running = stopwatch.microseconds() / 1e6;
    save_checkpoint(options.checkpoint.value(), all);
    const double saving = stopwatch.microseconds() / 1e6 - running;
    const double pace = static_cast<double>(count) / running;
    if (running < std::max(seconds_between_checkpoints, 20 * saving) || pace > 1.3 * last_pace) {
      piece = 2 * count;
    }
    last_pace = pace;
  }
}

Shard resume(const std::filesystem::path& path, std::size_t runs, const Campaign& campaign) {
  Shard all = campaign.start();
  io::within(io::display_name(path), [&] {
    io::check_replaceable(path);
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored) || std::filesystem::is_empty(path, ignored)) return;
    io::check_input_file(path);
    check_shard_heading(io::read_start(path, 64));
    Shard kept = decode_shard(io::read_start(path, SIZE_MAX));
    const std::uint64_t age = all.identity.spec - kept.identity.spec;
    if (age <= controller_revision) kept.identity.spec = all.identity.spec;
    all.append(kept);
    // Envelopes cannot forget a run.
    if (all.end() > runs) io::fail("holds {} runs, more than the {} asked for", all.end(), runs);
    // Its figures are in units of sizes that were far off, so its runs are done again.
    if (age > 0 && campaign.draws().sizes().corrected) all = campaign.start();
    if (age > 0 && !all.runs.empty()) check_reproduced(all, campaign);
  });
  return all;
}

void save_checkpoint(const std::filesystem::path& path, const Shard& all) {
  io::save_bytes(path, encode_shard(all));
}

}  // namespace dfgm::design
