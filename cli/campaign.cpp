// dfgm campaign
#include <fmt/core.h>

#include "design/campaign/tables.hpp"
#include "flags.hpp"
#include "io/files.hpp"
#include "io/results.hpp"
#include "json_output.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct CampaignFlags : CommonFlags {
  Path file{};
  Settings settings{};
  std::uint64_t seed = 0;
  design::CampaignOptions options{};
  std::optional<int> replay{};
};

design::Campaign set_up_campaign(const CampaignFlags& flags) {
  const ProgressLine progress("setting up");
  const io::Specification spec = io::read_for_loops(flags.file);
  flags.check_outputs(spec.sources);
  return spec.locating([&] { return design::Campaign(spec, flags.seed, flags.settings); });
}

void print_campaign_heading(const CampaignFlags& flags, const design::Campaign& campaign,
                            const std::string& runs) {
  print_field("controller",
              flags.file.string() + ": " + describe_controller(*campaign.blueprint()));
  print_field("campaign", fmt::format("{} of {} of {:g} s, seed {}", runs,
                                      counted(campaign.draws().steps(), "step"),
                                      campaign.draws().design().model.sample_time, flags.seed));
}

void print_campaign(const design::Campaign& campaign, const design::Shard& all,
                    const design::Statistics& statistics) {
  print_field("solver", all.identity.solver);
  print_field("limits",
              fmt::format("bind in {} of steps", design::percent(statistics.binding_share)));
  print_verdict(statistics.verdict.assessment);
  if (!statistics.unwatched.empty()) print_field("not watched", join(statistics.unwatched, ", "));
  for (const Table& table :
       {design::variation_table(campaign.draws().variation()), design::rates_table(statistics),
        design::limits_table(statistics), design::measures_table(statistics),
        design::runs_table(all, statistics.worst_runs)}) {
    if (table.size() > 1) print_table(table);
  }
  if (statistics.worst_runs.empty()) return;
  print_line();
  print_line(fmt::format("These are the worst runs. Add --replay {} to see the first alone.",
                         statistics.worst_runs.front()));
}

ExitCode replay_run(const CampaignFlags& flags, const design::Campaign& campaign,
                    std::size_t number) {
  mpc::Core controller(campaign.blueprint(), campaign.settings());
  std::optional<ProgressLine> progress(std::in_place, "simulating", campaign.draws().steps());
  const sim::Trace trace = design::replay(campaign.draws(), number, controller,
                                          {.after_step = [&] { progress->advance(); }});
  const sim::Assessment assessment = design::assess_replay(campaign, number, trace);
  const design::Shard alone = campaign.run_shard(number, 1);
  progress.reset();
  const Model& model = controller.design().model;
  if (flags.output) io::save_trace(*flags.output, model, trace);
  if (flags.report) {
    report::save_page(*flags.report, design::replay_page(flags.file.filename().string(), campaign,
                                                         number, trace, assessment));
  }
  if (flags.json) {
    print_json(controller.settings(), trace, assessment);
  } else {
    print_campaign_heading(flags, campaign, fmt::format("run {},", number));
    print_closed_loop(controller.blueprint(), trace, controller.settings());
    print_last_outputs(model, trace);
    print_verdict(assessment);
    print_table(design::runs_table(alone, {number}));
    flags.print_written();
  }
  const design::RunSummary& run = alone.runs.front();
  return assessment.failed() || run.troubled_steps > 0 ? ExitCode::unsolved : ExitCode::success;
}

design::Shard run_all(const CampaignFlags& flags, const design::Campaign& campaign) {
  design::CampaignOptions options = flags.options;
  ProgressLine progress("running", options.runs);
  options.progress = [&](double share) { progress.advance_to_share(share); };
  return campaign.run(options);
}

void write_campaign_files(const CampaignFlags& flags, const design::Campaign& campaign,
                          const design::Shard& all, const design::Statistics& statistics) {
  const ProgressLine progress("writing");
  if (flags.output) {
    std::vector<io::OutputArray> arrays = design::run_arrays(all, statistics);
    if (io::extension_of(*flags.output) != ".csv") {
      std::ranges::move(design::envelope_arrays(all, statistics), std::back_inserter(arrays));
    }
    io::write_arrays(*flags.output, arrays);
  }
  if (!flags.report) return;
  report::save_page(*flags.report, design::campaign_page(flags.file.filename().string(), campaign,
                                                         all, statistics));
}

ExitCode run_campaign(const CampaignFlags& flags) {
  const design::Campaign campaign = set_up_campaign(flags);
  if (flags.replay) return replay_run(flags, campaign, static_cast<std::size_t>(*flags.replay));
  const design::Shard all = run_all(flags, campaign);
  std::optional<ProgressLine> progress(std::in_place, "judging");
  const design::Statistics statistics = design::statistics_of(campaign, all, flags.options.threads);
  progress.reset();
  write_campaign_files(flags, campaign, all, statistics);
  if (flags.json) {
    print_line(to_json(campaign, all, statistics, true));
  } else {
    print_campaign_heading(flags, campaign, counted(all.runs.size(), "run"));
    print_campaign(campaign, all, statistics);
    flags.print_written();
  }
  return statistics.verdict.assessment.failed() || statistics.troubled.count > 0
             ? ExitCode::unsolved
             : ExitCode::success;
}

}  // namespace

void add_campaign(CLI::App& app, ExitCode& code) {
  const auto [command, flags] =
      add_command(app, code, "campaign",
                  "Run many closed loops with drawn disturbances and mismatch", run_campaign);
  add_file(command, "CONTROLLER", "A TOML controller file", flags.file);
  add_count(command, "--runs", "The number of closed loops", flags.options.runs);
  add_seed(command, flags.seed);
  add_whole_number(command, "--replay", "RUN",
                   "Do only this run, with the outputs of 'dfgm simulate'", flags.replay);
  add_output(command, flags, {"-o", &flags.output, io::check_arrays_path}, "OUT",
             "Write a row a run to a .csv, .npz or .mat file");
  add_report(command, flags);
  add_output(command, flags, {"--checkpoint", &flags.options.checkpoint, nullptr}, "FILE",
             "Keep the finished runs in this file, and go on from those that it has");
  add_threads(command, flags.options.threads);
  add_solver_flags(command, flags.settings);
}

}  // namespace dfgm::cli
