#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "design/campaign/shard.hpp"
#include "design/loops/loops.hpp"
#include "design/verdict/drawn_poles.hpp"
#include "report/report.hpp"

namespace dfgm::design {

struct CampaignOptions {
  std::size_t runs = 1000;
  std::size_t threads = 0;  ///< 0: every usable core
  /// The runs that this file holds are not done again, and it is replaced as more are done.
  std::optional<std::filesystem::path> checkpoint{};
  Progress progress{};
};

/// The closed loops of one specification, seed and solver.
class Campaign {
 public:
  Campaign(const Specification& spec, std::uint64_t seed, const Settings& settings);

  /// Runs 0 to `options.runs` − 1.
  [[nodiscard]] Shard run(const CampaignOptions& options) const;
  [[nodiscard]] Shard run_shard(std::size_t first, std::size_t count, std::size_t threads = 0,
                                const Progress& progress = {}) const;
  /// One run with every step recorded, and no verdict yet.
  [[nodiscard]] report::Run replay(std::size_t run, const Settings& settings,
                                   const sim::Recording& recording = {}) const;
  /// The shard of no runs, which any other can be appended to in turn.
  [[nodiscard]] Shard start() const;

  [[nodiscard]] const Draws& draws() const noexcept { return draws_; }
  [[nodiscard]] const std::shared_ptr<const mpc::Blueprint>& blueprint() const noexcept {
    return blueprint_;
  }
  [[nodiscard]] const DrawnPoles& poles() const noexcept { return poles_; }
  /// With the back end filled in.
  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }

 private:
  void run_in_pieces(Shard& all, const CampaignOptions& options) const;

  Draws draws_;
  std::shared_ptr<const mpc::Blueprint> blueprint_;
  Settings settings_;
  Identity identity_;
  DrawnPoles poles_;
};

/// Is added to a specification's fingerprint, and rises whenever some unchanged controller file
/// comes to give other runs. The runs of an earlier revision count only if a sample of them is
/// reproduced.
inline constexpr std::uint64_t controller_revision = 1;

/// A checkpoint is a file that holds a shard from run 0 on. Errors name the file.
/// This gives its runs; one that is missing or empty has none. Throws `Error` if it is of another
/// campaign, holds more than `runs`, or cannot be replaced.
Shard resume(const std::filesystem::path& path, std::size_t runs, const Campaign& campaign);

/// The old file stays until the new one is complete and on disk.
void save_checkpoint(const std::filesystem::path& path, const Shard& all);

}  // namespace dfgm::design
