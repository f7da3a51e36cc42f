#include <atomic>
#include <chrono>

#include "device/large/forms.hpp"
#include "qp/simd.hpp"

namespace dfgm::gpu::large {
namespace {

// A row of the table is a layer: for each column, its entries in the layer's rows.
Bytes slab_table(const qp::Plan& plan, const Layout& layout) {
  const qp::PaddedMatrix<double> matrix = matrix_of(plan, layout.gram);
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
    return qp::simd::max_norm(plan.R.row(i), plan.n);
  });
}

std::atomic_ref<std::int32_t> word_in(const Buffer& on_host) noexcept {
  return std::atomic_ref(*reinterpret_cast<std::int32_t*>(on_host.host()));
}

class OneLaunch final : public DeviceBackend {
 public:
  OneLaunch(Runtime& runtime, const qp::Plan& plan, const Layout& layout,
            std::unique_ptr<Function> function, bool profile)
      : DeviceBackend(runtime, plan, layout.precision, layout.launch_iterations, profile),
        layout_(layout),
        function_(std::move(function)),
        make_way_(runtime.make_way()) {
    arguments_ = {integer(plan.n),
                  integer(plan.m),
                  stream_.add(slab_table(plan, layout)),
                  stream_.add(tabulate(plan.n, plan.m, precision_, transposed(plan.R))),
                  stream_.add(reach_table(plan, precision_)),
                  stream_.add(constants_table(plan, precision_)),
                  stream_.add(momentum_weights(precision_)),
                  device_request_,
                  stream_.add(Bytes(bytes(2 * plan.m))),
                  mail_,
                  started_};
  }

 private:
  void launch() noexcept override {
    word_in(*started_) = 0;
    stream_->clear(*mail_, layout_.mail_bytes());
    stream_->launch(*function_, layout_.grid(), arguments_);
  }

  // The layout leaves room for a few resident kernels. More of them would hold up the launch for as
  // long as they have samples, so they are told to end while its start is overdue.
  void receive() noexcept override {
    const auto overdue = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    bool urging = false;
    while (word_in(*started_) == 0 && stream_->busy()) {
      if (urging || std::chrono::steady_clock::now() < overdue) continue;
      urging = true;
      ++word_in(*make_way_);
    }
    if (urging) --word_in(*make_way_);
    DeviceBackend::receive();
  }

  Layout layout_;
  std::unique_ptr<Function> function_;
  const Buffer* make_way_;
  const Buffer* started_ = stream_.allocate_on_host(sizeof(std::int32_t));
  const Buffer* mail_ = stream_.allocate(layout_.mail_bytes());
};

}  // namespace

std::unique_ptr<DeviceBackend> make_one_launch(Runtime& runtime, const qp::Plan& plan,
                                               const Layout& layout, bool profile) {
  std::unique_ptr<Function> function = runtime.build(layout.program(), "one_launch");
  if (function->groups_at_once(layout.grid()) < layout.blocks) return nullptr;
  return std::make_unique<OneLaunch>(runtime, plan, layout, std::move(function), profile);
}

}  // namespace dfgm::gpu::large
