// Campaigns. A shard crosses to another process as the bytes of a checkpoint.
#include "arrays.hpp"
#include "design/campaign/statistics.hpp"
#include "io/errors.hpp"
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

nb::dict replay_campaign_run(const Campaign& campaign, std::size_t number, nb::handle page) {
  const auto path = report_path(page);
  const design::Progress progress = progress_of(nb::none());
  return run_fields(without_gil([&] {
    report::Run run = design::judged_replay(campaign, number, {.after_step = [&] { progress(0); }});
    if (path) report::save_page(*path, design::replay_page(campaign, number, run));
    return run;
  }));
}

nb::tuple statistics_fields(const Campaign& campaign, const Shard& all, std::size_t threads,
                            nb::handle page) {
  const auto path = report_path(page);
  const design::Progress progress = progress_of(nb::none());
  const design::Statistics statistics = without_gil([&] {
    design::Statistics found = design::statistics_of(campaign, all, threads, progress);
    if (path) report::save_page(*path, design::campaign_page("a controller", campaign, all, found));
    return found;
  });
  return nb::make_tuple(to_str(report::one_line(statistics.figures)),
                        to_dict(design::run_arrays(all, statistics)),
                        to_dict(design::envelope_arrays(all, statistics)));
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
      .def_static(
          "check_report", [](nb::handle page) { report_path(page); }, "report"_a.none())
      .def("settings", [](const Campaign& campaign) { return to_dict(campaign.settings()); })
      .def("run", run_campaign, "runs"_a, "threads"_a, "checkpoint"_a.none(), "progress"_a.none())
      .def("shard", encoded_shard)
      .def("resume", resumed_shard, "runs"_a, "checkpoint"_a.none())
      .def("statistics", statistics_fields, "all"_a, "threads"_a, "report"_a.none())
      .def("replay", replay_campaign_run, "run"_a, "report"_a.none());
}

}  // namespace dfgm::python
