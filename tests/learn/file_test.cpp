// The [learned_start] table.
#include <gmock/gmock.h>

#include "design/learn/learn.hpp"
#include "design/loops/draws.hpp"
#include "dfgm/error.hpp"
#include "dfgm/io.hpp"
#include "support/draws.hpp"
#include "support/files.hpp"

namespace dfgm::design {
namespace {

/// θ has 4 entries, and the QP 40 rows.
class LearnedFile : public ::testing::Test {
 protected:
  std::filesystem::path with_table(const std::string& table) {
    return folder.write("cart.toml", testing::read_file(example) + table);
  }
  void expect_refusal(const std::string& table, const std::string& cause) {
    EXPECT_THAT([&] { io::load_design(with_table(table)); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause)));
  }

  std::filesystem::path example = testing::source_dir() / "examples/first_controller.toml";
  testing::ScratchFolder folder;
};

TEST_F(LearnedFile, LayersOfEveryShapeReadBackExactly) {
  Specification spec = io::read_for_loops(example);
  testing::Draws draws(1);
  spec.design.learned_start.layers = {{Vector(30, 0.1), draws.matrix(30, 4)},
                                      {{-2}, draws.matrix(1, 30)},
                                      {{}, draws.matrix(1, 1)},
                                      {{}, draws.matrix(40, 1)}};
  io::save_controller_file(folder.path() / "out.toml", spec);
  const LearnedStart read = io::load_design(folder.path() / "out.toml").learned_start;
  ASSERT_EQ(read.layers.size(), 4);
  for (std::size_t k = 0; k < read.layers.size(); ++k) {
    EXPECT_EQ(read.layers[k].gain, spec.design.learned_start.layers[k].gain);
    EXPECT_EQ(read.layers[k].offset, spec.design.learned_start.layers[k].offset);
  }
}

TEST_F(LearnedFile, FaultsAreRefusedWithTheirLine) {
  expect_refusal(
      "[learned_start]\nformat = 2\nactivation = 'tanh'",
      "cart.toml:12: learned_start.format is 2, but this version of dfgm reads up to format 1");
  expect_refusal("[learned_start]", "cart.toml:11: learned_start.layers is missing");
  expect_refusal("[[learned_start.layers]]\ngains = 1",
                 "cart.toml:12: learned_start.layers[0].gains");
  expect_refusal("[[learned_start.layers]]\ngain = [1, 2]\noffset = [1, 2]",
                 "cart.toml:13: learned_start.layers[0].offset has 2 entries");
  expect_refusal("[[learned_start.layers]]\ngain = [1, 2]",
                 "cart.toml:11: learned_start leads from 2 parameters to 1 multipliers, but this "
                 "problem has 4 and 40; train it again, or remove it");
}

TEST_F(LearnedFile, ANetworkThatNoLongerFitsCanBeTrainedAgain) {
  const std::filesystem::path path = with_table("[[learned_start.layers]]\ngain = [1, 2]");
  EXPECT_THROW(io::load_design(path), Error);
  const Learned learned =
      learn(io::read_for_loops(path),
            {.runs = 40, .samples = 50, .hidden = {2}, .epochs = 8, .starts = 1});
  EXPECT_EQ(learned.spec.design.learned_start.layers.size(), 3);
}

}  // namespace
}  // namespace dfgm::design
