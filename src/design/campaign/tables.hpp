// A campaign's results as tables, arrays, JSON and pages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "design/campaign/statistics.hpp"
#include "io/output.hpp"
#include "report/page.hpp"

namespace dfgm::design {

/// An entry a run in each.
std::vector<io::OutputArray> run_arrays(const Shard& all, const Statistics& statistics);
/// A row a step in each.
std::vector<io::OutputArray> envelope_arrays(const Shard& all, const Statistics& statistics);

/// One object on one line: see docs/campaign.md.
std::string to_json(const Campaign& campaign, const Shard& all, const Statistics& statistics,
                    bool with_envelopes);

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
