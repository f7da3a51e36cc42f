#include "solver/batch/scheduler.hpp"

#include <algorithm>
#include <cmath>

namespace dfgm::solver {
namespace {

/// A shorter piece is mostly the cost of its launch.
constexpr double least_seconds = 300e-6;

}  // namespace

// Each batch halves the weight of those before. A device that was too slow to get any work is thus
// measured again after a few.
Scheduler::Scheduler(std::size_t count, std::span<Throughput> throughputs)
    : left_{0, count}, throughputs_(throughputs), shares_(throughputs.size()) {
  for (Throughput& throughput : throughputs) {
    throughput = throughput.problems < 1
                     ? Throughput{}
                     : Throughput{throughput.problems / 2, throughput.seconds / 2};
  }
}

Range Scheduler::assign(std::size_t device, std::size_t limit) noexcept {
  const std::size_t size = std::min({wanted_by(device), limit, left_.size()});
  shares_[device].assigned += size;
  shares_[device].held += size;
  left_.first += size;
  return {left_.first - size, left_.first};
}

void Scheduler::note_done(std::size_t device, std::size_t problems, double seconds) noexcept {
  shares_[device].held -= problems;
  throughputs_[device].problems += static_cast<double>(problems);
  throughputs_[device].seconds += seconds;
}

void Scheduler::note_failure(std::size_t device, std::size_t problems) noexcept {
  shares_[device].held -= problems;
  shares_[device].failed = true;
}

double Scheduler::rate_of(std::size_t device) const noexcept {
  const Throughput& throughput = throughputs_[device];
  return shares_[device].failed ? 0 : throughput.problems / std::max(throughput.seconds, 1e-9);
}

// A device is due its rate's share of all that is not done, less what it holds. It takes a part of
// that, so that later pieces can make up for a wrong rate, and not much more than it was measured
// on.
std::size_t Scheduler::wanted_by(std::size_t device) const noexcept {
  const Share& share = shares_[device];
  const auto working = static_cast<std::size_t>(std::ranges::count(shares_, false, &Share::failed));
  if (share.failed && working > 0) return 0;
  if (working <= 1) return left_.size();
  const double rate = rate_of(device);
  if (rate == 0) return share.held > 0 ? 0 : std::min(probe, (left_.end + working - 1) / working);

  double total_rate = 0;
  bool is_fastest = true;
  auto open = static_cast<double>(left_.size());
  for (std::size_t other = 0; other < shares_.size(); ++other) {
    if (shares_[other].failed) continue;
    total_rate += rate_of(other) > 0 ? rate_of(other) : rate;
    is_fastest = is_fastest && rate >= rate_of(other);
    open += static_cast<double>(shares_[other].held);
  }
  const double due = std::max(0.0, open * rate / total_rate - static_cast<double>(share.held));
  const double least = std::max(1.0, rate * least_seconds);
  const double size =
      std::min(due, std::max(least, std::min(due / 4, 8 * throughputs_[device].problems)));
  return static_cast<std::size_t>(is_fastest ? std::ceil(size) : std::floor(size));
}

}  // namespace dfgm::solver
