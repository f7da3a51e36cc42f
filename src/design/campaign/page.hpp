#pragma once

#include <string_view>

#include "design/campaign/statistics.hpp"
#include "report/page.hpp"

namespace dfgm::design {

/// The report of a campaign, for which its worst run is replayed on the CPU. `name` is the
/// controller's, and may be empty.
report::Page campaign_page(std::string_view name, const Campaign& campaign, const Shard& all,
                           const Statistics& statistics);

/// The report of one run, as `dfgm simulate` would write it.
report::Page replay_page(std::string_view name, const Campaign& campaign, std::size_t run,
                         const sim::Trace& trace, const sim::Judgement& judgement);

}  // namespace dfgm::design
