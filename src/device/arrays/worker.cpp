#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "device/arrays/arrays.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

void append_arrays(std::vector<Argument>& arguments, std::initializer_list<Array> arrays) {
  for (const Array& array : arrays) {
    arguments.insert(arguments.end(), {array.buffer, integer(array.stride),
                                       as_flag(array.precision == Precision::f64)});
  }
}

}  // namespace

ArrayWorker::ArrayWorker(const ArraySolver& solver, std::size_t capacity)
    : solver_(solver),
      capacity_(std::max<std::size_t>(capacity, 1)),
      prepare_(solver.runtime_.build(solver.own_kernels_.program, "prepare")),
      verify_(solver.runtime_.build(solver.own_kernels_.program, "verify")) {
  Runtime& runtime = solver.runtime_;
  const std::size_t threads =
      std::min({most_team_threads, prepare_->thread_limit(), verify_->thread_limit()});
  lanes_ = solver.own_kernels_.group_samples;
  workers_ = threads / lanes_;
  if (workers_ == 0) {
    throw Error(fmt::format("{} has groups of {} threads, but the check of a batch needs {}",
                            runtime.device().name, threads, lanes_));
  }

  const auto reals = [&](std::size_t entries) {
    return runtime.allocate(capacity_ * entries * real_bytes(solver.settings_.precision));
  };
  scratch_ =
      runtime.allocate(round_up(capacity_, lanes_) * solver.scratch_numbers_ * sizeof(double));
  list_ = runtime.allocate(2 * capacity_ * sizeof(std::int32_t));
  tally_ = runtime.allocate(sizeof(arrays::Tally));
  host_tally_ = runtime.allocate_on_host(sizeof(arrays::Tally));
  x0_ = reals(round_up(solver.n_, 4));
  lo_ = reals(round_up(solver.m_, 4));
  hi_ = reals(round_up(solver.m_, 4));
  floor_ = reals(1);
  lambda_ = reals(round_up(solver.m_, 4));
  iterations_ = runtime.allocate(capacity_ * sizeof(std::int32_t));
  kernel_scratch_ = runtime.allocate(solver.kernel_ ? solver.kernel_->scratch_bytes(capacity_) : 0);
  queue_ = runtime.make_queue(false);
}

void ArrayWorker::solve(const ArrayInputs& inputs, const ArrayOutputs& outputs, std::size_t count) {
  const std::size_t pieces = steps_of(count, capacity_);
  for (std::size_t first = 0, left = pieces; left > 0; --left) {
    Round round{.first = first, .count = (count - first) / left};
    first += round.count;
    for (int stops = 0; round.count > 0; ++stops) {
      round.aim = solver_.settings_.tolerance ? qp::gradient::stopping_aim(stops) : 0;
      round.slots += prepare(inputs, round);
      iterate(round);
      round.count = verify(outputs, round);
      round.listed = true;
    }
  }
}

std::vector<Argument> ArrayWorker::common_arguments(const Round& round) const {
  return {solver_.plan_.get(),
          scratch_.get(),
          integer(lanes_),
          integer(workers_),
          integer(round.count),
          solver_.tolerance_,
          lambda_.get(),
          iterations_.get(),
          as_flag(solver_.settings_.precision == Precision::f64)};
}

std::size_t ArrayWorker::prepare(const ArrayInputs& inputs, const Round& round) {
  std::vector<Argument> arguments = common_arguments(round);
  arguments.insert(arguments.end(),
                   {x0_.get(), lo_.get(), hi_.get(), floor_.get(), tally_.get(),
                    round.listed ? list_.get() : nullptr, integer(round.first),
                    as_flag(solver_.iterates_), as_flag(solver_.settings_.shortcut), round.aim});
  append_arrays(arguments, {inputs.q, inputs.l, inputs.u, inputs.theta, inputs.start});
  return static_cast<std::size_t>(
      run(*prepare_, arguments, round, &arrays::Tally::groups_prepared).slots);
}

void ArrayWorker::iterate(const Round& round) noexcept {
  if (round.slots == 0 || !solver_.kernel_) return;
  solver_.kernel_->enqueue(*queue_,
                           {x0_.get(), lo_.get(), hi_.get(), floor_.get(), lambda_.get(),
                            iterations_.get(), kernel_scratch_.get(), round.listed},
                           round.slots,
                           {.iterations = solver_.settings_.iterations.value_or(0),
                            .stop_early = round.aim > 0,
                            .tolerance = round.aim * solver_.tolerance_});
}

std::size_t ArrayWorker::verify(const ArrayOutputs& outputs, const Round& round) {
  std::vector<Argument> arguments = common_arguments(round);
  arguments.insert(arguments.end(),
                   {tally_.get(), list_.get(), solver_.settings_.iterations.value_or(0),
                    as_flag(round.aim > 0), outputs.status, outputs.iterations});
  append_arrays(arguments, {outputs.x, outputs.y, outputs.objective, outputs.residuals,
                            outputs.violation, outputs.error_bound});
  return static_cast<std::size_t>(
      run(*verify_, arguments, round, &arrays::Tally::groups_verified).listed);
}

arrays::Tally ArrayWorker::run(const Function& function, const std::vector<Argument>& arguments,
                               const Round& round, std::int32_t arrays::Tally::*groups_done) {
  const Grid grid{.groups = steps_of(round.count, lanes_), .threads = lanes_ * workers_};
  arrays::Tally tally{};
  std::memcpy(host_tally_->host(), &tally, sizeof(tally));
  queue_->clear(*tally_, sizeof(tally));
  queue_->launch(function, grid, arguments);
  queue_->download(*tally_, 0, {host_tally_->host(), sizeof(tally)});
  const bool finished = queue_->finish();
  std::memcpy(&tally, host_tally_->host(), sizeof(tally));
  if (!finished || static_cast<std::size_t>(tally.*groups_done) != grid.groups) {
    throw Error(fmt::format("{} failed in a batch, which has no valid results: {}",
                            solver_.runtime_.device().name,
                            finished ? "a kernel did not run to its end" : queue_->failure()));
  }
  return tally;
}

}  // namespace dfgm::gpu
