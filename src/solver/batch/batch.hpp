#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "device/forks.hpp"
#include "solver/batch/devices.hpp"

namespace dfgm::solver {

/// What stands behind `Solver::solve_batch`. It sets up what a batch needs when it first does, and
/// keeps it for the next.
class Batch {
 public:
  /// `settings` as the user gave them, with `automatic` still open.
  Batch(std::shared_ptr<const qp::Plan> plan, const Settings& settings);
  /// With devices of the caller's, such as ones that fail on purpose.
  Batch(std::shared_ptr<const qp::Plan> plan, const Settings& settings, Devices devices);

  /// What `solve` would first set up for such a batch, for a caller that times the two apart.
  /// Null if the batch stays on the host.
  Devices* set_up(std::size_t count, const BatchOptions& options);
  BatchResult solve(const BatchInput& input, const BatchOptions& options, BatchResult&& reuse = {});

 private:
  Devices* devices_for(std::size_t count, const std::vector<BatchDevice>& listed);
  Devices& ready_devices(std::size_t count, const std::vector<BatchDevice>& listed, bool named);
  Devices* automatic_devices(std::size_t count);
  void solve_on_host(Job& job, std::size_t threads);
  /// Made by its own thread, and so in the memory nearest to that.
  Engine& engine(std::size_t thread);

  std::shared_ptr<const qp::Plan> plan_;
  Settings settings_;
  Settings host_settings_;
  qp::BackendMaker make_host_backend_;
  std::vector<std::unique_ptr<Engine>> engines_;
  ProcessLocal<Devices> devices_;
  bool devices_are_given_ = false;
  std::optional<std::vector<BatchDevice>> gpus_;  // that `automatic` may yet take, best first
  ThreadPool pool_;
};

}  // namespace dfgm::solver
