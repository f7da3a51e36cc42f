#include "controller_files.hpp"
#include "dfgm/controller.hpp"

namespace dfgm::testing {
namespace {

TEST_F(ControllerFiles, ReadsEachKeyIntoItsMember) {
  const io::Specification file = io::read_controller_file(fixture("every_key.toml"));
  const Design& design = file.design;
  EXPECT_EQ(design.model.D, (Matrix{{0, 0}, {0, 0.25}}));
  EXPECT_EQ(design.model.E, (Matrix{{0.5}, {0.0}}));
  EXPECT_EQ(design.model.F, (Matrix{{0.0}, {0.75}}));
  EXPECT_TRUE(design.model.continuous);
  EXPECT_EQ(design.model.input_delay, (Vector{0, 0.15}));
  EXPECT_EQ(design.model.state_operating_point, (Vector{5, 6}));
  EXPECT_EQ(design.model.inputs.names[1], "say \"ö\"\\\n");
  EXPECT_EQ(design.model.inputs.scale, (Vector{2, 4}));
  EXPECT_EQ(design.model.outputs.units[0], "m");
  EXPECT_EQ(design.model.disturbances.operating_point, Vector{7});
  EXPECT_EQ(design.reduce_to, 2);
  EXPECT_EQ(design.horizon.blocks, (std::vector<std::size_t>{1, 3}));
  EXPECT_TRUE(design.horizon.preview);
  EXPECT_EQ(design.weights.output, (Matrix{{2, 1}, {1, 2}}));
  EXPECT_EQ(design.weights.rate, (Matrix{{0.3, 0.4}}));
  EXPECT_EQ(design.weights.input_target, (Vector{1.5, 2.5}));
  EXPECT_EQ(design.weights.target, Target::steady_state);
  EXPECT_EQ(design.weights.terminal, Terminal::lqr);
  EXPECT_EQ(design.limits.input.min, (Matrix{{-unbounded, -9}}));
  EXPECT_EQ(design.limits.rate.max, (Matrix{{1, 2}}));
  EXPECT_EQ(design.limits.output.max, (Matrix{{20, 30}, {21, 31}}));
  EXPECT_EQ(design.limits.output.soft_linear, (Vector{1, 0}));
  EXPECT_EQ(design.limits.output.soft_quadratic, (Vector{0, 100}));
  EXPECT_EQ(design.limits.output.steps, (std::vector<std::size_t>{2, 4}));
  ASSERT_EQ(design.limits.combinations.size(), 2);
  EXPECT_EQ(design.limits.combinations[0].rate, (Matrix{{0, 2}}));
  EXPECT_EQ(design.limits.combinations[0].names[0], "total");
  EXPECT_EQ(design.limits.combinations[1].state, (Matrix{{0, 3}}));
  EXPECT_EQ(design.limits.combinations[1].limit.min, Matrix{{-50.0}});
  const Estimator estimator = design.estimator.value();
  EXPECT_EQ(estimator.measurement_noise, (Vector{0.1, 0.2}));
  EXPECT_EQ(estimator.process_noise, (Vector{0.3, 0.4}));
  EXPECT_EQ(estimator.input_disturbance, (Vector{0.5, 0}));
  EXPECT_EQ(estimator.output_disturbance, (Vector{0, 0.6}));
}

TEST_F(ControllerFiles, ReadsEachKeyOfTheScenario) {
  const sim::Scenario scenario = io::read_controller_file(fixture("every_key.toml")).scenario;
  EXPECT_EQ(scenario.steps, 9);
  EXPECT_EQ(scenario.plant.value().A, Matrix{{-3.0}});
  EXPECT_EQ(scenario.initial_state, Vector{0.5});
  EXPECT_EQ(scenario.initial_input, (Vector{1.25, 2}));
  EXPECT_EQ(scenario.initial_estimate, (Vector{5.5, 6}));
  EXPECT_EQ(scenario.reference, (Matrix{{3, 4}, {3.5, 4}}));
  EXPECT_EQ(scenario.disturbance, (Matrix{{7.0}, {8.0}}));
  EXPECT_EQ(scenario.input_disturbance, (Matrix{{0.1, 0}}));
  EXPECT_EQ(scenario.output_disturbance, (Matrix{{0, 0.2}}));
  EXPECT_EQ(scenario.measurement_noise, (Vector{0.01, 0.02}));
  EXPECT_EQ(scenario.process_noise, Vector{0.03});
  EXPECT_EQ(scenario.seed, 9007199254740993);
}

TEST_F(ControllerFiles, ShortFormsMeanWhatTheyLookLike) {
  const io::Specification one =
      read(replaced(replaced(cart, "[[0.005], [0.1]]", "[0.005, 0.1]"), "[[1, 0]]", "[1, 0]") +
           "[limits.input]\nmax = [5, 5, 2]\n[estimator]\n"
           "[simulation]\nsteps = 1e2\nreference = [0, 1]\npreview = true");
  EXPECT_EQ(one.design.model.B, (Matrix{{0.005}, {0.1}}));
  EXPECT_EQ(one.design.model.C, (Matrix{{1, 0}}));
  EXPECT_EQ(one.design.limits.input.max, (Matrix{{5.0}, {5.0}, {2.0}}));
  EXPECT_TRUE(one.design.estimator && one.design.horizon.preview);
  EXPECT_EQ(one.scenario.steps, 100);
  EXPECT_EQ(one.scenario.reference, (Matrix{{0.0}, {1.0}}));

  const io::Specification two = read(pair +
                                     "D = 0\n[weights]\ninput = 3\nrate = [[1], [2]]\n"
                                     "[simulation]\nsteps = 5\nreference = [0, 1]");
  EXPECT_EQ(two.design.model.D, Matrix(2, 2));
  EXPECT_EQ(two.design.weights.input, (Matrix{{3, 3}}));
  EXPECT_EQ(two.design.weights.rate, (Matrix{{1, 2}}));
  EXPECT_FALSE(two.design.estimator);
  EXPECT_EQ(two.scenario.reference, (Matrix{{0, 1}}));
}

TEST_F(ControllerFiles, TakesAByteOrderMarkAndCrlf) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : cart) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(read(text).design.model.sample_time, 0.1);
  EXPECT_TRUE(refuses(text + "x = 1\r\n", "c.toml:8: model.x"));
}

