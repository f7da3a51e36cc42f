#include "c_api/config.hpp"

#include <cstdint>
#include <map>

#include "common.hpp"
#include "dfgm/io.hpp"
#include "io/controller_file.hpp"

namespace dfgm::testing {
namespace {

const dfgm_config& fields(const Config& config) { return *static_cast<dfgm_config*>(config); }

/// The design as a controller file, less the labels, which C does not set.
std::string text_of(Design design) {
  for (Signals* signals :
       {&design.model.inputs, &design.model.outputs, &design.model.disturbances}) {
    signals->names.clear();
    signals->units.clear();
  }
  for (Combination& combination : design.limits.combinations) combination.names.clear();
  const ScratchFolder folder;
  io::save_controller_file(folder.path() / "design.toml", {design});
  return read_file(folder.path() / "design.toml");
}

TEST(CConfig, HasEveryKeyOfAControllerFile) {
  const std::map<std::string, std::map<std::string, Matrix>> tables{
      {"model.",
       {{"A", {{-1, 0}, {0.5, -2}}},
        {"B", {{1, 0}, {0, 1}}},
        {"C", {{1, 0}, {0, 1}}},
        {"D", {{0, 0}, {0, 0.25}}},
        {"E", {{0.5}, {0}}},
        {"F", {{0}, {0.75}}},
        {"sample_time", {{0.1}}},
        {"continuous", {{1}}},
        {"input_delay", {{0, 0.15}}},
        {"state_operating_point", {{5}, {6}}},
        {"offset", {{0.25}, {-0.5}}},
        {"reduce_to", {{2}}}}},
      {"model.inputs.", {{"operating_point", {{1, 2}}}, {"scale", {{2, 4}}}}},
      {"model.outputs.", {{"operating_point", {{3, 4}}}, {"scale", {{1, 10}}}}},
      {"model.disturbances.", {{"operating_point", {{7}}}, {"scale", {{3}}}}},
      {"horizon.", {{"steps", {{4}}}, {"blocks", {{1, 3}}}, {"preview", {{1}}}}},
      {"weights.",
       {{"output", {{2, 1}, {1, 2}}},
        {"input", {{0.1, 0.2}}},
        {"rate", {{0.3, 0.4}}},
        {"input_target", {{1.5, 2.5}}}}},
      {"limits.input.", {{"min", {{-inf, -9}}}, {"max", {{1e20, 9}}}}},
      {"limits.rate.", {{"min", {{-1, -2}}}, {"max", {{1, 2}}}}},
      {"limits.output.",
       {{"max", {{20, 30}, {21, 31}}},
        {"soft_linear", {{1, 0}}},
        {"soft_quadratic", {{0, 100}}},
        {"steps", {{2, 4}}}}},
      {"limits.combinations[0].", {{"input", {{1, 1}}}, {"rate", {{0, 2}}}, {"max", {{40}}}}},
      {"limits.combinations[1].", {{"output", {{1, 0}}}, {"state", {{0, 3}}}, {"min", {{-50}}}}},
      {"estimator.",
       {{"measurement_noise", {{0.1, 0.2}}},
        {"process_noise", {{0.3, 0.4}}},
        {"input_noise", {{0.05, 0}}},
        {"input_disturbance", {{0.5, 0}}},
        {"output_disturbance", {{0, 0.6}}}}}};
  const Config config;
  for (const auto& [table, keys] : tables) {
    for (const auto& [key, value] : keys) config.set(table + key, value);
  }
  config.set("estimator", {{1}});
  dfgm_config_set_text(config, "weights.target", "steady_state");
  ASSERT_EQ(dfgm_config_set_text(config, "weights.terminal", "lqr"), DFGM_OK) << config.message();
  EXPECT_EQ(text_of(fields(config).design), text_of(io::load_design(every_key_file())));
}

TEST(CConfig, HasEverySettingAndFieldOfAProblem) {
  const Config config;
  for (const auto& [key, value] : std::map<std::string, double>{{"iterations", 1},
                                                                {"tolerance", 0.5},
                                                                {"warm_start", 0},
                                                                {"device", 2},
                                                                {"max_steps", 3},
                                                                {"resident", 1},
                                                                {"soft_linear", 4},
                                                                {"soft_quadratic", 5},
                                                                {"equalities", 6},
                                                                {"parameters.l.offset", 7},
                                                                {"parameters.q.gain", 8}}) {
    dfgm_config_set_number(config, key.c_str(), value);
  }
  dfgm_config_set_text(config, "backend", "opencl");
  dfgm_config_set_text(config, "precision", "f32");
  ASSERT_EQ(dfgm_config_set_text(config, "kernel", "paper-local"), DFGM_OK);
  const Settings& s = fields(config).settings;
  EXPECT_TRUE(s.iterations == 1 && s.tolerance == 0.5 && s.device == 2 && s.max_steps == 3);
  EXPECT_TRUE(!s.warm_start && s.shortcut && s.resident);
  EXPECT_TRUE(s.backend == Backend::opencl && s.precision == Precision::f32 &&
              s.kernel == Kernel::paper_local);
  const Problem& p = fields(config).problem;
  EXPECT_TRUE(p.soft_linear.at(0) == 4 && p.soft_quadratic.at(0) == 5 && p.equalities.at(0) == 6);
  EXPECT_TRUE(p.parameters->l.offset.at(0) == 7 && p.parameters->q.gain == Matrix{{8}});

  dfgm_config_set_number(config, "shortcut", 0);
  dfgm_config_set_vector(config, "iterations", nullptr, 0);
  EXPECT_TRUE(!s.shortcut && !s.iterations);
}

TEST(CConfig, RefusesBadKeysAndValuesForGood) {
  const auto expect_refusal = [](const auto& setter, const char* message) {
    const Config config = base_problem();
    EXPECT_EQ(setter(config), DFGM_ERROR_ARGUMENT) << message;
    EXPECT_EQ(config.set("iterations", {{1}}), DFGM_ERROR_ARGUMENT);
    EXPECT_FALSE(config.solver());
    EXPECT_THAT(config.message(), HasSubstr(message));
  };
  struct Case {
    const char* key;
    Matrix value;
    const char* message;
  };
  for (const Case& bad : std::vector<Case>{
           {"", {{1}}, "'' is not a key"},
           {"model.", {{1}}, "is not a key"},
           {"estimator.noise", {{1}}, "is not a key"},
           {"limits.combinations[-1].max", {{1}}, "is not a key"},
           {"limits.combinations[0]max", {{1}}, "is not a key"},
           {"limits.combinations[1].max", {{1}}, "is set before limits.combinations[0]"},
           {"iterations", {{1.5}}, "iterations has 1.5, but needs a whole number"},
           {"iterations", {{1e10}}, "whole number"},
           {"horizon.steps", {{missing}}, "whole number"},
           {"equalities", {{0, -1}}, "whole number"},
           {"tolerance", {{1, 2}}, "must be one number"},
           {"model.sample_time", {}, "must be one number"},
           {"warm_start", {{2}}, "must be 0 or 1"},
           {"soft_linear", Matrix(2, 2), "is 2 x 2, but must be a vector"},
           {"backend", {{1}}, "one of the texts auto, reference, cpu, opencl, cuda"}}) {
    expect_refusal([&](const Config& c) { return c.set(bad.key, bad.value); }, bad.message);
  }
  const auto text = [](const char* key, const char* value) {
    return [=](dfgm_config* c) { return dfgm_config_set_text(c, key, value); };
  };
  expect_refusal(text("precision", "f16"), "precision is 'f16'");
  expect_refusal(text("iterations", "10"), "must be numeric");
  expect_refusal(text(nullptr, "cpu"), "key is NULL");
  expect_refusal(text("backend", nullptr), "text is NULL");
  const auto matrix = [](const char* key, const double* entries, std::size_t size) {
    return [=](dfgm_config* c) { return dfgm_config_set_matrix(c, key, entries, size, size); };
  };
  expect_refusal(matrix(nullptr, &inf, 1), "key is NULL");
  expect_refusal(matrix("P", nullptr, 2), "the entries of P are NULL");
  expect_refusal(matrix("P", &inf, SIZE_MAX), "does not fit in memory");
  expect_refusal([](dfgm_config* c) { return dfgm_config_load(c, nullptr); }, "path is NULL");
}

TEST(CConfig, ReportsWhatSetUpRefusesAndCanBeMended) {
  const Config config = base_problem();
  const auto earlier = config.solver();
  dfgm_solver* solver = earlier.get();
  config.set("P", {{1, 0}, {0, -1}});
  EXPECT_EQ(dfgm_solver_create(config, &solver), DFGM_ERROR_SETUP);
  EXPECT_EQ(solver, nullptr);
  EXPECT_THAT(config.message(), HasSubstr("convex"));
  config.set("P", Matrix::identity(2));
  EXPECT_TRUE(config.solver());
}

TEST(CConfig, AsksWhetherAModelThatLooksContinuousIs) {
  const Config config = integrator();
  config.set("model.A", {{-0.5}});
  EXPECT_FALSE(config.controller());
  EXPECT_THAT(config.message(), HasSubstr("model.continuous is missing"));
  config.set("model.continuous", Matrix(1, 1));
  EXPECT_TRUE(config.controller());
}

TEST(CConfig, RefusesABudgetTogetherWithACapOnSteps) {
  const Config problem = base_problem();
  const Config design = integrator();
  for (const char* key : {"iterations", "max_steps"}) {
    problem.set(key, {{5}});
    design.set(key, {{5}});
  }
  EXPECT_FALSE(problem.solver());
  EXPECT_FALSE(design.controller());
  EXPECT_THAT(problem.message(), HasSubstr("excludes iterations"));
  EXPECT_EQ(design.message(), problem.message());
}

TEST(CConfig, IgnoresNoKey) {
  const Config config = integrator();
  config.set("soft_linear", {{1}});
  EXPECT_FALSE(config.controller());
  EXPECT_EQ(config.message(), "soft_linear is set, but is not a key of a controller");
  EXPECT_FALSE(config.solver());
  EXPECT_EQ(config.message(), "model.A is set, but is not a key of a solver");
  EXPECT_EQ(dfgm_config_load(config, every_key_file().c_str()), DFGM_ERROR_SETUP);
  EXPECT_THAT(config.message(), HasSubstr("would replace model.A"));
}

TEST(CConfig, NamesTheLineOfABadFile) {
  ScratchFolder folder;
  const Config config;
  EXPECT_EQ(dfgm_config_load(config, folder.write("bad.toml", "\nformat = 99\n").c_str()),
            DFGM_ERROR_SETUP);
  EXPECT_FALSE(config.controller());
  EXPECT_THAT(config.message(), HasSubstr("bad.toml:2"));
}

TEST(CConfig, CutsALongMessageBetweenCharacters) {
  for (std::string key : {"", "x"}) {
    for (int i = 0; i < 600; ++i) key += "ö";
    const Config config;
    config.set(key, {{1}});
    EXPECT_TRUE(config.message().size() > 1000 && config.message().ends_with("ö"));
  }
}

TEST(CConfig, RefusesANullHandle) {
  dfgm_solver* solver = nullptr;
  dfgm_controller* controller = nullptr;
  for (const dfgm_code code :
       {dfgm_config_set_number(nullptr, "P", 1), dfgm_config_set_text(nullptr, "backend", "cpu"),
        dfgm_config_load(nullptr, "a.toml"), dfgm_solver_create(nullptr, &solver),
        dfgm_controller_create(nullptr, &controller)}) {
    EXPECT_EQ(code, DFGM_ERROR_ARGUMENT);
  }
  EXPECT_STREQ(dfgm_config_message(nullptr), "config is NULL");
  dfgm_config_free(nullptr);
}

TEST(CConfig, LetsNoExceptionPass) {
  c_api::Message message;
  const auto code_of = [&](auto thrown) {
    return message.guard(DFGM_ERROR_SETUP, [&] { throw decltype(thrown)(thrown); });
  };
  EXPECT_EQ(code_of(std::bad_alloc()), DFGM_ERROR_MEMORY);
  EXPECT_EQ(code_of(7), DFGM_ERROR_INTERNAL);
  EXPECT_EQ(code_of(std::logic_error("%s")), DFGM_ERROR_INTERNAL);
  EXPECT_STREQ(message.text(), "%s");
}

}  // namespace
}  // namespace dfgm::testing
