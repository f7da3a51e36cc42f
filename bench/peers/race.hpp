// Times all entries on one sequence, in interleaved passes.
#pragma once

#include "contender.hpp"
#include "reference.hpp"

namespace dfgm::peers {

struct Rules {
  double error = 1e-6;      ///< the common error that a setting must meet on every sample
  int rounds = 6;           ///< in each, the entries take turns of a few passes
  double pass_seconds = 1;  ///< an entry's first pass stops after this long, and fixes its samples
};

struct Record {
  Entry entry{};
  Vector times_us{};  ///< each sample's least time over the passes; may end before the sequence
  double error = 0;   ///< the worst over the samples that did not fail
  std::size_t failed = 0;
  int passes = 0;
  double seconds = 0;  ///< spent in all passes, without set-up

  [[nodiscard]] bool meets(const Rules& rules) const { return failed == 0 && error <= rules.error; }
};

double mean_of(std::span<const double> times);
double worst_of(std::span<const double> times);

/// How many settings of the same solver beat this one, by the mean or else by the worst.
std::ptrdiff_t rank(const Record& record, std::span<const Record> all, const Rules& rules);

/// Each pass sets an entry up anew, so its first sample is cold. Each solver's fastest settings
/// take part in every round, unless they are slow; the others drop out early.
std::vector<Record> race(const Entries& entries, const Reference& reference, const Rules& rules);

}  // namespace dfgm::peers
