#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "solver/batch/scheduler.hpp"
#include "solver/batch/worker.hpp"

namespace dfgm::solver {

/// Takes a job through devices. Every thread does whatever is next for any slot of any worker, so
/// the host fills and reads some pieces while the devices work on others.
class Pipeline {
 public:
  /// Each worker needs a thread, or a wait for one device can leave another idle.
  Pipeline(Job& job, std::span<const Worker> workers, Scheduler& scheduler, std::size_t threads);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// Waits for the pieces that a cancelled job has left on a device.
  ~Pipeline();

  /// Returns when the job is done or `stop` is set.
  void work(std::size_t thread, Engine* engine, const std::atomic<bool>& stop);

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  enum class Stage { free, filling, running, awaited, reading };
  struct Piece {
    Slot* slot = nullptr;
    std::size_t worker = 0;
    std::size_t turn = 0;  // of the slot among the worker's
    Stage stage = Stage::free;
    Range problems{};
    std::size_t chunk = 1;       // the problems that a thread takes at a time
    Range unclaimed{};           // of the filling or reading
    std::size_t unfinished = 0;  // likewise
    Clock::time_point started{};
  };

  // Each is called with the lock held, and those that take it let go of it while they work.
  void open_pieces() noexcept;
  Piece* next_to_await() noexcept;
  Piece* next_with_chunk(Stage stage) noexcept;
  void await(Piece& piece, Lock& lock);
  void fill_chunk(Piece& piece, Engine* engine, Lock& lock);
  std::size_t read_chunk(Piece& piece, Engine* engine, Lock& lock);
  static Range claim_chunk(Piece& piece) noexcept;
  void enter(Piece& piece, Stage stage) noexcept;

  Job& job_;
  std::span<const Worker> workers_;
  Scheduler& scheduler_;
  std::size_t threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Piece> pieces_;
  std::vector<Clock::time_point> last_end_;  // of a piece, for each worker
  std::size_t done_ = 0;
};

}  // namespace dfgm::solver
