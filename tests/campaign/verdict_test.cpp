#include <fmt/core.h>

#include <cmath>

#include "cli/command_line.hpp"
#include "dfgm/devices.hpp"

namespace dfgm::testing {
namespace {

using ::testing::ContainsRegex;

class Verdicts : public CommandLine {
 protected:
  /// Also holds the exit code to the verdict.
  Json judged(const std::string& command, const std::string& text) {
    folder.write("c.toml", text);
    const Outcome outcome = run(command + " c.toml --json");
    EXPECT_EQ(outcome.err, "") << text;
    Json found = Json::parse(outcome.out);
    const bool passes = found.at("verdict") == "ok" || found.at("verdict") == "violated";
    EXPECT_EQ(outcome.code, passes ? 0 : 1) << text;
    return found;
  }
  std::string simulated(const std::string& text) { return judged("simulate", text).at("verdict"); }
  std::string drawn(const std::string& text) {
    return judged("campaign --runs 50", text).at("verdict");
  }

  /// The first notice on the command's page. A failure leaves nothing green.
  std::string banner(const std::string& command, int code) {
    EXPECT_EQ(run(command + " c.toml --report c.html").code, code);
    const std::string page = read_file(folder.path() / "c.html");
    EXPECT_THAT(page, Not(HasSubstr("notice good")));
    const std::size_t start = page.find("<div class='notice");
    return page.substr(start, page.find("</div>", start) - start);
  }

  /// x⁺ = ax + u
  static std::string scalar(double a, const std::string& more) {
    return fmt::format(
        "model = {{ A = {}, B = 1, C = 1, sample_time = 1, continuous = false }}\n{}\n", a, more);
  }
  const std::string saturating = "horizon.steps = 10\nlimits.input = { min = -1, max = 1 }\n";
};

TEST_F(Verdicts, APlantBeyondItsInputsReachHasDiverged) {
  const auto from = [&](double a, double x, int steps) {
    return scalar(
        a, saturating + fmt::format("simulation = {{ steps = {}, initial_state = {} }}", steps, x));
  };
  // The input holds a state of up to 1/(a − 1), however short the run that shows it.
  EXPECT_EQ(simulated(from(1.3, 3.3, 5)), "ok");
  EXPECT_EQ(simulated(from(1.3, 3.4, 5)), "diverged");
  EXPECT_EQ(simulated(from(1.001, 990, 50)), "ok");
  EXPECT_EQ(simulated(from(1.001, 1010, 50)), "diverged");
  EXPECT_EQ(simulated(from(3, 4, 1000)), "diverged");  // it overflows
  EXPECT_EQ(simulated(from(1.3, 4, 100)), "diverged");
  EXPECT_THAT(output("simulate c.toml", 1), ContainsRegex("verdict +diverged"));
  EXPECT_THAT(banner("simulate", 1), HasSubstr("bad labelled'><b>diverged</b>"));

  const Json all = judged("campaign --runs 100", from(1.01, 80, 30));
  EXPECT_EQ(all.at("diverged").at("count"), 0);
  EXPECT_EQ(all.at("verdict"), "diverged");
  EXPECT_EQ(json("campaign c.toml --replay " + all.at("worst_runs").at(0).dump(), 1).at("verdict"),
            "diverged");
}

TEST_F(Verdicts, ARunThatLooksHarmlessStillCounts) {
  // The first input holds a load of up to 1. The second loop has the costs, and its limit binds.
  const std::string text = saturating + R"(
    model = { A = [[1, 0], [0, 0.5]], B = [[1, 0], [0, 1]], C = [[1, 0], [0, 1]], sample_time = 1 }
    simulation = { steps = 12, input_disturbance = [0.503, 0] }
    campaign = { amplitude = 1, reference = [0, 9] })";
  const std::string command = "campaign --runs 1000 --checkpoint kept";
  const Json all = judged(command, text);
  EXPECT_EQ(all.at("verdict"), "diverged");
  EXPECT_EQ(all.at("diverged").at("count"), 0);
  EXPECT_EQ(json("campaign c.toml --replay " + all.at("worst_runs").at(0).dump(), 1).at("verdict"),
            "diverged");
  EXPECT_EQ(judged(command, text), all);
  if (!devices().empty()) {
    EXPECT_EQ(judged("campaign --device 0 --iterations 50", text).at("verdict"), "diverged");
  }
}

TEST_F(Verdicts, APlantCanBePastSavingBeforeALimitBinds) {
  // The input holds a state of up to 10, and the state is on its way to 12.
  const Json found = judged("simulate", scalar(1.1, R"(horizon.steps = 1
    weights.input = 1
    limits.input = { min = -1, max = 1 }
    simulation = { steps = 1, initial_state = 10.1, reference = 10.8 })"));
  EXPECT_LT(std::abs(found.at("u").at(0).at(0).get<double>()), 0.9);
  EXPECT_EQ(found.at("verdict"), "diverged");
}

TEST_F(Verdicts, AnUnstablePlantCanCreepToItsLimit) {
  // To hold y = r, the input creeps to −r, with a time constant of 500 steps.
  const std::string text = saturating + R"(
    model = { A = [[1.2, 0], [0.01, 0.99]], B = [1, 0], C = [1, -0.8], sample_time = 1 }
    simulation.steps = 40
    simulation.reference = )";
  EXPECT_EQ(simulated(text + "0.9"), "ok");
  EXPECT_EQ(simulated(text + "1.1"), "diverged");
}

TEST_F(Verdicts, AnIntegratorThatALoadOverpowersHasDiverged) {
  const auto under = [&](const std::string& load) {
    return scalar(1, saturating + "simulation = { steps = 12, input_disturbance = " + load + " }");
  };
  EXPECT_EQ(simulated(under("1.1")), "diverged");
  EXPECT_EQ(simulated(under("0.9")), "ok");
  EXPECT_EQ(simulated(under("[0, 0, 0, 0, 0, 0, 0, 0, 3, -3, -1, 3]")), "ok");  // a passing peak
}

TEST_F(Verdicts, ALargeOffsetOfOneOutputHidesNoDriftOfAnother) {
  // The first input holds a load of up to 1, and the second output cannot pass 2.
  const std::string text = saturating + R"(
    model = { A = [[1, 0], [0, 0.5]], B = [[1, 0], [0, 1]], C = [[1, 0], [0, 1]], sample_time = 1 }
    weights.output = [1, 1e6]
    simulation.steps = 12
    simulation.reference = [0, 9]
    simulation.input_disturbance = )";
  EXPECT_EQ(simulated(text + "[1.005, 0]"), "diverged");
  EXPECT_EQ(simulated(text + "[0.995, 0]"), "ok");
}

