#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "design/tune/tune.hpp"
#include "mpc/reweigher.hpp"

namespace dfgm::design {

using Runs = std::vector<RunSummary>;
enum class RunSet { seen, unseen };

/// Runs controllers that differ only in their weights through the same closed loops.
class Evaluator {
 public:
  /// The options must outlive this.
  Evaluator(const Specification& spec, const TuneOptions& options);

  /// On its part of the threads, if several calls share them.
  [[nodiscard]] Runs run(const Design& design, RunSet set, const Progress& progress = {},
                         std::size_t sharers = 1) const;
  /// The first unseen run.
  [[nodiscard]] report::Run first_run(const Design& design) const;

  /// While no limit binds, and with no drawn mismatch. The runs are too short to show slow growth.
  [[nodiscard]] bool is_stable(const Design& design) const;

  /// The seen runs of `count` candidates, side by side. Empty for one that cannot be set up.
  std::vector<Runs> seen_by_each(std::size_t count,
                                 const std::function<Design(std::size_t)>& candidate,
                                 const Progress& progress);

  [[nodiscard]] std::size_t steps() const noexcept { return draws_.steps(); }

 private:
  const TuneOptions& options_;
  mpc::Reweigher reweigher_;
  Draws draws_;
  std::size_t threads_;
  solver::ThreadPool pool_;
};

}  // namespace dfgm::design
