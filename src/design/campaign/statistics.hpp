// What a campaign's runs say, in the signals' own units: as figures, arrays and pages.
#pragma once

#include "design/campaign/campaign.hpp"
#include "io/output.hpp"
#include "report/json.hpp"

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

/// The count of runs with some property, their rate, and Wilson's 95 % interval for that.
report::Json rate_of(std::size_t count, std::size_t runs);

/// A row a step and a column a signal, over the runs that got that far; NaN if none did.
struct Band {
  Matrix min{}, mean{}, max{};
};

struct Statistics {
  CampaignVerdict verdict{};
  report::Json figures{};  ///< the JSON of docs/campaign.md, but for the envelopes
  Band y{}, u{};
};

/// For a shard of this campaign from run 0 on, with at least one run. `progress` is that of the
/// verdict.
Statistics statistics_of(const Campaign& campaign, const Shard& all, std::size_t threads = 0,
                         const Progress& progress = {});

/// An entry a run in each.
std::vector<io::OutputArray> run_arrays(const Shard& all, const Statistics& statistics);
/// A row a step in each.
std::vector<io::OutputArray> envelope_arrays(const Shard& all, const Statistics& statistics);

/// How the runs were drawn. `runs` says which they are.
report::Content campaign_field(const Campaign& campaign, std::string_view runs);
report::Content runs_table(const Shard& all, const std::vector<std::size_t>& numbers);
report::Content campaign_summary(const Campaign& campaign, const Shard& all,
                                 const Statistics& statistics);

/// The summary and its charts, for which the worst run is replayed on the CPU.
report::Page campaign_page(std::string_view name, const Campaign& campaign, const Shard& all,
                           const Statistics& statistics);
/// The report of one run, as `dfgm simulate` would write it.
report::Page replay_page(const Campaign& campaign, std::size_t number, const report::Run& run);

}  // namespace dfgm::design
