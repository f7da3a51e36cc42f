// Batches with a fixed budget, from arrays on a device to arrays on that device. One kernel does in
// float64 what the host does before the iterations, gpu::BatchKernel iterates, and another verifies
// the iterates and bounds their errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/arrays/layout.hpp"
#include "device/batch/batch.hpp"
#include "device/runtime.hpp"
#include "dfgm/settings.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

/// A sample in each row. The caller sees to it that the buffer is large enough.
struct Array {
  const Buffer* buffer = nullptr;  ///< null: there is none
  std::size_t stride = 0;  ///< entries from one row to the next, under 2³¹; 0: one row for all
  Precision precision = Precision::f64;
};

/// Either q, l and u, or θ.
struct ArrayInputs {
  Array q{}, l{}, u{}, theta{};
  Array start{};  ///< multipliers y, which may be those of the output
};

/// The fields of `Result`. All but the status may be left out.
struct ArrayOutputs {
  const Buffer* status = nullptr;      ///< an int32 a sample
  const Buffer* iterations = nullptr;  ///< likewise
  Array x{}, y{}, objective{}, residuals{}, violation{}, error_bound{};
};

/// MOST_THREADS of kernels/arrays/team.cl.
inline constexpr std::size_t most_team_threads = 256;

/// How the two kernels are built. Only a plan's size decides, so that no result depends on a
/// batch's.
struct ArrayKernels {
  std::size_t group_samples;  ///< `lanes` of kernels/arrays/team.cl
  Program program;
};
ArrayKernels choose_array_kernels(const Device& device, int architecture, const qp::Plan& plan);
/// The same teams and the same work on a sample, with the entry points of these files.
ArrayKernels team_kernels(const Device& device, int architecture, const qp::Plan& plan,
                          const std::vector<std::string>& files);

/// A plan on a device. Any number of workers may use it at once.
class ArraySolver {
 public:
  /// `settings` must have a fixed budget; `tolerance` is that of the check. `kernel` iterates in
  /// their precision, and is null if no sample can need that. Throws `Error`.
  ArraySolver(Runtime& runtime, const qp::Plan& plan, const Settings& settings, double tolerance,
              std::unique_ptr<BatchKernel> kernel, ArrayKernels own_kernels);

  /// The most samples that a worker can have in so much memory, and at least 1.
  [[nodiscard]] std::size_t capacity_within(std::size_t bytes) const noexcept;

 private:
  friend class ArrayWorker;

  Runtime& runtime_;
  Settings settings_;
  double tolerance_;
  std::size_t n_, m_, scratch_numbers_;
  bool iterates_;
  std::unique_ptr<BatchKernel> kernel_;
  ArrayKernels own_kernels_;
  std::unique_ptr<Buffer> plan_;
};

/// With the device's batch kernel, and after a known-answer check. Throws `Error`.
std::unique_ptr<ArraySolver> make_array_solver(Runtime& runtime, const qp::Plan& plan,
                                               const Settings& settings, double tolerance);

/// A queue and the scratch memory for pieces of up to `capacity` samples. It serves one thread at a
/// time, and must not outlive its solver.
class ArrayWorker {
 public:
  /// Throws `Error`.
  ArrayWorker(const ArraySolver& solver, std::size_t capacity);

  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] Queue& queue() const noexcept { return *queue_; }

  /// Solves rows 0 to `count` − 1, with `count` under 2³¹, after the commands that are in the
  /// queue. It returns when the results are complete. If it throws `Error`, none of them means
  /// anything.
  void solve(const ArrayInputs& inputs, const ArrayOutputs& outputs, std::size_t count);

 private:
  /// The samples that go through the kernels together.
  struct Round {
    std::size_t first, count;
    std::size_t slots = 0;  ///< of the iteration; a sample keeps its own through all rounds
    bool listed =
        false;  ///< they are not the rows from `first` on, but those that the last round listed
    double aim = 0;  ///< the share of the tolerance at which the iteration stops; 0: it does not
  };

  /// These two return how many samples took a slot, and how many another round.
  std::size_t prepare(const ArrayInputs& inputs, const Round& round);
  std::size_t verify(const ArrayOutputs& outputs, const Round& round);
  void iterate(const Round& round) noexcept;
  [[nodiscard]] std::vector<Argument> common_arguments(const Round& round) const;
  arrays::Tally run(const Function& function, const std::vector<Argument>& arguments,
                    const Round& round, std::int32_t arrays::Tally::*groups_done);

  const ArraySolver& solver_;
  std::size_t capacity_;
  std::unique_ptr<Function> prepare_, verify_;
  std::size_t lanes_, workers_;  // see kernels/arrays/team.cl
  std::unique_ptr<Buffer> scratch_, list_, tally_, host_tally_;
  std::unique_ptr<Buffer> x0_, lo_, hi_, floor_, lambda_, iterations_, kernel_scratch_;
  std::unique_ptr<Queue> queue_;  // last, so that it ends first
};

}  // namespace dfgm::gpu
