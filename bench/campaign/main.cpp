// ITER's closed loops in float32 on a device, timed beside the host's threads and compared with
// them on the same seeds.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <span>
#include <string>

#include "design/loops/loops.hpp"
#include "dfgm/devices.hpp"
#include "dfgm/error.hpp"
#include "solver/batch/thread_pool.hpp"
#include "tokamak/study.hpp"

namespace dfgm::bench {
namespace {

constexpr int budget = 250;
constexpr const char* usage =
    "usage: campaign_bench DEVICE [RUNS [SCENARIO [derated]]], with an index of `dfgm devices`; "
    "by default 10000 runs of disruption-t168";

struct Campaign {
  std::vector<design::RunSummary> runs;
  design::Envelopes envelopes;
  double seconds = 0;
};

struct Bench {
  design::Draws draws;
  std::shared_ptr<const mpc::Blueprint> blueprint;
  std::size_t count;

  [[nodiscard]] Campaign run(const char* title, const Settings& settings) const {
    const auto start = std::chrono::steady_clock::now();
    Campaign campaign{{}, design::Envelopes(draws.testbed())};
    campaign.runs = run_loops(
        draws, blueprint, {.settings = settings, .count = count, .envelopes = &campaign.envelopes});
    campaign.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    fmt::print("  {:<46}{:9.3f} s\n", title, campaign.seconds);
    std::fflush(stdout);
    return campaign;
  }
};

double sum_of(const Campaign& campaign, std::uint32_t design::RunSummary::*count) {
  double sum = 0;
  for (const design::RunSummary& run : campaign.runs) sum += run.*count;
  return sum;
}

/// The largest gap between two sets of envelopes, over how far the signal moves in the second.
double envelope_gap(const design::Envelopes& a, const design::Envelopes& b) {
  double worst = 0;
  for (std::size_t i = 0; i < b.least.cols(); ++i) {
    double gap = 0;
    double size = 0;
    for (std::size_t k = 0; k < b.least.rows() && b.alive[k] > 0; ++k) {
      gap = std::max(
          {gap, std::abs(a.least(k, i) - b.least(k, i)), std::abs(a.most(k, i) - b.most(k, i))});
      size = std::max({size, std::abs(b.least(k, i)), std::abs(b.most(k, i))});
    }
    if (gap > 0) worst = std::max(worst, gap / size);
  }
  return worst;
}

void compare(const char* title, const Campaign& a, const Campaign& b) {
  Vector costs;
  double violation = 0;
  std::size_t unlike = 0;
  for (std::size_t i = 0; i < a.runs.size(); ++i) {
    costs.push_back(std::abs(a.runs[i].cost() / b.runs[i].cost() - 1));
    violation = std::max(violation, std::abs(a.runs[i].violation - b.runs[i].violation));
    unlike += a.runs[i].violating_steps != b.runs[i].violating_steps ||
              a.runs[i].troubled_steps != b.runs[i].troubled_steps ||
              a.runs[i].steps != b.runs[i].steps;
  }
  std::ranges::sort(costs);
  fmt::print("  {:<32}{:13.1e}{:13.1e}{:11.1e}{:11.1e}{:15}\n", title, costs[costs.size() / 2],
             costs.back(), violation, envelope_gap(a.envelopes, b.envelopes), unlike);
}

std::size_t whole_number(const std::string& word) {
  if (word.empty() || word.size() > 9 ||
      word.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(usage);
  }
  return std::stoul(word);
}

int run(const std::vector<std::string>& words) {
  if (words.empty() || words.size() > 4 || (words.size() == 4 && words[3] != "derated")) {
    throw Error(usage);
  }
  const std::size_t index = whole_number(words[0]);
  const std::size_t count = words.size() > 1 ? whole_number(words[1]) : 10'000;
  if (index >= devices().size() || count == 0) throw Error(usage);
  const Device device = devices()[index];
  const tokamak::Study study({.derated = words.size() == 4});
  const tokamak::Case& scenario = study.find(words.size() > 2 ? words[2] : "disruption-t168");
  const tokamak::Export exported = study.exported(scenario);
  const Bench bench{design::Draws({exported.design, exported.scenario}, 1),
                    std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(exported.design)),
                    count};
  fmt::print("{} loops of {}: {} steps, {} states, K = {}\n{} through {}; {} threads on the host\n",
             count, scenario.name, bench.draws.steps(), bench.draws.testbed().states(), budget,
             device.name, to_string(device.backend), solver::usable_cores());

  Settings settings{.backend = device.backend,
                    .precision = Precision::f32,
                    .iterations = budget,
                    .device = static_cast<int>(index)};
  const Campaign first = bench.run("device, building its kernels", settings);
  const Campaign again = bench.run("device, with the kernels built", settings);
  settings.shortcut = false;
  const Campaign full = bench.run("device, iterating at every step", settings);
  settings.shortcut = true;
  settings.precision = Precision::f64;
  const Campaign wide = bench.run("device in float64, building its batch kernel", settings);
  const Campaign host = bench.run(
      "host", {.backend = Backend::cpu, .precision = Precision::f32, .iterations = budget});
  const Campaign exact = bench.run("host, solving exactly", {.backend = Backend::cpu});

  fmt::print("Limits bind in {:.1f} % of the steps. Differences:\n",
             100 * sum_of(host, &design::RunSummary::binding_steps) /
                 sum_of(host, &design::RunSummary::steps));
  fmt::print("  {:<32}{:>13}{:>13}{:>11}{:>11}{:>15}\n", "", "median cost", "worst cost",
             "violation", "envelopes", "unlike counts");
  compare("device against host", again, host);
  compare("likewise, at every step", full, host);
  compare("device against its float64", again, wide);
  compare("device against exact", again, exact);
  compare("host against exact", host, exact);
  const bool repeats = first.runs == again.runs && first.envelopes == again.envelopes;
  fmt::print("The device's first two calls {}.\n", repeats ? "agree in every bit" : "DIFFER");
  return repeats ? 0 : 1;
}

}  // namespace
}  // namespace dfgm::bench

int main(int count, char** arguments) {
  try {
    return dfgm::bench::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "campaign_bench: %s\n", error.what());
    return 2;
  }
}
