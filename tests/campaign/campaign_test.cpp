#include "design/campaign/campaign.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "design/campaign/statistics.hpp"
#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "subjects.hpp"

namespace dfgm::design {
namespace {

using testing::cart_text;
using ::testing::HasSubstr;
using testing::spec_of;
using ::testing::ThrowsMessage;

const std::string moving_cart = cart_text + "simulation = { steps = 30, reference = 1.0 }\n";

TEST(Campaign, ShardsMergeIntoTheWhole) {
  const Campaign campaign(spec_of(moving_cart), 3, {});
  Shard merged = campaign.start();
  for (const std::size_t count : {1, 12, 0, 7}) {
    merged.append(decode_shard(encode_shard(campaign.run_shard(merged.end(), count, 1))));
  }
  EXPECT_TRUE(merged == campaign.run({.runs = 20, .threads = 3}));
  EXPECT_THAT([&] { merged.append(campaign.run_shard(19, 1)); },
              ThrowsMessage<Error>(HasSubstr("starts at run 19, not 20")));
}

TEST(Campaign, EveryDamagedShardIsRefused) {
  const Campaign campaign(spec_of(cart_text + "simulation.steps = 2"), 0, {});
  const std::string bytes = encode_shard(campaign.run({.runs = 2}));
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    std::string flipped = bytes;
    flipped[i] ^= 0x10;
    EXPECT_THROW(decode_shard(flipped), Error) << i;
    EXPECT_THROW(decode_shard(bytes.substr(0, i)), Error) << i;
  }
}

TEST(Campaign, ResumingDoesOnlyTheMissingRuns) {
  const testing::ScratchFolder folder;
  const Campaign campaign(spec_of(moving_cart), 0, {});
  CampaignOptions options{.runs = 60, .threads = 1, .checkpoint = folder.path() / "kept"};
  options.progress = [](double share) {
    if (share > 0.5) throw Error("stopped");
  };
  EXPECT_THROW(std::ignore = campaign.run(options), Error);
  const std::size_t kept = decode_shard(testing::read_file(folder.path() / "kept")).end();
  EXPECT_GT(kept, 0);
  std::size_t done = 0;
  options.progress = [&](double) { ++done; };
  EXPECT_TRUE(campaign.run(options) == campaign.run({.runs = 60}));
  EXPECT_EQ(kept + done, 60);
}

TEST(Campaign, RunsOfAnEarlierVersionCountOnlyIfTheyAreReproduced) {
  const testing::ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "kept";
  const Campaign campaign(spec_of(moving_cart), 0, {});
  Shard old = campaign.run({.runs = 40});
  old.identity.spec -= controller_revision;
  save_checkpoint(path, old);
  EXPECT_TRUE(campaign.run({.runs = 50, .checkpoint = path}) == campaign.run({.runs = 50}));
  for (const std::size_t run : {3, 39}) {
    Shard other = old;
    other.runs[run].tracking *= run == 3 ? 0.99 : 1e3;
    save_checkpoint(path, other);
    EXPECT_THAT([&] { std::ignore = campaign.run({.runs = 50, .checkpoint = path}); },
                ThrowsMessage<Error>(HasSubstr("this controller acted otherwise")));
    EXPECT_TRUE(decode_shard(testing::read_file(path)) == other);
  }
}

TEST(Campaign, HasTheWorstVerdictOfItsRunsWhateverWasCleared) {
  const std::string loop =
      "horizon.steps = 5\nlimits.input = { min = -1, max = 1 }\nsimulation.steps = 8\n"
      "model = { B = 1, C = 1, sample_time = 1, continuous = false, A = ";
  std::set<sim::Verdict> seen;
  for (const char* rest : {"1.1 }\ncampaign = { initial_state = 10.2 }",
                           "1 }\ncampaign = { input_disturbance = 1.02, reference = 9 }",
                           "1.1 }\nweights.input = 60\ncampaign.input_gain = 0.07",
                           "0.9 }\nlimits.output.min = 0\ncampaign.process_noise = 1e-9"}) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const Campaign campaign(spec_of(loop + rest), seed, {});
      Shard all = campaign.run({.runs = 40});
      sim::Verdict worst = sim::Verdict::ok;
      for (std::size_t run = 0; run < 40; ++run) {
        worst = std::max(worst, judged_replay(campaign, run).assessment.verdict);
      }
      seen.insert(worst);
      EXPECT_EQ(assess_campaign(campaign, all.runs).assessment.verdict, worst) << rest;
      for (RunSummary& run : all.runs) run.cleared = false;
      EXPECT_EQ(assess_campaign(campaign, all.runs).assessment.verdict, worst) << rest;
    }
  }
  EXPECT_GE(seen.size(), 3);
}

