#include "solver/batch/pipeline.hpp"

#include <algorithm>

#include "solver/batch/choice.hpp"

namespace dfgm::solver {

// The workers take turns in the list, so each gets its first piece before any gets a second.
Pipeline::Pipeline(Job& job, std::span<const Worker> workers, Scheduler& scheduler,
                   std::size_t threads)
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

Pipeline::~Pipeline() {
  for (const Piece& piece : pieces_) {
    if (piece.stage == Stage::running) piece.slot->wait();
  }
}

// Filling goes before reading, to keep the devices busy.
void Pipeline::work(std::size_t thread, Engine* engine, const std::atomic<bool>& stop) {
  while (!stop) {
    Lock lock(mutex_);
    if (done_ == job_.count()) return;
    open_pieces();
    std::size_t done = 0;
    if (Piece* running = next_to_await()) {
      await(*running, lock);
    } else if (Piece* filling = next_with_chunk(Stage::filling)) {
      fill_chunk(*filling, engine, lock);
    } else if (Piece* reading = next_with_chunk(Stage::reading)) {
      done = read_chunk(*reading, engine, lock);
    } else {
      changed_.wait_for(lock, Job::report_period);
    }
    lock.unlock();
    job_.advance(thread, done);
  }
}

void Pipeline::open_pieces() noexcept {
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
Pipeline::Piece* Pipeline::next_to_await() noexcept {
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

Pipeline::Piece* Pipeline::next_with_chunk(Stage stage) noexcept {
  Piece* oldest = nullptr;
  for (Piece& piece : pieces_) {
    if (piece.stage != stage || piece.unclaimed.size() == 0) continue;
    if (oldest == nullptr || piece.problems.first < oldest->problems.first) oldest = &piece;
  }
  return oldest;
}

// A piece's time on the device runs from its start, or from the end of the one before.
void Pipeline::await(Piece& piece, Lock& lock) {
  piece.stage = Stage::awaited;
  lock.unlock();
  const bool device_ok = piece.slot->wait();
  const Clock::time_point end = Clock::now();
  lock.lock();
  const std::chrono::duration<double> time = end - std::max(piece.started, last_end_[piece.worker]);
  last_end_[piece.worker] = end;
  if (device_ok) {
    scheduler_.note_done(piece.worker, piece.problems.size(), time.count());
  } else {
    scheduler_.note_failure(piece.worker, piece.problems.size());
  }
  enter(piece, Stage::reading);
}

void Pipeline::fill_chunk(Piece& piece, Engine* engine, Lock& lock) {
  const Range chunk = claim_chunk(piece);
  lock.unlock();
  piece.slot->fill(chunk, job_, engine);
  lock.lock();
  piece.unfinished -= chunk.size();
  if (piece.unfinished > 0) return;
  piece.started = Clock::now();
  lock.unlock();
  piece.slot->start(job_);
  lock.lock();
  piece.stage = Stage::running;
  changed_.notify_one();
}

std::size_t Pipeline::read_chunk(Piece& piece, Engine* engine, Lock& lock) {
  const Range chunk = claim_chunk(piece);
  lock.unlock();
  piece.slot->read(chunk, job_, engine);
  lock.lock();
  piece.unfinished -= chunk.size();
  if (piece.unfinished == 0) piece.stage = Stage::free;
  done_ += chunk.size();
  if (done_ == job_.count()) changed_.notify_all();
  return chunk.size();
}

Range Pipeline::claim_chunk(Piece& piece) noexcept {
  const std::size_t first = piece.unclaimed.first;
  piece.unclaimed.first = std::min(first + piece.chunk, piece.unclaimed.end);
  return {first, piece.unclaimed.first};
}

void Pipeline::enter(Piece& piece, Stage stage) noexcept {
  piece.stage = stage;
  piece.unclaimed = piece.problems;
  piece.unfinished = piece.problems.size();
  changed_.notify_all();
}

}  // namespace dfgm::solver