TEST_F(Verdicts, SlowGrowthIsUnstable) {
  const std::string text = R"(model = { A = 0.9, B = 0.1, C = 1, sample_time = 1 }
    plant = { A = 1.02, B = 0.1, C = 1 }
    weights = { output = 1, input = 100 }
    )" + saturating;
  for (const char* start : {"0", "0.1"}) {
    const std::string whole = text + "simulation = { steps = 100, initial_state = " + start + " }";
    EXPECT_EQ(simulated(whole), "unstable");
    const Json all = judged("campaign --runs 50", whole);
    EXPECT_EQ(all.at("verdict"), "unstable");
    EXPECT_EQ(all.at("unstable").at("count"), 50);
    EXPECT_EQ(all.at("diverged").at("count"), 0);
    EXPECT_EQ(all.at("stable"), false);
  }
  EXPECT_THAT(output("campaign c.toml --runs 5", 1), ContainsRegex("verdict +unstable"));
  EXPECT_THAT(banner("campaign --runs 5", 1), HasSubstr("bad labelled'><b>unstable</b>"));

  const std::string idle = "horizon.steps = 1\nweights.input = 1e9\ncampaign.initial_state = 1";
  EXPECT_EQ(drawn(scalar(0.9999, idle)), "ok");
  EXPECT_EQ(drawn(scalar(1.0001, idle)), "unstable");
}

TEST_F(Verdicts, EachDrawnLoopCounts) {
  // Five steps of Riccati's recursion give the gain. The input's gain is uniform in 0.9 to 1.1.
  double cost = 0;
  double gain = 0;
  for (int step = 0; step < 5; ++step) {
    gain = 1.1 * (cost + 1) / (64 + cost + 1);
    cost = 64 * 1.1 * gain;
  }
  const double share = (0.1 / gain - 0.9) / 0.2;
  ASSERT_NEAR(share, 0.3, 0.01);
  const std::string text = scalar(1.1,
                                  "horizon.steps = 5\nweights = { output = 1, input = 64 }\n"
                                  "simulation = { steps = 100, initial_state = 0.1 }");
  EXPECT_EQ(simulated(text), "ok");
  const Json all = judged("campaign", text);
  EXPECT_EQ(all.at("verdict"), "unstable");
  EXPECT_EQ(all.at("stable"), false);
  EXPECT_NEAR(all.at("unstable").at("rate").get<double>(), share, 0.04);
  EXPECT_EQ(run("campaign c.toml --runs 300 --checkpoint kept").code, 1);
  EXPECT_EQ(json("campaign c.toml --checkpoint kept --threads 1", 1), all);
}

