// Every thread does whatever is next for any slot of any worker, so the host fills and reads some
// pieces while the devices work on others.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "solver/batch/choice.hpp"
#include "solver/batch/devices.hpp"

namespace dfgm::solver {
namespace {

class Pipeline {
 public:
  // The workers take turns in the list, so each gets its first piece before any gets a second.
  Pipeline(Job& job, std::span<const Worker> workers, Scheduler& scheduler, std::size_t threads)
      : job_(job),
        workers_(workers),
        scheduler_(scheduler),
        threads_(threads),
        last_end_(workers.size()) {
    for (std::size_t worker = 0; worker < workers.size(); ++worker) {
      for (std::size_t turn = 0; turn < workers[worker].slots.size(); ++turn) {
        pieces_.push_back({workers[worker].slots[turn].get(), worker, turn});
      }
    }
    std::ranges::stable_sort(pieces_, {}, &Piece::turn);
  }

  // A job that was cancelled may have left pieces on a device.
  ~Pipeline() {
    for (const Piece& piece : pieces_) {
      if (piece.stage == Stage::running) piece.slot->wait();
    }
  }

  // Filling goes before reading, to keep the devices busy.
  void work(std::size_t thread, Engine* engine, const std::atomic<bool>& stop) {
    while (!stop) {
      Lock lock(mutex_);
      if (done_ == job_.count()) return;
      open_pieces();
      std::size_t done = 0;
      if (Piece* running = next_to_await()) {
        await(*running, lock);
      } else if (Piece* open = next_with_chunk()) {
        done = take_chunk(*open, engine, lock);
      } else {
        changed_.wait_for(lock, Job::report_period);
      }
      lock.unlock();
      job_.advance(thread, done);
    }
  }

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

  // These are called with the lock held, and those that take it let go of it while they work.
  void open_pieces() noexcept {
    for (Piece& piece : pieces_) {
      if (piece.stage != Stage::free) continue;
      const Worker& worker = workers_[piece.worker];
      piece.problems =
          scheduler_.assign(piece.worker, std::min(piece_size(job_.count()), worker.capacity));
      if (piece.problems.size() == 0) continue;
      piece.chunk = std::clamp<std::size_t>(piece.problems.size() / threads_, 1, worker.chunk);
      piece.slot->open(piece.problems);
      enter(piece, Stage::filling);
    }
  }

  // A wait costs a thread, so it is put off until the threads are about to run out of chunks. Only
  // one waits for each device, and for its oldest piece.
  Piece* next_to_await() noexcept {
    std::size_t unclaimed = 0;
    for (const Piece& piece : pieces_)
      unclaimed += (piece.unclaimed.size() + piece.chunk - 1) / piece.chunk;
    if (unclaimed > 2 * (threads_ - 1)) return nullptr;
    Piece* oldest = nullptr;
    for (Piece& piece : pieces_) {
      if (piece.stage != Stage::running) continue;
      const bool has_waiter = std::ranges::any_of(pieces_, [&](const Piece& other) {
        return other.worker == piece.worker && other.stage == Stage::awaited;
      });
      if (!has_waiter && (oldest == nullptr || piece.started < oldest->started)) oldest = &piece;
    }
    return oldest;
  }

  Piece* next_with_chunk() noexcept {
    Piece& next = *std::ranges::min_element(pieces_, {}, [](const Piece& piece) {
      return std::tuple(piece.unclaimed.size() == 0, piece.stage, piece.problems.first);
    });
    return next.unclaimed.size() > 0 ? &next : nullptr;
  }

  // A piece's time on the device runs from its start, or from the end of the one before.
  void await(Piece& piece, Lock& lock) {
    piece.stage = Stage::awaited;
    lock.unlock();
    const bool device_ok = piece.slot->wait();
    const Clock::time_point end = Clock::now();
    lock.lock();
    const std::chrono::duration<double> time =
        end - std::max(piece.started, last_end_[piece.worker]);
    last_end_[piece.worker] = end;
    device_ok ? scheduler_.note_done(piece.worker, piece.problems.size(), time.count())
              : scheduler_.note_failure(piece.worker, piece.problems.size());
    enter(piece, Stage::reading);
  }

  // Fills or reads it, and returns the problems that are then done.
  std::size_t take_chunk(Piece& piece, Engine* engine, Lock& lock) {
    const bool reads = piece.stage == Stage::reading;
    const Range chunk{piece.unclaimed.first,
                      std::min(piece.unclaimed.first + piece.chunk, piece.unclaimed.end)};
    piece.unclaimed.first = chunk.end;
    lock.unlock();
    reads ? piece.slot->read(chunk, job_, engine) : piece.slot->fill(chunk, job_, engine);
    lock.lock();
    piece.unfinished -= chunk.size();
    if (reads) {
      if (piece.unfinished == 0) piece.stage = Stage::free;
      done_ += chunk.size();
      if (done_ == job_.count()) changed_.notify_all();
    } else if (piece.unfinished == 0) {
      piece.started = Clock::now();
      lock.unlock();
      piece.slot->start(job_);
      lock.lock();
      piece.stage = Stage::running;
      changed_.notify_one();
    }
    return reads ? chunk.size() : 0;
  }

  void enter(Piece& piece, Stage stage) noexcept {
    piece.stage = stage;
    piece.unclaimed = piece.problems;
    piece.unfinished = piece.problems.size();
    changed_.notify_all();
  }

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

}  // namespace

void solve_on_devices(Job& job, Devices& devices, ThreadPool& pool, std::size_t threads,
                      const std::function<Engine&(std::size_t thread)>& engine_of) {
  devices.throughputs.resize(devices.workers.size());
  Scheduler scheduler(job.count(), devices.throughputs);
  Pipeline pipeline(job, devices.workers, scheduler, threads);
  pool.run(threads, [&](std::size_t thread, const std::atomic<bool>& stop) {
    pipeline.work(thread, devices.need_engines() ? &engine_of(thread) : nullptr, stop);
  });
  for (std::size_t k = 0; k < devices.workers.size(); ++k) {
    job.result().shares.push_back({devices.listed[k].index, scheduler.assigned_to(k)});
  }
}

}  // namespace dfgm::solver
