// Campaigns. A shard crosses to another process as the bytes of a checkpoint.
#include "design/campaign/campaign.hpp"

#include "arrays.hpp"
#include "design/campaign/checkpoint.hpp"
#include "design/campaign/page.hpp"
#include "design/campaign/tables.hpp"
#include "io/errors.hpp"
#include "module.hpp"
#include "mpc/core.hpp"
#include "settings.hpp"
#include "simulation.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

using design::Campaign;
using design::Shard;

void make_campaign(Campaign* self, const design::Subject& subject, std::uint64_t seed,
                   const nb::dict& keywords) {
  const Settings settings = settings_of(keywords);
  without_gil([&] { new (self) Campaign(subject, seed, settings); });
}

Shard run_campaign(const Campaign& campaign, std::size_t runs, std::size_t threads,
                   nb::handle checkpoint, nb::handle callback) {
  const design::CampaignOptions options{runs, threads, optional_path("checkpoint", checkpoint),
                                        progress_of(callback)};
  return without_gil([&] { return campaign.run(options); });
}

nb::bytes encoded_shard(const Campaign& campaign, std::size_t first, std::size_t count,
                        std::size_t threads) {
  const design::Progress progress = progress_of(nb::none());
  const std::string bytes = without_gil(
      [&] { return design::encode_shard(campaign.run_shard(first, count, threads, progress)); });
  return nb::bytes(bytes.data(), bytes.size());
}

Shard resumed_shard(const Campaign& campaign, std::size_t runs, nb::handle checkpoint) {
  const auto path = optional_path("checkpoint", checkpoint);
  return without_gil(
      [&] { return path ? design::resume(*path, runs, campaign) : campaign.start(); });
}

void append_shard(Shard& all, const nb::bytes& next) {
  io::within("a worker's shard", [&] {
    all.append(design::decode_shard({next.c_str(), next.size()}));
  });
}

void save_shard(const Shard& all, nb::handle checkpoint) {
  if (const auto path = optional_path("checkpoint", checkpoint)) {
    without_gil([&] { design::save_checkpoint(*path, all); });
  }
}

nb::dict replay_campaign_run(const Campaign& campaign, std::size_t run, nb::handle page) {
  const auto path = optional_path("report", page);
  const design::Progress progress = progress_of(nb::none());
  sim::Judgement judgement;
  const sim::Trace trace = without_gil([&] {
    if (path) report::check_page_path(*path);
    mpc::Core controller(campaign.blueprint(), campaign.settings());
    sim::Trace steps =
        design::replay(campaign.draws(), run, controller, {.after_step = [&] { progress(0); }});
    judgement = design::judge_replay(campaign, run, steps);
    if (path) report::save_page(*path, design::replay_page({}, campaign, run, steps, judgement));
    return steps;
  });
  return trace_fields(campaign.blueprint()->design, trace, judgement);
}

nb::tuple rate_fields(const design::Rate& rate) {
  return nb::make_tuple(rate.count, rate.rate, rate.low, rate.high);
}

nb::tuple measure_fields(const report::Spread& spread) {
  return nb::make_tuple(spread.mean, spread.median, spread.p99, spread.most);
}

nb::dict campaign_arrays(const std::vector<io::OutputArray>& arrays) {
  nb::dict named;
  for (const io::OutputArray& array : arrays) {
    nb::object values;
    if (const auto* counts = std::get_if<io::Integers>(&array.values)) {
      values = to_array(Vector(counts->begin(), counts->end())).attr("astype")("int64");
    } else {
      values = to_array(std::get<Vector>(array.values));
    }
    if (array.shape.size() == 2) values = values.attr("reshape")(array.rows(), array.cols());
    named[to_str(array.name)] = values;
  }
  return named;
}

nb::dict drawn_fields(const sim::Variation& variation) {
  nb::dict table;
  table["amplitude"] = variation.amplitude;
  table["changes"] = variation.changes;
  for (const auto& [key, sizes] : sim::variation_lists) {
    if (!(variation.*sizes).empty()) table[to_str(key)] = to_array(variation.*sizes);
  }
  return table;
}

