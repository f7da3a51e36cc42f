// Batches with a fixed budget, from arrays on a device to arrays on that device. One kernel does in
// float64 what the host does before the iterations, gpu::BatchKernel iterates, and another verifies
// the iterates and bounds their errors.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/arrays/layout.hpp"
#include "device/batch/batch.hpp"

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

/// How the two kernels are built. Only a plan's size decides, so that no result depends on a
/// batch's.
struct ArrayKernels {
  std::size_t group_samples;  ///< `lanes` of kernels/arrays/team.cl
  Program program;
};
ArrayKernels choose_array_kernels(const Device& device, int architecture, const qp::Plan& plan);
/// The same teams and the same work on a sample, with the entry points of kernels/loops/.
ArrayKernels choose_loop_kernels(const Device& device, int architecture, const qp::Plan& plan);

/// A plan on a device. Any number of workers may use it at once.
struct ArraySolver {
  /// `given` must have a fixed budget, and `allowed` is the tolerance of the check. `iteration` has
  /// their precision, and is null if no sample can need it. Throws `Error`.
  ArraySolver(Runtime& device, const qp::Plan& plan, const Settings& given, double allowed,
              std::unique_ptr<BatchKernel> iteration, ArrayKernels others);

  /// The most samples that a worker can have in so much memory, and at least 1.
  [[nodiscard]] std::size_t capacity_within(std::size_t bytes) const noexcept;

  Runtime& runtime;
  Settings settings;
  double tolerance;
  std::size_t n, m;
  std::size_t scratch_numbers;  ///< of a sample
  bool iterates;
  std::unique_ptr<BatchKernel> kernel;
  ArrayKernels team_kernels;
  std::size_t table_bytes = 0;
  std::unique_ptr<Buffer> tables;
};

/// The device's batch kernel for such a solver. Throws `Error`, also if the device lacks float64.
std::unique_ptr<BatchKernel> kernel_for(Runtime& runtime, const qp::Plan& plan,
                                        const Settings& settings);

/// With the device's batch kernel, and after a known-answer check. Throws `Error`.
std::unique_ptr<ArraySolver> make_array_solver(Runtime& runtime, const qp::Plan& plan,
                                               const Settings& settings, double tolerance);

/// A stream, with the memory and the entry points for up to `capacity` samples of some solvers that
/// differ only in their plans. It serves one thread at a time, and must not outlive them.
class Teams {
 public:
  /// Throws `Error`.
  Teams(std::span<const ArraySolver> solvers, std::size_t capacity,
        std::initializer_list<const char*> entries);

  /// With the TEAM_PARAMETERS of kernels/arrays/team.cl, and then `more`. Returns the groups, of
  /// which there are by default enough for `count` samples.
  std::size_t launch(const std::string& entry, const ArraySolver& solver, std::size_t count,
                     const std::vector<Argument>& more, std::size_t groups = 0);
  /// Waits for the stream. Throws `Error` if it has failed, or if its results were not `complete`.
  void finish(const std::function<bool()>& complete = [] { return true; });

  Stream stream;
  Mirror tally;
  BatchArrays batch{};

 private:
  const Device& device_;
  std::map<std::string, std::unique_ptr<Function>> functions_;
  std::size_t lanes_, workers_;
  const Buffer* scratch_;
};

/// Takes batches through the kernels, in pieces of up to `capacity` samples.
class ArrayWorker : public Teams {
 public:
  ArrayWorker(const ArraySolver& solver, std::size_t capacity);

  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

  /// Solves rows 0 to `count` − 1, with `count` under 2³¹, after the commands that are in the
  /// stream. It returns when the results are complete. If it throws `Error`, none of them means
  /// anything.
  void solve(const ArrayInputs& inputs, const ArrayOutputs& outputs, std::size_t count);

 private:
  arrays::Tally run(const std::string& entry, std::size_t count, std::vector<Argument> arguments,
                    std::initializer_list<Array> rows);

  const ArraySolver& solver_;
  std::size_t capacity_;
  const Buffer* list_;
};

}  // namespace dfgm::gpu
