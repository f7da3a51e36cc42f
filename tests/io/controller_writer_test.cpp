#include <cmath>
#include <tuple>

#include "controller_files.hpp"
#include "dfgm/io.hpp"
#include "io/output.hpp"
#include "mpc/bounds.hpp"
#include "mpc/complete.hpp"

namespace dfgm::testing {
namespace {

// Each binding lists all members, so a new one fails to compile until the writer has it too.
auto members(const Signals& signals) {
  const auto& [names, units, operating_point, scale] = signals;
  return std::tie(names, units, operating_point, scale);
}

auto members(const Model& model) {
  const auto& [A, B, C, D, E, F, time, continuous, delay, inputs, outputs, measured, state,
               offset] = model;
  return std::tuple_cat(std::tie(A, B, C, D, E, F, time, continuous, delay, state, offset),
                        members(inputs), members(outputs), members(measured));
}

auto members(const Limit& limit) {
  const auto& [min, max, linear, quadratic, steps] = limit;
  return std::tie(min, max, linear, quadratic, steps);
}

auto members(const Combination& combination) {
  const auto& [input, rate, output, state, limit, names] = combination;
  return std::tuple_cat(std::tie(input, rate, output, state, names), members(limit));
}

auto members(const Estimator& estimator) {
  const auto& [measurement, process, input, output, at_inputs] = estimator;
  return std::tie(measurement, process, input, output, at_inputs);
}

auto members(const Horizon& horizon, const Weights& weights) {
  const auto& [steps, blocks, preview] = horizon;
  const auto& [Q, R, S, input_target, target, terminal] = weights;
  return std::tie(steps, blocks, preview, Q, R, S, input_target, target, terminal);
}

void expect_same_design(const Design& a, const Design& b) {
  EXPECT_TRUE(members(a.model) == members(b.model));
  EXPECT_EQ(a.reduce_to, b.reduce_to);
  EXPECT_TRUE(members(a.horizon, a.weights) == members(b.horizon, b.weights));
  ASSERT_EQ(a.limits.combinations.size(), b.limits.combinations.size());
  for (std::size_t group = 0; group < mpc::first_combination; ++group) {
    EXPECT_TRUE(members(mpc::limit_of(a.limits, group)) == members(mpc::limit_of(b.limits, group)));
  }
  for (std::size_t i = 0; i < a.limits.combinations.size(); ++i) {
    EXPECT_TRUE(members(a.limits.combinations[i]) == members(b.limits.combinations[i]));
  }
  EXPECT_TRUE(members(a.estimator.value()) == members(b.estimator.value()));
}

void expect_same_scenario(const sim::Scenario& a, const sim::Scenario& b) {
  const auto& [steps, plant, x, u, estimate, r, v, at_input, at_output, noise, process, seed] = a;
  EXPECT_TRUE(std::tie(steps, x, u, estimate, r, v, at_input, at_output, noise, process, seed) ==
              std::tie(b.steps, b.initial_state, b.initial_input, b.initial_estimate, b.reference,
                       b.disturbance, b.input_disturbance, b.output_disturbance,
                       b.measurement_noise, b.process_noise, b.seed));
  EXPECT_TRUE(members(mpc::completed(plant.value())) == members(mpc::completed(b.plant.value())));
}

TEST_F(ControllerFiles, SavedFileReadsBackTheSame) {
  const io::Specification given = io::read_controller_file(fixture("every_key.toml"));
  sim::Scenario scenario = given.scenario;
  scenario.plant.value().inputs.operating_point.clear();  // 0, which is not the model's
  scenario.initial_input = {0.1 + 0.2, 1e-300};
  scenario.reference = Matrix(100, 2);
  scenario.reference(99, 0) = std::sqrt(2.0);
  const std::filesystem::path path = folder.path() / "saved.toml";
  for (const Design& design : {given.design, mpc::completed(given.design)}) {
    io::save_controller_file(path, {design, scenario});
    const io::Specification back = io::read_controller_file(path);
    expect_same_design(back.design, design);
    expect_same_scenario(back.scenario, scenario);
    EXPECT_EQ(back.sources.back(), folder.path() / "saved-arrays.mat");
  }
}

TEST_F(ControllerFiles, SmallDesignIsOneFileAndKeepsItsDefaultEstimator) {
  const Design design = read(cart + "[estimator]").design;
  const std::filesystem::path path = folder.path() / "saved.toml";
  io::save_controller_file(path, {design});
  const io::Specification back = io::read_controller_file(path);
  expect_same_design(back.design, design);
  EXPECT_EQ(back.scenario.steps, 0);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "saved-arrays.mat"));
}

TEST_F(ControllerFiles, OffsetComesFromEitherFileAndThePlantStatesItsOwn) {
  folder.write("m.json", R"({"A": 0.5, "B": 1, "C": 1, "Ts": 1, "offset": 2})");
  const std::string model = "horizon.steps = 3\nsimulation.steps = 2\n[model]\nfile = 'm.json'\n";
  EXPECT_TRUE(refuses(model + "offset = 1", "model.offset is given here and in the model's file"));
  EXPECT_TRUE(refuses(cart + "offset = [1, 2, 3]", "model.offset has 3 entries"));
  EXPECT_TRUE(refuses(model + "[plant]\nA = 0.4\nB = 1\nC = 1", "plant.offset is missing"));
  const Design design = read(model).design;
  EXPECT_EQ(design.model.offset, Vector{2});
  sim::Scenario scenario{.steps = 2, .plant = design.model};
  scenario.plant.value().offset.clear();
  const io::Specification back = read(io::format_toml(io::controller_tables({design, scenario})));
  EXPECT_EQ(back.design.model.offset, Vector{2});
  EXPECT_EQ(back.scenario.plant.value().offset, Vector{0});
}

