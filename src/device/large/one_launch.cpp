#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>

#include "device/large/driver.hpp"
#include "device/large/forms.hpp"

namespace dfgm::gpu::large {
namespace {

// A row of the table is a layer: for each column, its entries in the layer's rows.
Bytes slab_table(const qp::Plan& plan, const Layout& layout) {
  qp::PaddedMatrix<double> storage;
  const qp::PaddedMatrix<double>& matrix = matrix_of(plan, layout.gram, storage);
  const std::size_t depth = layout.depth();
  return tabulate(layout.blocks * layout.layers, layout.padded_columns() * depth, layout.precision,
                  [&](std::size_t layer, std::size_t entry) {
                    const std::size_t i = layer * depth + entry % depth;
                    const std::size_t j = entry / depth;
                    return i < plan.m && j < matrix.cols() ? matrix(i, j) : 0.0;
                  });
}

// ‖Rᵢ‖∞
Bytes reach_table(const qp::Plan& plan, Precision precision) {
  return tabulate(1, plan.m, precision, [&](std::size_t, std::size_t i) {
    double largest = 0;
    for (std::size_t j = 0; j < plan.n; ++j) largest = std::max(largest, std::abs(plan.R(i, j)));
    return largest;
  });
}

std::atomic_ref<std::int32_t> word_in(const Buffer& on_host) noexcept {
  return std::atomic_ref(*reinterpret_cast<std::int32_t*>(on_host.host()));
}

class OneLaunch final : public Driver {
 public:
  OneLaunch(Runtime& runtime, const qp::Plan& plan, const Layout& layout,
            std::unique_ptr<Function> function, bool profile)
      : Driver(runtime, plan, layout.precision, profile),
        layout_(layout),
        function_(std::move(function)),
        make_way_(runtime.make_way()),
        started_(runtime.allocate_on_host(sizeof(std::int32_t))),
        mail_(keep(runtime, Bytes(layout.mail_bytes()))),
        arguments_(arguments_of_a_run) {
    const Precision precision = layout.precision;
    const auto Rt = [&](std::size_t j, std::size_t i) { return plan.R(i, j); };
    arguments_.insert(
        arguments_.end(),
        {integer(plan.n), integer(plan.m), keep(runtime, slab_table(plan, layout)),
         keep(runtime, tabulate(plan.n, plan.m, precision, Rt)),
         keep(runtime, reach_table(plan, precision)),
         keep(runtime, constants_table(plan, precision)),
         keep(runtime, momentum_weights(precision)), message(),
         keep(runtime, Bytes(2 * plan.m * real_bytes(precision))), mail_, started_.get()});
  }

 private:
  static constexpr std::size_t arguments_of_a_run = 8;

  [[nodiscard]] int run_length(const qp::Budget& /*budget*/, int /*done*/) const noexcept override {
    return layout_.launch_iterations;
  }

  void enqueue(Queue& queue, const Run& run) noexcept override {
    const std::array<Argument, arguments_of_a_run> changing{run.ticket,
                                                            run.from.done,
                                                            run.from.k,
                                                            run.pause_at,
                                                            run.budget.stop_early ? 1 : 0,
                                                            real(run.budget.tolerance),
                                                            real(run.budget.floor),
                                                            real(run.x0_norm)};
    std::ranges::copy(changing, arguments_.begin());
    word_in(*started_) = 0;
    queue.clear(*mail_, layout_.mail_bytes());
    queue.launch(*function_, layout_.grid(), arguments_);
  }

  // The layout leaves room for a few resident kernels. More of them would hold up the launch for as
  // long as they have samples, so they are told to end while its start is overdue.
  [[nodiscard]] bool wait(Queue& queue) noexcept override {
    const auto overdue = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    bool urging = false;
    while (word_in(*started_) == 0 && queue.busy()) {
      if (urging || std::chrono::steady_clock::now() < overdue) continue;
      urging = true;
      ++word_in(*make_way_);
    }
    if (urging) --word_in(*make_way_);
    return queue.finish();
  }

  Layout layout_;
  std::unique_ptr<Function> function_;
  const Buffer* make_way_;
  std::unique_ptr<Buffer> started_;
  const Buffer* mail_;
  std::vector<Argument> arguments_;
};

}  // namespace

std::unique_ptr<Driver> make_one_launch(Runtime& runtime, const qp::Plan& plan,
                                        const Layout& layout, bool profile) {
  std::unique_ptr<Function> function = runtime.build(layout.program(), "one_launch");
  if (function->groups_at_once(layout.grid()) < layout.blocks) return nullptr;
  return std::make_unique<OneLaunch>(runtime, plan, layout, std::move(function), profile);
}

}  // namespace dfgm::gpu::large
