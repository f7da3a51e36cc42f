#include "iter.hpp"

#include <algorithm>

#include "design/verdict/plasma.hpp"
#include "io/errors.hpp"
#include "json_output.hpp"
#include "paper.hpp"
#include "progress.hpp"
#include "report/report.hpp"
#include "simulate_summary.hpp"

namespace dfgm::cli {
namespace {

tokamak::Study make_study(const tokamak::Options& options) {
  const ProgressLine progress("deriving the plant");
  return tokamak::Study(options);
}

IterRun run_scenarios(const IterOptions& options) {
  IterRun iter{options, make_study(options.study)};
  const std::vector<tokamak::Case> chosen =
      options.scenario ? std::vector{iter.study.find(*options.scenario)} : iter.study.cases();
  // The paper's study takes its samples from a controller that solves exactly.
  const Settings settings = options.paper ? Settings{} : options.settings;
  const sim::Recording recording{.problems = options.paper || options.problems};
  ProgressLine progress("scenarios", chosen.size());
  design::PlasmaAssessor assessor(iter.study);
  for (const tokamak::Case& scenario : chosen) {
    iter.scenarios.push_back({scenario, iter.study.run(scenario, settings, recording)});
    // The paper's study is one of solvers, for which the loops only supply problems.
    if (!options.paper)
      iter.scenarios.back().assessment = assessor.assess(scenario, iter.scenarios.back().run);
    progress.advance();
  }
  return iter;
}

ExitCode run_paper(const IterOptions& options) {
  const std::optional<baseline::Blas> blas = baseline::load_blas();
  const std::optional<PaperDevice> device = choose_paper_device(options.settings.device);
  const IterRun iter = run_scenarios(options);
  const PaperRun paper = repeat_paper(iter, blas, device);
  if (options.report) report::save_page(*options.report, paper_page(iter, paper));
  options.json ? print_json(paper) : print_summary(iter, paper);
  return paper.failed > 0 ? ExitCode::unsolved : ExitCode::success;
}

}  // namespace

std::size_t ScenarioRun::failed_steps() const {
  return std::ranges::count_if(run.trace.steps, [this](const Step& step) {
    return report::is_troubled(step, run.settings);
  });
}

const ScenarioRun& IterRun::worst() const {
  return *std::ranges::max_element(scenarios, {},
                                   [](const ScenarioRun& each) { return each.assessment.verdict; });
}

sim::Assessment IterRun::assessment() const {
  sim::Assessment all = worst().assessment;
  if (scenarios.size() == 1 || (all.verdict == sim::Verdict::ok && !all.held)) return all;
  const auto alike = std::ranges::count(
      scenarios, all.verdict, [](const ScenarioRun& each) { return each.assessment.verdict; });
  all.reason = fmt::format("In {} of {} scenarios, such as {}: {}", alike, scenarios.size(),
                           worst().scenario.name, all.reason);
  return all;
}

ExitCode run_iter(const IterOptions& options) {
  if ((options.controller || options.plant) && !options.scenario) {
    io::fail("--export-{} needs a scenario, such as disruption-t580, to choose the plant",
             options.controller ? "controller" : "plant");
  }
  options.check_outputs({options.study.machine, options.study.plant});
  if (options.paper) return run_paper(options);

  const IterRun iter = run_scenarios(options);
  save_iter_files(iter);
  if (options.report) report::save_page(*options.report, iter_page(iter));
  options.json ? print_json(iter) : print_summary(iter);
  const bool all_succeeded = std::ranges::all_of(iter.scenarios, [&](const ScenarioRun& each) {
    return all_steps_succeeded(each.run.trace, options.settings);
  });
  return all_succeeded && !iter.assessment().failed() ? ExitCode::success : ExitCode::unsolved;
}

}  // namespace dfgm::cli
