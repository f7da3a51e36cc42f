#include "io/toml_node.hpp"

#include "common.hpp"
#include "io/controller_file.hpp"

namespace dfgm::testing {
namespace {

TEST(Comments, StayWithTheirKeys) {
  const std::string original =
      "# title\r\n"
      "[limits.output]  # heading\r\n"
      "max = [[1],\n"
      "  # within\n"
      "  [2]]\n"
      "[model]\n"
      "file = 'a#b\\'  # gone\n"
      "# above\n"
      "inputs = { names = [\"\\\"#\", \"\"], units = ['''\n# text''''] }\n"
      "# end";
  const std::string written =
      "format = 1\n[model]\n[model.inputs]\nnames = 1\n[limits.input]\n[limits.output]\nmax = 2\n";
  EXPECT_EQ(io::with_comments_of(original, written),
            "# title\nformat = 1\n# gone\n[model]\n# above\n[model.inputs]\nnames = 1\n"
            "[limits.input]\n[limits.output]  # heading\nmax = 2  # within\n# end\n");
}

TEST(Comments, ASavedSubjectLosesNothing) {
  const ScratchFolder folder;
  const design::Specification given = example_spec("quadrotor.toml");
  io::save_controller_file(folder.path() / "copy.toml", given);
  EXPECT_THAT(read_file(folder.path() / "copy.toml"),
              ::testing::HasSubstr("0.0, 0.0, 1.0 ]  # the tilt is free, to lean into the wind\n"));
  const design::Specification copy = io::read_for_loops(folder.path() / "copy.toml");
  EXPECT_EQ(io::format_toml(io::controller_tables({copy.design, copy.scenario})),
            io::format_toml(io::controller_tables({given.design, given.scenario})));
}

}  // namespace
}  // namespace dfgm::testing