nb::dict verdict_fields(const design::CampaignVerdict& found) {
  nb::dict fields;
  fields["verdict"] = to_str(to_string(found.judgement.verdict));
  fields["reason"] = to_str(found.judgement.reason);
  fields["stable"] = found.stable;
  fields["unstable"] = rate_fields(design::unstable_rate(found));
  return fields;
}

/// From a result's `rows`.
nb::dict judge_rows(const Campaign& campaign, const nb::dict& rows) {
  std::vector<design::RunSummary> runs(vector_of("run", rows["run"]).size());
  const auto take = [&]<class Number>(const char* name, Number design::RunSummary::*member) {
    const Numbers column(name, rows[name]);
    column.require_vector(runs.size(), "run");
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].*member = static_cast<Number>(column.entries()[i]);
    }
  };
  take("tracking", &design::RunSummary::tracking);
  take("effort", &design::RunSummary::effort);
  take("violation", &design::RunSummary::violation);
  take("steps", &design::RunSummary::steps);
  take("violating_steps", &design::RunSummary::violating_steps);
  take("troubled_steps", &design::RunSummary::troubled_steps);
  take("binding_steps", &design::RunSummary::binding_steps);
  take("diverged", &design::RunSummary::diverged);
  return verdict_fields(without_gil([&] { return design::judge_campaign(campaign, runs); }));
}

nb::dict statistics_fields(const Campaign& campaign, const Shard& all, std::size_t threads,
                           nb::handle page) {
  const auto path = optional_path("report", page);
  const design::Statistics statistics = without_gil([&] {
    design::Statistics found = design::statistics_of(campaign, all, threads);
    if (path) report::save_page(*path, design::campaign_page({}, campaign, all, found));
    return found;
  });
  nb::list limits;
  nb::list unwatched;
  nb::list worst_runs;
  for (const design::LimitStatistics& limit : statistics.limits) {
    limits.append(nb::make_tuple(to_str(limit.name), rate_fields(limit.violated), limit.worst));
  }
  for (const std::string& name : statistics.unwatched) unwatched.append(to_str(name));
  for (const std::size_t run : statistics.worst_runs) worst_runs.append(run);
  nb::dict fields = verdict_fields(statistics.verdict);
  fields["drawn"] = drawn_fields(campaign.draws().variation());
  fields["violated"] = rate_fields(statistics.violated);
  fields["diverged"] = rate_fields(statistics.diverged);
  fields["troubled"] = rate_fields(statistics.troubled);
  fields["binding_share"] = statistics.binding_share;
  fields["tracking"] = measure_fields(statistics.tracking);
  fields["effort"] = measure_fields(statistics.effort);
  fields["violation"] = measure_fields(statistics.violation);
  fields["limits"] = limits;
  fields["unwatched"] = unwatched;
  fields["worst_runs"] = worst_runs;
  fields["rows"] = campaign_arrays(design::run_arrays(all, statistics));
  fields["envelopes"] = campaign_arrays(design::envelope_arrays(all, statistics));
  return fields;
}

void check_campaign_report(nb::handle page) {
  if (const auto path = optional_path("report", page)) report::check_page_path(*path);
}

}  // namespace

void add_campaign(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Shard>(module, "Shard")
      .def("end", &Shard::end)
      .def("append", append_shard)
      .def("save", save_shard, "checkpoint"_a.none());
  nb::class_<Campaign>(module, "Campaign")
      .def("__init__", make_campaign)
      .def_static("check_report", check_campaign_report, "report"_a.none())
      .def("settings", [](const Campaign& campaign) { return to_dict(campaign.settings()); })
      .def("run", run_campaign, "runs"_a, "threads"_a, "checkpoint"_a.none(), "progress"_a.none())
      .def("shard", encoded_shard)
      .def("resume", resumed_shard, "runs"_a, "checkpoint"_a.none())
      .def("statistics", statistics_fields, "all"_a, "threads"_a, "report"_a.none())
      .def("judge", judge_rows)
      .def("replay", replay_campaign_run, "run"_a, "report"_a.none());
}

}  // namespace dfgm::python
