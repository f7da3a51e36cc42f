#include "command_line.hpp"

namespace dfgm::testing {
namespace {

class ReviewCommand : public CommandLine {
 protected:
  const std::string review =
      "review --runs 1 '" + (source_dir() / "examples/first_controller.toml").string() + "' ";
};

TEST_F(ReviewCommand, RecommendsABudgetAndWritesAReport) {
  const Json answer = json(review + "--accuracy 0.01 --report out.html --json");
  EXPECT_EQ(answer["passed"], true);
  EXPECT_EQ(answer["exact"]["iterations"], nullptr);
  EXPECT_THAT(answer["budgets"], ::testing::Contains(::testing::Truly([&](const Json& row) {
                return row["iterations"] == answer["recommended"] && row["worst_error"] <= 0.01;
              })));
  EXPECT_THAT(read_file(folder.path() / "out.html"), HasSubstr("recommended budget"));
}

TEST_F(ReviewCommand, FailsIfNoBudgetMeetsTheDeadline) {
  EXPECT_THAT(output(review + "--deadline 1e-6", 1), HasSubstr("No budget meets the deadline"));
}

TEST_F(ReviewCommand, RefusesBadUsage) {
  expect_error(review + "--deadline 0", "deadline is 0, but must be positive");
  expect_error(review + "--seed -1", "--seed");
  expect_error(review + "--report out.txt", "out.txt");
  expect_error("review none.toml", "none.toml");
}

}  // namespace
}  // namespace dfgm::testing