/// The largest error of the mean of y at a step, over the size of y there.
double error_of_mean(const Campaign& campaign, std::size_t step) {
  const Statistics statistics = statistics_of(campaign, campaign.run({.runs = 4}));
  EXPECT_EQ(statistics.figures["diverged"]["count"], 0U);
  mpc::Core controller(campaign.blueprint(), {});
  double mean = 0;
  for (std::size_t run = 0; run < 4; ++run)
    mean += replay(campaign.draws(), run, controller).y(step, 0) / 4;
  return std::abs(statistics.y.mean(step, 0) / mean - 1);
}

TEST(Statistics, NeitherUnitsNorGrowthOverTheHorizonSpoilTheSizes) {
  const std::string run = "campaign.amplitude = 0.5\nsimulation.steps = 9\nsimulation.reference = ";
  for (const std::string& text :
       {"model = { A = 1.5, B = 1, C = 1, sample_time = 1 }\nhorizon.steps = 60\n"
        "limits.input = { min = -2, max = 2 }\n" +
            run + "1",
        "model = { A = 0.5, B = 1, C = 1, sample_time = 1 }\nhorizon.steps = 3\n" + run + "1e-8",
        "model = { A = 0.5, B = [[1, 0.1e-7]], C = 1, sample_time = 1 }\nhorizon.steps = 3\n"
        "weights.input = [1, 1e-18]\n" +
            run + "1"}) {
    EXPECT_LT(error_of_mean({spec_of(text), 0, {}}, 5), 1e-3) << text;
  }
}

TEST(Campaign, AnEarlierVersionsRunsAreDoneAgainIfItsSizesWereFarOff) {
  const testing::ScratchFolder folder;
  const Campaign campaign(
      spec_of("model = { A = 1.5, B = 1, C = 1, sample_time = 1 }\nhorizon.steps = 60\n"
              "campaign.initial_state = 1\nsimulation.steps = 5"),
      0, {});
  Shard old = campaign.run({.runs = 4});
  old.identity.spec -= controller_revision;
  std::ranges::fill(old.envelopes.sum, 0);
  save_checkpoint(folder.path() / "kept", old);
  EXPECT_TRUE(campaign.run({.runs = 6, .checkpoint = folder.path() / "kept"}) ==
              campaign.run({.runs = 6}));
}

TEST(Statistics, IntervalsAreWilsons) {
  EXPECT_NEAR(rate_of(81, 263)["low"], 0.2553, 1e-4);
  EXPECT_NEAR(rate_of(81, 263)["high"], 0.3662, 1e-4);
  EXPECT_EQ(rate_of(0, 20)["low"], 0);
  EXPECT_NEAR(rate_of(0, 20)["high"], 0.1611, 1e-4);
  EXPECT_EQ(rate_of(20, 20)["high"], 1);
  EXPECT_EQ(report::percent(0.99996), "99.996 %");
  EXPECT_EQ(report::percent(1), "100 %");
}

