// The emulator must act as a GPU does, so `BuiltIn` runs on either; and it must catch what is
// wrong.
#include <gmock/gmock.h>

#include "cuda_emulator/tests/trials.hpp"
#include "device/cuda/cuda.hpp"
#include "device/runtime.hpp"
#include "dfgm/error.hpp"
#include "support/test_device.hpp"

// These take the place of the library's kernels.
std::span<const dfgm::gpu::KernelFile> dfgm::gpu::kernel_files() noexcept {
  static constexpr std::array files{KernelFile{"cuda.cuh", testing::trials}};
  return files;
}

namespace dfgm::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

// The buffer starts as zeros. Throws `Error` if the launch fails.
std::vector<int> output_of(const std::string& kernel, const gpu::Grid& grid, std::size_t entries) {
  const auto runtime = cuda::open(0);
  const auto function = runtime->build({}, kernel);
  const auto queue = runtime->make_queue(false);
  std::vector<int> out(entries);
  const auto buffer = gpu::uploaded(*runtime, *queue, std::as_bytes(std::span(out)));
  queue->launch(*function, grid, std::array{gpu::Argument(buffer.get())});
  queue->download(*buffer, 0, std::as_writable_bytes(std::span(out)));
  if (!queue->finish()) throw Error(queue->failure());
  return out;
}

class BuiltIn : public ::testing::Test {
 protected:
  void SetUp() override { DFGM_SKIP_WITHOUT(Backend::cuda); }
};

TEST_F(BuiltIn, Shuffles) {
  const std::vector<int> out = output_of("shuffles", {.threads = 64}, 6 * 64);
  for (int own = 0; own < 64; ++own) {
    EXPECT_THAT(std::span(out).subspan(6 * static_cast<std::size_t>(own), 6),
                ElementsAre(own / 8 * 8 + 3, own ^ 5, own % 16 < 13 ? own + 3 : own,
                            own % 32 >= 2 ? own - 2 : own, own < 32 ? 7 : 15, own ^ 1));
  }
}

TEST_F(BuiltIn, Barriers) {
  const std::vector<int> out =
      output_of("barriers", {.groups = 3, .threads = 100, .shared_bytes = 280}, 210);
  for (int i = 0; i < 210; ++i) EXPECT_EQ(out.at(i), i / 70 * 100 + 69 - i % 70);
  EXPECT_THAT(output_of("votes", {.threads = 45}, 45), Each(1510));
}

TEST_F(BuiltIn, BlocksThatRunTogether) {
  EXPECT_THAT(output_of("meeting", {.groups = 3, .threads = 64, .together = true}, 4),
              ElementsAre(3, 30, 31, 32));
}

TEST_F(BuiltIn, LimitsOfALaunch) {
  EXPECT_THROW(output_of("votes", {.threads = 1025}, 1025), Error);
  EXPECT_THROW(output_of("votes", {.shared_bytes = 300'000}, 1), Error);
  EXPECT_THROW(output_of("votes", {.groups = 100'000, .together = true}, 1), Error);
  const std::size_t all = cuda::devices().front().local_memory;
  EXPECT_THAT(output_of("votes", {.shared_bytes = all}, 1), ElementsAre(101));
}

class MistakeDeathTest : public BuiltIn {
 protected:
  void SetUp() override {
    BuiltIn::SetUp();
    if (IsSkipped() || !is_emulator(cuda::devices().front())) GTEST_SKIP() << "no emulator";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  [[noreturn]] static void launch(const char* kernel, const gpu::Grid& grid) {
    try {
      output_of(kernel, grid, 8);
    } catch (const Error&) {
      std::_Exit(1);
    }
    std::_Exit(0);
  }
};

TEST_F(MistakeDeathTest, UnwrittenSharedMemoryIsAllOnes) {
  EXPECT_THAT(output_of("unwritten", {.shared_bytes = 4}, 2), Each(-1));
}

TEST_F(MistakeDeathTest, IsCaught) {
  EXPECT_DEATH(launch("deadlock", {.threads = 32}), "deadlocked");
  EXPECT_DEATH(launch("before_buffer", {}), "wrote outside a buffer of 32 bytes");
  EXPECT_DEATH(launch("after_shared", {.shared_bytes = 4}), "wrote outside its shared memory");
  EXPECT_DEATH(launch("misaligned", {}), "misaligned");
  EXPECT_EXIT(launch("after_buffer", {}), ::testing::KilledBySignal(SIGSEGV), "");
}

}  // namespace
}  // namespace dfgm::testing
