// The MEX gateways, in GNU Octave.
#include <fmt/core.h>

#include <cmath>

#include "dfgm/controller.hpp"
#include "workshop.hpp"

namespace dfgm::testing {
namespace {

/// Those of the three steps in gateway_test.m, and the last plan.
std::string library_moves(const Design& design) {
  Controller controller(design);
  std::string text;
  const auto note = [&](std::span<const double> u) { text += fmt::format("{} {}\n", u[0], u[1]); };
  controller.reset(Vector{1.25, 2}, Vector{5.5, 6});
  note(controller.step(Vector{3.1, 4}, Vector{3.5, 4, 2, 9}, {.disturbance = Vector{7, 8}}));
  Limits limits = design.limits;
  limits.input = {.max = {{infinite_bound, -1}}};
  limits.combinations[0].limit.max = {{30}};
  controller.set_limits(limits);
  note(controller.step(Vector{std::nan(""), 4}, Vector{3, 5}, {Vector{3, 2}, Vector{7}}));
  Controller varied(design);
  varied.reset(Vector{1.25, 2}, Vector{5.5, 6});
  limits = design.limits;
  limits.input = {.max = {{1e20, 1.9}, {1e20, 1.5}, {1e20, 1.2}, {1e20, 1.4}}};
  varied.set_limits(limits);
  note(varied.step(Vector{3.1, 4}, Vector{3.5, 4, 2, 9}, {.disturbance = Vector{7, 8}}));
  for (const Matrix& plan : {varied.prediction().inputs, varied.prediction().outputs}) {
    for (std::size_t k = 0; k < plan.rows(); ++k) note(plan.row(k));
  }
  return text;
}

TEST(Gateway, GivesTheLibrarysAnswersAndRefusesWrongArguments) {
  DFGM_NEED_TOOLS("octave-cli", "mkoctfile");
  Workshop shop;
  const Loop loop = load_loop("tests/io/data/every_key.toml");
  shop.save(generate(loop, "loop"));
  shop.save(
      codegen::generate(base_sequence(), {"qp", {.precision = Precision::f32, .iterations = 50}}));
  shop.save(codegen::generate(base_sequence(), {"lazy", {}, true}));
  shop.write("moves.txt", library_moves(loop.design));
  for (const char* prefix : {"loop", "qp", "lazy"}) {
    shop.succeed(fmt::format("CFLAGS='{0}' mkoctfile --mex {1}_mex.c {1}.c", strict_flags, prefix));
  }
  EXPECT_THAT(shop.succeed("octave-cli --norc --no-history " + test_file("gateway_test.m")),
              HasSubstr("the gateways passed"));
}

}  // namespace
}  // namespace dfgm::testing
