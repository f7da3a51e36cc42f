#include "report/report.hpp"

#include <gtest/gtest.h>

#include "dfgm/error.hpp"
#include "markup.hpp"
#include "mpc/core.hpp"
#include "support/files.hpp"

namespace dfgm::report {
namespace {

using testing::occurrences;

Design limited_cart() {
  return {.model = {.A = {{1, 0.1}, {0, 1}},
                    .B = {{0.005}, {0.1}},
                    .C = {{1, 0}},
                    .sample_time = 0.1,
                    .inputs = {{"force"}, {"N"}},
                    .outputs = {{"position"}, {"m"}}},
          .horizon = {.steps = 20},
          .weights = {.input = {{0.01}}, .rate = {{0.1}}},
          .limits = {
              .input = {.min = {{-0.6}}, .max = {{0.6}}},
              .rate = {.min = {{-0.2}}, .max = {{0.2}}},
              .output = {.max = {{1.02}}},
              .combinations = {
                  {.input = {{2}}, .output = {{1}}, .limit = {.max = {{50}}}, .names = {"load"}}}}};
}

Page page_of(const Design& design, std::size_t steps) {
  const sim::Scenario scenario{.steps = steps, .reference = {{1}}};
  mpc::Core core(design, {});
  const sim::Trace trace = sim::simulate(core, *sim::make_plant(core.design(), scenario), scenario);
  return run_page("cart", {core.shared_blueprint(), core.settings(), trace}, {});
}

TEST(Report, ShowsEachSignalAndTheLimitsThatBind) {
  const std::string text = format_page(page_of(limited_cart(), 80));
  for (const char* part : {"<b>position</b> <span>m</span>", "<b>force</b> <span>N</span>",
                           "<b>Δ force</b>", "<b>load</b>", "limit off the scale: 50",
                           "<td title='force'>", "80 solved", "<b>Distribution</b>"}) {
    EXPECT_EQ(occurrences(text, part), 1U) << part;
  }
  for (const char* part : {"<td title='load'>", "<script", "http:", "https:", "src=", "url("}) {
    EXPECT_EQ(occurrences(text, part), 0U) << part;
  }
}

TEST(Report, SaysWhichStepsFailedOrWereLate) {
  const mpc::Core core(limited_cart(), {});
  const sim::Trace trace{
      .u = Matrix(2, 1),
      .y = Matrix(2, 1),
      .reference = Matrix(2, 1),
      .steps = {{.status = Status::solved}, {.status = Status::infeasible, .fallback = true}},
      .time_us = {1, 2e5},
      .active_rows = {{}, {}}};
  const std::string failed =
      run_page("", {core.shared_blueprint(), core.settings(), trace}, {}).body.markup;
  for (const char* part : {"1 of 2 steps were not solved", "<td title='infeasible'>",
                           "<td title='fallback move'>", "sample time: 1."}) {
    EXPECT_EQ(occurrences(failed, part), 1U) << part;
  }
}

TEST(Report, NamesStayText) {
  Design design = limited_cart();
  const std::string name = "<em>'a\"&{}</em>";
  design.model.inputs = design.model.outputs = {{name}, {name}};
  design.limits.combinations.front().names = {name};
  Page page = page_of(design, 1);
  page.title = name;
  const std::string text = format_page(page);
  EXPECT_EQ(occurrences(text, "<em>") + occurrences(text, "'a\""), 0U);
  EXPECT_GT(occurrences(text, "&lt;em&gt;&#39;a&quot;&amp;{}"), 10U);
}

TEST(Report, ReplacesAFileWholeAndRefusesABadPath) {
  testing::ScratchFolder folder;
  const auto path = folder.write("report.html", "old");
  check_page_path(path);
  EXPECT_EQ(testing::read_file(path), "old");
  const Page page{.title = "new"};
  save_page(path, page);
  EXPECT_EQ(testing::read_file(path), format_page(page));
  EXPECT_THROW(check_page_path(folder.path() / "controller.toml"), Error);
  EXPECT_THROW(check_page_path(folder.path() / "missing" / "report.html"), Error);
}

}  // namespace
}  // namespace dfgm::report
