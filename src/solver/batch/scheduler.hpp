#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "solver/batch/job.hpp"

namespace dfgm::solver {

/// What a device has lately done, in this batch and those before.
struct Throughput {
  double problems = 0;
  double seconds = 0;
};

/// Cuts a batch into pieces, so that devices of any speeds end at about the same time.
class Scheduler {
 public:
  /// The size of a device's first piece, which measures it.
  static constexpr std::size_t probe = 32;

  /// `throughputs` has one for each device, and is kept up to date.
  Scheduler(std::size_t count, std::span<Throughput> throughputs);

  /// A device's next piece, of at most `limit` problems. Empty if it should take none for now; some
  /// device always takes one while all are idle and problems are left.
  Range assign(std::size_t device, std::size_t limit) noexcept;
  void note_done(std::size_t device, std::size_t problems, double seconds) noexcept;
  /// The device gets no more, unless all have failed.
  void note_failure(std::size_t device, std::size_t problems) noexcept;

  [[nodiscard]] std::size_t assigned_to(std::size_t device) const noexcept {
    return shares_[device].assigned;
  }

 private:
  struct Share {
    std::size_t assigned = 0;
    std::size_t held = 0;  // assigned and not yet done
    bool failed = false;
  };

  [[nodiscard]] std::size_t wanted_by(std::size_t device) const noexcept;
  /// Problems a second; 0 if unknown or failed.
  [[nodiscard]] double rate_of(std::size_t device) const noexcept;

  Range left_;
  std::span<Throughput> throughputs_;
  std::vector<Share> shares_;
};

}  // namespace dfgm::solver