TEST_F(ControllerFiles, ErrorsHaveFileLineAndKey) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"contnuous = true", ":8: model.contnuous is not a known key; did you mean continuous?"},
      {"[weight]", ":8: weight is not a known key; did you mean weights?"},
      {"[limits]\nrate = { lower = 1 }", ":9: limits.rate.lower is not a known key; the keys here"},
      {"continuous = 1", ":8: model.continuous is 1, but must be true or false"},
      {"E = [[1],\n[2, 3]]", ":9: model.E has a row 2 of length 2"},
      {"E = [[1],\n[nan]]", ":9: model.E holds nan"},
      {"D = [[1, 2]]", ":8: model.D is 1 x 2, but must be 1 x 1"},
      {"D = \"0.5\"", ":8: model.D is the text \"0.5\", but must be numbers"},
      {"D = [1 2; 3 4]", "write a matrix as"},
      {"D = .5", ":8: not valid TOML"},
      {"reduce_to = 1.5", ":8: model.reduce_to is 1.5, but must be a whole number"},
      {"[weights]\noutput = [1, 2]", ":9: weights.output has 2 entries, but must have 1"},
      {"[weights]\nterminal = 'LQR'", ":9: weights.terminal is the text \"LQR\", but must be one"},
      {"[limits.input]\nmax = 1\nmin = 2", ":10: limits.input.min is 2"},
      {"[limits.input]\nsteps = []", ":9: limits.input.steps is empty"},
      {"[[limits.combinations]]\ninput = 1\n[[limits.combinations]]\nstate = [1, 2, 3]",
       ":11: limits.combinations[1].state is 1 x 3"},
      {"[simulation]\nseed = 1", ":8: simulation.steps is missing"},
      {"[simulation]\nsteps = 1\ninitial_state = [1]", ":10: simulation.initial_state has 1 entry"},
      {"[simulation]\nsteps = 1\ninitial_estimate = 0", ":10: simulation.initial_estimate needs"},
      {"[simulation]\nsteps = 1\nreference = 'none.csv'", ":10: simulation.reference: "},
  };
  for (const auto& [addition, cause] : cases) {
    EXPECT_TRUE(refuses(cart + addition, cause.starts_with(':') ? "c.toml" + cause : cause));
  }
  EXPECT_TRUE(refuses(replaced(cart, "format = 1", "format = 2\nnew = 1"), ":1: format is 2"));
  EXPECT_TRUE(refuses(replaced(cart, "sample_time = 0.1", ""), ":3: model.sample_time is missing"));
  EXPECT_TRUE(refuses(pair + "inputs.names = ['a', 'a']", "names holds \"a\" twice"));
  EXPECT_TRUE(refuses("horizon.preview = false\n" + cart + "[simulation]\npreview = true",
                      ":10: simulation.preview contradicts"));
}

