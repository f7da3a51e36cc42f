#include "batch/peer.hpp"

#include <algorithm>
#include <atomic>

#include "qp/floating_point.hpp"

namespace dfgm::bench {
namespace {

PeerRun run_peer(const peers::Entry& entry, const Matrix& optima, std::size_t count) {
  constexpr std::size_t chunk = 32;
  solver::ThreadPool pool;
  const std::size_t threads = solver::usable_cores();
  Matrix x(count, optima.cols());
  std::atomic<std::size_t> next = 0;
  std::atomic<double> total_ms = 0;
  pool.run(threads, [&](std::size_t /*thread*/, const auto& /*stop*/) {
    const std::unique_ptr<peers::Contender> contender = entry.set_up();
    double ms = 0;
    for (std::size_t first = 0; (first = next.fetch_add(chunk)) < count;) {
      for (std::size_t k = first; k < std::min(first + chunk, count); ++k) {
        contender->stage(k);
        bool solved = false;
        ms += milliseconds_of([&] { solved = contender->solve(); });
        std::copy_n(contender->x(), x.cols(), x.row(k).begin());
        if (!solved) x(k, 0) = qp::not_a_number;
      }
    }
    total_ms += ms;
  });
  return {&entry, total_ms / static_cast<double>(threads), errors_of(x, optima)};
}

}  // namespace

// A part of the batch ranks the entries. The first few that hold up on all of it are timed.
std::optional<PeerRun> best_peer(const peers::Entries& entries, const Matrix& optima,
                                 double error) {
  std::vector<PeerRun> trials;
  for (const peers::Entry& entry : entries) {
    const PeerRun trial = run_peer(entry, optima, optima.rows() / 64);
    if (trial.errors.worst <= error) trials.push_back(trial);
  }
  std::ranges::sort(trials, {}, &PeerRun::ms);
  std::vector<PeerRun> finals;
  for (const PeerRun& trial : trials) {
    const PeerRun run = run_peer(*trial.entry, optima, optima.rows());
    if (run.errors.worst <= error) finals.push_back(run);
    if (finals.size() == 4) break;
  }
  if (finals.empty()) return {};
  return std::ranges::min(finals, {}, &PeerRun::ms);
}

}  // namespace dfgm::bench
