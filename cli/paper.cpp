// dfgm iter --paper: the study of Ramovš, Gerkšič and Lotrič (2019), on this machine.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "baseline/blas.hpp"
#include "design/review/trial.hpp"
#include "iter.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "solver/engine.hpp"

namespace dfgm::cli {
namespace {

constexpr std::array paper_budgets{250, 1000, 10'000};
constexpr int timed_budget = 1000;
constexpr const char* paper_caveat =
    "Our plant is not the paper's, whose models are not public, and E depends on the tuning: "
    "a figure below the paper's says nothing about whose solver is better.";

/// The paper's Table 1: the average and the worst E for each of `paper_budgets`.
using Published = std::array<std::pair<double, double>, paper_budgets.size()>;
constexpr Published published_cpu_f64{
    {{10.43e-5, 6.73e-3}, {8.72e-5, 2.97e-3}, {0.90e-5, 0.14e-3}}};
constexpr Published published_cpu_f32{
    {{10.44e-5, 6.73e-3}, {8.74e-5, 2.98e-3}, {0.97e-5, 0.21e-3}}};
constexpr Published published_gpu_f32{
    {{10.44e-5, 6.73e-3}, {8.74e-5, 2.98e-3}, {0.97e-5, 0.23e-3}}};

/// NaN without a sample, or if one failed.
Json accuracy_of(const Vector& errors) {
  const double mean =
      std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
  return {{"average", mean}, {"worst", std::isnan(mean) ? mean : std::ranges::max(errors)}};
}

/// Where a row runs, or why it does not.
struct Contender {
  std::string place, name, hardware;
  Settings settings;
  std::string skipped{};
};

/// The recorded samples of the closed loops, with their optima, to be solved again in other ways.
class Experiment {
 public:
  explicit Experiment(const IterRun& iter)
      : plan_(qp::make_plan(iter.scenarios.front().loop.blueprint->condensed.problem)),
        error_of_(design::move_error(*iter.scenarios.front().loop.blueprint)) {
    ProgressLine progress("finding the optima", iter.scenarios.size());
    solver::Engine exact(plan_, Settings{});
    for (const auto& [scenario, loop] : iter.scenarios) {
      const mpc::Bounds bounds = mpc::design_bounds(*loop.blueprint);
      exact.set_offsets(bounds.l, bounds.u);
      std::vector<design::RecordedStep> group;
      for (std::size_t k = 0; k < loop.trace.theta.rows(); ++k) {
        const Result& result = exact.solve(loop.trace.theta.row(k));
        ++(result.status == Status::solved ? samples : unverified);
        if (result.status != Status::solved) continue;
        group.push_back({copy_of(loop.trace.theta.row(k)), bounds.l, bounds.u, result.x, result.y});
        active += any_nonzero(result.y) ? 1 : 0;
      }
      if (!group.empty()) groups_.push_back(std::move(group));
      progress.advance();
    }
  }

  /// A row of Table 1 or, if `timed`, of Figure 4. The shortcut stays on for the first: where it
  /// applies, λ stays 0 through any number of iterations.
  Json measure(Contender who, int iterations, bool timed, const baseline::Blas* blas = nullptr) {
    who.settings.iterations = iterations;
    who.settings.warm_start = false;
    who.settings.shortcut = !timed;
    if (timed && active == 0) who.skipped = "no sample has an active row";
    Json row;
    const ProgressLine progress(fmt::format("{}, K = {}", who.name, iterations));
    try {
      if (who.skipped.empty()) {
        solver::Engine engine =
            blas != nullptr
                ? solver::Engine(plan_, who.settings, baseline::make_backend(*plan_, *blas))
                : solver::Engine(plan_, who.settings);
        if (who.settings.device) who.name = to_string(engine.settings().kernel);
        row = replay(engine, timed);
      }
    } catch (const Error& error) {  // a kernel that the device cannot take is no error
      if (!who.settings.device) throw;
      who.skipped = error.what();
    }
    std::string label =
        fmt::format("{} {}", who.place, timed ? who.name : to_string(who.settings.precision));
    if (timed && who.place == "CPU" && !who.hardware.empty()) label += " (" + who.hardware + ")";
    row.update({{"label", label},
                {"name", who.name},
                {"hardware", who.hardware},
                {"precision", to_string(who.settings.precision)},
                {"iterations", iterations}});
    if (!who.skipped.empty()) row["skipped"] = who.skipped;
    return row;
  }

  std::size_t samples = 0;     ///< that have a verified optimum
  std::size_t unverified = 0;  ///< left out
  std::size_t active = 0;      ///< of `samples`, with an active row
  std::size_t failed = 0;      ///< solves that gave no iterate

 private:
  Json replay(solver::Engine& engine, bool timed) {
    Vector errors, active_errors, times_us;
    for (const auto& group : groups_) {
      engine.set_offsets(group.front().l, group.front().u);
      engine.respond(group.front().theta);  // untimed: it takes the offsets to a device
      for (const design::RecordedStep& sample : group) {
        if (timed && !any_nonzero(sample.y)) continue;
        const sim::Stopwatch stopwatch;
        const Result& result = engine.respond(sample.theta);
        times_us.push_back(stopwatch.microseconds());
        failed += !report::succeeded(result.status, engine.settings());
        errors.push_back(error_of_(result.x, sample.x));
        if (any_nonzero(sample.y)) active_errors.push_back(errors.back());
      }
    }
    if (!timed) return {{"all", accuracy_of(errors)}, {"active", accuracy_of(active_errors)}};
    const report::Spread times = report::spread_of(times_us);
    return {{"mean_us", times.mean},
            {"p99_us", times.p99},
            {"worst_us", times.most},
            {"active", accuracy_of(active_errors)}};
  }

  std::shared_ptr<const qp::Plan> plan_;
  design::MoveError error_of_;
  std::vector<std::vector<design::RecordedStep>> groups_;  // each with its own bounds
};

Content paper_section(const char* title, const std::string& note, const Json& rows,
                      const std::vector<report::Column>& columns) {
  std::set<std::string> reasons;
  for (const Json& row : rows) {
    if (row.contains("skipped")) reasons.insert(row["skipped"].get<std::string>());
  }
  return Content{report::heading(title).markup, report::paragraph(title).text} +
         report::paragraph(note) + report::table(rows, columns) +
         (reasons.empty()
              ? Content{}
              : report::paragraph(fmt::format("Left out: {}.", fmt::join(reasons, "; "))));
}

/// A bar for each mean, and a paler one up to the worst.
Content time_bars(const Json& rows) {
  report::Chart chart{.title = "Time of a sample",
                      .unit = "mean and worst",
                      .x_label = "µs",
                      .has_y_ticks = false,
                      .height = 90};
  for (const Json& row : rows) {
    if (row.contains("skipped")) continue;
    const double y = -static_cast<double>(chart.labels.size());
    for (const double time : {row["worst_us"].get<double>(), row["mean_us"].get<double>()}) {
      chart.series.push_back({"", "tint c0", {0, time, time, 0}, {y, y, y - 0.3, y - 0.3}});
    }
    chart.labels.push_back({0, y + 0.2, row["label"], "start"});
    chart.height += 64;
  }
  return report::draw(chart);
}

Content paper_tables(const Json& accuracy, Json times) {
  const auto error = [](double value) { return fmt::format("{:.2e}", value); };
  const double blas = times[1].value("mean_us", double{NAN});
  for (Json& row : times) row["speed"] = blas / row.value("mean_us", double{NAN});
  return paper_section("Table 1: accuracy",
                       "E is the RMS error of a sample's planned voltages, as a share of their "
                       "ranges, against a "
                       "verified float64 optimum. Every solve starts cold. 'Active': only samples "
                       "with active rows.",
                       accuracy,
                       {{"", "/label"},
                        {"K", "/iterations"},
                        {"E avg", "/all/average", error},
                        {"E max", "/all/worst", error},
                        {"active avg", "/active/average", error},
                        {"active max", "/active/worst", error},
                        {"paper avg", "/paper/average", error},
                        {"paper max", "/paper/worst", error}}) +
         paper_section(
             "Table 2 and Figure 4: time of a sample",
             fmt::format(
                 "Samples with active rows, float32, cold, K = {}, no early exit, one thread, host "
                 "to host. "
                 "A kernel keeps its matrices in global memory, local memory, or registers "
                 "(tuned). The paper's times are "
                 "from a GTX 1070, which is about 3 times faster than MKL on a Core i7-6700K.",
                 timed_budget),
             times,
             {{"", "/label"},
              {"mean", "/mean_us", format_time},
              {"p99", "/p99_us", format_time},
              {"worst", "/worst_us", format_time},
              {"speed over blas", "/speed"},
              {"E max", "/active/worst", error},
              {"paper mean", "/paper/mean_us", format_time},
              {"paper worst", "/paper/worst_us", format_time}}) +
         report::roomy_grid(time_bars(times));
}

/// The named device, else the first GPU, else one that is skipped.
Contender paper_device(std::optional<int> named) {
  const std::vector<Device> found = devices_including(named);
  const int index =
      named.value_or(static_cast<int>(std::ranges::find_if(found, &Device::gpu) - found.begin()));
  if (index == std::ssize(found))
    return {"GPU", "", "", {.precision = Precision::f32}, "no GPU was found"};
  const Device& device = found[index];
  return {device.gpu ? "GPU" : "OpenCL",
          "",
          device.name,
          {.backend = device.backend, .precision = Precision::f32, .device = index}};
}

}  // namespace

bool repeat_paper(const Command& command, const std::function<IterRun()>& make_runs) {
  const std::optional<baseline::Blas> blas = baseline::load_blas();
  const Contender device = paper_device(command.settings.device);
  const auto on_device = [&](Kernel kernel) {
    Contender who = device;
    who.name = to_string(who.settings.kernel = kernel);
    return who;
  };
  const auto on_host = [](const char* name, const std::string& hardware, Backend backend,
                          Precision precision = Precision::f32) {
    return Contender{"CPU", name, hardware, {.backend = backend, .precision = precision}};
  };
  const Contender cpu = on_host("cpu", instruction_set(), Backend::cpu);
  Contender on_blas = on_host("blas", blas ? blas->name : "", Backend::automatic);
  if (!blas) on_blas.skipped = "neither MKL nor OpenBLAS is installed";

  const IterRun iter = make_runs();
  Experiment experiment(iter);
  Json accuracy;
  for (const auto& [who, published] :
       {std::pair{on_host("cpu", cpu.hardware, Backend::cpu, Precision::f64), published_cpu_f64},
        {cpu, published_cpu_f32},
        {on_device(Kernel::automatic), published_gpu_f32}}) {
    for (std::size_t k = 0; k < paper_budgets.size(); ++k) {
      accuracy.emplace_back(experiment.measure(who, paper_budgets[k], false))["paper"] = {
          {"average", published[k].first}, {"worst", published[k].second}};
    }
  }
  Json times;
  for (const Contender& who : {on_host("reference", "plain loops", Backend::reference), on_blas,
                               cpu, on_device(Kernel::paper_global), on_device(Kernel::paper_local),
                               on_device(Kernel::tuned)}) {
    times.push_back(
        experiment.measure(who, timed_budget, true, blas && who.name == "blas" ? &*blas : nullptr));
  }
  times[3]["paper"] = {{"mean_us", 6010.0}, {"worst_us", 6190.0}};
  times[4]["paper"] = {{"mean_us", 1760.0}, {"worst_us", 1780.0}};

  const bool is_gpu = device.place == "GPU";
  const std::optional<int> index = device.settings.device;
  const Json object{
      {"note", paper_caveat},
      {"device",
       index ? Json{{"index", *index}, {"name", device.hardware}, {"gpu", is_gpu}} : Json()},
      {"samples", experiment.samples},
      {"active_samples", experiment.active},
      {"unverified_samples", experiment.unverified},
      {"failed", experiment.failed},
      {"accuracy", accuracy},
      {"times", times}};
  Content body = report::caption(
      "I. Ramovš, S. Gerkšič and U. Lotrič, “A Dual Fast Gradient Method for the Graphics "
      "Processing Units”, Elektrotehniški vestnik 86(4), 2019.");
  body += machine_field(iter) + report::controller_field(*iter.scenarios.front().loop.blueprint);
  body += field("samples",
                fmt::format("{}, {} of them with active rows; {} more have no verified optimum",
                            experiment.samples, experiment.active, experiment.unverified));
  body += field("device",
                index ? device.hardware + (is_gpu ? "" : ", which is not a GPU") : device.skipped);
  if (experiment.failed > 0)
    body += report::notice(report::Tone::bad,
                           counted(experiment.failed, "solve") + " gave no iterate.");
  body += report::notice(report::Tone::neutral, paper_caveat) + paper_tables(accuracy, times);
  command.show(report::Page{"The paper's study, on this machine", body},
               [&] { return report::one_line(object); });
  return experiment.failed == 0;
}

}  // namespace dfgm::cli
