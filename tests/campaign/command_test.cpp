#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "cli/command_line.hpp"
#include "design/campaign/shard.hpp"
#include "io/arrays.hpp"
#include "subjects.hpp"

namespace dfgm::testing {
namespace {

class CampaignCommand : public CommandLine {
 protected:
  CampaignCommand() { folder.write("cart.toml", text); }

  [[nodiscard]] std::string contents(const std::string& name) const {
    return read_file(folder.path() / name);
  }
  [[nodiscard]] std::size_t runs_kept() const {
    if (!std::filesystem::exists(folder.path() / "kept")) return 0;
    return design::decode_shard(contents("kept")).end();
  }

  const std::string text = cart_text + "simulation = { steps = 20, reference = 1.0 }\n";
};

// The first campaign is far too long to end by itself; half of the second is what it got done.
TEST_F(CampaignCommand, KilledHalfWayAndResumedItEqualsTheUninterrupted) {
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    if (chdir(folder.path().c_str()) == 0) {
      execl(DFGM_PROGRAM, "dfgm", "campaign", "cart.toml", "--runs", "1000000", "--threads", "2",
            "--checkpoint", "kept", nullptr);
    }
    _exit(127);
  }
  int status = 0;
  while (runs_kept() < 100) {
    ASSERT_EQ(waitpid(child, &status, WNOHANG), 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  ASSERT_TRUE(WIFSIGNALED(status));

  const std::size_t runs = 2 * runs_kept();
  const std::string command = "campaign cart.toml --json --runs " + std::to_string(runs);
  EXPECT_EQ(output(command + " --checkpoint kept --threads 1 -o resumed.csv"),
            output(command + " -o whole.csv"));
  EXPECT_EQ(contents("resumed.csv"), contents("whole.csv"));
  EXPECT_EQ(runs_kept(), runs);
}

TEST_F(CampaignCommand, AForeignCheckpointIsRefusedAndKept) {
  const std::string command = "campaign cart.toml --checkpoint kept --runs ";
  const std::string summary = output(command + "10");
  const std::string kept = contents("kept");
  expect_error(command + "9", "kept: holds 10 runs, more than the 9 asked for");
  expect_error(command + "20 --seed 4", "the seed 0, not 4");
  expect_error(command + "20 --iterations 50", "'cpu, f64, exact, warm', not 'cpu, f64, K = 50");
  for (const char* change : {"horizon.blocks = [5, 5]", "campaign.input_gain = 0.1"}) {
    folder.write("cart.toml", text + change);
    expect_error(command + "20", "another controller");
  }
  folder.write("cart.toml", text + "# a remark");
  EXPECT_EQ(output(command + "10"), summary);
  EXPECT_EQ(contents("kept"), kept);

  folder.write("kept", kept.substr(0, kept.size() / 2));
  expect_error(command + "10", "kept: is damaged or cut short");
  folder.write("kept", "dfgm campaign 2\n");
  expect_error(command + "10", "has format 2");
  folder.write("kept", "notes");
  expect_error(command + "10", "is not the checkpoint of a campaign");
  EXPECT_EQ(contents("kept"), "notes");
}

TEST_F(CampaignCommand, BadUsageIsRefusedBeforeTheWork) {
  const std::string endless = "campaign cart.toml --runs 100000000 ";
  expect_error(endless + "--checkpoint none/kept", "none/kept: cannot");
  expect_error(endless + "--checkpoint cart.toml", "would overwrite the input");
  expect_error(endless + "--checkpoint a.csv -o a.csv", "would both write");
  expect_error(endless + "-o rows.txt", "rows.txt");
  expect_error(endless + "--report none/a.html", "none/a.html");
  expect_error("campaign cart.toml --runs 0", "runs is 0, but must be from 1");
  expect_error("campaign cart.toml --runs 99999999999", "must be from 1 to");
}

TEST_F(CampaignCommand, TheWorstRunReplaysAlone) {
  const std::string command = "campaign cart.toml --runs 30 --seed 7";
  const Json all = json(command + " -o rows.npz --report all.html");
  const std::size_t worst = all.at("worst_runs").at(0);
  const Json alone = json(command + " --report one.html --replay " + std::to_string(worst));
  double furthest = 0;
  for (const Json& y : alone.at("y")) furthest = std::max(furthest, y.at(0).get<double>());
  EXPECT_NEAR(furthest - 1.01, all.at("limits").at(0).at("worst").get<double>(), 1e-12);

  const io::Arrays rows = io::read_arrays(folder.path() / "rows.npz");
  EXPECT_EQ(rows.values("violation")(0, worst), all.at("violation").at("worst").get<double>());
  EXPECT_EQ(rows.values("y_max")(19, 0),
            all.at("envelopes").at("y_max").at(19).at(0).get<double>());
  EXPECT_THAT(contents("all.html"), HasSubstr("--replay " + std::to_string(worst)));
  EXPECT_THAT(contents("one.html"), HasSubstr("Run " + std::to_string(worst) + " of seed 7"));
}

TEST_F(CampaignCommand, DivergenceSetsTheExitCode) {
  folder.write("wild.toml",
               "model = { A = 2.0, B = 1.0, C = 1.0, sample_time = 1.0 }\nhorizon.steps = 2\n"
               "limits.input = { min = -1.0, max = 1.0 }\ncampaign.initial_state = 2.0");
  const Json diverged = json("campaign wild.toml --runs 200", 1).at("diverged");
  // The input can hold a state of up to 1, which is half of those drawn.
  EXPECT_LT(diverged.at("low").get<double>(), 0.5);
  EXPECT_GT(diverged.at("high").get<double>(), 0.5);
}

}  // namespace
}  // namespace dfgm::testing
