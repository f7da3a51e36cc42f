#include "device/large/forms.hpp"

namespace dfgm::gpu::large {
namespace {

// These are as in kernels/large/phases.cl.
enum class Phase : std::int32_t { combine, advance, residual, measure_x, report };
constexpr std::size_t state_vectors = 11;

class Phases final : public DeviceBackend {
 public:
  Phases(Runtime& runtime, const qp::Plan& plan, Precision precision, bool gram, bool profile)
      : DeviceBackend(runtime, plan, precision, 64 * qp::test_interval, profile),
        gram_(gram),
        tiling_(build_tiling(runtime, "phases", precision)),
        function_(runtime.build(tiling_.program, "phases")) {
    arguments_ = {0,
                  0,
                  0,  // see `enqueue`
                  integer(plan.n),
                  integer(plan.m),
                  integer(gram ? plan.m : plan.free),
                  as_flag(gram),
                  stream_.add(tabulate(matrix_of(plan, gram), precision)),
                  stream_.add(tabulate(plan.R, precision)),
                  stream_.add(constants_table(plan, precision)),
                  stream_.add(momentum_weights(precision)),
                  device_request_,
                  stream_.add(Bytes(bytes(state_vectors * round_up(std::max(plan.m, plan.n)))))};
  }

 private:
  // Launches after a test that passed are wasted, so with tests the runs start short.
  [[nodiscard]] int run_length() const noexcept override {
    const int most = DeviceBackend::run_length();
    if (request_.stop_early == 0) return most;
    return std::min(qp::test_interval * (1 + request_.from.done / 128), most);
  }

  void launch() noexcept override {
    int done = request_.from.done;
    if (done == 0) multiply(Phase::advance, false, 0);
    while (done < request_.pause_at) {
      multiply(Phase::advance, false, ++done);
      const bool test = request_.stop_early != 0 && done % qp::test_interval == 0;
      if (test) {
        multiply(Phase::residual, true, done);
        enqueue(Phase::measure_x, true, done, shape_.n);
      }
      if (test || done == request_.pause_at) enqueue(Phase::report, test, done, 1);
    }
  }

  void multiply(Phase phase, bool test, int done) noexcept {
    if (!gram_) enqueue(Phase::combine, test, done, shape_.free);
    enqueue(phase, test, done, shape_.m);
  }

  void enqueue(Phase phase, bool test, int done, std::size_t entries) noexcept {
    const std::array<Argument, 3> own{static_cast<std::int32_t>(phase), as_flag(test), done};
    std::ranges::copy(own, arguments_.begin());
    stream_->launch(*function_, tiling_.grid(entries), arguments_);
  }

  bool gram_;
  Tiling tiling_;
  std::unique_ptr<Function> function_;
};

}  // namespace

std::unique_ptr<DeviceBackend> make_phases(Runtime& runtime, const qp::Plan& plan,
                                           Precision precision, bool gram, bool profile) {
  return std::make_unique<Phases>(runtime, plan, precision, gram, profile);
}

}  // namespace dfgm::gpu::large
