#include "design/campaign/campaign.hpp"

#include <algorithm>
#include <chrono>

#include "design/campaign/checkpoint.hpp"
#include "design/campaign/fingerprint.hpp"
#include "io/errors.hpp"
#include "solver/backends.hpp"
#include "solver/batch/thread_pool.hpp"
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

/// Leaves out the device and the kernel, which change only rounding.
std::string solver_in_words(const Settings& settings) {
  std::string words =
      fmt::format("{}, {}, {}, {}", to_string(settings.backend), to_string(settings.precision),
                  settings.iterations ? fmt::format("K = {}", *settings.iterations) : "exact",
                  settings.warm_start ? "warm" : "cold");
  if (settings.tolerance) words += fmt::format(", tolerance {}", *settings.tolerance);
  if (settings.max_steps) words += fmt::format(", at most {} steps", *settings.max_steps);
  return settings.shortcut ? words : words + ", no shortcut";
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

Campaign::Campaign(const Subject& subject, std::uint64_t seed, const Settings& settings,
                   std::shared_ptr<const mpc::Blueprint> blueprint)
    : draws_(subject, seed),
      blueprint_(blueprint
                     ? std::move(blueprint)
                     : std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(subject.design))),
      settings_(with_backend(settings)),
      identity_{fingerprint_of(subject) + controller_revision, seed, solver_in_words(settings_)} {
  solver::tolerance_of(settings_);
}

Shard Campaign::start() const { return {identity_, 0, {}, Envelopes(draws_.testbed())}; }

Shard Campaign::run_shard(std::size_t first, std::size_t count, std::size_t threads,
                          const Progress& progress) const {
  Shard shard = start();
  shard.first = first;
  shard.runs = run_loops(draws_, blueprint_,
                         {.settings = settings_,
                          .first = first,
                          .count = count,
                          .threads = threads,
                          .progress = progress,
                          .envelopes = &shard.envelopes});
  return shard;
}

Shard Campaign::run(const CampaignOptions& options) const {
  if (options.runs == 0 || options.runs > max_runs) {
    io::fail("runs is {}, but must be from 1 to {}", options.runs, max_runs);
  }
  if (!options.checkpoint) return run_shard(0, options.runs, options.threads, options.progress);
  Shard all = resume(*options.checkpoint, options.runs, *this);
  all.runs.reserve(options.runs);
  run_in_pieces(all, options);
  return all;
}

// A piece doubles while it is short, or while setting it up and saving it take much of its time.
void Campaign::run_in_pieces(Shard& all, const CampaignOptions& options) const {
  const std::size_t threads = options.threads > 0 ? options.threads : solver::usable_cores();
  std::size_t piece = on_device() ? first_piece_on_a_device
                                  : first_piece_a_thread * std::min(threads, options.runs);
  double last_pace = 0;  // runs a second
  while (all.end() < options.runs) {
    const std::size_t count = std::min(piece, options.runs - all.end());
    const Progress progress = [&](double share) {
      const double done = static_cast<double>(all.end()) + share * static_cast<double>(count);
      if (options.progress) options.progress(done / static_cast<double>(options.runs));
    };
    const double running =
        seconds_of([&] { all.append(run_shard(all.end(), count, threads, progress)); });
    const double saving = seconds_of([&] { save_checkpoint(options.checkpoint.value(), all); });
    const double pace = static_cast<double>(count) / running;
    if (running < std::max(seconds_between_checkpoints, 20 * saving) || pace > 1.3 * last_pace) {
      piece = 2 * count;
    }
    last_pace = pace;
  }
}

}  // namespace dfgm::design
