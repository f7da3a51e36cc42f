// dfgm campaign
#include "command.hpp"
#include "design/campaign/statistics.hpp"
#include "io/files.hpp"
#include "io/results.hpp"
#include "progress.hpp"

namespace dfgm::cli {
namespace {

bool replay_run(const Command& command, const design::Campaign& campaign, std::size_t number) {
  std::optional<ProgressLine> progress(std::in_place, "simulating", campaign.draws().steps());
  const report::Run run =
      design::judged_replay(campaign, number, {.after_step = [&] { progress->advance(); }});
  const design::Shard alone = campaign.run_shard(number, 1);
  progress.reset();
  if (command.output) io::save_trace(*command.output, run.design().model, run.trace);
  report::Page page = design::replay_page(campaign, number, run);
  page.body.text += design::runs_table(alone, {number}).text;
  command.show(page, [&] { return report::one_line(to_json(run)); });
  return !run.assessment.failed() && alone.runs.front().troubled_steps == 0;
}

}  // namespace

bool run_campaign(Command& command) {
  design::CampaignOptions options;
  std::uint64_t seed = 0;
  std::optional<int> replay;
  command.add_files("CONTROLLER", "A TOML controller file");
  command.add("--runs", "N", "The number of closed loops", options.runs);
  command.add("--seed", "SEED", "Seed of all that is drawn", seed);
  command.add("--replay", "RUN", "Do only this run, with the outputs of 'dfgm simulate'", replay);
  command.add_output("-o", "OUT", "Write a row a run to a .csv, .npz or .mat file", command.output,
                     io::check_arrays_path);
  command.add_report();
  command.add_output("--checkpoint", "FILE",
                     "Keep the finished runs in this file, and go on from those that it has",
                     options.checkpoint, nullptr);
  command.add("--threads", "N", "Threads for closed loops on the CPU, or 0 for one a core",
              options.threads);
  command.add_settings();
  command.parse();
  const Path& path = command.files.front();
  const io::Specification spec = io::read_for_loops(path);
  command.check_outputs(spec.sources);
  const design::Campaign campaign = spec.locating([&] {
    const ProgressLine progress("setting up");
    return design::Campaign(spec, seed, command.settings);
  });
  if (replay) return replay_run(command, campaign, static_cast<std::size_t>(*replay));

  std::optional<ProgressLine> progress(std::in_place, "running", options.runs);
  options.progress = [&](double share) { progress->advance_to_share(share); };
  const design::Shard all = campaign.run(options);
  progress.emplace("judging", 100);
  const design::Statistics statistics =
      design::statistics_of(campaign, all, options.threads, options.progress);
  progress.emplace("writing");
  if (command.output) {
    std::vector<io::OutputArray> arrays = design::run_arrays(all, statistics);
    if (io::extension_of(*command.output) != ".csv") {
      std::ranges::move(design::envelope_arrays(all, statistics), std::back_inserter(arrays));
    }
    io::write_arrays(*command.output, arrays);
  }
  if (command.report) {
    report::save_page(*command.report,
                      design::campaign_page(path.filename().string(), campaign, all, statistics));
  }
  progress.reset();
  command.show(design::campaign_summary(campaign, all, statistics), [&] {
    Json object = statistics.figures;
    for (const io::OutputArray& array : design::envelope_arrays(all, statistics)) {
      const auto* counts = std::get_if<io::Integers>(&array.values);
      object["envelopes"][array.name] =
          counts != nullptr ? Json(*counts)
                            : report::rows_json(matrix_from(std::get<Vector>(array.values),
                                                            array.rows(), array.cols()));
    }
    return report::one_line(object);
  });
  return !statistics.verdict.assessment.failed() && statistics.figures["troubled"]["count"] == 0;
}

}  // namespace dfgm::cli
