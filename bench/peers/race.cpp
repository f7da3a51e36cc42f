#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

namespace dfgm::peers {
namespace {

using Clock = std::chrono::steady_clock;

// A turn is a few passes in a row. With one, an entry would find the caches and the branch
// predictor trained or not, according to which solver came before it.
constexpr int turn_passes = 4;
constexpr double turn_seconds = 0.1;

constexpr std::ptrdiff_t finalists = 3;  // of each solver, by the mean and again by the worst
constexpr double finalist_seconds = 1;
constexpr int least_leader_passes = 3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void run_pass(Record& record, const Reference& reference, const Rules& rules) {
  const auto contender = record.entry.set_up();
  const auto samples_start = Clock::now();
  const bool first = record.passes == 0;
  if (first) record.times_us.assign(reference.x.rows(), HUGE_VAL);
  std::size_t failed = 0;
  for (std::size_t k = 0; k < record.times_us.size(); ++k) {
    contender->stage(k);
    const auto start = Clock::now();
    const bool solved = contender->solve();
    const double time_us = 1e6 * seconds_since(start);
    record.times_us[k] = std::min(record.times_us[k], time_us);
    if (solved) {
      record.error = std::max(record.error, reference.error(k, contender->x()));
    } else {
      ++failed;
    }
    if (first && seconds_since(samples_start) > rules.pass_seconds) record.times_us.resize(k + 1);
  }
  record.failed = std::max(record.failed, failed);
  record.seconds += seconds_since(samples_start);
  ++record.passes;
}

void run_turn(Record& record, const Reference& reference, const Rules& rules) {
  const double end = record.seconds + turn_seconds;
  for (int pass = 0; pass < turn_passes && record.seconds < end; ++pass) {
    run_pass(record, reference, rules);
  }
}

/// How many settings of the same solver meet the error on as many samples, and are faster.
std::ptrdiff_t rank_by(double (*measure)(std::span<const double>), const Record& record,
                       std::span<const Record> all, const Rules& rules) {
  const std::size_t count = record.times_us.size();
  return std::ranges::count_if(all, [&](const Record& other) {
    return other.entry.solver == record.entry.solver && other.meets(rules) &&
           other.times_us.size() >= count &&
           measure(std::span(other.times_us).first(count)) < measure(record.times_us);
  });
}

bool deserves_turn(const Record& record, std::span<const Record> all, const Rules& rules) {
  if (record.seconds < turn_seconds / 2) return true;
  if (!record.meets(rules)) return false;
  const std::ptrdiff_t place = rank(record, all, rules);
  return (place < finalists && record.seconds < finalist_seconds) ||
         (place == 0 && record.passes < least_leader_passes);
}

}  // namespace

double mean_of(std::span<const double> times) {
  return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

double worst_of(std::span<const double> times) { return std::ranges::max(times); }

std::ptrdiff_t rank(const Record& record, std::span<const Record> all, const Rules& rules) {
  return std::min(rank_by(mean_of, record, all, rules), rank_by(worst_of, record, all, rules));
}

std::vector<Record> race(const Entries& entries, const Reference& reference, const Rules& rules) {
  std::vector<Record> records;
  records.reserve(entries.size());
  for (const Entry& entry : entries) records.push_back({.entry = entry});
  for (int round = 0; round < rules.rounds; ++round) {
    for (Record& record : records) {
      if (deserves_turn(record, records, rules)) run_turn(record, reference, rules);
    }
  }
  return records;
}

}  // namespace dfgm::peers
