#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "batch/benchmarks.hpp"
#include "batch/peer.hpp"
#include "dfgm/devices.hpp"
#include "dfgm/solver.hpp"
#include "iter_batch.hpp"
#include "peers/module.hpp"
#include "solver/backends.hpp"
#include "support/device_vector.hpp"

namespace dfgm::bench {
namespace {

constexpr std::size_t iter_count = 65'536;
constexpr int iter_repeats = 5;

std::string figures(double ms, const Errors& errors) {
  return fmt::format("{:.2f} | {:.2f} | {:.1e} / {:.1e}", ms, iter_count / ms / 1e3, errors.median,
                     errors.worst);
}

Matrix find_optima(const std::shared_ptr<const qp::Plan>& plan, const IterBatch& batch) {
  BatchResult optima = solver::Batch(plan, {.backend = Backend::cpu, .tolerance = 1e-10})
                           .solve({batch.q, batch.l, batch.u}, {});
  std::size_t active = 0;
  for (std::size_t k = 0; k < iter_count; ++k) {
    const auto zeros = static_cast<std::size_t>(std::ranges::count(optima.y.row(k), 0.0));
    if (optima.status[k] != Status::solved || zeros == plan->m) {
      throw Error(fmt::format("problem {} has no verified optimum with active rows", k));
    }
    active += plan->m - zeros;
  }
  fmt::print("{} problems with {:.1f} active rows on average; {} cores with {}\n\n", iter_count,
             static_cast<double>(active) / iter_count, solver::usable_cores(), instruction_set());
  return std::move(optima.x);
}

void print_own(const std::shared_ptr<const qp::Plan>& plan, const Settings& settings,
               const IterBatch& batch, const Matrix& optima) {
  solver::Batch solver(plan, settings);
  const Timing outright = time_batch(solver, {batch.q, batch.l, batch.u}, iter_repeats);
  Vector fresh(3);
  for (double& ms : fresh)
    ms = milliseconds_of([&] { solver.solve({batch.q, batch.l, batch.u}, {}); });
  const Timing parametric = time_batch(solver, {.theta = batch.theta}, iter_repeats);
  const std::vector<int>& iterations = outright.results.iterations;
  const std::string mode = !settings.iterations ? "exact"
                           : settings.tolerance ? fmt::format("to {:g}", *settings.tolerance)
                                                : fmt::format("K = {}", *settings.iterations);
  fmt::print("| {}, {}, {} | {} | {:.1f} | {} | {:.1f} | {:.1f} | {:.0f} |\n",
             to_string(settings.backend), to_string(settings.precision), mode,
             figures(outright.ms, errors_of(outright.results.x, optima)),
             std::reduce(iterations.begin(), iterations.end(), 0.0) / iter_count,
             std::ranges::count(outright.results.status, Status::solved), parametric.ms,
             median_of(fresh), outright.first_ms);
}

// With no transfers, for a caller whose problems come from the GPU and whose results stay there.
void print_on_device(Settings settings, const IterBatch& batch, const Matrix& optima) {
  Solver own(batch.problem, settings);
  const std::shared_ptr<gpu::Runtime> runtime = solver::open_device(settings);
  const auto uploaded = [&](const Matrix& rows) {
    return testing::DeviceVector<double>(*runtime,
                                         std::span(rows.data(), iter_count * rows.cols()));
  };
  const auto q = uploaded(batch.q), l = uploaded(batch.l), u = uploaded(batch.u);
  const auto x = uploaded(batch.q), y = uploaded(batch.l);
  const testing::DeviceVector<double> error_bound(*runtime, iter_count);
  const testing::DeviceVector<Status> status(*runtime, iter_count);
  const auto view = [](const testing::DeviceVector<double>& rows) {
    return std::tuple(rows.data(), iter_count, rows.span().size() / iter_count);
  };
  const auto in = [&](const auto& rows) { return std::make_from_tuple<DeviceInput>(view(rows)); };
  const auto out = [&](const auto& rows) { return std::make_from_tuple<DeviceOutput>(view(rows)); };
  Vector times(1 + iter_repeats);
  for (double& ms : times) {
    ms = milliseconds_of([&] {
      own.solve_batch_on_device(
          in(q), in(l), in(u),
          {.status = status.span(), .x = out(x), .y = out(y), .error_bound = out(error_bound)});
    });
  }
  const std::size_t n = optima.cols();
  const Matrix found =
      Matrix::from_strided(x.content().data(), iter_count, n, static_cast<std::ptrdiff_t>(n), 1);
  fmt::print("| The same, with the data on the GPU | {} | | {} | | | |\n",
             figures(median_of(times), errors_of(found, optima)),
             std::ranges::count(status.content(), Status::solved));
}

void print_peer(const peers::Entries& entries, const Matrix& optima, double error) {
  const std::optional<PeerRun> best = best_peer(entries, optima, error);
  if (!best) return fmt::print("| no peer stays within {:g} |\n", error);
  fmt::print("| {} within {:g} ({}; {:g}) | {} | | | | | |\n", best->entry->solver, error,
             best->entry->variant, best->entry->knob, figures(best->ms, best->errors));
}

}  // namespace

void compare_on_iter(bool derated, std::span<const std::string> modules) {
  const IterBatch batch = iter_batch(iter_count, derated);
  const peers::Sequence samples{batch};
  peers::Entries entries;
  for (const std::string& module : modules) peers::add_module_entries(module, samples, entries);
  const std::shared_ptr<const qp::Plan> plan = qp::make_plan(batch.problem);
  const Matrix optima = find_optima(plan, batch);

  fmt::print(
      "| Solver | ms | M solves/s | Error, median / worst | Iterations | Solved | ms from θ "
      "| ms into new memory | First call, ms |\n|---|---|---|---|---|---|---|---|---|\n");
  for (const Settings& settings :
       on_each_processor({.precision = Precision::f32, .iterations = 250})) {
    print_own(plan, settings, batch, optima);
    if (settings.backend == Backend::cuda) print_on_device(settings, batch, optima);
  }
  print_own(plan, {Backend::cpu}, batch, optima);
  if (entries.empty()) return fmt::print("\nNo peer was timed: name its modules.\n");
  for (const double error : {1e-6, 1e-2}) print_peer(entries, optima, error);
}

}  // namespace dfgm::bench