TEST(Statistics, EnvelopesAndLimitsAreThoseOfTheReplays) {
  constexpr std::size_t runs = 12;
  const Campaign campaign(spec_of(moving_cart + "model.outputs.scale = 0.3"), 5, {});
  const Statistics statistics = statistics_of(campaign, campaign.run({.runs = runs}));
  mpc::Core controller(campaign.blueprint(), {});
  std::vector<sim::Trace> traces;
  Vector excesses;
  for (std::size_t run = 0; run < runs; ++run) {
    const Matrix& y = traces.emplace_back(replay(campaign.draws(), run, controller)).y;
    excesses.push_back(*std::max_element(y.data(), y.data() + y.rows()) - 1.01);
  }
  for (std::size_t k = 0; k < 30; ++k) {
    for (const auto& signal :
         {std::pair{&statistics.y, &sim::Trace::y}, std::pair{&statistics.u, &sim::Trace::u}}) {
      Vector values(runs);
      for (std::size_t run = 0; run < runs; ++run) values[run] = (traces[run].*signal.second)(k, 0);
      const report::Spread spread = report::spread_of(values);
      EXPECT_NEAR(signal.first->min(k, 0), spread.least, 1e-12);
      EXPECT_NEAR(signal.first->max(k, 0), spread.most, 1e-12);
      EXPECT_NEAR(signal.first->mean(k, 0), spread.mean, 1e-4);
    }
  }
  const auto violators = std::ranges::count_if(excesses, [](double e) { return e > 1.01e-3; });
  EXPECT_GT(violators, 0);
  EXPECT_EQ(statistics.figures["violated"]["count"], violators);
  EXPECT_EQ(statistics.figures["limits"].at(0)["violated"]["count"], violators);
  EXPECT_NEAR(statistics.figures["limits"].at(0)["worst"], std::ranges::max(excesses), 1e-12);
  EXPECT_EQ(excesses[statistics.figures["worst_runs"].at(0).get<std::size_t>()],
            std::ranges::max(excesses));
}

TEST(Statistics, LimitsOnStatesAreWatchedOrNamed) {
  const std::string text = cart_text + R"(
    limits.combinations = [{ names = ["speed"], state = [0.0, 1.0], max = 0.5, soft_linear = 1.0 }]
    simulation = { steps = 5, initial_state = [0.0, 2.0] }
    campaign = {}
  )";
  const Campaign own(spec_of(text), 0, {});
  EXPECT_NEAR(statistics_of(own, own.run({.runs = 1})).figures["limits"].at(1)["worst"], 1.5,
              1e-12);
  const Campaign other(
      spec_of(text + "plant = { A = [[1, 0.2], [0, 1]], B = [0.0, 0.1], C = [1.0, 0.0] }"), 0, {});
  EXPECT_THAT(statistics_of(other, other.run({.runs = 1}))
                  .figures["unwatched"]
                  .get<std::vector<std::string>>(),
              ::testing::ElementsAre("speed"));
}

TEST(Statistics, AHardInputLimitThatSkipsTheFirstMoveIsWatched) {
  const Campaign campaign(spec_of(R"(
    model = { A = 0.5, B = 1.0, C = 1.0, sample_time = 1.0 }
    horizon.steps = 2
    limits.input = { min = -1.0, max = 1.0, steps = [1] }
    simulation = { steps = 1, reference = 1.5 }
    campaign = {}
  )"),
                          0, {});
  EXPECT_NEAR(statistics_of(campaign, campaign.run({.runs = 1})).figures["limits"].at(0)["worst"],
              0.5, 1e-9);
}

TEST(CampaignPage, ShowsDivergenceAndKeepsNamesAsText) {
  const Campaign campaign(spec_of(R"(
    model = { A = 2.0, B = 1.0, C = 1.0, sample_time = 1.0, outputs.names = ["<b>&"] }
    horizon.steps = 3
    limits.input = { min = -1.0, max = 1.0 }
    limits.output = { min = -5.0, max = 5.0, soft_quadratic = 1.0 }
    simulation = { steps = 40, initial_state = 3.0 })"),
                          0, {});
  const Shard all = campaign.run({.runs = 4});
  const Statistics statistics = statistics_of(campaign, all);
  EXPECT_TRUE(std::isnan(statistics.figures["tracking"]["mean"].get<double>()));
  EXPECT_TRUE(std::isnan(statistics.y.max(39, 0)));
  const std::string page = format_page(campaign_page("a<i>", campaign, all, statistics));
  EXPECT_THAT(page, HasSubstr("4 of 4 runs diverged"));
  EXPECT_THAT(page, HasSubstr("&lt;b&gt;&amp;"));
  EXPECT_THAT(page, ::testing::Not(::testing::ContainsRegex("<b>&[^l]|a<i>|[> ]nan[< ]")));
}

}  // namespace
}  // namespace dfgm::design