TEST_F(ControllerFiles, SavedFeedThroughKeepsItsTerminalCostAndOpens) {
  // (1 − 2s)/(s + 1), whose loop is unstable with no terminal cost.
  const std::string text =
      "format = 1\nhorizon.steps = 30\nmodel = { A = -1, B = 1, C = 3, D = -2, sample_time = 0.2, "
      "continuous = true }\n[weights]\nrate = 0.1\n";
  Design design = read(text).design;
  EXPECT_EQ(read(io::format_toml(io::controller_tables({design}))).design.weights.terminal,
            Terminal::automatic);
  const auto load = [&](const std::string& more) {
    return io::load_design(folder.write("c.toml", text + more));
  };
  EXPECT_TRUE(fails_with([&] { load("terminal = 'none'"); }, "c.toml:6: weights.terminal"));
  // As every saved file had it.
  EXPECT_EQ(load("target = 'fixed'\nterminal = 'none'").weights.terminal, Terminal::automatic);
  design.model.D = {{2}};
  design.weights.terminal = Terminal::none;
  EXPECT_EQ(read(io::format_toml(io::controller_tables({design}))).design.weights.terminal,
            Terminal::none);
}

TEST_F(ControllerFiles, SavedRealsHaveTheFewestDigitsAndLoseNone) {
  Design design = read(cart).design;
  design.model.A = {{0.1, -0.0}, {5e-324, 1e22}};
  design.model.B = {{0.1 + 0.2}, {1.2345678901234568e20}};
  const std::string text = io::format_toml(io::controller_tables({design}));
  EXPECT_NE(text.find("\nsample_time = 0.1\n"), std::string::npos) << text;
  const Model back = read(text).design.model;
  EXPECT_TRUE(members(back) == members(design.model)) << text;
  EXPECT_TRUE(std::signbit(back.A(0, 1)));
}

class SavedArrays : public ControllerFiles {
 protected:
  void save(const std::string& name, double level) {
    Matrix reference(100, 1);
    reference(0, 0) = level;
    const Design design = io::read_controller_file(folder.write("cart.toml", cart)).design;
    io::save_controller_file(at(name), {design, {.steps = 1, .reference = reference}});
  }
  double level_in(const std::string& name) {
    return io::read_controller_file(at(name)).scenario.reference(0, 0);
  }
  std::filesystem::path at(const std::string& name) { return folder.path() / name; }
};

TEST_F(SavedArrays, ARenamedFileKeepsItsOwn) {
  for (const int level : {1, 2, 3}) {
    save("c.toml", level);
    std::filesystem::rename(at("c.toml"), at(std::to_string(level) + ".toml"));
  }
  for (const int level : {1, 2, 3}) EXPECT_EQ(level_in(std::to_string(level) + ".toml"), level);
}

TEST_F(SavedArrays, NeverReplaceAnotherFile) {
  io::write_arrays(at("d-arrays.mat"), {{io::OutputArray::of("A", Matrix{{0.5}})}});
  const std::string model = read_file(at("d-arrays.mat"));
  folder.write("e-arrays.mat", "no MAT file at all");
  save("d.toml", 1);
  save("e.toml", 2);
  EXPECT_EQ(read_file(at("d-arrays.mat")), model);
  EXPECT_EQ(read_file(at("e-arrays.mat")), "no MAT file at all");
  EXPECT_EQ(level_in("d.toml"), 1);
  EXPECT_EQ(level_in("e.toml"), 2);
}

TEST_F(SavedArrays, AreStoredOnce) {
  for (const int level : {1, 2, 1, 2}) save("c.toml", level);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 4);
}

TEST_F(SavedArrays, OfAnotherControllerAreRefused) {
  save("a.toml", 1);
  save("b.toml", 2);
  std::filesystem::rename(at("b-arrays.mat"), at("a-arrays.mat"));
  EXPECT_TRUE(fails_with([&] { level_in("a.toml"); }, "simulation_reference_"));
}

TEST_F(SavedArrays, FollowAFileOfAnyName) {
  for (const char* name : {"Größe 温度.toml", "H\xF6he.toml", "a\\b:\"c\".toml"}) {
    save(name, 4);
    EXPECT_EQ(level_in(name), 4) << name;
  }
}

TEST_F(ControllerFiles, FailedSaveKeepsTheOldFile) {
  const Design design = read(cart).design;
  const std::filesystem::path path = folder.path() / "c.toml";
  const sim::Scenario scenario{.steps = 1, .reference = Matrix(100, 1), .seed = UINT64_MAX};
  EXPECT_TRUE(fails_with([&] { io::save_controller_file(path, {design, scenario}); }, "the seed"));
  EXPECT_EQ(read_file(path), cart);
  EXPECT_TRUE(
      fails_with([&] { io::save_controller_file(folder.path() / "c.mat", {design}); }, ".toml"));
}

}  // namespace
}  // namespace dfgm::testing
