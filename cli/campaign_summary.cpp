#include <fmt/core.h>

#include "campaign.hpp"
#include "design/campaign/tables.hpp"
#include "json.hpp"
#include "simulate_summary.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

Json rate_json(const design::Rate& rate) {
  return {{"count", rate.count}, {"rate", rate.rate}, {"low", rate.low}, {"high", rate.high}};
}

Json measure_json(const report::Spread& spread) {
  return {{"mean", spread.mean},
          {"median", spread.median},
          {"p99", spread.p99},
          {"worst", spread.most}};
}

Json violated_limits_json(const design::Statistics& statistics) {
  Json limits = Json::array();
  for (const design::LimitStatistics& limit : statistics.limits) {
    limits.push_back(
        {{"name", limit.name}, {"violated", rate_json(limit.violated)}, {"worst", limit.worst}});
  }
  return limits;
}

Json variation_json(const sim::Variation& variation) {
  Json object{{"amplitude", variation.amplitude}, {"changes", variation.changes}};
  for (const auto& [key, sizes] : sim::variation_lists) {
    if (!(variation.*sizes).empty()) object[std::string(key)] = variation.*sizes;
  }
  return object;
}

template <class List>
Json array_json(const io::OutputArray& array, const List& values) {
  if (array.shape.size() == 1) return values;
  Json rows = Json::array();
  for (std::size_t k = 0; k < array.rows(); ++k) {
    rows.push_back(List(&values[k * array.cols()], &values[k * array.cols()] + array.cols()));
  }
  return rows;
}

Json envelopes_json(const CampaignRun& run) {
  Json object;
  for (const io::OutputArray& array : design::envelope_arrays(run.all, run.statistics)) {
    object[array.name] = std::holds_alternative<Vector>(array.values)
                             ? array_json(array, std::get<Vector>(array.values))
                             : array_json(array, std::get<io::Integers>(array.values));
  }
  return object;
}

}  // namespace

void print_campaign(const CampaignRun& run) {
  const design::Statistics& statistics = run.statistics;
  print_field("solver", run.all.identity.solver);
  print_field("limits",
              fmt::format("bind in {} of steps", design::percent(statistics.binding_share)));
  print_verdict(statistics.verdict.judgement);
  if (!statistics.unwatched.empty()) print_field("not watched", join(statistics.unwatched, ", "));
  for (const Table& table :
       {design::variation_table(run.campaign.draws().variation()), design::rates_table(statistics),
        design::limits_table(statistics), design::measures_table(statistics),
        design::runs_table(run.all, statistics.worst_runs)}) {
    if (table.size() == 1) continue;
    print_line();
    print_table(table);
  }
  if (statistics.worst_runs.empty()) return;
  print_line();
  print_line(fmt::format("These are the worst runs. Add --replay {} to see the first alone.",
                         statistics.worst_runs.front()));
}

void print_campaign_json(const CampaignRun& run) {
  const design::Statistics& statistics = run.statistics;
  const design::Draws& draws = run.campaign.draws();
  Json object;
  object["backend"] = to_string(run.campaign.settings().backend);
  object["precision"] = to_string(run.campaign.settings().precision);
  object["seed"] = draws.seed();
  object["runs"] = run.all.runs.size();
  object["steps"] = draws.steps();
  object["drawn"] = variation_json(draws.variation());
  object["verdict"] = to_string(statistics.verdict.judgement.verdict);
  object["reason"] = statistics.verdict.judgement.reason;
  object["violated"] = rate_json(statistics.violated);
  object["unstable"] = rate_json(statistics.unstable);
  object["diverged"] = rate_json(statistics.diverged);
  object["troubled"] = rate_json(statistics.troubled);
  object["stable"] = statistics.verdict.stable;
  object["binding_share"] = statistics.binding_share;
  object["tracking"] = measure_json(statistics.tracking);
  object["effort"] = measure_json(statistics.effort);
  object["violation"] = measure_json(statistics.violation);
  object["limits"] = violated_limits_json(statistics);
  object["unwatched"] = statistics.unwatched;
  object["worst_runs"] = statistics.worst_runs;
  object["envelopes"] = envelopes_json(run);
  print_object(object);
}

}  // namespace dfgm::cli
