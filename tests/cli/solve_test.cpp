#include "command_line.hpp"
#include "dfgm/devices.hpp"

namespace dfgm::testing {
namespace {

using Solve = CommandLine;

double number(const Json& value) { return value.get<double>(); }

TEST_F(Solve, PrintsOneJsonObject) {
  const Json answer = json("solve base.json");
  EXPECT_EQ(answer.size(), 3);
  EXPECT_EQ(answer["backend"], "cpu");
  EXPECT_EQ(answer["precision"], "f64");
  ASSERT_EQ(answer["results"].size(), 1);
  const Json& result = answer["results"][0];
  EXPECT_EQ(result.size(), 8);
  EXPECT_EQ(result["status"], "solved");
  EXPECT_NEAR(number(result["x"][0]), 1, 1e-7);
  EXPECT_NEAR(number(result["x"][1]), 1, 1e-7);
  EXPECT_NEAR(number(result["y"][0]), 1, 1e-7);
  EXPECT_NEAR(number(result["objective"]), -3, 1e-7);
  EXPECT_TRUE(result["iterations"].is_number_integer());
  EXPECT_GT(number(result["time_us"]), 0);
  EXPECT_LT(number(result["hard_violation"]), 1e-14);
  EXPECT_TRUE(result["error_bound"].is_null());
}

TEST_F(Solve, JsonKeepsEveryDigit) {
  write_problem("p.json", R"({"q": [-0.30000000000000004, 0]})");
  EXPECT_EQ(number(json("solve p.json")["results"][0]["x"][0]), 0.1 + 0.2);
}

TEST_F(Solve, ObjectiveHasTheConstantAndTheSoftPenalty) {
  // ½(x − 3)² with x ≤ 1 softened by W = 9: x = 1.2.
  write_problem(
      "p.json",
      R"({"P": [[1]], "A": [[1]], "q": [-3], "u": [1], "r": 4.5, "soft_quadratic": [9]})");
  EXPECT_NEAR(number(json("solve p.json")["results"][0]["objective"]), 1.62 + 0.18, 1e-7);
}

TEST_F(Solve, SummarisesASmallProblemWithItsAnswer) {
  const std::string text = output("solve base.json");
  for (const char* part :
       {"base.json: 2 variables, 1 row, 1 sample", "f64, exact, warm start", "1 solved", "p99",
        "violation", "objective   -3\n", "x           1  1\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, Not(HasSubstr("error in x")));
  EXPECT_THAT(text, HasSubstr("cpu (" + instruction_set() + ")"));
}

TEST_F(Solve, SolvesTheDemo) {
  EXPECT_THAT(output("solve cart.json"), HasSubstr("24 solved"));
  const Json results = json("solve cart.json")["results"];
  EXPECT_NEAR(number(results.front()["x"][0]), 1, 1e-6) << "sets off at full acceleration";
  EXPECT_GT(number(results[8]["y"][8]), 0) << "cruises at the speed limit";
  EXPECT_EQ(results.back()["iterations"], 0) << "settles with no row active";
}

TEST_F(Solve, SeveralFilesAreSamplesInOrder) {
  write_problem("three.json", R"({"u": [3]})");
  const Json results = json("solve three.json base.json")["results"];
  ASSERT_EQ(results.size(), 2);
  EXPECT_NEAR(number(results[0]["x"][0]), 1.5, 1e-7);
  EXPECT_NEAR(number(results[1]["x"][0]), 1, 1e-7);
}

TEST_F(Solve, NamesTheBackEndAndPrecisionAskedFor) {
  const Json answer = json("solve base.json --backend reference --precision f32");
  EXPECT_EQ(answer["backend"], "reference");
  EXPECT_EQ(answer["precision"], "f32");
  EXPECT_NEAR(number(answer["results"][0]["x"][0]), 1, 1e-4);
}

TEST_F(Solve, ASpentBudgetSucceedsUnderIterations) {
  const Json result = json("solve cart.json --iterations 010")["results"][0];
  EXPECT_EQ(result["status"], "budget_spent");
  EXPECT_EQ(result["iterations"], 10);
}

TEST_F(Solve, AToleranceEndsABudgetEarly) {
  EXPECT_EQ(json("solve base.json --iterations 5000")["results"][0]["iterations"], 5000);
  const Json result = json("solve base.json --iterations 5000 --tolerance 1e-4")["results"][0];
  EXPECT_EQ(result["status"], "solved");
  EXPECT_LT(number(result["iterations"]), 100);
}

TEST_F(Solve, ColdAndBatchSamplesAreIndependent) {
  const auto second_pass_repeats_the_first = [&](const std::string& flag) {
    write_problem("p.json", R"({"A": [[1, 1], [1, 2]], "l": [null, null], "u": [2, 2.5]})");
    const Json results = json("solve p.json p.json --iterations 2 " + flag)["results"];
    return results[0]["x"] == results[1]["x"];
  };
  EXPECT_FALSE(second_pass_repeats_the_first(""));
  EXPECT_TRUE(second_pass_repeats_the_first("--cold"));
  EXPECT_TRUE(second_pass_repeats_the_first("--batch"));
}

TEST_F(Solve, AnInfeasibleSampleIsNullAndSparesTheOthers) {
  write_problem("p.json", R"({"l": [3]})");
  for (const std::string flags : {"", "--iterations 100"}) {
    const Json results = json("solve p.json base.json " + flags, 1)["results"];
    EXPECT_EQ(results[0]["status"], "infeasible");
    EXPECT_EQ(results[0]["x"].dump(), "[null,null]");
    EXPECT_TRUE(results[0]["objective"].is_null());
    EXPECT_EQ(results[1]["status"], "solved");
  }
}

TEST_F(Solve, ConflictingRowsAreInfeasible) {
  write_problem("p.json", R"({"A": [[1, 1], [1, 1]], "l": [null, 3], "u": [2, null]})");
  const Json result = json("solve p.json", 1)["results"][0];
  EXPECT_EQ(result["status"], "infeasible");
  EXPECT_TRUE(result["hard_violation"].is_null());
  EXPECT_TRUE(result["error_bound"].is_null());
}

TEST_F(Solve, ASemidefiniteProblemIsSolvedOrUnbounded) {
  // ½x₁² − 3x₁ ∓ x₂ with x₁ + x₂ ≤ 5. With a minus, y = 1 and x = (2, 3); with a plus, x₂ runs off.
  write_problem("p.json",
                R"({"P": [[1, 0], [0, 0]], "q": [[-3, -1], [-3, 1], [-3, -1]], "u": [5]})");
  const Json results = json("solve p.json", 1)["results"];
  for (const int k : {0, 2}) {
    EXPECT_EQ(results[k]["status"], "solved");
    EXPECT_NEAR(number(results[k]["x"][0]), 2, 1e-7);
    EXPECT_NEAR(number(results[k]["x"][1]), 3, 1e-7);
    EXPECT_NEAR(number(results[k]["objective"]), -7, 1e-7);
  }
  EXPECT_EQ(results[1]["status"], "unbounded");
  EXPECT_EQ(results[1]["x"].dump(), "[null,null]");
  const std::string text = output("solve p.json", 1);
  EXPECT_THAT(text, HasSubstr("1 unbounded (sample 1,"));
  EXPECT_THAT(text, HasSubstr("add bounds or curvature"));
}

TEST_F(Solve, ReachingTheCapOnStepsIsAFailure) {
  const std::string text = output("solve cart.json --cold --max-steps 0 --tolerance 1e-12", 1);
  for (const char* part : {"at most 0 active-set steps", "budget_spent (samples 0-",
                           "raise --max-steps", "error in x"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(output("solve cart.json --max-steps 100"), HasSubstr("24 solved"));
}

TEST_F(Solve, AFixedBudgetComesWithAGuarantee) {
  // No iteration leaves x = (2, 2), which is 1.0005 from the optimum and 2.001 past the bound.
  write_problem("p.json", R"({"u": [[1.999], [null]]})");
  const Json result = json("solve p.json --iterations 0")["results"][0];
  EXPECT_NEAR(number(result["hard_violation"]), 2.001, 1e-12);
  EXPECT_GE(number(result["error_bound"]), 1.0005);
  const std::string text = output("solve p.json --iterations 0");
  EXPECT_THAT(text, HasSubstr("violated by at most 2.01e+00")) << "rounded up";
  EXPECT_THAT(text, HasSubstr("proven for 2 of 2 samples"));

  write_problem("p.json", R"({"A": [[1, 1], [1, 1]], "l": [null, 3], "u": [2, null]})");
  EXPECT_TRUE(json("solve p.json --iterations 5")["results"][0]["error_bound"].is_null());
  EXPECT_THAT(output("solve p.json --iterations 5"), HasSubstr("no bound is proven"));
}

TEST_F(Solve, NanIsInvalidInput) {
  write_problem("p.json", R"({"q": [null, -2]})");
  EXPECT_EQ(json("solve p.json", 1)["results"][0]["status"], "invalid_input");
}

TEST_F(Solve, SummaryNamesTheFirstFailuresAndWhatToDo) {
  write_problem("p.json", R"({"l": [[0], [3], [3], [0], [3], [3], [3], [3]]})");
  const std::string text = output("solve p.json", 1);
  EXPECT_THAT(text, HasSubstr("2 solved"));
  EXPECT_THAT(text, HasSubstr("6 infeasible (samples 1-2, 4-7, counted from 0)"));
  EXPECT_THAT(text, HasSubstr("check l <= u"));
  EXPECT_THAT(text, Not(HasSubstr("nan")));
}

TEST_F(Solve, WritesEachFormatEvenIfASampleFails) {
  write_problem("p.json", R"({"l": [[0], [3]]})");
  for (const std::string name : {"out.npz", "out.mat", "out.csv"}) {
    folder.write(name, "old");
    EXPECT_EQ(json("solve p.json -o " + name, 1)["results"].size(), 2);
    EXPECT_GT(read_file(folder.path() / name).size(), 50);
  }
  EXPECT_THAT(read_file(folder.path() / "out.csv"), HasSubstr("infeasible"));
}

}  // namespace
}  // namespace dfgm::testing
