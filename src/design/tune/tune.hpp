// Searches a controller's weights for the best score over drawn closed loops: docs/tune.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "design/choices.hpp"
#include "design/loops/loops.hpp"
#include "design/tune/score.hpp"
#include "design/tune/search.hpp"
#include "report/report.hpp"

namespace dfgm::design {

struct TuneOptions {
  Settings settings{};
  std::vector<std::string> search{};  ///< empty: every weight of the cost that is not 0
  double range = 4;                   ///< decades to either side of the given weights
  Priorities priorities{};
  std::string method = "frog-leaping";
  std::size_t evaluations = 300;
  std::size_t runs = 32;     ///< the same for every candidate
  std::size_t unseen = 256;  ///< the first runs of a campaign with this seed
  std::uint64_t seed = 0;
  std::size_t threads = 0;  ///< 0: every usable core
  Progress progress{};
};

/// Calls `visit(keyword, member, placeholder, help)`. The last two are for the option's flag.
void for_each_field(TuneOptions& options, const auto& visit) {
  visit("search", options.search, "LIST",
        "The weights to search, such as output:each,input,rate:2,soft (default: those of the cost "
        "that are not 0)");
  visit("range", options.range, "DECADES", "How far a weight may move either way");
  visit("effort", options.priorities.effort, "W", "How much effort matters");
  visit("violation", options.priorities.violation, "W", "How much limits matter");
  visit("method", options.method, names_of(search::methods(), "|"), "The search method");
  visit("evaluations", options.evaluations, "N", "Candidates to try");
  visit("runs", options.runs, "N", "Closed loops that score a candidate");
  visit("unseen", options.unseen, "N", "Other closed loops that measure the gain");
  visit("seed", options.seed, "SEED", "Seed of all that is drawn");
  visit("threads", options.threads, "N",
        "Threads for closed loops on the CPU, or 0 for one a core");
}

struct WeightChange {
  std::string label{};
  double before = 0;
  double after = 0;
  bool at_edge = false;  ///< within 2 % of an end of its range
};

/// "After" is the best candidate, whether or not its gain holds.
struct TuneReport {
  TuneOptions options{};
  Specification spec{};  ///< with the best candidate's weights only if its gain holds
  std::vector<WeightChange> weights{};
  Score before{}, after{};  ///< on the unseen runs
  Gain gain{};              ///< likewise
  Score seen_before{}, seen_after{};
  Vector history{};  ///< each candidate's score on the seen runs; ∞ if it failed or diverged
  bool runs_differ = true;  ///< false: every run is the same, so none is unseen
  bool stable = true;       ///< the result's loop, while no limit binds
  bool dropped_learned_start = false;
  /// The first unseen run.
  report::Run run_before{}, run_after{};
};

/// The same for any number of threads. Throws `Error` on a bad option or specification, or a
/// missing device; a candidate that cannot be set up only scores badly.
TuneReport tune(const Specification& spec, const TuneOptions& options);

/// One sentence on the gain, or on its absence.
std::string verdict(const TuneReport& report);
/// What the user should know besides.
std::vector<std::string> notes(const TuneReport& report);

/// One object on one line: see docs/tune.md.
std::string to_json(const TuneReport& report);

report::Page page_of(std::string_view title, const TuneReport& report);

}  // namespace dfgm::design
