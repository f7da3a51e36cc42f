#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "design/campaign/shard.hpp"
#include "design/loops/loops.hpp"

namespace dfgm::design {

struct CampaignOptions {
  std::size_t runs = 1000;
  std::size_t threads = 0;  ///< 0: every usable core
  /// The runs that this file holds are not done again, and it is replaced as more are done.
  std::optional<std::filesystem::path> checkpoint{};
  Progress progress{};
};

/// The closed loops of one subject, seed and solver.
class Campaign {
 public:
  /// `blueprint` is that of the subject's design, if the caller has it.
  Campaign(const Subject& subject, std::uint64_t seed, const Settings& settings,
           std::shared_ptr<const mpc::Blueprint> blueprint = nullptr);

  /// Runs 0 to `options.runs` − 1.
  [[nodiscard]] Shard run(const CampaignOptions& options) const;
  [[nodiscard]] Shard run_shard(std::size_t first, std::size_t count, std::size_t threads = 0,
                                const Progress& progress = {}) const;
  /// The shard of no runs, which any other can be appended to in turn.
  [[nodiscard]] Shard start() const;

  [[nodiscard]] const Draws& draws() const noexcept { return draws_; }
  [[nodiscard]] const std::shared_ptr<const mpc::Blueprint>& blueprint() const noexcept {
    return blueprint_;
  }
  /// With the back end filled in.
  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] bool on_device() const noexcept {
    return settings_.backend == Backend::opencl || settings_.backend == Backend::cuda;
  }

 private:
  void run_in_pieces(Shard& all, const CampaignOptions& options) const;

  Draws draws_;
  std::shared_ptr<const mpc::Blueprint> blueprint_;
  Settings settings_;
  Identity identity_;
};

}  // namespace dfgm::design
