// dfgm solve
#include <algorithm>
#include <cmath>

#include "dfgm/solver.hpp"
#include "io/results.hpp"
#include "problem_files.hpp"
#include "report/solver_fields.hpp"
#include "solver/batch/batch.hpp"

namespace dfgm::cli {
namespace {

constexpr std::size_t most_variables_shown = 12;
constexpr report::Advice sample_advice{
    "x is the last iterate, and misses the tolerance",
    "x is not verified: raise --max-steps, or loosen --tolerance",
    "the hard rows cannot all hold: check l <= u, or soften rows",
    "the objective falls without limit: add bounds or curvature",
    "look for NaN in q, l and u, and for infinity in q",
    "the device failed: try --backend cpu"};

struct SolveRun {
  Settings settings{};  ///< with the automatic choices filled in
  double set_up_us = 0;
  std::vector<io::TimedResult> samples{};
  /// Only of a batch, whose samples each get the mean time.
  std::optional<std::vector<BatchResult::Share>> shares{};
};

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
SolveRun solve_as_batch(const Command& command, const io::Sequence& sequence,
                        BatchOptions options) {
  const std::size_t count = sequence.q.rows();
  const sim::Stopwatch set_up_time;
  solver::Batch batch = set_up(command.files, [&] {
    solver::Batch made(qp::make_plan(sequence.problem), command.settings);
    made.set_up(count, options);
    return made;
  });
  SolveRun run{.settings = command.settings, .set_up_us = set_up_time.microseconds()};

  ProgressLine progress("solving", count);
  options.progress = [&](std::size_t done) { progress.advance_to(done); };
  const sim::Stopwatch stopwatch;
  const BatchResult results = batch.solve({sequence.q, sequence.l, sequence.u}, options);
  const double time_us = stopwatch.microseconds() / static_cast<double>(count);

  run.settings.backend = results.backend;
  run.settings.warm_start = options.warm_start.has_value();
  run.shares = results.shares;
  run.samples.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    run.samples.push_back({solver::result_at(results, k), time_us});
  }
  return run;
}

SolveRun solve_sequence(const Command& command, const io::Sequence& sequence) {
  const sim::Stopwatch set_up_time;
  Solver solver = set_up(command.files, [&] { return Solver(sequence.problem, command.settings); });
  SolveRun run{.settings = solver.settings(), .set_up_us = set_up_time.microseconds()};

  const std::size_t count = sequence.q.rows();
  run.samples.reserve(count);
  ProgressLine progress("solving", count);
  for (std::size_t k = 0; k < count; ++k) {
    const sim::Stopwatch stopwatch;
    const Result& result = solver.solve(sequence.q.row(k), sequence.l.row(k), sequence.u.row(k));
    const double time_us = stopwatch.microseconds();
    run.samples.push_back({result, time_us});
    progress.advance();
  }
  return run;
}

bool has_iterate(const Result& result) {
  return result.status == Status::solved || result.status == Status::budget_spent;
}

void raise_to(double& worst, double value) {
  if (std::isnan(value) || value > worst) worst = value;
}

/// The worst residuals, and what is promised of the results that need not be optimal.
Content accuracy_fields(const SolveRun& run) {
  std::optional<Residuals> worst;
  double violation = 0;
  Vector bounds;
  for (const auto& [result, time_us] : run.samples) {
    if (!has_iterate(result)) continue;
    if (!worst) worst = Residuals{};
    raise_to(worst->violation, result.residuals.violation);
    raise_to(worst->complementarity, result.residuals.complementarity);
    raise_to(worst->stationarity, result.residuals.stationarity);
    if (!run.settings.iterations && result.status == Status::solved) continue;
    raise_to(violation, result.violation);
    bounds.push_back(result.error_bound);
  }
  if (!worst) return {};
  Content all =
      field("residuals",
            fmt::format("worst violation {:.1e}, complementarity {:.1e}, stationarity {:.1e}",
                        worst->violation, worst->complementarity, worst->stationarity));
  if (bounds.empty()) return all;
  all += field("hard rows", fmt::format("violated by at most {}, in their own units",
                                        report::rounded_up(violation)));
  return all +
         field("error in x", report::describe_bounds(
                                 bounds, run.settings.iterations ? "sample" : "unverified sample"));
}

Content solve_summary(const SolveRun& run) {
  Content all;
  for (const auto& [index, problems] : run.shares.value_or(std::vector<BatchResult::Share>())) {
    const Device device = devices().at(static_cast<std::size_t>(index));
    all += field("back end", fmt::format("{}, {} on device {} ({})", to_string(device.backend),
                                         counted(problems, "sample"), index, device.name));
  }
  if (all.text.empty()) all = report::backend_field(run.settings);
  std::vector<Status> statuses;
  Vector iterations;
  Vector times_us;
  for (const auto& [result, time_us] : run.samples) {
    statuses.push_back(result.status);
    iterations.push_back(result.iterations);
    times_us.push_back(time_us);
  }
  const std::string time =
      run.shares ? fmt::format("{} in all, {} a sample",
                               format_time(times_us.front() * static_cast<double>(times_us.size())),
                               format_time(times_us.front()))
                 : report::describe_times(times_us);
  all += report::method_field(run.settings) +
         report::status_fields(statuses, run.settings, "sample", sample_advice) +
         accuracy_fields(run) + report::iterations_field(iterations) +
         field("time", fmt::format("{}; set-up {}", time, format_time(run.set_up_us)));
  const Result& first = run.samples.front().result;
  if (run.samples.size() > 1 || !has_iterate(first)) return all;
  all += field("objective", fmt::format("{:.8g}", first.objective));
  if (first.x.size() > most_variables_shown) return all;
  return all + field("x", fmt::format("{:.6g}", fmt::join(first.x, "  ")));
}

Json solve_json(const SolveRun& run) {
  Json object{{"backend", to_string(run.settings.backend)},
              {"precision", to_string(run.settings.precision)}};
  if (run.shares) {
    Json& shares = object["shares"] = Json::array();
    for (const auto& [device, problems] : *run.shares)
      shares.push_back({{"device", device}, {"problems", problems}});
  }
  for (const auto& [result, time_us] : run.samples) {
    object["results"].push_back({{"status", to_string(result.status)},
                                 {"x", result.x},
                                 {"y", result.y},
                                 {"objective", result.objective},
                                 {"iterations", result.iterations},
                                 {"time_us", time_us},
                                 {"hard_violation", result.violation},
                                 {"error_bound", result.error_bound}});
  }
  return object;
}

const char* read_devices(std::string_view text, std::vector<BatchDevice>& devices) {
  std::vector<std::string> entries;
  read(text, entries);
  for (const std::string& entry : entries) {
    std::vector<int> parts;
    if (!read(entry, parts, ':').empty() || parts.size() > 2) return "a list such as 0,1 or 0:6";
    devices.push_back(
        {parts.front(), parts.size() == 2 ? std::optional(parts.back()) : std::nullopt});
  }
  return "";
}

}  // namespace

