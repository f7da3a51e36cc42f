#include "design/campaign/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "design/loops/loops.hpp"
#include "design/verdict/assess.hpp"
#include "design/verdict/nyquist.hpp"
#include "mpc/core.hpp"
#include "mpc/units.hpp"

namespace dfgm::design {
namespace {

using sim::Verdict;
using Numbers = std::vector<std::size_t>;

constexpr std::size_t suspects_of_a_kind = 6;

/// A plant that runs away has a large error, and its inputs stay at their limits. A growing mode
/// that no limit holds may instead not have met one.
Numbers suspects_among(std::span<const RunSummary> runs, const std::vector<std::uint8_t>& grows) {
  std::set<std::size_t> chosen;
  const auto add = [&](std::size_t count, const std::function<double(std::size_t)>& badness) {
    for (const std::size_t i : worst_among(runs.size(), count, badness)) chosen.insert(i);
  };
  const auto limited = [&](std::size_t i) {
    return runs[i].binding_steps + runs[i].troubled_steps;
  };
  add(suspects_of_a_kind, [&](std::size_t i) { return runs[i].tracking; });
  add(suspects_of_a_kind, limited);
  add(suspects_of_a_kind, [&](std::size_t i) { return grows[i] * runs[i].cost(); });
  add(suspects_of_a_kind, [&](std::size_t i) { return grows[i] / (1.0 + limited(i)); });
  add(2, [&](std::size_t i) { return runs[i].violation; });
  add(suspects_of_a_kind,
      [&](std::size_t i) { return runs[i].diverged ? 1 / (1.0 + runs[i].steps) : 0; });
  if (chosen.empty()) return {0};
  return {chosen.begin(), chosen.end()};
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

std::vector<sim::Assessment> assess_each(const Campaign& campaign, std::span<const RunSummary> runs,
                                         const DrawnPoles& poles,
                                         const std::vector<std::uint8_t>& grows,
                                         const Numbers& numbers, std::size_t threads) {
  const Draws& draws = campaign.draws();
  const Settings settings = on_the_host(campaign.settings());
  std::vector<sim::Assessment> found(numbers.size());
  in_parallel(numbers.size(), threads, [&](std::size_t i, std::size_t) {
    const std::size_t run = numbers[i];
    mpc::Core controller(campaign.blueprint(), settings);
    const sim::Trace trace = replay(draws, run, controller);
    found[i] = assess({draws, run, *campaign.blueprint(), settings}, trace, poles,
                      grows[run] != 0 ? poles.growing(draws.draw(run)) : std::nullopt);
    if (!runs[run].diverged || found[i].verdict == Verdict::diverged) return;
    if (found[i].failed() || !ended_by_free_output(draws, trace, runs[run].steps)) {
      found[i] = {Verdict::diverged,
                  fmt::format("A signal passed {} times its typical size.", runaway)};
    }
  });
  return found;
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

Numbers worst_among(std::size_t runs, std::size_t count,
                    const std::function<double(std::size_t)>& badness) {
  std::set<std::pair<double, std::size_t>> worst;
  for (std::size_t i = 0; i < runs; ++i) {
    const double bad = badness(i);
    if (!(bad > 0) || (worst.size() == count && -bad >= worst.rbegin()->first)) continue;
    worst.emplace(-bad, i);
    if (worst.size() > count) worst.erase(std::prev(worst.end()));
  }
  Numbers numbers;
  for (const auto& entry : worst) numbers.push_back(entry.second);
  return numbers;
}

CampaignVerdict assess_campaign(const Campaign& campaign, std::span<const RunSummary> runs,
                                std::size_t threads) {
  const DrawnPoles poles(*campaign.blueprint(), campaign.draws().testbed());
  CampaignVerdict found{.unstable = growing_runs(campaign.draws(), poles, runs.size(), threads)};
  found.stable =
      growing_poles(poles.nominal()).empty() && std::ranges::count(found.unstable, 1) == 0;

  const Numbers numbers = suspects_among(runs, found.unstable);
  std::vector<sim::Assessment> each =
      assess_each(campaign, runs, poles, found.unstable, numbers, threads);
  bool all_held = true;
  std::size_t worst = 0;
  const auto rank = [&](std::size_t i) {
    const RunSummary& run = runs[numbers[i]];
    return std::pair(each[i].verdict, each[i].failed() ? run.cost() : run.violation);
  };
  for (std::size_t i = 0; i < each.size(); ++i) {
    all_held &= found.unstable[numbers[i]] == 0 || !each[i].failed();
    if (rank(i) > rank(worst)) worst = i;
  }
  if (all_held) std::ranges::fill(found.unstable, 0);
  found.assessment = each[worst];
  found.assessment.held = std::ranges::any_of(each, &sim::Assessment::held);
  found.example = numbers[worst];
  found.assessment.reason = reason_for(found, runs);
  return found;
}

sim::Assessment assess_replay(const Campaign& campaign, std::size_t run, const sim::Trace& trace) {
  return assess({campaign.draws(), run, *campaign.blueprint(), campaign.settings()}, trace);
}

}  // namespace dfgm::design