TEST_F(ControllerFiles, LoadDesignGivesAWorkingControllerAndSkipsTheScenario) {
  const Design design = io::load_design(folder.write(
      "c.toml", pair + "[limits.input]\nmax = 1\n[simulation]\nreference = 'none.csv'"));
  Controller controller(design);
  const auto move = controller.step(Vector{0, 0}, Vector{0.5, 9});
  EXPECT_NEAR(move[0], 0.5, 1e-7);
  EXPECT_NEAR(move[1], 1, 1e-7);
}

TEST_F(ControllerFiles, LoadDesignLocatesFaultsOfTheBuild) {
  const auto refused_design = [&](const std::string& text, std::string_view cause) {
    return fails_with([&] { io::load_design(folder.write("c.toml", text)); }, cause);
  };
  EXPECT_TRUE(refused_design(replaced(cart, "[[1, 0]]", "[[0, 1]]") + "[estimator]",
                             "c.toml:8: estimator"));
  EXPECT_TRUE(refused_design(replaced(replaced(pair, "0.5", "2"), "B = [[1", "B = [[0"),
                             "c.toml:3: model is not stabilisable"));
  EXPECT_TRUE(refused_design(pair + "[weights]\noutput = [1, 0]\nterminal = 'lqr'",
                             "c.toml:10: weights.terminal"));
  EXPECT_NO_THROW(io::load_design(folder.write("c.toml", pair + "[weights]\noutput = [1, 0]")))
      << "a semidefinite cost is no fault";
}

TEST_F(ControllerFiles, PlantSharesTheModelsTimingAndLevels) {
  const std::string model = cart + "inputs.operating_point = 5\nstate_operating_point = [2, 0]\n";
  const std::string plant =
      "[simulation]\nsteps = 1\n[plant]\nA = [[1, 0.2], [0, 1]]\nB = [0, 1]\nC = [1, 0]\n";
  const Model same = read(model + plant).scenario.plant.value();
  EXPECT_EQ(same.sample_time, 0.1);
  EXPECT_EQ(same.inputs.operating_point, Vector{5});
  EXPECT_EQ(same.outputs.operating_point, Vector{2});
  EXPECT_EQ(same.state_operating_point, (Vector{2, 0}));
  const Model moved = read(model + plant + "state_operating_point = [3, 0]").scenario.plant.value();
  EXPECT_TRUE(moved.outputs.operating_point.empty());

  EXPECT_TRUE(refuses(model + "[estimator]\n" + plant, "plant.state_operating_point is missing"));
  EXPECT_TRUE(refuses(model + "continuous = true\n" + plant, ":13: plant.continuous is missing"));
  EXPECT_TRUE(refuses(model + "input_delay = 0.2\n" + plant, "plant.input_delay is missing"));
  EXPECT_TRUE(refuses(model + "D = 1\n" + plant, "plant.D is missing"));
  EXPECT_TRUE(refuses(model + plant + "sample_time = 1", ":16: plant.sample_time is 1"));
  EXPECT_TRUE(refuses(model + plant + "reduce_to = 1", "plant.reduce_to is not a known key"));
  EXPECT_NO_THROW(read(model + "D = 1\nE = [1, 1]\ninput_delay = 0.2\n" + plant +
                       "D = 0\nE = 0\ninput_delay = 0"));
}

}  // namespace
}  // namespace dfgm::testing