TEST_F(Verdicts, ADeviceGivesTheSame) {
  if (devices().empty()) GTEST_SKIP() << "no device";
  const std::string text = scalar(1.1,
                                  "horizon.steps = 5\nweights = { output = 1, input = 64 }\n"
                                  "limits.input = { min = -9, max = 9 }");
  const std::string command = "campaign --runs 64 --iterations 5";
  const Json all = judged(command + " --device 0",
                          text + "campaign = { initial_state = 0.1, input_gain = 0.1 }");
  EXPECT_EQ(all.at("verdict"), "unstable");
  EXPECT_EQ(all.at("unstable"), json(command + " c.toml", 1).at("unstable"));
}

TEST_F(Verdicts, ADeviceSaysHowManyRunsWereNotCarriedOn) {
  if (devices().empty()) GTEST_SKIP() << "no device";
  const std::string text =
      scalar(1.1, saturating + "simulation.steps = 5\ncampaign.initial_state = 1");
  const auto reason = [&](const std::string& flags) {
    return judged("campaign --iterations 5 " + flags, text).at("reason").get<std::string>();
  };
  EXPECT_THAT(reason("--runs 1007 --device 0"), HasSubstr(" 7 runs of the device were not"));
  EXPECT_THAT(reason("--runs 1000 --device 0"), Not(HasSubstr("were not")));
  EXPECT_THAT(reason("--runs 1007"), Not(HasSubstr("were not")));
}

TEST_F(Verdicts, ALoopThatOnlyALimitHoldsIsOk) {
  const auto zone = [&](double a, const std::string& input) {
    return scalar(a,
                  "horizon.steps = 5\nweights = { output = 0, input = 1 }\n"
                  "limits.output = { min = -1, max = 1, soft_linear = 1e3 }\n"
                  "campaign = { initial_state = 0.5 }\n" +
                      input);
  };
  for (const char* run : {"steps = 200, initial_state = 0.1", "steps = 3"}) {
    const std::string scenario = fmt::format("simulation = {{ {} }}\n", run);
    for (const double a : {1.1, -1.1, 1.002}) EXPECT_EQ(simulated(zone(a, scenario)), "ok") << a;
    const Json all = judged("campaign --runs 50", zone(1.1, scenario));
    EXPECT_EQ(all.at("verdict"), "ok");
    EXPECT_EQ(all.at("unstable").at("count"), 0);
    EXPECT_THAT(all.at("reason").get<std::string>(), HasSubstr("Only a limit holds"));
  }
  // Holding the plant at its limit takes an input of 0.1.
  EXPECT_EQ(
      simulated(zone(1.1, "simulation.steps = 3\nlimits.input = { min = -0.01, max = 0.01 }")),
      "unstable");
}

TEST_F(Verdicts, SaturationHoldsALoopOnlyOnceTheRunShowsIt) {
  // The plant has 3.02 times the model's gain, which puts the pole at −1.01.
  const auto lasting = [&](int steps) {
    return scalar(0.5, fmt::format(R"(plant = {{ A = 0.5, B = 3.02, C = 1 }}
      horizon.steps = 1
      limits.input = {{ min = -1, max = 1 }}
      limits.output = {{ min = -2, max = 2, soft_quadratic = 1e-3 }}
      simulation = {{ steps = {}, initial_state = 0.01 }})",
                                   steps));
  };
  EXPECT_EQ(simulated(lasting(100)), "unstable");
  EXPECT_THAT(judged("simulate", lasting(1000)).at("reason").get<std::string>(),
              HasSubstr("Only a limit holds"));
  EXPECT_THAT(banner("simulate", 0), Not(HasSubstr("bad")));
}

TEST_F(Verdicts, ALimitOnAnotherSignalHoldsNothing) {
  for (const char* reach : {"0", "1"}) {
    EXPECT_EQ(simulated(fmt::format(R"(model = {{ A = 0.5, B = 1, C = 1, sample_time = 1 }}
      plant = {{ A = [[0.5, 0], [0, 1.01]], B = [[1], [{}]], C = [[1, 0]] }}
      estimator = {{}}
      simulation = {{ steps = 50, reference = 5 }}
      )",
                                    reach) +
                        saturating),
              "unstable")
        << reach;
  }
}

