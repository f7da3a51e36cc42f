// The verdict on a campaign. It needs only the draws and the runs' summaries, so it is the same
// whatever device, shards or checkpoints those came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "design/campaign/campaign.hpp"
#include "sim/verdict.hpp"

namespace dfgm::design {

struct CampaignVerdict {
  sim::Assessment assessment{};
  std::size_t example = 0;  ///< a run that has this verdict
  /// Whether the loop without limits has no growing mode, neither as designed nor in any run.
  bool stable = true;
  /// An entry a run: 1 if its loop has a growing mode. All are 0 if limits hold those loops.
  std::vector<std::uint8_t> unstable{};
};

/// For the runs from 0 on. The poles of every run are checked. Each run whose summary leaves room
/// for a worse verdict is then repeated on the CPU, and judged as a simulation is.
CampaignVerdict assess_campaign(const Campaign& campaign, std::span<const RunSummary> runs,
                                std::size_t threads = 0, const Progress& progress = {});

/// One run alone, as `dfgm simulate` would judge it.
report::Run judged_replay(const Campaign& campaign, std::size_t run,
                          const sim::Recording& recording = {});

}  // namespace dfgm::design
