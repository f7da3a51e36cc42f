#include <algorithm>
#include <cstring>

#include "device/large/forms.hpp"
#include "device/large/tiling.hpp"

namespace dfgm::gpu::large {
namespace {

// These are as in kernels/large/phases.cl.
enum class Phase : std::int32_t { combine, advance, residual, measure_x, report };
constexpr std::size_t state_vectors = 11;

class Phases final : public Channel {
 public:
  Phases(Runtime& runtime, const qp::Plan& plan, Precision precision, bool gram, bool profile)
      : Channel(runtime, plan, precision, profile),
        gram_(gram),
        function_(runtime, "phases", precision) {
    arguments_.resize(Changing::count);
    qp::PaddedMatrix<double> storage;
    const qp::PaddedMatrix<double>& matrix = matrix_of(plan, gram, storage);
    const std::size_t longest = round_up(std::max(plan.m, plan.n));
    arguments_.insert(
        arguments_.end(),
        {integer(plan.n), integer(plan.m), integer(matrix.cols()), gram ? 1 : 0,
         add_buffer(runtime, tabulate(plan.m, matrix.cols(), precision, matrix)),
         add_buffer(runtime, tabulate(plan.m, plan.n, precision, plan.R)),
         add_buffer(runtime, constants_table(plan, precision)),
         add_buffer(runtime, momentum_weights(precision)), request_,
         add_buffer(runtime, Bytes(state_vectors * longest * real_bytes(precision)))});
  }

 private:
  // The first arguments change, and the others stay.
  enum Changing : std::size_t { phase_is, test_is, done_is, count };

  // Launches after a test that passed are wasted, so with tests the runs start short.
  [[nodiscard]] int run_length(const Request& run) const noexcept override {
    return qp::test_interval * (run.stop_early != 0 ? std::min(1 + run.from.done / 128, 64) : 64);
  }

  void launch() noexcept override {
    Request run;
    std::memcpy(static_cast<void*>(&run), request(), sizeof(run));
    int done = run.from.done;
    if (done == 0) multiply(Phase::advance, false, 0);
    while (done < run.pause_at) {
      multiply(Phase::advance, false, ++done);
      const bool test = run.stop_early != 0 && done % qp::test_interval == 0;
      if (test) {
        multiply(Phase::residual, true, done);
        enqueue(Phase::measure_x, true, done, function_.grid(shape_.n, true));
      }
      if (test || done == run.pause_at)
        enqueue(Phase::report, test, done, function_.grid(1, false));
    }
  }

  void multiply(Phase phase, bool test, int done) noexcept {
    if (!gram_) enqueue(Phase::combine, test, done, function_.grid(shape_.free, true));
    enqueue(phase, test, done, function_.grid(shape_.m, false));
  }

  void enqueue(Phase phase, bool test, int done, const Grid& grid) noexcept {
    arguments_[phase_is] = Argument(static_cast<std::int32_t>(phase));
    arguments_[test_is] = as_flag(test);
    arguments_[done_is] = Argument(done);
    queue_->launch(function_.function(), grid, arguments_);
  }

  bool gram_;
  TiledFunction function_;
};

}  // namespace

std::unique_ptr<Channel> make_phases(Runtime& runtime, const qp::Plan& plan, Precision precision,
                                     bool gram, bool profile) {
  return std::make_unique<Phases>(runtime, plan, precision, gram, profile);
}

}  // namespace dfgm::gpu::large
