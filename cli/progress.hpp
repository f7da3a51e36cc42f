#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <string>

namespace dfgm::cli {

/// A line on standard error that follows a long piece of work, and is wiped when this object ends.
/// Nothing shows for short work, or unless standard error is a terminal. A thread draws it, so the
/// clock moves even during one long step and the timed loop makes no system call.
class ProgressLine {
 public:
  /// `steps` = 0: the work cannot be counted.
  explicit ProgressLine(std::string activity, std::size_t steps = 0);

  void advance() noexcept { done_.fetch_add(1, std::memory_order_relaxed); }
  void advance_to(std::size_t done) noexcept { done_.store(done, std::memory_order_relaxed); }
  /// `share` is from 0 to 1.
  void advance_to_share(double share) noexcept {
    advance_to(static_cast<std::size_t>(share * static_cast<double>(steps_)));
  }

 private:
  std::size_t steps_;
  std::atomic<std::size_t> done_ = 0;
  std::future<void> painter_;
  std::promise<void> life_;  // last, so that its end stops the painter before that is waited for
};

}  // namespace dfgm::cli
