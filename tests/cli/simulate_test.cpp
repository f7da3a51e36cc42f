#include <algorithm>
#include <cmath>
#include <numeric>

#include "command_line.hpp"
#include "io/arrays.hpp"

namespace dfgm::testing {
namespace {

class Simulate : public CommandLine {
 protected:
  /// x⁺ = x + u over a horizon of 1, so u = r − x as far as the limits let it. It ends in the
  /// [simulation] table, on line 5.
  void write_controller(const std::string& more, int steps = 4) {
    folder.write("c.toml",
                 "model = { A = 1, B = 1, C = 1, sample_time = 0.5, inputs.names = ['=1+1, ö'] }\n"
                 "horizon.steps = 1\n\n[simulation]\nsteps = " +
                     std::to_string(steps) + "\n" + more);
  }
  void write_ramp() { write_controller("reference = 2.5\n[limits.input]\nmax = 1"); }

  static void expect_column(const Json& rows, const Vector& expected) {
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t k = 0; k < rows.size(); ++k) {
      EXPECT_NEAR(rows[k][0].get<double>(), expected[k], 1e-7) << k;
    }
  }
};

TEST_F(Simulate, JsonHasARowAStep) {
  write_ramp();
  const Json answer = json("simulate c.toml");
  expect_column(answer["u"], {1, 1, 0.5, 0});
  expect_column(answer["y"], {0, 1, 2, 2.5});
  EXPECT_EQ(answer["status"], Json::parse(R"(["solved", "solved", "solved", "solved"])"));
  EXPECT_EQ(answer["fallback"], Json::parse("[false, false, false, false]"));
  EXPECT_EQ(answer["error_bound"].dump(), "[null,null,null,null]");
}

TEST_F(Simulate, SummaryNamesTheLimitsThatBind) {
  write_ramp();
  const std::string text = output("simulate c.toml");
  for (const char* part : {"4 solved", "=1+1, ö: 2 steps", "p99"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, ::testing::ContainsRegex("at the end +reference .*\ny1 +2.5 +2.5 "));
  EXPECT_THAT(text, Not(HasSubstr("fallback")));
}

TEST_F(Simulate, CallsOutFallbacksAndRelaxedRates) {
  write_controller(
      "initial_state = 3.5\n[limits]\ninput.min = -1\noutput = { max = 2, steps = [0] }");
  const std::string text = output("simulate c.toml -o out.csv", 1);
  EXPECT_THAT(text, HasSubstr("2 infeasible (steps 0-1, counted from 0)"));
  EXPECT_THAT(text, ::testing::ContainsRegex("fallback +steps 0-1"));
  EXPECT_THAT(read_file(folder.path() / "out.csv"), HasSubstr("infeasible"));

  write_controller("initial_input = 7\n[limits]\ninput.max = 5\nrate = { min = -0.5, max = 0.5 }");
  EXPECT_THAT(output("simulate c.toml"), ::testing::ContainsRegex("rate limit +step 0:"));
}

TEST_F(Simulate, AVerifiedPlanWithFewerLimitsIsSuccess) {
  folder.write("c.toml", R"(
      model = { A = 1.5, B = 1, C = 1, E = 1, sample_time = 1 }
      horizon.steps = 70
      weights.input = 0.1
      limits.input = { min = -1, max = 1 }
      simulation = { steps = 14, disturbance = [1.1, 0] })");
  const Json answer = json("simulate c.toml", 0);
  EXPECT_EQ(answer["fallback"][0], true);
  EXPECT_EQ(answer["u"][0][0], -1);
  EXPECT_EQ(answer["verdict"], "ok");
  EXPECT_EQ(json("simulate c.toml --max-steps 2", 1)["status"][0], "budget_spent");
}

TEST_F(Simulate, SpentBudgetIsSuccess) {
  write_ramp();
  const Json answer = json("simulate c.toml --iterations 0 --precision f32");
  EXPECT_EQ(answer["status"][0], "budget_spent");
  EXPECT_EQ(answer["u"][0][0], 1.0);
  EXPECT_EQ(answer["precision"], "f32");
}

TEST_F(Simulate, AFixedBudgetBoundsTheErrorOfEachMove) {
  write_ramp();
  const std::string command = "simulate c.toml --iterations 1 --cold";
  const Json answer = json(command + " -o out.npz");
  const Matrix saved = io::read_arrays(folder.path() / "out.npz").values("error_bound");
  for (std::size_t k = 0; k < 4; ++k) {
    const double optimum = std::min(1.0, 2.5 - answer["y"][k][0].get<double>());
    const double bound = answer["error_bound"][k];
    EXPECT_LE(std::abs(answer["u"][k][0].get<double>() - optimum), bound) << k;
    EXPECT_EQ(saved.data()[k], bound);
  }
  EXPECT_THAT(output(command), HasSubstr("proven for 4 of 4 steps"));
}

TEST_F(Simulate, FallsBackWhileAHardOutputLimitIsOutOfReach) {
  // The plant is pushed up by 3.5 at step 1, and can come down by only 1 a step.
  write_controller(
      "reference = 1.5\ninitial_state = 1.5\ninput_disturbance = [[0], [3.5], [0]]\n"
      "[limits]\ninput = { min = -1, max = 1 }\noutput.max = 2",
      7);
  const Json answer = json("simulate c.toml", 1);
  expect_column(answer["y"], {1.5, 1.5, 5, 4, 3, 2, 1.5});
  for (std::size_t k = 0; k < 7; ++k) {
    const bool out_of_reach = k == 2 || k == 3;
    EXPECT_EQ(answer["status"][k], out_of_reach ? "infeasible" : "solved") << k;
    EXPECT_EQ(answer["fallback"][k], out_of_reach) << k;
  }
  EXPECT_THAT(output("simulate c.toml", 1), HasSubstr("soften those on outputs"));
}

// The loop is dead-beat, so it shows each draw. They are Box and Muller's, from Philox4x32-10.
TEST_F(Simulate, ASeedGivesTheSameNoiseEverywhere) {
  write_controller("process_noise = 1\nseed = 1");
  expect_column(json("simulate c.toml")["y"], {0, 1.698129950, -0.605206986, -1.909477992});
  write_controller("measurement_noise = 1\nseed = 2");
  expect_column(json("simulate c.toml")["y"], {0, 1.307183514, -2.097559086, -0.882302736});
}

TEST_F(Simulate, NoCommandPassesOnAControlCharacterOfAName) {
  folder.write("c.toml", R"(horizon.steps = 1
    limits = { input.max = 1, output = { max = 2, soft_quadratic = 0.1 } }
    simulation = { steps = 9, reference = 3 }
    [model]
    A = 0.9
    B = 1
    C = 1
    sample_time = 1
    inputs.names = ["u\u001b[2J\r\nforged"]
    outputs = { names = ["ö\u001b[31m\u009b\u007f\nforged"], units = ["\u0007"] })");
  for (const std::string command : {"simulate c.toml", "campaign c.toml --runs 5",
                                    "campaign c.toml --replay 0", "review c.toml --runs 2"}) {
    const std::string text = run(command).out;
    EXPECT_THAT(text, HasSubstr("ö [31m")) << command;
    std::string both = run(command + " --json").out;
    both += text;
    for (const char* part : {"\x1b", "\r", "\a", "\x7f", "\xc2\x9b", "\nforged"}) {
      EXPECT_THAT(both, Not(HasSubstr(part))) << command;
    }
  }
  EXPECT_EQ(json("campaign c.toml --runs 5")["limits"][0]["name"], "ö\x1b[31m\xc2\x9b\x7f\nforged");
}

TEST_F(Simulate, RunsOnASeparatePlant) {
  write_controller("reference = 8\n[plant]\nA = 1\nB = 0.5\nC = 1");
  expect_column(json("simulate c.toml")["y"], {0, 4, 6, 7});
  write_controller("[plant]\nA = 1e9\nB = 1\nC = 1\ncontinuous = true");
  expect_error("simulate c.toml", "c.toml:6: plant");
}

TEST_F(Simulate, WritesEachFormatAndAReport) {
  write_ramp();
  EXPECT_THAT(output("simulate c.toml -o out.csv --report out.html"), HasSubstr("out.html"));
  EXPECT_THAT(read_file(folder.path() / "out.csv"),
              ::testing::StartsWith(
                  "format,step,time,\"u.=1+1, ö\",y.y1,reference.y1,status,"
                  "iterations,fallback,rate_relaxed,active_rows,time_us,error_bound\n1,0,0,"));
  EXPECT_THAT(read_file(folder.path() / "out.html"), HasSubstr("<svg"));
  for (const std::string name : {"out.npz", "out.mat"}) {
    const Json answer = json("simulate c.toml -o " + name);
    const io::Arrays arrays = io::read_arrays(folder.path() / name);
    EXPECT_EQ(arrays.values("format"), Matrix{{1.0}});
    EXPECT_EQ(arrays.values("u")(2, 0), answer["u"][2][0]);
    EXPECT_EQ(arrays.values("y")(3, 0), answer["y"][3][0]);
    EXPECT_TRUE(arrays.lists("u_names"));
  }
}

TEST_F(Simulate, ExportedProblemsSolveToTheSameMoves) {
  const std::vector<std::filesystem::path> files{source_dir() / "examples/afti16.toml",
                                                 source_dir() / "tests/io/data/every_key.toml",
                                                 folder.path() / "c.toml"};
  write_controller("reference = 2.5");
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string name = index == 0 ? "qp.npz" : "qp.mat";
    const Json u = json("simulate '" + files[index].string() + "' --export-qp " + name)["u"];
    const Json results = json("solve " + name)["results"];
    const io::Arrays arrays = io::read_arrays(folder.path() / name);
    const Matrix gain = arrays.values("move_gain");
    const Matrix offset = arrays.values("move_offset");
    ASSERT_EQ(results.size(), u.size());
    for (std::size_t k = 0; k < u.size(); ++k) {
      const auto x = results[k]["x"].get<Vector>();
      for (std::size_t i = 0; i < gain.rows(); ++i) {
        const double move =
            std::inner_product(x.begin(), x.end(), gain.row(i).begin(), offset(k, i));
        EXPECT_NEAR(move, u[k][i].get<double>(), 1e-4) << files[index] << k;
      }
    }
  }
}

TEST_F(Simulate, ChecksOutputsFirstAndSparesItsInputs) {
  folder.write("r.csv", "1\n");
  write_controller("reference = 'r.csv'");
  expect_error("simulate c.toml -o ./r.csv", "would overwrite the input");
  expect_error("simulate c.toml -o a.npz --export-qp ./a.npz", "would both write");
  expect_error("simulate c.toml -o a.csv --export-qp b.csv", "must end in .npz or .mat");
  expect_error("simulate c.toml -o a.csv --report none/r.html", "none/r.html");
  EXPECT_EQ(read_file(folder.path() / "r.csv"), "1\n");
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "a.csv"));
}

TEST_F(Simulate, BlamesTheFileOnlyForItsOwnFaults) {
  write_controller("[weights]\noutput = 0\nterminal = 'lqr'");
  expect_error("simulate c.toml", "c.toml:8: weights.terminal");
  write_ramp();
  const Outcome outcome = run("simulate c.toml --backend opencl", no_driver);
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, Not(HasSubstr("c.toml")));
  expect_error("simulate none.toml", "none.toml: cannot read");
  folder.write("c.toml", "model = { A = 1, B = 1, C = 1, sample_time = 1 }\nhorizon.steps = 1");
  expect_error("simulate c.toml", "c.toml: simulation is missing");
}

}  // namespace
}  // namespace dfgm::testing
