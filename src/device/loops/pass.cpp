// One piece on its way through the device.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/batch/layout.hpp"
#include "device/loops/loaded_loop.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

/// The host waits this often, which bounds the queue and lets the caller stop the work.
constexpr std::size_t steps_between_waits = 16;
constexpr std::size_t totals_width = sizeof(RunTotals) / sizeof(double);

std::span<double> entries_of(Matrix& matrix) {
  return {matrix.data(), matrix.rows() * matrix.cols()};
}

}  // namespace

class LoadedLoop::Pass {
 public:
  Pass(LoadedLoop& loop, const LoopPiece& piece)
      : loop_(loop),
        piece_(piece),
        count_(piece.draws.rows()),
        free_slots_(count_, -1),
        rows_(count_, totals_width + loop.sizes_.watched),
        results_{.extents = std::vector<Extent>(
                     piece.wants_extents ? piece.steps * (1 + loop.sizes_.signals) : 0)} {
    Runtime& runtime = loop.runtime_;
    const auto reals = [&](std::size_t entries) {
      return runtime.allocate(count_ * batch_width(entries) * real_bytes(loop.settings_.precision));
    };
    queue_ = runtime.make_queue(false);
    scratch_ =
        runtime.allocate(round_up(count_, loop.lanes_) * loop.sizes_.scratch * sizeof(double));
    x0_ = reals(loop.n_);
    lo_ = reals(loop.m_);
    hi_ = reals(loop.m_);
    lambda_ = reals(loop.m_);
    kernel_scratch_ = runtime.allocate(loop.kernel_scratch_bytes(count_));
    extents_ = runtime.allocate(results_.extents.size() * sizeof(Extent));
    slots_ = runtime.allocate(sizeof(std::int32_t));
    totals_ = runtime.allocate(entries_of(rows_).size_bytes());
    iterations_ = uploaded(runtime, *queue_, std::as_bytes(std::span(free_slots_)));
    draws_ = uploaded(runtime, *queue_,
                      std::as_bytes(std::span(piece.draws.data(), count_ * loop.sizes_.drawn)));
    queue_->clear(*slots_, sizeof(std::int32_t));
    queue_->clear(*totals_, entries_of(rows_).size_bytes());
  }

  void enqueue_step(std::size_t step) {
    const Buffer* plan = loop_.solvers_.front().plan.get();
    launch(*loop_.observe_, plan, {integer(piece_.first), integer(step), draws_.get()});
    for (std::size_t solver = 0; solver < loop_.solvers_.size(); ++solver) enqueue_solver(solver);
    launch(*loop_.act_, plan, {integer(piece_.first), integer(step), totals_.get()});
    if (!piece_.wants_extents) return;
    const std::size_t threads = loop_.runtime_.device().gpu ? loop_.lanes_ * loop_.workers_ : 1;
    queue_->launch(*loop_.gather_, {.groups = 1 + loop_.sizes_.signals, .threads = threads},
                   std::to_array<Argument>({loop_.tables_.get(), scratch_.get(),
                                            integer(loop_.lanes_), integer(threads),
                                            integer(count_), integer(step), extents_.get()}));
  }

  void wait() {
    if (!queue_->finish()) fail(queue_->failure());
  }

  LoopResults results() {
    queue_->download(*totals_, 0, std::as_writable_bytes(entries_of(rows_)));
    queue_->download(*extents_, 0, std::as_writable_bytes(std::span(results_.extents)));
    wait();
    results_.totals.resize(count_);
    results_.worst = Matrix(count_, loop_.sizes_.watched);
    for (std::size_t run = 0; run < count_; ++run) {
      RunTotals& totals = results_.totals[run];
      std::memcpy(&totals, rows_.row(run).data(), sizeof(totals));
      std::ranges::copy(rows_.row(run).subspan(totals_width), results_.worst.row(run).begin());
      if (totals.sound_steps != static_cast<double>(piece_.steps)) {
        fail("a kernel did not run to its end");
      }
    }
    return std::move(results_);
  }

 private:
  void enqueue_solver(std::size_t index) {
    const Solver& solver = loop_.solvers_[index];
    const Settings& settings = loop_.settings_;
    const bool iterates = solver.kernel && piece_.iterates;
    const int budget = settings.iterations.value_or(0);
    const Argument is_double = as_flag(settings.precision == Precision::f64);
    launch(*loop_.pose_, solver.plan.get(),
           {integer(index), lambda_.get(), iterations_.get(), slots_.get(), is_double, x0_.get(),
            lo_.get(), hi_.get(), loop_.tolerance_, as_flag(iterates), as_flag(settings.shortcut)});
    if (iterates) {
      // With no stopping test, nothing reads the floors.
      solver.kernel->enqueue(*queue_,
                             {x0_.get(), lo_.get(), hi_.get(), x0_.get(), lambda_.get(),
                              iterations_.get(), kernel_scratch_.get()},
                             count_, {.iterations = budget});
    }
    launch(*loop_.recover_, solver.plan.get(),
           {integer(index), lambda_.get(), iterations_.get(), slots_.get(), is_double,
            totals_.get(), budget, as_flag(settings.warm_start)});
  }

  void launch(const Function& function, const Buffer* plan, std::initializer_list<Argument> more) {
    std::vector<Argument> arguments{plan,
                                    loop_.tables_.get(),
                                    scratch_.get(),
                                    integer(loop_.lanes_),
                                    integer(loop_.workers_),
                                    integer(count_)};
    arguments.insert(arguments.end(), more);
    queue_->launch(function, {steps_of(count_, loop_.lanes_), loop_.lanes_ * loop_.workers_},
                   arguments);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(fmt::format("{} failed in closed loops, which have no valid results: {}",
                            loop_.runtime_.device().name, cause));
  }

  LoadedLoop& loop_;
  const LoopPiece& piece_;
  std::size_t count_;
  std::vector<std::int32_t> free_slots_;
  Matrix rows_;  // of `totals_`
  LoopResults results_;
  std::unique_ptr<Buffer> scratch_, draws_, totals_, extents_, slots_;
  std::unique_ptr<Buffer> x0_, lo_, hi_, lambda_, iterations_, kernel_scratch_;
  std::unique_ptr<Queue> queue_;  // last, so that it ends first
};

LoopResults LoadedLoop::run(const LoopPiece& piece) {
  if (piece.draws.cols() != sizes_.drawn) {
    throw Error(
        fmt::format("a run has {} constants, but must have {}", piece.draws.cols(), sizes_.drawn));
  }
  Pass pass(*this, piece);
  for (std::size_t step = 0; step < piece.steps;) {
    pass.enqueue_step(step++);
    if (step % steps_between_waits != 0 && step < piece.steps) continue;
    pass.wait();
    if (piece.progress) piece.progress(step);
  }
  return pass.results();
}

}  // namespace dfgm::gpu