TEST_F(Verdicts, SoundLoopsRaiseNoAlarm) {
  const std::string cart =
      "model = { A = [[1, 0.1], [0, 1]], B = [[0.005], [0.1]], sample_time = 0.1, ";
  const std::vector<std::string> sound{
      // A set-point that is far off, and one that is out of reach.
      scalar(1, saturating + "simulation = { steps = 50, reference = 1e7 }"),
      scalar(0.999, saturating + "simulation = { steps = 50, reference = 1e4 }"),
      scalar(0.5, "horizon.steps = 3\nsimulation = { steps = 20, reference = 1e17 }"),
      scalar(1, saturating + "simulation = { steps = 200, process_noise = 2 }"),
      // A long way to brake, and a position that grows at a set speed or acceleration.
      cart + "C = [[1, 0]] }\nweights.rate = 1\n" + saturating +
          "simulation = { steps = 30, initial_state = [0, 20] }",
      cart + "C = [[1, 0], [0, 1]] }\nweights.output = [0, 1]\n" + saturating +
          "limits.output = { max = [inf, 1], soft_linear = [0, 1e4] }\n"
          "simulation = { steps = 200, reference = [0, 2] }\ncampaign.amplitude = 0.1",
      cart +
          "C = [[1, 0], [0, 0]], D = [[0], [1]] }\nweights.output = [0, 1]\nhorizon.steps = 2\n"
          "simulation = { steps = 400, reference = [0, 2] }\ncampaign.amplitude = 0.1",
      // Three poles at 1 that no input reaches, in coordinates where rounding scatters them.
      R"(model = { A = 0.5, B = 1, C = 1, sample_time = 1 }
         plant.A = [[0.5, 0.01, 0, 0], [0, 3, -3, 1], [0, 1, 0, 0], [0, 0, 1, 0]]
         plant.B = [[1], [0], [0], [0]]
         plant.C = [[1, 0, 0, 0]]
         estimator = {}
         simulation = { steps = 60, initial_state = [0, 1, 1, 1] }
         horizon.steps = 10)"};
  for (const std::string& text : sound) {
    EXPECT_EQ(simulated(text), "ok") << text;
    EXPECT_EQ(drawn(text), "ok") << text;
  }
}

TEST_F(Verdicts, APassedLimitLeadsTheReport) {
  // At rest, the pull of the reference and that of the soft limit meet at 2.
  const Json found = judged("simulate", scalar(1, R"(horizon.steps = 1
    limits.output = { min = -1, max = 1, soft_quadratic = 1 }
    simulation = { steps = 10, reference = 3 })"));
  EXPECT_EQ(found.at("verdict"), "violated");
  EXPECT_THAT(banner("simulate", 0),
              HasSubstr("<b>violated</b><span>The limit on y1 is passed by 1 "));
  const std::string page = read_file(folder.path() / "c.html");
  EXPECT_THAT(page, HasSubstr("of steps are at a limit"));
  EXPECT_THAT(page, Not(HasSubstr("meet a limit")));
  EXPECT_THAT(banner("campaign --runs 9", 0), HasSubstr("<b>violated</b>"));

  EXPECT_EQ(simulated(scalar(1, R"(horizon.steps = 1
    limits.combinations = [{ state = 1, max = 1, soft_quadratic = 1 }]
    simulation = { steps = 10, reference = 3 })")),
            "violated");
}

TEST_F(Verdicts, UnitsChangeNothing) {
  // y is `y` times as large, and u `u` times.
  for (const auto& [y, u] : {std::pair{1.0, 1.0}, {1e-6, 1e5}, {1e9, 1e-4}, {1e-5, 1e-7}}) {
    const auto loop = [y = y, u = u](double a, double R, const std::string& more) {
      return fmt::format(
          "model = {{ A = {}, B = {}, C = {}, sample_time = 1"
          " }}\nhorizon.steps = 5\nweights.input = {}\n"
          "simulation = {{ steps = 100, initial_state = 0.1, reference = {} }}\n{}",
          a, 1 / u, y, R * y * y / (u * u), -0.1 * y, more);
    };
    const auto floor = [](const char* penalty) {
      return fmt::format("limits.output = {{ min = 0{} }}", penalty);
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {"ok", loop(0.9, 1, floor(""))},
        {"violated", loop(0.9, 1, floor(", soft_quadratic = 1"))},
        {"unstable", loop(1.02, 1e4, "")},
        {"diverged", loop(1.3, 1e4, "")},
        {"diverged",
         loop(1.02, 1,
              fmt::format("limits.input = {{ min = {}, max = {} }}", -1e-3 * u, 1e-3 * u))}};
    for (const auto& [verdict, text] : cases) {
      EXPECT_EQ(simulated(text), verdict) << text;
      const Json all = judged("campaign --runs 9", text + "\ncampaign.amplitude = 0.1");
      EXPECT_EQ(all.at("verdict"), verdict) << text;
      EXPECT_EQ(all.at("violated").at("count"), verdict == "violated" ? 9 : 0) << text;
    }
  }
}

}  // namespace
}  // namespace dfgm::testing
