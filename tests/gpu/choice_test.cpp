// The choice of a kernel, on devices that are only described.
#include <gtest/gtest.h>

#include <string>

#include "device/kernel_choice.hpp"
#include "dfgm/error.hpp"
#include "qp/backend.hpp"

namespace dfgm::gpu {
namespace {

constexpr Shape paper_size{.n = 33, .m = 99, .free = 33};
constexpr Shape large_size{.n = 2000, .m = 6000, .free = 2000};

Device modest_gpu() {
  return {
      .name = "Modest", .gpu = true, .local_memory = 32768, .work_group_limit = 256, .fp64 = true};
}

KernelChoice automatic_choice(const Shape& shape, const Device& device) {
  return choose_kernel(shape, device, Kernel::automatic, Precision::f32);
}

void expect_refusal(const Shape& shape, const Device& device, Kernel kernel, Precision precision,
                    const std::string& reason) {
  try {
    choose_kernel(shape, device, kernel, precision);
    ADD_FAILURE() << "not refused: " << reason;
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, reason, error.what());
  }
}

TEST(KernelChoice, IsTunedWhereThatFits) {
  EXPECT_EQ(automatic_choice(paper_size, modest_gpu()).kernel, Kernel::tuned);
  EXPECT_EQ(automatic_choice({.n = 9, .m = 256, .free = 9}, modest_gpu()).kernel, Kernel::tuned);
  EXPECT_EQ(automatic_choice({.n = 9, .m = 257, .free = 9}, modest_gpu()).kernel, Kernel::general);
  EXPECT_EQ(automatic_choice({.n = 3000, .m = 9, .free = 3000}, modest_gpu()).kernel,
            Kernel::general);
}

TEST(KernelChoice, KeepsToASmallWorkGroup) {
  Device device = modest_gpu();
  device.work_group_limit = 96;
  const KernelChoice choice = automatic_choice(paper_size, device);
  EXPECT_EQ(choice.kernel, Kernel::general);
  EXPECT_LE(choice.threads, 96U);
}

TEST(KernelChoice, MovesLargeVectorsToGlobalMemory) {
  EXPECT_TRUE(automatic_choice({.n = 50, .m = 300, .free = 50}, modest_gpu()).local_vectors);
  EXPECT_FALSE(automatic_choice(large_size, modest_gpu()).local_vectors);
}

TEST(KernelChoice, GivesThePaperItsWorkGroup) {
  for (const Kernel kernel : {Kernel::paper_global, Kernel::paper_local}) {
    EXPECT_EQ(choose_kernel(paper_size, modest_gpu(), kernel, Precision::f32).threads, 128U);
  }
}

TEST(KernelChoice, SplitsOnlyLongRuns) {
  EXPECT_GT(automatic_choice(paper_size, modest_gpu()).launch_iterations, 10'000);
  const int few = automatic_choice(large_size, modest_gpu()).launch_iterations;
  EXPECT_LT(few, 100);
  EXPECT_GT(few, 0);
  EXPECT_EQ(few % qp::test_interval, 0);
}

TEST(KernelChoice, RefusesWithTheReason) {
  expect_refusal(large_size, modest_gpu(), Kernel::tuned, Precision::f32, "at most 256 rows");
  expect_refusal(large_size, modest_gpu(), Kernel::paper_global, Precision::f32, "limit is 256");
  expect_refusal(paper_size, modest_gpu(), Kernel::paper_local, Precision::f64, "local memory");
}

TEST(KernelChoice, NeverLowersThePrecision) {
  Device device = modest_gpu();
  device.fp64 = false;
  expect_refusal(paper_size, device, Kernel::automatic, Precision::f64, "cl_khr_fp64");
  EXPECT_EQ(automatic_choice(paper_size, device).precision, Precision::f32);
}

}  // namespace
}  // namespace dfgm::gpu
