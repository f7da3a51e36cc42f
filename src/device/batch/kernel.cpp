// Cuts a run into launches. kernels/batch/piece.cl is the kernels' side of this file.
#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <thread>

#include "device/batch/layout.hpp"

namespace dfgm::gpu {
namespace {

// Those of kernels/batch/tiled_phases.cl.
enum class Phase : std::int32_t { begin, project, update, project_step, residual, recover, decide };

// With a stopping test, the host looks this often whether any problem still runs.
constexpr int launches_between_looks = 256;
// The scratch holds no more, which keeps the kernels' indices small too.
constexpr std::size_t most_problems_in_launch = std::size_t{1} << 20U;

// Some problems of a run, and the iterations of their next launch.
struct Stretch {
  Queue& queue;
  const BatchArrays& arrays;
  const qp::Budget& budget;
  std::size_t first, end;
  int done = 0, until = 0;
  int launches = 0;  // since the last look
};

// Waits, but leaves a failure for the queue's owner to find. After one, nothing seems to run.
bool any_still_runs(const Stretch& stretch) noexcept {
  std::vector<std::int32_t> iterations(stretch.end - stretch.first, -1);
  stretch.queue.download(*stretch.arrays.iterations, stretch.first * sizeof(std::int32_t),
                         std::as_writable_bytes(std::span(iterations)));
  while (stretch.queue.busy()) std::this_thread::sleep_for(std::chrono::microseconds(20));
  return std::ranges::any_of(iterations, [](int mark) { return mark <= 0 && mark != -1; });
}

class LoadedBatchKernel final : public BatchKernel {
 public:
  LoadedBatchKernel(Runtime& runtime, const qp::Plan& plan, const BatchLayout& layout,
                    std::size_t launch_operations)
      : shape_(shape_of(plan)),
        precision_(layout.precision),
        grid_{.threads = layout.threads, .shared_bytes = layout.shared_bytes},
        group_problems_(layout.problems),
        tile_columns_(layout.tile_columns),
        scratch_width_(padding + 2 * round_up(plan.m) + round_up(layout.scratch_width)),
        units_(std::max<std::size_t>(runtime.device().compute_units, 1)),
        on_gpu_(runtime.device().gpu),
        function_(runtime.build(layout.program, "iterate_batch")),
        tables_(runtime) {
    const std::size_t known_load = function_->groups_at_once(grid_);
    groups_at_once_ = known_load > 0 ? known_load : 4 * units_;
    // The rows' own work costs about as much as eight more columns.
    const std::size_t group_operations = 4 * plan.m * (plan.free + 8) * group_problems_;
    unit_iterations_ = launch_operations * layout.speed / group_operations;
    table_arguments_ = {tables_.add(layout.G), tables_.add(layout.Gt), tables_.add(layout.R),
                        tables_.add(constants_table(plan, precision_)),
                        tables_.add(momentum_weights(precision_))};
  }

  [[nodiscard]] std::size_t scratch_bytes(std::size_t count) const noexcept override {
    return std::min(count, launch_problems()) * scratch_width_ * real_bytes(precision_);
  }

  [[nodiscard]] std::size_t full_load() const noexcept override {
    return groups_at_once_ * group_problems_;
  }

  void enqueue(Queue& queue, const BatchArrays& arrays, std::size_t count,
               const qp::Budget& budget) noexcept override {
    for (std::size_t first = 0; first < count; first += launch_problems()) {
      run({queue, arrays, budget, first, std::min(count, first + launch_problems())});
    }
  }

 private:
  // A launch must have room for the iterations from one stopping test to the next, or for a phase.
  [[nodiscard]] std::size_t launch_problems() const noexcept {
    const std::size_t least_iterations = tile_columns_ > 0 ? 1 : qp::test_interval;
    const std::size_t groups =
        units_ * std::max<std::size_t>(unit_iterations_ / least_iterations, 1);
    return std::min(groups * group_problems_, most_problems_in_launch);
  }

