#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "dfgm/batch.hpp"
#include "qp/plan.hpp"
#include "solver/batch/scheduler.hpp"
#include "solver/batch/worker.hpp"

namespace dfgm::solver {

/// The devices of a batch, set up for one plan.
struct Devices {
  Backend backend = Backend::opencl;  ///< of the first
  std::vector<BatchDevice> listed{};
  bool named = true;
  /// One for each device, or none if the plan has nothing to iterate on.
  std::vector<Worker> workers{};
  std::size_t room = 0;  ///< the size of piece that was asked for
  std::vector<Throughput> throughputs{};

  [[nodiscard]] bool need_engines() const noexcept {
    return workers.empty() || std::ranges::any_of(workers, &Worker::needs_engine);
  }
};

/// Each device must belong to the settings' back end, unless that is `automatic`. `named`: the user
/// chose them. Throws `Error`.
Devices open_devices(const qp::Plan& plan, const Settings& settings,
                     const std::vector<BatchDevice>& listed, bool named, std::size_t piece);

/// The index of the device that `opencl` or `cuda` takes if none is named. Throws `Error`.
int default_device(Backend backend);

}  // namespace dfgm::solver
