#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

#include "device/forks.hpp"

namespace dfgm::solver {

/// The cores that this thread may run on, within its container's quota.
std::size_t usable_cores();

/// Threads that sleep between batches, as starting 15 takes a millisecond. Each has the affinity
/// and priority of the thread that first needed it. The child of a fork starts its own.
class ThreadPool {
 public:
  /// `stop` is set once a call has thrown, and the others should then return.
  using Work = std::function<void(std::size_t thread, const std::atomic<bool>& stop)>;

  ThreadPool();
  ThreadPool(ThreadPool&& other) noexcept;
  ~ThreadPool();

  /// Calls `work` on the caller's thread as number 0, and on those of the others that wake before
  /// that call returns. So any one call must be able to do all the work. Once all have ended, it
  /// passes on the first exception.
  void run(std::size_t threads, const Work& work);
  /// Deals the indices below `count` out to so many threads.
  template <class Each>
  void for_each(std::size_t count, std::size_t threads, const Each& each) {
    std::atomic<std::size_t> next = 0;
    run(threads, [&](std::size_t thread, const std::atomic<bool>& stop) {
      for (std::size_t i = next++; i < count && !stop; i = next++) each(i, thread);
    });
  }

 private:
  class Sleepers;

  ProcessLocal<Sleepers> sleepers_;
};

}  // namespace dfgm::solver