  void run(Stretch stretch) noexcept {
    const std::size_t groups = steps_of(stretch.end - stretch.first, group_problems_);
    const std::size_t room = unit_iterations_ / steps_of(groups, units_);
    const bool too_few = on_gpu_ && groups < units_ && shape_.m > 2 * tile_columns_;
    const bool by_phase = tile_columns_ > 0 && (too_few || room < qp::test_interval);
    const std::size_t tests = stretch.arrays.resumes ? 1 : room / qp::test_interval;
    const std::size_t stride = by_phase ? 1 : std::max<std::size_t>(tests, 1) * qp::test_interval;

    while (stretch.done < stretch.budget.iterations) {
      if (stretch.budget.stop_early && stretch.launches >= launches_between_looks) {
        if (!any_still_runs(stretch)) return;
        stretch.launches = 0;
      }
      const auto left = static_cast<std::size_t>(stretch.budget.iterations - stretch.done);
      stretch.until = stretch.done + static_cast<int>(std::min(stride, left));
      if (by_phase) {
        launch_each_phase(stretch);
      } else {
        launch(stretch, Phase::begin, Phase::decide, 1);
      }
      stretch.done = stretch.until;
    }
  }

  void launch_each_phase(Stretch& stretch) noexcept {
    const auto launch_one = [&](Phase phase, std::size_t columns) {
      launch(stretch, phase, phase, steps_of(columns, tile_columns_));
    };
    if (stretch.done % qp::test_interval == 0) launch_one(Phase::begin, 1);
    launch_one(Phase::project, shape_.free);
    launch_one(Phase::update, shape_.m);
    if (stretch.budget.stop_early && stretch.until % qp::test_interval == 0) {
      launch_one(Phase::project_step, shape_.free);
      launch_one(Phase::residual, shape_.m);
      launch_one(Phase::recover, shape_.n);
    }
    launch_one(Phase::decide, 1);
  }

  void launch(Stretch& stretch, Phase first, Phase last, std::size_t parts) noexcept {
    const BatchArrays& arrays = stretch.arrays;
    const qp::Budget& budget = stretch.budget;
    const auto [G, Gt, R, constants, momentum] = table_arguments_;
    const Argument tolerance = precision_ == Precision::f32
                                   ? Argument(static_cast<float>(budget.tolerance))
                                   : Argument(budget.tolerance);
    // clang-format off
    const auto arguments = std::to_array<Argument>({
        G, Gt, R, constants, momentum,
        arrays.x0, arrays.lo, arrays.hi, arrays.floor, arrays.lambda, arrays.iterations,
        arrays.scratch, integer(batch_width(shape_.n)), integer(batch_width(shape_.m)),
        integer(batch_width(shape_.free)), integer(scratch_width_), integer(stretch.first),
        integer(stretch.end), stretch.done, stretch.until, budget.iterations,
        budget.stop_early ? 1 : 0, tolerance,
        static_cast<std::int32_t>(first), static_cast<std::int32_t>(last), integer(parts)});
    // clang-format on
    const std::size_t unused = tile_columns_ > 0 ? 0 : 3;
    Grid grid = grid_;
    grid.groups = steps_of(stretch.end - stretch.first, group_problems_) * parts;
    const std::scoped_lock lock(mutex_);
    stretch.queue.launch(*function_, grid, std::span(arguments).first(arguments.size() - unused));
    ++stretch.launches;
  }

  Shape shape_;
  Precision precision_;
  Grid grid_;
  std::size_t group_problems_;
  std::size_t tile_columns_;
  std::size_t scratch_width_;
  std::size_t units_;
  bool on_gpu_;
  std::unique_ptr<Function> function_;
  std::size_t groups_at_once_ = 1;
  std::size_t unit_iterations_ = 0;  // iterations of a group that a compute unit gets in a launch
  Stream tables_;
  std::array<const Buffer*, 5> table_arguments_{};
  std::mutex mutex_;  // for `function_`
};

}  // namespace

std::unique_ptr<BatchKernel> load_batch_kernel(Runtime& runtime, const qp::Plan& plan,
                                               const BatchLayout& layout,
                                               std::size_t launch_operations) {
  return std::make_unique<LoadedBatchKernel>(runtime, plan, layout, launch_operations);
}

}  // namespace dfgm::gpu
