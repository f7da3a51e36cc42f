// Another machine, and a user's own linear plant.
#include "io/output.hpp"
#include "tokamak/common.hpp"

namespace dfgm::tokamak {
namespace {

using testing::rescaled;

// With lengths and currents halved and resistivities and voltages quartered, every time constant
// and flux density stays, so each gap error is half of ITER's.
TEST(OtherMachine, HalfOfIterHasHalfItsGapErrors) {
  std::string text =
      rescaled(coarse_iter_text(),
               {"first_wall",   "centre",         "size",        "corners",       "thickness",
                "low",          "high",           "cell",        "coil_filament", "shell_filament",
                "shell_loop",   "major_radius",   "boundary",    "x_point",       "displacement",
                "pull",         "x_point_weight", "max_current", "programme",     "resistance",
                "current_gain", "velocity_gain"},
               0.5);
  text = rescaled(text, {"resistivity", "max_voltage"}, 0.25);
  for (int k = 0; k < 3; ++k) text = replaced(text, "= 15e6", "= 7.5e6");
  text = replaced(text, "current = 1e3\nplasma_current = 1e5\ngap = 0.01",
                  "current = 500\nplasma_current = 5e4\ngap = 0.005");
  ScratchFolder folder;
  const Study full({.machine = folder.write("full.toml", coarse_iter_text())});
  const Study half({.machine = folder.write("half.toml", text)});
  for (const char* name : {"disruption-t75", "vde-t75"}) {
    const double peak = full.run(full.find(name)).peak_gap_error;
    EXPECT_NEAR(half.run(half.find(name)).peak_gap_error, peak / 2, 1e-5 * peak) << name;
  }
}

TEST(OtherMachine, MayHaveOtherSizesAndResistiveCoils) {
  std::string text = coarse_iter_text();
  const std::size_t first = text.find("[[circuits]]");
  text.erase(first, text.find("[[circuits]]", first + 1) - first);
  for (const char* start : {"4.0e6,", "4.993e6,", "1.181e6,"}) text = replaced(text, start, "");
  text = replaced(text, "name = \"PF3\"", "name = \"PF3\"\nresistance = 0.01");
  text = replaced(text, "count = 30", "count = 17");
  text = replaced(text, "states = 60\ngap_modes = 9\nblocks = [2, 2, 26]",
                  "states = 40\ngap_modes = 6\nblocks = [1, 2, 7, 20]");
  ScratchFolder folder;
  const Study study({.machine = folder.write("other.toml", text)});
  const tokamak::Run run = study.run(study.find("disruption-t580"));
  EXPECT_EQ(run.blueprint->condensed.problem.P.rows(), 40);
  EXPECT_EQ(run.trace.y.cols(), 17);
  EXPECT_EQ(run.gap_errors.cols(), 17);
  EXPECT_EQ(steps_with(run, Status::solved), 300);
  for (std::size_t j = 11; j < 17; ++j) EXPECT_NEAR(run.trace.y(299, j), 0, 0.02) << j;
}

/// Copies a plant file, without the array `name` or with `values` in its place.
std::filesystem::path edited(const std::filesystem::path& path, const std::string& name,
                             const Matrix& values = {}) {
  const io::Arrays arrays = io::read_arrays(path);
  std::vector<io::OutputArray> kept;
  std::vector<std::string> names = arrays.names();
  if (!arrays.lists(name)) names.push_back(name);
  for (const std::string& key : names) {
    const Matrix matrix = key == name ? values : arrays.values(key);
    if (matrix.empty()) continue;
    kept.push_back({key,
                    {matrix.rows(), matrix.cols()},
                    Vector(matrix.data(), matrix.data() + matrix.rows() * matrix.cols())});
  }
  std::filesystem::path copy = path.parent_path() / "edited.npz";
  io::write_arrays(copy, kept);
  return copy;
}

TEST(OwnPlant, TakesThePlaceOfTheDerivedOne) {
  ScratchFolder folder;
  const auto machine = folder.write("coarse.toml", coarse_iter_text());
  const auto path = folder.path() / "plant.mat";
  const Study derived({.machine = machine});
  const Case& chosen = derived.find("disruption-t580");
  const tokamak::Run expected = derived.run(chosen);
  const auto difference_with = [&](const std::filesystem::path& plant) {
    const Study own({.machine = machine, .plant = plant});
    EXPECT_EQ(own.cases().size(), 4);
    return largest_difference(own.run(chosen).gap_errors, expected.gap_errors, Vector(30, 1));
  };
  derived.save_plant(chosen, path);
  EXPECT_LT(difference_with(path), 1e-9);
  EXPECT_LT(difference_with(edited(path, "gap_gain")), 2e-3);
  derived.save_plant(derived.find("elm-t75"), path);
  EXPECT_GT(difference_with(path), 2e-3);

  const auto refusal_with = [&](const std::string& name, const Matrix& values) {
    return refusal_of(
        [&] { return Study({.machine = machine, .plant = edited(path, name, values)}); });
  };
  EXPECT_THAT(refusal_with("F", Matrix(43, 2)),
              HasSubstr("edited.npz: F is 43 x 2, but the machine needs 44 x 2"));
  for (const char* name : {"Ts", "sample_time", "input_delay", "offset"})
    EXPECT_THAT(refusal_with(name, {{0.1}}), HasSubstr("the plant must be continuous")) << name;
  EXPECT_THAT(refusal_with("E", {}), HasSubstr("E is missing"));
  EXPECT_THAT(refusal_with("format", {{NAN}}), HasSubstr("format has an entry that is not finite"));
  EXPECT_THAT(refusal_of([&] { derived.save_plant(chosen, folder.path() / "plant.csv"); }),
              HasSubstr("must end in .npz or .mat"));
}

}  // namespace
}  // namespace dfgm::tokamak
