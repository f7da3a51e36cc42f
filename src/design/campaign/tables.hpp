// A campaign's results as tables: for a terminal and the report, and for files.
#pragma once

#include <string>
#include <vector>

#include "design/campaign/statistics.hpp"
#include "io/output.hpp"
#include "report/html.hpp"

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

}  // namespace dfgm::design
