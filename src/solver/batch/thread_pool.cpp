#include "solver/batch/thread_pool.hpp"

#if defined(__linux__)
#include <sched.h>
#endif

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <fstream>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace dfgm::solver {
namespace {

// The file holds "QUOTA PERIOD", or "max PERIOD" without a limit.
std::size_t cores_of_quota() {
  std::ifstream file("/sys/fs/cgroup/cpu.max");
  std::size_t quota = 0;
  std::size_t period = 0;
  return file >> quota >> period && period > 0 ? (quota + period - 1) / period : SIZE_MAX;
}

std::size_t cores_of_affinity() {
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&cores));
  }
#endif
  return std::thread::hardware_concurrency();
}

}  // namespace

std::size_t usable_cores() {
  static const std::size_t quota = cores_of_quota();
  return std::max<std::size_t>(1, std::min(quota, cores_of_affinity()));
}

class ThreadPool::Sleepers {
 public:
  using Task = std::function<void(std::size_t thread)>;

  Sleepers() = default;
  Sleepers(const Sleepers&) = delete;
  Sleepers& operator=(const Sleepers&) = delete;
  ~Sleepers() {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
    }
    called_.notify_all();
  }

  void run(std::size_t threads, const Task& work) {
    start_up_to(threads);
    std::unique_lock lock(mutex_);
    work_ = &work;
    wanted_ = threads;
    ++round_;
    lock.unlock();
    called_.notify_all();
    work(0);
    lock.lock();
    wanted_ = 0;
    idle_.wait(lock, [this] { return working_ == 0; });
  }

 private:
  void start_up_to(std::size_t threads) {
    try {
      for (std::size_t next = threads_.size() + 1; next < threads; ++next) {
        threads_.emplace_back([this, next] { serve(next); });
      }
    } catch (const std::system_error&) {
      return;  // the system grants no more, so the others do the work
    }
  }

  void serve(std::size_t thread) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t served = 0;;) {
      called_.wait(lock, [&] { return ending_ || (round_ != served && thread < wanted_); });
      if (ending_) return;
      served = round_;
      ++working_;
      lock.unlock();
      (*work_)(thread);
      lock.lock();
      if (--working_ == 0) idle_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable called_, idle_;
  const Task* work_ = nullptr;
  std::uint64_t round_ = 0;
  std::size_t wanted_ = 0;  // threads with a lower number may still join this round
  std::size_t working_ = 0;
  bool ending_ = false;
  std::vector<std::jthread> threads_;  // last, so that they are joined first
};

ThreadPool::ThreadPool() = default;
ThreadPool::ThreadPool(ThreadPool&& other) noexcept = default;
ThreadPool::~ThreadPool() = default;

void ThreadPool::run(std::size_t threads, const Work& work) {
  std::atomic<bool> stop = false;
  if (threads == 1) return work(0, stop);
  if (!sleepers_) sleepers_ = ProcessLocal(std::make_unique<Sleepers>());
  std::exception_ptr failure;
  sleepers_->run(threads, [&](std::size_t thread) {
    try {
      work(thread, stop);
    } catch (...) {
      if (!stop.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace dfgm::solver
