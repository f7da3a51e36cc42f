#include "design/campaign/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "design/loops/watched.hpp"
#include "mpc/units.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

constexpr double normal_quantile = 1.959963984540054;  // of 97.5 %
constexpr std::size_t worst_of_a_kind = 3;

using Runs = std::vector<RunSummary>;
using report::Json;

/// Over the runs that did not diverge; NaN if all did.
Json measure_of(const Runs& runs, double RunSummary::*member) {
  Vector values;
  for (const RunSummary& run : runs) {
    if (!run.diverged) values.push_back(run.*member);
  }
  const report::Spread spread =
      report::spread_of(values.empty() ? Vector{qp::not_a_number} : values);
  return {{"mean", spread.mean},
          {"median", spread.median},
          {"p99", spread.p99},
          {"worst", spread.most}};
}

/// The example of a failure; then a few each of the first to diverge, the most troubled, the worst
/// violations and the highest costs.
std::vector<std::size_t> worst_runs_of(const Runs& runs, const CampaignVerdict& verdict) {
  std::vector<std::size_t> listed;
  if (verdict.assessment.failed()) listed.push_back(verdict.example);
  const auto add = [&](bool diverged, const std::function<double(const RunSummary&)>& badness) {
    std::vector<std::pair<double, std::size_t>> ranked;  // ties go by number
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const double bad = runs[i].diverged == diverged ? badness(runs[i]) : 0;
      if (bad > 0 && std::ranges::count(listed, i) == 0) ranked.emplace_back(-bad, i);
    }
    const auto worst = std::span(ranked).first(std::min(ranked.size(), worst_of_a_kind));
    std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(worst));
    for (const auto& entry : worst) listed.push_back(entry.second);
  };
  add(true, [](const RunSummary& run) { return 1 / (1.0 + run.steps); });
  add(false, &RunSummary::troubled_steps);
  add(false, [](const RunSummary& run) { return run.violation - violation_tolerance; });
  add(false, &RunSummary::cost);
  return listed;
}

/// Of the envelopes' columns from `first` on.
Band band_of(const Testbed& testbed, const Envelopes& all, const Signals& signals,
             std::size_t first) {
  const Matrix zeros(testbed.steps, signals.scale.size());
  Band band{zeros, zeros, zeros};
  for (std::size_t k = 0; k < zeros.rows(); ++k) {
    const auto runs = static_cast<double>(all.alive[k]);
    for (std::size_t i = 0, column = first; i < zeros.cols(); ++i, ++column) {
      const auto own = [&](double value) {
        return runs > 0 ? mpc::unscaled(signals, i, value) : qp::not_a_number;
      };
      const auto sum = static_cast<double>(all.sum[k * testbed.typical.size() + column]);
      const double mean = sum / std::max(1.0, runs) * testbed.typical[column] / sum_resolution;
      band.min(k, i) = own(all.least(k, column));
      band.max(k, i) = own(all.most(k, column));
      band.mean(k, i) = own(std::min(std::max(mean, all.least(k, column)), all.most(k, column)));
    }
  }
  return band;
}

}  // namespace

Json rate_of(std::size_t count, std::size_t runs) {
  const auto n = static_cast<double>(runs);
  const double rate = static_cast<double>(count) / n;
  const double pull = normal_quantile * normal_quantile / n;
  const double centre = (rate + pull / 2) / (1 + pull);
  const double half = std::sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull);
  return {{"count", count},
          {"rate", rate},
          {"low", count == 0 ? 0 : centre - half},
          {"high", count == runs ? 1 : centre + half}};
}

Statistics statistics_of(const Campaign& campaign, const Shard& all, std::size_t threads,
                         const Progress& progress) {
  const Draws& draws = campaign.draws();
  const Model& model = draws.design().model;
  double binding = 0;
  double steps = 0;
  for (const RunSummary& run : all.runs) {
    binding += run.binding_steps;
    steps += run.steps;
  }
  Json drawn;
  sim::for_each_field(draws.variation(), [&](const char* key, const auto& value, auto...) {
    if (Json entry = value; !entry.empty()) drawn[key] = entry;
  });
  Json limits = Json::array();
  for (const WatchedLimit& limit : draws.limits()) {
    const std::size_t row = limits.size();
    limits.push_back({{"name", report::signal_name(draws.design(), limit.group, limit.signal)},
                      {"violated", rate_of(all.envelopes.offenders[row], all.runs.size())},
                      {"worst", all.envelopes.worst[row] * limit.size}});
  }
  const auto rate_with = [&](auto member) {
    return rate_of(std::ranges::count_if(all.runs, member), all.runs.size());
  };
  const CampaignVerdict verdict = assess_campaign(campaign, all.runs, threads, progress);
  return {verdict,
          {{"backend", to_string(campaign.settings().backend)},
           {"precision", to_string(campaign.settings().precision)},
           {"seed", draws.seed()},
           {"runs", all.runs.size()},
           {"steps", draws.steps()},
           {"drawn", drawn},
           {"verdict", to_string(verdict.assessment.verdict)},
           {"reason", verdict.assessment.reason},
           {"violated", rate_with(&RunSummary::violating_steps)},
           {"unstable", rate_of(std::ranges::count(verdict.unstable, 1), all.runs.size())},
           {"diverged", rate_with(&RunSummary::diverged)},
           {"troubled", rate_with(&RunSummary::troubled_steps)},
           {"stable", verdict.stable},
           {"binding_share", binding / std::max(1.0, steps)},
           {"tracking", measure_of(all.runs, &RunSummary::tracking)},
           {"effort", measure_of(all.runs, &RunSummary::effort)},
           {"violation", measure_of(all.runs, &RunSummary::violation)},
           {"limits", limits},
           {"unwatched", unwatched_limits(draws)},
           {"worst_runs", worst_runs_of(all.runs, verdict)}},
          band_of(draws.testbed(), all.envelopes, model.outputs, 0),
          band_of(draws.testbed(), all.envelopes, model.inputs, model.C.rows())};
}

}  // namespace dfgm::design
