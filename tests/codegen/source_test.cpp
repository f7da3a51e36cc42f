// The generated files as source: warnings, symbols, names, digits, and the self-test.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "codegen/assembly.hpp"
#include "codegen/tables.hpp"
#include "support/draws.hpp"
#include "tokamak/machines.hpp"
#include "workshop.hpp"

namespace dfgm::testing {
namespace {

Loop ramp() {
  return {{.model = {.A = {{1}}, .B = {{1}}, .C = {{1}}, .sample_time = 1},
           .horizon = {1},
           .limits = {.rate = {{{-1}}, {{1}}}}},
          {}};
}

// The other tests compile with GCC and the same warnings.
TEST(GeneratedSource, IsCleanUnderClang) {
  DFGM_NEED_TOOLS("clang");
  const Workshop shop;
  const Loop crowded = load_loop("tests/io/data/every_key.toml");
  int count = 0;
  for (const Settings& settings : {Settings{.precision = Precision::f32}, {.iterations = 9}}) {
    shop.save(generate(crowded, fmt::format("a{}", ++count), settings));
    shop.save(generate(afti16(), fmt::format("b{}", count), settings));
    shop.save(codegen::generate(base_sequence(), {fmt::format("c{}", count), settings}));
  }
  shop.save(generate(afti16(), "d1", {.precision = Precision::f32, .iterations = 9}));
  shop.save(codegen::generate(base_sequence(), {"e1", {.precision = Precision::f32}, true}));
  EXPECT_EQ(shop.succeed(fmt::format("clang {} -fsyntax-only ??.c ?1_test.c", strict_flags)), "");
  EXPECT_EQ(shop.succeed(fmt::format("gcc {} -O2 -c c1.c c2.c e1.c", strict_flags)), "");
}

TEST(GeneratedSource, LinksBesideOthersAndHasNoGlobalOrDependency) {
  DFGM_NEED_TOOLS("gcc", "g++", "nm");
  const Workshop shop;
  io::Sequence second = base_sequence();
  second.problem.A = {{1, 3}};
  shop.save(codegen::generate(base_sequence(), {"first"}));
  shop.save(codegen::generate(second, {"second", {.precision = Precision::f32, .iterations = 50}}));
  shop.save(generate(ramp(), "third", {.iterations = 50}));
  shop.succeed(
      fmt::format("gcc {} -fPIC -fno-stack-protector -c first.c second.c third.c", strict_flags));
  // Only code and constants, and each public name with its prefix.
  EXPECT_EQ(shop.run("nm -A *.o | grep -vE ' [tr] | T (first|second|third)_'").output, "");
  shop.succeed("g++ -c -I. -xc++ " + test_file("two_solvers.c") + " && gcc *.o && ./a.out");

  for (const char* flag : {"-ffast-math", "-Ofast", "-ffinite-math-only"}) {
    EXPECT_THAT(shop.run(fmt::format("gcc {} -E first.c -o first.i", flag)).output,
                HasSubstr("error: #error \"This solver relies on NaN"));
  }
}

TEST(GeneratedSource, SurvivesAForgottenInit) {
  DFGM_NEED_TOOLS("gcc");
  Workshop shop;
  shop.save(generate(ramp(), "it", {.iterations = 9}));
  shop.write("main.c", R"(#include "it.c"
    static it_controller stepped, restarted, limited;
    static int moves_to(it_controller* c, double expected) {
      double y = 0, r = 100, u = 0;
      it_step(c, &y, &r, 0, 0, &u);
      return absolute(u - expected) < 1e-9;
    }
    int main(void) {
      const double three = 3;
      it_reset(&restarted, &three, 0);
      it_set_limits(&limited, IT_RATE_LIMITS, 0, &three);
      return !(moves_to(&stepped, 1) && moves_to(&restarted, 4) && moves_to(&limited, 3));
    })");
  EXPECT_EQ(shop.run("gcc main.c && ./a.out").code, 0);
}

TEST(GeneratedSource, HasASelfTestThatCanFail) {
  DFGM_NEED_TOOLS("gcc");
  Workshop shop;
  const auto expect_verdicts = [&](const codegen::Code& code, const char* from, const char* to) {
    shop.save(code);
    const std::string build = fmt::format("gcc {} it.c it_test.c && ./a.out", strict_flags);
    EXPECT_THAT(shop.succeed(build),
                HasSubstr(fmt::format("passed with {0} of {0}", code.samples)));
    shop.write("it.c", replaced(code.files[1].text, from, to));
    const Workshop::Run broken = shop.run(build);
    EXPECT_EQ(broken.code, 1);
    EXPECT_THAT(broken.output, HasSubstr("it: FAILED"));
  };
  Loop quiet = ramp();
  quiet.scenario.steps = 3;  // at rest, so only the probes reach the limit
  expect_verdicts(generate(quiet, "it", {.precision = Precision::f32, .iterations = 20}),
                  "limits[] = {\n  {-1.0, 1.0}", "limits[] = {\n  {-0.99, 1.0}");
  expect_verdicts(codegen::generate(base_sequence(), {"it", {.iterations = 50}}), "// P\n  1.0,",
                  "// P\n  1.00001,");
}

TEST(GeneratedSource, LosesNoDigit) {
  const codegen::Tables narrow(Precision::f32);
  Draws draws(1);
  for (int k = 0; k < 1000; ++k) {
    const double wide = draws.between(-1, 1) * draws.magnitude(-290, 300);
    EXPECT_EQ(std::strtod(codegen::double_literal(wide).c_str(), nullptr), wide);
    const double value = draws.between(-1, 1) * draws.magnitude(-30, 38);
    EXPECT_EQ(std::strtof(narrow.literal(value).c_str(), nullptr), static_cast<float>(value));
  }
  EXPECT_EQ(narrow.literal(3), "3.0f");
  EXPECT_EQ(narrow.literal(1e-60), "0");
  EXPECT_THAT(refusal([&] { return narrow.literal(1e39); }), HasSubstr("range of float32"));
}

TEST(GeneratedSource, KeepsTheUsersNamesAsText) {
  DFGM_NEED_TOOLS("gcc");
  Loop loop = ramp();
  loop.design.model.inputs.names = {"prefix */\n#error \r\u202E \\"};
  loop.design.model.outputs = {.names = {"\xFF ?\?/"}, .units = {"°C"}};
  const codegen::Code code = generate(loop, "it");
  EXPECT_THAT(code.files[0].text, HasSubstr("// input 0: prefix */_#error __ _\n"));
  EXPECT_THAT(code.files[0].text, HasSubstr("(°C)\n"));
  const Workshop shop;
  shop.save(code);
  shop.succeed(fmt::format("gcc {} -fsyntax-only it.c", strict_flags));
}

TEST(Codegen, RefusesWhatItCannotCarryAndSaysWhatItLeavesOut) {
  for (const char* prefix : {"2x", "", "_x", "a-b", "ö", "../x", "math", "time", "DFGM"}) {
    EXPECT_THAT(refusal([&] { generate(ramp(), prefix); }), HasSubstr("choose another prefix"));
  }
  EXPECT_THAT(refusal([] { generate(ramp(), "it", {.iterations = -1}); }), HasSubstr("iterations"));
  io::Sequence sequence = base_sequence();
  const auto refusal_with = [&](const Settings& settings) {
    return refusal([&] { codegen::generate(sequence, {"it", settings}); });
  };
  EXPECT_THAT(refusal_with({.precision = Precision::f32, .tolerance = 1e-8}),
              HasSubstr("no less than 1e-06"));
  sequence.problem.P = {{1, 1 - 1e-9}, {1 - 1e-9, 1}};
  EXPECT_THAT(refusal_with({.precision = Precision::f32}), HasSubstr("use f64"));
  sequence.problem.P = {{1, 0}, {0, 0}};
  EXPECT_THAT(refusal_with({.precision = Precision::f32}), HasSubstr("use f64"));

  sequence.problem = {.P = {{1, 0}, {0, -1}}, .A = {{0, 1}}, .equalities = {0}};
  EXPECT_THAT(refusal([&] {
                codegen::generate(sequence, {"it", {}, true});
              }),
              HasSubstr("convex everywhere"));

  Loop loop = ramp();
  EXPECT_THAT(generate(loop, "it").notes, ::testing::IsEmpty());
  loop.design.learned_start.layers.resize(1);
  loop.design.limits.output.max = {{1}};
  EXPECT_THAT(generate(loop, "it", {.iterations = 9}).notes,
              ::testing::ElementsAre(HasSubstr("learned start is left out"),
                                     HasSubstr("cannot tell when hard limits")));
}

TEST(Codegen, RefusesAPrefixThatMakesAPrivateName) {
  EXPECT_EQ(codegen::with_prefix("prefix_step PREFIX_N a_prefix", "Ab"), "Ab_step AB_N a_prefix");
  EXPECT_THAT(refusal([] { codegen::with_prefix("prefix_step take_step", "take"); }),
              HasSubstr("gives take_step"));
}

}  // namespace
}  // namespace dfgm::testing
