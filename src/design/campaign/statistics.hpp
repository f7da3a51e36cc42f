// What a campaign's runs say, in the signals' own units.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "design/campaign/verdict.hpp"
#include "report/numbers.hpp"

namespace dfgm::design {

/// Runs with some property, and Wilson's 95 % interval for its probability.
struct Rate {
  std::size_t count = 0;
  double rate = 0;
  double low = 0;
  double high = 1;
};
Rate rate_of(std::size_t count, std::size_t runs);

struct LimitStatistics {
  std::string name{};
  std::string unit{};
  Rate violated{};
  double worst = 0;  ///< the furthest past a bound
};

/// A row a step and a column a signal, over the runs that got that far; NaN if none did.
struct Band {
  Matrix min{}, mean{}, max{};
};

struct Statistics {
  CampaignVerdict verdict{};
  Rate violated{}, unstable{}, diverged{}, troubled{};
  double binding_share = 0;  ///< of all steps
  /// Over the runs that did not diverge; NaN if all did.
  report::Spread tracking{}, effort{}, violation{};
  std::vector<LimitStatistics> limits{};
  std::vector<std::string> unwatched{};  ///< limits on outputs and combinations: see `set_watched`
  /// The example of a failure; then a few each of the first to diverge, the most troubled, the
  /// worst violations and the highest costs.
  std::vector<std::size_t> worst_runs{};
  Band y{}, u{};
};

/// For a shard of this campaign from run 0 on, with at least one run. `progress` is that of the
/// verdict.
Statistics statistics_of(const Campaign& campaign, const Shard& all, std::size_t threads = 0,
                         const Progress& progress = {});

}  // namespace dfgm::design
