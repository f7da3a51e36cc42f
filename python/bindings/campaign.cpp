// Campaigns. A shard crosses to another process as the bytes of a checkpoint.
#include "design/campaign/campaign.hpp"

#include "arrays.hpp"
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

void make_campaign(Campaign* self, const io::Specification& spec, std::uint64_t seed,
                   const nb::dict& keywords) {
  const Settings settings = settings_of(keywords);
  without_gil([&] { spec.locating([&] { new (self) Campaign(spec, seed, settings); }); });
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
  sim::Assessment assessment;
  const sim::Trace trace = without_gil([&] {
    if (path) report::check_page_path(*path);
    mpc::Core controller(campaign.blueprint(), campaign.settings());
    sim::Trace steps =
        design::replay(campaign.draws(), run, controller, {.after_step = [&] { progress(0); }});
    assessment = design::assess_replay(campaign, run, steps);
    if (path) report::save_page(*path, design::replay_page({}, campaign, run, steps, assessment));
    return steps;
  });
  return trace_fields(campaign.blueprint()->design, trace, assessment);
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

/// The verdict, its reason, `stable` and `unstable`, from a result's `rows`.
nb::tuple assess_rows(const Campaign& campaign, const nb::dict& rows) {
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
  const auto found = without_gil([&] { return design::assess_campaign(campaign, runs); });
  const auto [count, rate, low, high] = design::unstable_rate(found);
  return nb::make_tuple(to_str(to_string(found.assessment.verdict)),
                        to_str(found.assessment.reason), found.stable,
                        nb::make_tuple(count, rate, low, high));
}

nb::tuple statistics_fields(const Campaign& campaign, const Shard& all, std::size_t threads,
                            nb::handle page) {
  const auto path = optional_path("report", page);
  const design::Statistics statistics = without_gil([&] {
    design::Statistics found = design::statistics_of(campaign, all, threads);
    if (path) report::save_page(*path, design::campaign_page({}, campaign, all, found));
    return found;
  });
  return nb::make_tuple(to_str(to_json(campaign, all, statistics, false)),
                        campaign_arrays(design::run_arrays(all, statistics)),
                        campaign_arrays(design::envelope_arrays(all, statistics)));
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
      .def("assess", assess_rows)
      .def("replay", replay_campaign_run, "run"_a, "report"_a.none());
}

}  // namespace dfgm::python
