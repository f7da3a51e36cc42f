#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "command_line.hpp"
#include "dfgm/matrix.hpp"
#include "support/test_device.hpp"

namespace dfgm::testing {
namespace {

class Examples : public CommandLine {
 protected:
  [[nodiscard]] Json simulated(const std::string& name) const {
    return json("simulate '" + (source_dir() / "examples" / name).string() + "'");
  }

  /// What an example program prints. It must succeed.
  [[nodiscard]] std::string printed(const std::string& name, const std::string& arguments) const {
    const auto program = std::filesystem::path(DFGM_PROGRAM).replace_filename(name);
    const std::string command =
        "cd '" + folder.path().string() + "' && '" + program.string() + "' " + arguments + " >text";
    EXPECT_EQ(std::system(command.c_str()), 0);
    return read_file(folder.path() / "text");
  }

  static double peak(const Json& rows, std::size_t j) {
    double size = 0;
    for (const Json& row : rows) size = std::max(size, std::abs(row[j].get<double>()));
    return size;
  }

  static double final_mean(const Json& rows, std::size_t j, std::size_t count = 1) {
    double sum = 0;
    for (std::size_t k = rows.size() - count; k < rows.size(); ++k) sum += rows[k][j].get<double>();
    return sum / static_cast<double>(count);
  }
};

TEST_F(Examples, FirstControllerArrivesWithinItsLimits) {
  const Json run = simulated("first_controller.toml");
  EXPECT_NEAR(peak(run["u"], 0), 1, 1e-9);
  EXPECT_LT(peak(run["y"], 0), 1.011);
  EXPECT_NEAR(final_mean(run["y"], 0), 1, 1e-4);

  const std::string text = printed("first_controller", "");
  const std::size_t place = text.find("2 s: at ");
  ASSERT_NE(place, std::string::npos);
  EXPECT_NEAR(std::stod(text.substr(place + 8)), run["y"][20][0].get<double>(), 1e-3);
  EXPECT_THAT(text, HasSubstr("6 s: at 1.000 m"));
}

TEST_F(Examples, Afti16PitchesAtTheLimitOfItsAngleOfAttack) {
  const Json run = simulated("afti16.toml");
  EXPECT_NEAR(peak(run["u"], 0), 25, 1e-6);
  EXPECT_NEAR(peak(run["u"], 1), 25, 1e-6);
  EXPECT_NEAR(peak(run["y"], 0), 0.5, 1e-5);
  EXPECT_NEAR(run["y"][50][1].get<double>(), 10, 0.1);
  EXPECT_NEAR(final_mean(run["y"], 1), 0, 0.01);
}

// In degrees. These budgets leave the plans far from optimal.
TEST_F(Examples, Afti16TakesTheSameMovesWithABudgetOnEveryBackEnd) {
  DFGM_SKIP_WITHOUT(Backend::opencl);
  const auto moves = [&](const std::string& budget, const std::string& backend) {
    const std::string file = (source_dir() / "examples/afti16.toml").string();
    const std::string flags = " --json --iterations " + budget + " --backend " + backend;
    return Json::parse(run("simulate '" + file + "'" + flags).out).at("u").flatten();
  };
  for (const std::string budget : {"5", "20", "100"}) {
    const Json on_cpu = moves(budget, "cpu");
    ASSERT_GT(on_cpu.size(), 100);
    for (const Json& others : {moves(budget, "reference"), moves(budget, "opencl")}) {
      for (const auto& [place, move] : on_cpu.items()) {
        EXPECT_NEAR(others.at(place).get<double>(), move.get<double>(), 1e-6) << budget << place;
      }
    }
  }
}

TEST_F(Examples, QuadrotorLeansIntoTheWindAndHoldsItsPlace) {
  const Json run = simulated("quadrotor.toml");
  // At rest the tilt balances the drag: g·tilt = 0.3125·wind.
  const Vector expected{4, 2, 1.5, 0.3125 * 2 / 9.81, 0.3125 * 3 / 9.81, 0.5};
  for (std::size_t j = 0; j < expected.size(); ++j) {
    EXPECT_NEAR(final_mean(run["y"], j, 100), expected[j], 0.01) << j;
  }
  for (std::size_t rotor = 0; rotor < 4; ++rotor) EXPECT_LE(peak(run["u"], rotor), 3);
  EXPECT_NEAR(peak(run["y"], 4), 0.3, 0.06);
}

TEST_F(Examples, NoneRaisesAFalseAlarm) {
  EXPECT_EQ(simulated("first_controller.toml").at("verdict"), "ok");
  EXPECT_EQ(simulated("afti16.toml").at("verdict"), "ok");
  for (const char* name : {"first_controller.toml", "afti16.toml", "quadrotor.toml"}) {
    const Json all =
        json("campaign --runs 20 '" + (source_dir() / "examples" / name).string() + "'");
    EXPECT_THAT(all.at("verdict").get<std::string>(), ::testing::AnyOf("ok", "violated")) << name;
  }
}

TEST_F(Examples, OscillatingMassesComeToRestAtAnySize) {
  for (const char* sizes : {"1 5", "", "9 8 masses.toml"}) {
    EXPECT_THAT(printed("oscillating_masses", sizes),
                HasSubstr("200 of 200 steps solved, peak force 0.500, motion left 0.000"));
  }
  const Json run = json("simulate masses.toml");
  ASSERT_EQ(run["y"][0].size(), 18);
  EXPECT_EQ(peak(run["y"], 0), 1.5);
  EXPECT_NEAR(final_mean(run["y"], 0), 0, 1e-3);
}

}  // namespace
}  // namespace dfgm::testing