Content problem_field(const Files& files, const io::Sequence& sequence) {
  const Problem& problem = sequence.problem;
  const auto weighs = [](const Vector& weights, std::size_t i) {
    return i < weights.size() && weights[i] > 0;
  };
  std::size_t soft = 0;
  for (std::size_t i = 0; i < problem.A.rows(); ++i) {
    if (weighs(problem.soft_linear, i) || weighs(problem.soft_quadratic, i)) ++soft;
  }
  const std::size_t equal = problem.equalities.size();
  return field(
      "problem",
      fmt::format("{}{}: {}, {}{}, {}", files.front().string(),
                  files.size() > 1 ? " and " + counted(files.size() - 1, "more file") : "",
                  counted(problem.P.rows(), "variable"), counted(problem.A.rows(), "row"),
                  equal + soft > 0 ? fmt::format(" (equalities: {}, soft: {})", equal, soft) : "",
                  counted(sequence.q.rows(), "sample")));
}

bool run_solve(Command& command) {
  bool batch = false;
  BatchOptions options;
  std::optional<Path> warm_start;
  command.add_files("FILE", problem_files_help, true);
  command.add_settings();
  command.add_flag("--batch", "The samples are independent: solve many at once", batch);
  command.add("--threads", "N", "Host threads for a batch (default: one a core)", options.threads);
  command.add_value("--devices", "INDEX[:UNITS],...",
                    "Share a batch among these devices, or parts with so many compute units",
                    [&](std::string_view text) { return read_devices(text, options.devices); });
  command.add("--warm-start", "FILE",
              "Start a batch from the y of a .npz, .mat or .json file, such as -o writes",
              warm_start);
  command.add_output("-o", "OUT", "Write the results to a .npz, .mat or .csv file", command.output,
                     io::check_arrays_path);
  command.parse();
  for (const char* flag : {"--threads", "--devices", "--warm-start"}) {
    if (command.has(flag) && !batch) io::fail("{} requires --batch", flag);
  }
  for (const auto& [one, other] : {std::pair{"--batch", "--kernel"},
                                   {"--batch", "--resident"},
                                   {"--devices", "--device"},
                                   {"--warm-start", "--cold"}}) {
    if (command.has(one) && command.has(other)) io::fail("{} excludes {}", one, other);
  }
  Files inputs = command.files;
  if (warm_start) inputs.push_back(*warm_start);
  command.check_outputs(inputs);

  const io::Sequence sequence = read_problem_files(command.files);
  const Matrix start = warm_start ? read_start(*warm_start, sequence) : Matrix();
  if (warm_start) options.warm_start = start;
  SolveRun run =
      batch ? solve_as_batch(command, sequence, options) : solve_sequence(command, sequence);
  for (std::size_t k = 0; k < run.samples.size(); ++k)
    run.samples[k].result.objective += sequence.r[k];
  if (command.output) io::save_results(*command.output, run.samples);
  command.show(problem_field(command.files, sequence) + solve_summary(run),
               [&] { return report::one_line(solve_json(run)); });
  return std::ranges::all_of(run.samples, [&](const io::TimedResult& sample) {
    return report::succeeded(sample.result.status, command.settings);
  });
}

}  // namespace dfgm::cli
