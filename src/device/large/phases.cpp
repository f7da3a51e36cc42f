#include <algorithm>

#include "device/large/driver.hpp"
#include "device/large/forms.hpp"
#include "device/large/tiling.hpp"

namespace dfgm::gpu::large {
namespace {

// These are as in kernels/large/phases.cl.
enum class Phase : std::int32_t { combine, advance, residual, measure_x, report };
constexpr std::size_t state_vectors = 11;

class Phases final : public Driver {
 public:
  Phases(Runtime& runtime, const qp::Plan& plan, Precision precision, bool gram, bool profile)
      : Driver(runtime, plan, precision, profile),
        shape_(shape_of(plan)),
        gram_(gram),
        function_(runtime, "phases", precision),
        arguments_(Changing::count) {
    qp::PaddedMatrix<double> storage;
    const qp::PaddedMatrix<double>& matrix = matrix_of(plan, gram, storage);
    const std::size_t longest = round_up(std::max(plan.m, plan.n));
    arguments_.insert(arguments_.end(),
                      {integer(plan.n), integer(plan.m), integer(matrix.cols()), gram ? 1 : 0,
                       keep(runtime, tabulate(plan.m, matrix.cols(), precision, matrix)),
                       keep(runtime, tabulate(plan.m, plan.n, precision, plan.R)),
                       keep(runtime, constants_table(plan, precision)),
                       keep(runtime, momentum_weights(precision)), message(),
                       keep(runtime, Bytes(state_vectors * longest * real_bytes(precision)))});
  }

 private:
  // The first arguments change, and the others stay.
  enum Changing : std::size_t {
    phase_is,
    test_is,
    ticket_is,
    done_is,
    tolerance_is,
    floor_is,
    count
  };

  // Launches after a test that passed are wasted, so with tests the runs start short.
  [[nodiscard]] int run_length(const qp::Budget& budget, int done) const noexcept override {
    return qp::test_interval * (budget.stop_early ? std::min(1 + done / 128, 64) : 64);
  }

  void enqueue(Queue& queue, const Run& run) noexcept override {
    arguments_[ticket_is] = Argument(run.ticket);
    arguments_[tolerance_is] = real(run.budget.tolerance);
    arguments_[floor_is] = real(run.budget.floor);
    int done = run.from.done;
    if (done == 0) multiply(queue, Phase::advance, false, 0);
    while (done < run.pause_at) {
      multiply(queue, Phase::advance, false, ++done);
      const bool test = run.budget.stop_early && done % qp::test_interval == 0;
      if (test) {
        multiply(queue, Phase::residual, true, done);
        launch(queue, Phase::measure_x, true, done, function_.grid(shape_.n, true));
      }
      if (test || done == run.pause_at) {
        launch(queue, Phase::report, test, done, function_.grid(1, false));
      }
    }
  }

  void multiply(Queue& queue, Phase phase, bool test, int done) noexcept {
    if (!gram_) launch(queue, Phase::combine, test, done, function_.grid(shape_.free, true));
    launch(queue, phase, test, done, function_.grid(shape_.m, false));
  }

  void launch(Queue& queue, Phase phase, bool test, int done, const Grid& grid) noexcept {
    arguments_[phase_is] = Argument(static_cast<std::int32_t>(phase));
    arguments_[test_is] = Argument(test ? 1 : 0);
    arguments_[done_is] = Argument(done);
    queue.launch(function_.function(), grid, arguments_);
  }

  Shape shape_;
  bool gram_;
  TiledFunction function_;
  std::vector<Argument> arguments_;
};

}  // namespace

std::unique_ptr<Driver> make_phases(Runtime& runtime, const qp::Plan& plan, Precision precision,
                                    bool gram, bool profile) {
  return std::make_unique<Phases>(runtime, plan, precision, gram, profile);
}

}  // namespace dfgm::gpu::large
