#include "campaign.hpp"

#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "design/campaign/page.hpp"
#include "design/campaign/tables.hpp"
#include "io/files.hpp"
#include "io/trace.hpp"
#include "json_output.hpp"
#include "mpc/core.hpp"
#include "progress.hpp"
#include "simulate_outputs.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct CampaignFlags {
  std::filesystem::path file{};
  Settings settings{};
  std::uint64_t seed = 0;
  design::CampaignOptions options{};
  std::optional<int> replay{};
  std::optional<std::filesystem::path> output{};
  std::optional<std::filesystem::path> report{};
  bool json = false;
};

design::Campaign set_up_campaign(const CampaignFlags& flags) {
  const ProgressLine progress("setting up");
  const auto [subject, blueprint] = design::load_built_subject(flags.file);
  check_outputs({{"-o", flags.output},
                 {"--report", flags.report},
                 {"--checkpoint", flags.options.checkpoint}},
                subject.sources);
  if (flags.output) io::check_arrays_path(*flags.output);
  if (flags.report) report::check_page_path(*flags.report);
  return {subject, flags.seed, flags.settings, blueprint};
}

void print_campaign_subject(const CampaignFlags& flags, const design::Campaign& campaign,
                            const std::string& runs) {
  print_field("controller",
              flags.file.string() + ": " + describe_controller(*campaign.blueprint()));
  print_field("campaign", fmt::format("{} of {} of {:g} s, seed {}", runs,
                                      counted(campaign.draws().steps(), "step"),
                                      campaign.draws().design().model.sample_time, flags.seed));
}

void print_campaign_files(const CampaignFlags& flags) {
  for (const auto& path : {flags.output, flags.report}) {
    if (path) print_field("written", path->string());
  }
}

ExitCode replay_run(const CampaignFlags& flags, const design::Campaign& campaign,
                    std::size_t number) {
  mpc::Core controller(campaign.blueprint(), campaign.settings());
  std::optional<ProgressLine> progress(std::in_place, "simulating", campaign.draws().steps());
  const sim::Trace trace = design::replay(campaign.draws(), number, controller,
                                          {.after_step = [&] { progress->advance(); }});
  const sim::Judgement judgement = design::judge_replay(campaign, number, trace);
  const design::Shard alone = campaign.run_shard(number, 1);
  progress.reset();
  const Model& model = controller.design().model;
  if (flags.output) io::save_trace(*flags.output, model, trace);
  if (flags.report) {
    report::save_page(*flags.report, design::replay_page(flags.file.filename().string(), campaign,
                                                         number, trace, judgement));
  }
  if (flags.json) {
    print_json(controller.settings(), trace, judgement);
  } else {
    print_campaign_subject(flags, campaign, fmt::format("run {},", number));
    print_closed_loop(controller.blueprint(), trace, controller.settings());
    print_last_outputs(model, trace);
    print_verdict(judgement);
    print_line();
    print_table(design::runs_table(alone, {number}));
    print_campaign_files(flags);
  }
  const design::RunSummary& run = alone.runs.front();
  return judgement.failed() || run.troubled_steps > 0 ? ExitCode::unsolved : ExitCode::success;
}

design::Shard run_all(const CampaignFlags& flags, const design::Campaign& campaign) {
  design::CampaignOptions options = flags.options;
  ProgressLine progress("running", options.runs);
  options.progress = [&](double share) { progress.advance_to_share(share); };
  return campaign.run(options);
}

void write_campaign_files(const CampaignFlags& flags, const CampaignRun& run) {
  const ProgressLine progress("writing");
  if (flags.output) {
    std::vector<io::OutputArray> arrays = design::run_arrays(run.all, run.statistics);
    if (io::extension_of(*flags.output) != ".csv") {
      std::ranges::move(design::envelope_arrays(run.all, run.statistics),
                        std::back_inserter(arrays));
    }
    io::write_arrays(*flags.output, arrays);
  }
  if (!flags.report) return;
  report::save_page(*flags.report, design::campaign_page(flags.file.filename().string(),
                                                         run.campaign, run.all, run.statistics));
}

ExitCode run_campaign(const CampaignFlags& flags) {
  const design::Campaign campaign = set_up_campaign(flags);
  if (flags.replay) return replay_run(flags, campaign, static_cast<std::size_t>(*flags.replay));
  const design::Shard all = run_all(flags, campaign);
  std::optional<ProgressLine> progress(std::in_place, "judging");
  const design::Statistics statistics = design::statistics_of(campaign, all, flags.options.threads);
  progress.reset();
  const CampaignRun run{campaign, all, statistics};
  write_campaign_files(flags, run);
  if (flags.json) {
    print_campaign_json(run);
  } else {
    print_campaign_subject(flags, campaign, counted(all.runs.size(), "run"));
    print_campaign(run);
    print_campaign_files(flags);
  }
  return statistics.verdict.judgement.failed() || statistics.troubled.count > 0 ? ExitCode::unsolved
                                                                                : ExitCode::success;
}

}  // namespace

void add_campaign(CLI::App& app, ExitCode& code) {
  const auto flags = std::make_shared<CampaignFlags>();
  CLI::App& command =
      add_command(app, "campaign", "Run many closed loops with drawn disturbances and mismatch",
                  [flags, &code] { code = run_campaign(*flags); });
  add_file(command, "CONTROLLER", "A TOML controller file", flags->file);
  add_count(command, "--runs", "The number of closed loops", flags->options.runs);
  add_seed(command, flags->seed);
  add_whole_number(command, "--replay", "RUN",
                   "Do only this run, with the outputs of 'dfgm simulate'", flags->replay);
  add_output(command, "--checkpoint", "FILE",
             "Keep the finished runs in this file, and go on from those that it has",
             flags->options.checkpoint);
  add_threads(command, flags->options.threads);
  add_solver_flags(command, flags->settings);
  add_output(command, "-o", "OUT", "Write a row a run to a .csv, .npz or .mat file", flags->output);
  add_output(command, "--report", "OUT.html", "Write an HTML report", flags->report);
  add_json(command, flags->json);
}

}  // namespace dfgm::cli
