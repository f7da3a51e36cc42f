// A campaign's results as tables, arrays, JSON and pages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "design/campaign/statistics.hpp"
#include "io/output.hpp"
#include "report/page.hpp"

namespace dfgm::design {

/// Such as "12.5 %".
std::string percent(double share);

/// Each has a header, and is plain ASCII but for the names from the file.
report::Table rates_table(const Statistics& statistics);
report::Table limits_table(const Statistics& statistics);  ///< only those that were violated
report::Table measures_table(const Statistics& statistics);
report::Table runs_table(const Shard& all, const std::vector<std::size_t>& numbers);
report::Table variation_table(const sim::Variation& variation);

/// An entry a run in each.
std::vector<io::OutputArray> run_arrays(const Shard& all, const Statistics& statistics);
/// A row a step in each.
std::vector<io::OutputArray> envelope_arrays(const Shard& all, const Statistics& statistics);

/// One object on one line: see docs/campaign.md.
std::string to_json(const Campaign& campaign, const Shard& all, const Statistics& statistics,
                    bool with_envelopes);

/// The report of a campaign, for which its worst run is replayed on the CPU. `name` is the
/// controller's, and may be empty.
report::Page campaign_page(std::string_view name, const Campaign& campaign, const Shard& all,
                           const Statistics& statistics);

/// The report of one run, as `dfgm simulate` would write it.
report::Page replay_page(std::string_view name, const Campaign& campaign, std::size_t run,
                         const sim::Trace& trace, const sim::Assessment& assessment);

}  // namespace dfgm::design
