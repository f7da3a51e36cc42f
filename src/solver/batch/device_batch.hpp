#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "device/arrays/arrays.hpp"
#include "device/forks.hpp"
#include "dfgm/device_batch.hpp"
#include "qp/plan.hpp"

namespace dfgm::solver {

/// What stands behind `Solver::solve_batch_on_device`. It keeps its kernels and its scratch memory
/// from one batch to the next. Every call may throw `Error`.
class DeviceBatch {
 public:
  struct Input {
    DeviceInput q{}, l{}, u{};
    std::optional<DeviceInput> theta{};  ///< in their place
  };

  /// `settings` as the user gave them, with `automatic` still open.
  DeviceBatch(std::shared_ptr<const qp::Plan> plan, Settings settings);

  void solve(const Input& input, const DeviceBatchResult& result,
             const DeviceBatchOptions& options);

 private:
  std::shared_ptr<const qp::Plan> plan_;
  std::shared_ptr<gpu::Runtime> runtime_;
  ProcessLocal<gpu::ArraySolver> solver_;
  std::size_t largest_piece_;
  ProcessLocal<gpu::ArrayWorker> worker_;
};

}  // namespace dfgm::solver
