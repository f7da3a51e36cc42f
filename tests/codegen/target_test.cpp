// Generated code on emulated Cortex-M processors, and the generator's figures against theirs.
#include <fmt/core.h>

#include <sstream>

#include "workshop.hpp"

namespace dfgm::testing {
namespace {

constexpr const char* cortex_m3 = "-mcpu=cortex-m3 -mthumb";
constexpr const char* cortex_m4 = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16";
constexpr const char* cortex_m7 = "-mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-d16";

/// Leaves it.o, and returns what the self-test prints.
std::string run_on(const Workshop& shop, const codegen::Code& code, const std::string& processor,
                   const std::string& board, const std::string& more = "") {
  shop.save(code);
  shop.succeed(fmt::format("arm-none-eabi-gcc {} {} -Os -fcallgraph-info=su -c it.c", processor,
                           strict_flags));
  shop.succeed(fmt::format(
      "arm-none-eabi-gcc {} --specs=rdimon.specs -Wl,--section-start=.vectors=0 -I. it.o it_test.c "
      "{} {} -o it.elf",
      processor, test_file("cortex_m/start.c"), more));
  std::string output = shop.succeed(fmt::format(
      "timeout 120 qemu-system-arm -M {} -nographic -nic none -semihosting -kernel it.elf", board));
  EXPECT_THAT(output, HasSubstr(fmt::format("it: passed with {0} of {0} samples", code.samples)));
  EXPECT_THAT(output, HasSubstr(fmt::format("RAM {} bytes", code.footprint.ram)));
  return output;
}

double number_from(const Workshop& shop, const std::string& command) {
  return std::stod(shop.succeed(command));
}

void expect_true_sizes(const Workshop& shop, const codegen::Footprint& footprint) {
  const auto bytes_of = [&](const char* sections) {
    return number_from(shop, fmt::format("arm-none-eabi-size -A it.o | "
                                         "awk '/^[.]({})/ {{ sum += $2 }} END {{ print sum + 0 }}'",
                                         sections));
  };
  const double stack = number_from(shop, "awk -f " + test_file("cortex_m/stack.awk") + " it.ci");
  fmt::print("data {}, code {}, stack {}\n", bytes_of("rodata"), bytes_of("text"), stack);
  EXPECT_EQ(bytes_of("data|bss"), 0);
  EXPECT_NEAR(bytes_of("rodata") / static_cast<double>(footprint.data), 1, 0.02);
  EXPECT_NEAR(bytes_of("text") / static_cast<double>(footprint.code), 1, 0.15);
  EXPECT_LT(stack, 2000);
}

TEST(CortexM, PassesAfti16InFloat32WithAFixedBudget) {
  DFGM_NEED_TOOLS("arm-none-eabi-gcc", "qemu-system-arm");
  const Workshop shop;
  const codegen::Code code =
      generate(afti16(), "it", {.precision = Precision::f32, .iterations = 50});
  run_on(shop, code, cortex_m4, "mps2-an386");
  expect_true_sizes(shop, code.footprint);
}

TEST(CortexM, PassesAfti16InFloat64Exactly) {
  DFGM_NEED_TOOLS("arm-none-eabi-gcc", "qemu-system-arm");
  const Workshop shop;
  const codegen::Code code = generate(afti16(), "it");
  run_on(shop, code, cortex_m7, "mps2-an500");
  expect_true_sizes(shop, code.footprint);
}

// With limits of 0, every row is active, as the bound assumes. An exact solve's also assumes a
// full working set at every step, a certificate in each, every round of refinement, and a solve for
// every shorter horizon. Both assume that the check needs the floor of every equation.
TEST(CortexM, CountsNoMoreOperationsThanStated) {
  DFGM_NEED_TOOLS("arm-none-eabi-gcc", "qemu-system-arm");
  Loop loop = afti16();
  loop.scenario.steps = 1;
  loop.design.limits.input = {{{0, 0}}, {{0, 0}}, {}, {1, 1}};
  loop.design.limits.output = {{{0, 0}}, {{0, 0}}, {}, {1, 1}};
  std::string wrap = test_file("cortex_m/count.c") + " -Wl,--wrap=it_step";
  for (const char* name : {"fadd", "fsub", "fmul", "fdiv", "dadd", "dsub", "dmul", "ddiv"}) {
    wrap += fmt::format(",--wrap=__aeabi_{}", name);
  }
  const auto expect_share = [&](const Settings& settings, double least) {
    const codegen::Code code = generate(loop, "it", settings);
    const std::string output = run_on(Workshop(), code, cortex_m3, "mps2-an385", wrap);
    std::uint64_t narrow = 0;
    std::uint64_t wide = 0;
    std::istringstream(output.substr(output.find("counted") + 7)) >> narrow >> wide;
    const codegen::Footprint& stated = code.footprint;
    fmt::print("counted {} and {}, stated {} and {}\n", narrow, wide, stated.operations,
               stated.float64_operations);
    EXPECT_LE(narrow, stated.operations);
    EXPECT_GT(static_cast<double>(narrow), least * static_cast<double>(stated.operations));
    EXPECT_LE(wide, stated.float64_operations);
    EXPECT_GT(2 * wide, stated.float64_operations);
  };
  expect_share({.precision = Precision::f32, .iterations = 20}, 0.75);
  expect_share({.precision = Precision::f32, .iterations = 100}, 0.9);
  expect_share({.precision = Precision::f32, .max_steps = 90}, 0.02);
}

}  // namespace
}  // namespace dfgm::testing
