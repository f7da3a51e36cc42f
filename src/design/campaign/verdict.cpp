// The verdict on a campaign. It needs only the draws and the runs' summaries, so it is the same
// whatever device, shards or checkpoints those came from.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "design/campaign/statistics.hpp"
#include "design/loops/watched.hpp"
#include "design/verdict/assess.hpp"
#include "mpc/bounds.hpp"
#include "mpc/units.hpp"

namespace dfgm::design {
namespace {

using sim::Verdict;
using Numbers = std::vector<std::size_t>;

/// Runs are judged so many at a time, whatever the threads.
constexpr std::size_t runs_at_a_time = 32;
/// Of a campaign on a device, which the CPU would need far longer to repeat than it took.
constexpr std::size_t most_repeated = 1000;

/// Up to this `RunSummary::violation`, no run is judged to have passed a limit.
double harmless_violation(const Draws& draws) {
  double share = 1;
  for (const WatchedLimit& limit : draws.limits()) {
    const Limit& bounds = mpc::limit_of(draws.design().limits, limit.group);
    share =
        std::min(share, limit_size(bounds, limit.signal, limit.usual, 0).value_or(0) / limit.size);
  }
  return share * violation_tolerance;
}

/// An output with no weight can go that far in a sound loop, as a position does at a set speed.
bool ended_by_free_output(const Draws& draws, const sim::Trace& trace, std::size_t step) {
  const Testbed& testbed = draws.testbed();
  for (std::size_t i = 0; i < testbed.outputs() && step < testbed.steps; ++i) {
    const double y = mpc::scaled(draws.design().model.outputs, i, trace.y(step, i));
    if (testbed.Q(i, i) == 0 && std::abs(y) > runaway * testbed.typical[i]) return true;
  }
  return false;
}

/// A growing loop is only glanced at once another is known to fail, as its poles are costly.
sim::Assessment judge(const Campaign& campaign, std::size_t run, const RunSummary& summary,
                      bool grows, bool another_fails) {
  const Draws& draws = campaign.draws();
  const Settings settings = on_the_host(campaign.settings());
  const sim::Trace trace = campaign.replay(run, settings).trace;
  if (grows && another_fails && !summary.diverged && !leaves_bounds(draws, trace)) return {};
  sim::Assessment found =
      assess({draws, run, *campaign.blueprint(), settings}, trace, campaign.poles(),
             grows ? campaign.poles().growing(draws.draw(run)) : std::nullopt);
  if (!summary.diverged || found.verdict == Verdict::diverged) return found;
  if (!found.failed() && ended_by_free_output(draws, trace, summary.steps)) return found;
  return {Verdict::diverged, fmt::format("A signal passed {} times its typical size.", runaway)};
}

std::string reason_for(const CampaignVerdict& found, std::span<const RunSummary> runs) {
  std::string reason;
  const auto say = [&](std::ptrdiff_t count, std::string_view what) {
    if (count > 0) reason += fmt::format("{} of {} {}. ", count, runs.size(), what);
  };
  const sim::Assessment& worst = found.assessment;
  say(std::ranges::count_if(runs, &RunSummary::diverged),
      worst.failed() ? "runs diverged"
                     : "runs were ended early, as an output with no weight drifted far");
  say(std::ranges::count(found.unstable, 1), "drawn loops are unstable");
  if (worst.verdict == Verdict::ok) {
    return reason + (worst.held
                         ? "No run passed a limit. Only a limit holds some or all of the loops."
                         : "Every drawn loop is stable, and no run passed a limit.");
  }
  if (worst.verdict == Verdict::violated) {
    say(std::ranges::count_if(runs, &RunSummary::violating_steps), "runs passed a limit");
  }
  return reason + fmt::format("Run {}: {}", found.example, worst.reason);
}

}  // namespace

CampaignVerdict assess_campaign(const Campaign& campaign, std::span<const RunSummary> runs,
                                std::size_t threads, const Progress& progress) {
  const Draws& draws = campaign.draws();
  const DrawnPoles& poles = campaign.poles();
  CampaignVerdict found{.unstable = growing_runs(draws, poles, runs.size(), threads)};
  const std::vector<std::uint8_t>& grows = found.unstable;
  found.stable = growing_poles(poles.nominal()).empty() && std::ranges::count(grows, 1) == 0;

  const double harmless = harmless_violation(draws);
  const bool needs_no_limit =
      !may_run_away({draws, 0, *campaign.blueprint(), campaign.settings()}, draws.steps(), poles) &&
      campaign.settings().iterations != 0;
  bool all_held = true;
  bool held = false;
  const auto may_be_worse = [&](std::size_t i) {
    const RunSummary& run = runs[i];
    const bool is_safe = !grows[i] && !run.diverged && run.troubled_steps == 0 &&
                         (run.cleared || (needs_no_limit && run.binding_steps == 0));
    const Verdict at_worst = !is_safe                   ? Verdict::diverged
                             : run.violation > harmless ? Verdict::violated
                                                        : Verdict::ok;
    return at_worst > found.assessment.verdict || (grows[i] && all_held);
  };
  Numbers open;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (may_be_worse(i)) open.push_back(i);
  }
  std::ranges::stable_sort(open, {}, [&](std::size_t i) {
    return std::tuple(runs[i].steps, -std::max(runs[i].violation, harmless), -runs[i].cost());
  });

  const std::size_t most = names_a_device(campaign.settings()) ? most_repeated : runs.size();
  auto next = open.begin();
  for (std::size_t done = 0; next != open.end() && done < most;) {
    if (progress) progress(static_cast<double>(done) / static_cast<double>(open.size()));
    Numbers batch;
    for (; next != open.end() && batch.size() < std::min(runs_at_a_time, most - done); ++next) {
      if (may_be_worse(*next)) batch.push_back(*next);
    }
    std::vector<sim::Assessment> each(batch.size());
    in_parallel(batch.size(), threads, [&](std::size_t k, std::size_t) {
      each[k] = judge(campaign, batch[k], runs[batch[k]], grows[batch[k]] != 0, !all_held);
    });
    for (std::size_t k = 0; k < batch.size(); ++k, ++done) {
      all_held &= grows[batch[k]] == 0 || !each[k].failed();
      held |= each[k].held;
      if (each[k].verdict <= found.assessment.verdict) continue;
      found.assessment = each[k];
      found.example = batch[k];
    }
  }
  const auto left = std::count_if(next, open.end(), may_be_worse);
  if (all_held) std::ranges::fill(found.unstable, 0);
  found.assessment.held = held;
  found.assessment.reason = reason_for(found, runs);
  if (left > 0) {
    found.assessment.reason += fmt::format(
        " {} runs of the device were not carried on past their end; the cpu back end judges all.",
        left);
  }
  return found;
}

report::Run judged_replay(const Campaign& campaign, std::size_t run,
                          const sim::Recording& recording) {
  report::Run alone = campaign.replay(run, campaign.settings(), recording);
  alone.assessment = assess({campaign.draws(), run, *alone.blueprint, alone.settings}, alone.trace);
  return alone;
}

}  // namespace dfgm::design
