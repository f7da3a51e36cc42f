#include <fmt/core.h>

#include "device/arrays/arrays.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu {

Teams::Teams(std::span<const ArraySolver> solvers, std::size_t capacity,
             std::initializer_list<const char*> entries)
    : stream(solvers[0].runtime),
      tally(stream, 1, sizeof(arrays::Tally)),
      device_(solvers[0].runtime.device()),
      lanes_(solvers[0].team_kernels.group_samples) {
  const ArraySolver& solver = solvers[0];
  std::size_t threads = arrays::MOST_THREADS;
  for (const char* entry : entries) {
    functions_[entry] = solver.runtime.build(solver.team_kernels.program, entry);
    threads = std::min(threads, functions_[entry]->thread_limit);
  }
  workers_ = threads / lanes_;
  if (workers_ == 0) {
    throw Error(fmt::format("{} has groups of {} threads, but a batch needs {}", device_.name,
                            threads, lanes_));
  }
  std::size_t kernel_bytes = 0;
  for (const ArraySolver& each : solvers) {
    if (each.kernel) kernel_bytes = std::max(kernel_bytes, each.kernel->scratch_bytes(capacity));
  }
  const auto reals = [&](std::size_t width) {
    return stream.allocate(capacity * batch_width(width) * real_bytes(solver.settings.precision));
  };
  scratch_ = stream.allocate(round_up(capacity, lanes_) * solver.scratch_numbers * sizeof(double));
  batch = {reals(solver.n),
           reals(solver.m),
           reals(solver.m),
           reals(1),
           reals(solver.m),
           stream.add(std::as_bytes(std::span<const int>(std::vector(capacity, -1)))),
           stream.allocate(kernel_bytes)};
  stream->clear(*tally.device, tally.row_bytes);
}

std::size_t Teams::launch(const std::string& entry, const ArraySolver& solver, std::size_t count,
                          const std::vector<Argument>& more, std::size_t groups) {
  std::vector<Argument> arguments{solver.tables.get(),
                                  scratch_,
                                  integer(solver.scratch_numbers),
                                  integer(lanes_),
                                  integer(workers_),
                                  integer(count),
                                  solver.tolerance,
                                  tally.device,
                                  as_flag(solver.settings.precision == Precision::f64),
                                  batch.x0,
                                  batch.lo,
                                  batch.hi,
                                  batch.floor,
                                  batch.lambda,
                                  batch.iterations};
  arguments.insert(arguments.end(), more.begin(), more.end());
  const Grid grid{groups > 0 ? groups : steps_of(count, lanes_), lanes_ * workers_};
  stream->launch(*functions_.at(entry), grid, arguments);
  return grid.groups;
}

void Teams::finish(const std::function<bool()>& complete) {
  const bool finished = stream->finish();
  if (finished && complete()) return;
  throw Error(fmt::format("{} failed in a batch, which has no valid results: {}", device_.name,
                          finished ? "a kernel did not run to its end" : stream->failure()));
}

ArrayWorker::ArrayWorker(const ArraySolver& solver, std::size_t capacity)
    : Teams({&solver, 1}, std::max<std::size_t>(capacity, 1), {"prepare", "verify"}),
      solver_(solver),
      capacity_(std::max<std::size_t>(capacity, 1)),
      list_(stream.allocate(2 * capacity_ * sizeof(int))) {}

// A sample whose early stop the check refuses is listed, and goes through another round in the slot
// that it has.
void ArrayWorker::solve(const ArrayInputs& inputs, const ArrayOutputs& outputs, std::size_t count) {
  const Settings& settings = solver_.settings;
  const int budget = settings.iterations.value_or(0);
  for (std::size_t first = 0, left = steps_of(count, capacity_); left > 0; --left) {
    const std::size_t piece = (count - first) / left;
    std::size_t samples = piece, slots = 0;
    for (int round = 0; samples > 0; ++round) {
      const double aim = settings.tolerance ? qp::gradient::stopping_aim(round) : 0;
      batch.resumes = round > 0;
      slots += run("prepare", samples,
                   {batch.resumes ? list_ : nullptr, integer(first), as_flag(solver_.iterates),
                    as_flag(settings.shortcut), aim},
                   {inputs.q, inputs.l, inputs.u, inputs.theta, inputs.start})
                   .slots;
      if (slots > 0 && solver_.kernel) {
        solver_.kernel->enqueue(*stream, batch, slots, {budget, aim > 0, aim * solver_.tolerance});
      }
      samples = run("verify", samples,
                    {list_, budget, as_flag(aim > 0), outputs.status, outputs.iterations},
                    {outputs.x, outputs.y, outputs.objective, outputs.residuals, outputs.violation,
                     outputs.error_bound})
                    .listed;
    }
    first += piece;
  }
}

arrays::Tally ArrayWorker::run(const std::string& entry, std::size_t count,
                               std::vector<Argument> arguments, std::initializer_list<Array> rows) {
  for (const Array& array : rows) {
    arguments.insert(arguments.end(), {array.buffer, integer(array.stride),
                                       as_flag(array.precision == Precision::f64)});
  }
  auto& counted = *reinterpret_cast<arrays::Tally*>(tally.host);
  counted = {};
  stream->clear(*tally.device, sizeof(counted));
  const std::size_t groups = launch(entry, solver_, count, arguments);
  tally.download(*stream, 1);
  finish([&] { return std::cmp_equal(counted.groups, groups); });
  return counted;
}

}  // namespace dfgm::gpu
