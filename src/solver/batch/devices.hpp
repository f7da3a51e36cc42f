#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "device/runtime.hpp"
#include "qp/batch_backend.hpp"
#include "solver/batch/scheduler.hpp"
#include "solver/batch/thread_pool.hpp"

namespace dfgm::solver {

/// Holds one piece of a batch, which is filled, started, waited for and read. Threads fill and read
/// different chunks of it at once, each with its own engine.
class Slot {
 public:
  virtual ~Slot() = default;

  virtual void fill(Range chunk, Job& job, Engine* engine) noexcept = 0;
  virtual void start(const Job& job) noexcept = 0;
  /// False: the device failed, and `read` will give `device_error`.
  virtual bool wait() noexcept = 0;
  virtual void read(Range chunk, Job& job, Engine* engine) noexcept = 0;
  virtual void open(Range problems) noexcept { piece_ = problems; }

 protected:
  Range piece_;
};

/// A device that works on batches. Its slots are independent, so one's transfers overlap with
/// another's kernels.
struct Worker {
  std::shared_ptr<void> kernels{};  ///< which the slots share
  std::vector<std::unique_ptr<Slot>> slots{};
  std::size_t capacity = 0;  ///< the most problems in a piece
  std::size_t chunk = 0;     ///< the problems that are worth a thread's while to fill or read
  bool needs_engine = true;  ///< if not, the slots take null for theirs
};

/// The device only iterates, by `lead_in` in an exact solve. The host does the rest.
std::unique_ptr<Slot> make_iterating_slot(std::unique_ptr<qp::BatchBackend> backend,
                                          std::size_t capacity, const LeadIn& lead_in);

// These have room for pieces of `wanted` problems, or fewer where memory or speed calls for that.
// They throw `Error`.

/// With slots of that kind.
Worker make_iterating_worker(gpu::Runtime& runtime, const qp::Plan& plan, Precision precision,
                             std::size_t wanted, const LeadIn& lead_in);
/// The device does all of a fixed budget, the check in float64 included.
Worker make_solving_worker(gpu::Runtime& runtime, const qp::Plan& plan, const Settings& settings,
                           std::size_t wanted);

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

/// Takes a job through devices, which must have workers. Each worker needs a thread, or a wait for
/// one device can leave another idle.
void solve_on_devices(Job& job, Devices& devices, ThreadPool& pool, std::size_t threads,
                      const std::function<Engine&(std::size_t thread)>& engine_of);

}  // namespace dfgm::solver
