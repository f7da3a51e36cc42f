#include "solve.hpp"

#include <algorithm>

#include "dfgm/solver.hpp"
#include "flags.hpp"
#include "io/arrays.hpp"
#include "io/errors.hpp"
#include "json_output.hpp"
#include "progress.hpp"
#include "sim/closed_loop.hpp"
#include "solver/batch/batch.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

Matrix read_start(const Path& path, const io::Sequence& sequence) {
  return io::within(path.string(), [&] {
    const std::size_t count = sequence.q.rows();
    const std::size_t m = sequence.l.cols();
    Matrix y = io::read_arrays(path).values("y");
    if (y.cols() == 1 && m > 1) y = Matrix::from_strided(y.data(), 1, y.rows(), 0, 1);
    if (y.cols() != m || (y.rows() != 1 && y.rows() != count)) {
      io::fail("y is {} x {}, but must be one vector of {}, or {} x {} with a row a sample",
               y.rows(), y.cols(), m, count, m);
    }
    return y;
  });
}

// A `Solver` would also build the kernel for single samples, and set up within the timed call.
SolveRun solve_as_batch(const SolveOptions& options, const io::Sequence& sequence) {
  const std::size_t count = sequence.q.rows();
  BatchOptions batch_options = options.batch_options;
  const Matrix start = options.warm_start ? read_start(*options.warm_start, sequence) : Matrix();
  if (options.warm_start) batch_options.warm_start = start;

  const sim::Stopwatch set_up_time;
  solver::Batch batch = set_up(options.files, [&] {
    solver::Batch made(qp::make_plan(sequence.problem), options.settings);
    made.set_up(count, batch_options);
    return made;
  });
  SolveRun run{.settings = options.settings, .set_up_us = set_up_time.microseconds()};

  ProgressLine progress("solving", count);
  batch_options.progress = [&](std::size_t done) { progress.advance_to(done); };
  const sim::Stopwatch stopwatch;
  const BatchResult results = batch.solve({sequence.q, sequence.l, sequence.u}, batch_options);
  const double time_us = stopwatch.microseconds() / static_cast<double>(count);

  run.settings.backend = results.backend;
  run.settings.warm_start = options.warm_start.has_value();
  run.shares = results.shares;
  run.samples.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    run.samples.push_back({solver::result_at(results, k), time_us});
    run.samples.back().result.objective += sequence.r[k];
  }
  return run;
}

SolveRun solve_sequence(const SolveOptions& options, const io::Sequence& sequence) {
  const sim::Stopwatch set_up_time;
  Solver solver = set_up(options.files, [&] { return Solver(sequence.problem, options.settings); });
  SolveRun run{.settings = solver.settings(), .set_up_us = set_up_time.microseconds()};

  const std::size_t count = sequence.q.rows();
  run.samples.reserve(count);
  ProgressLine progress("solving", count);
  for (std::size_t k = 0; k < count; ++k) {
    const sim::Stopwatch stopwatch;
    const Result& result = solver.solve(sequence.q.row(k), sequence.l.row(k), sequence.u.row(k));
    const double time_us = stopwatch.microseconds();
    run.samples.push_back({result, time_us});
    run.samples.back().result.objective += sequence.r[k];
    progress.advance();
  }
  return run;
}

}  // namespace

ExitCode run_solve(const SolveOptions& options) {
  Files inputs = options.files;
  if (options.warm_start) inputs.push_back(*options.warm_start);
  options.check_outputs(inputs);
  const io::Sequence sequence = read_problem_files(options.files);
  const SolveRun run =
      options.batch ? solve_as_batch(options, sequence) : solve_sequence(options, sequence);

  if (options.output) io::save_results(*options.output, run.samples);
  if (options.json) {
    print_json(run);
  } else {
    print_summary(options, sequence, run);
  }
  const bool all_succeeded = std::ranges::all_of(run.samples, [&](const io::TimedResult& sample) {
    return succeeded(sample.result.status, options.settings);
  });
  return all_succeeded ? ExitCode::success : ExitCode::unsolved;
}

}  // namespace dfgm::cli
