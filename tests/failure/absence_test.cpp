// A build or a machine without what a back end needs. Each test has a new process, which has loaded
// nothing yet.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "device/cuda/cuda.hpp"
#include "solver/common.hpp"

namespace {

const char* hidden_library = nullptr;
bool loader_knows_nvrtc = true;

}  // namespace

// It comes before the C library's, so that a library can be missing wherever it is installed.
void* dlopen(const char* file, int mode) noexcept {
  if (!loader_knows_nvrtc && file != nullptr && std::string_view(file).starts_with("libnvrtc")) {
    mode |= RTLD_NOLOAD;
  }
  const bool hidden =
      file != nullptr && hidden_library != nullptr && std::strstr(file, hidden_library) != nullptr;
  return hidden ? nullptr
                : reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, mode);
}

namespace dfgm::testing {
namespace {

// Ends the process with 0 if the CPU still solves, and leaves the refusal on standard error.
[[noreturn]] void ask_for(Backend backend) {
  const Qp qp = base_problem();
  try {
    const Solver solver(qp.problem, {.backend = backend});
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
  }
  Solver solver(qp.problem);
  std::_Exit(solved_at(solve(solver, qp), {1, 1}, 1e-9) ? 0 : 1);
}

// Ends the process with 0 if the batch is solved on the CPU, and says whether CUDA was looked for.
[[noreturn]] void leave_batch_to_auto(std::size_t count) {
  const Qp qp = base_problem();
  const BatchResult results =
      Solver(qp.problem, {.iterations = 1'000'000}).solve_batch(Matrix(count, 2), qp.l, qp.u);
  std::fputs(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != nullptr ? "driver" : "none", stderr);
  std::_Exit(results.backend == Backend::cpu && results.status.back() == Status::solved ? 0 : 1);
}

class AbsenceDeathTest : public ::testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void TearDown() override { hidden_library = nullptr; }

  static void expect_refusal(Backend backend, const char* words) {
    EXPECT_EXIT(ask_for(backend), ::testing::ExitedWithCode(0), words);
  }
};

TEST_F(AbsenceDeathTest, OfEnoughWorkForAGpu) {
  EXPECT_EXIT(leave_batch_to_auto(16), ::testing::ExitedWithCode(0), "none");
}

#if DFGM_CUDA
TEST_F(AbsenceDeathTest, OfTheCompilerLeavesABatchToTheCpu) {
  DFGM_SKIP_WITHOUT(Backend::cuda);
  hidden_library = "libnvrtc.so";
  EXPECT_EXIT(leave_batch_to_auto(10'000), ::testing::ExitedWithCode(0), "driver");
}

TEST(Absence, OfAGpuInOpenclLeavesTheSettingsOfADeviceToCuda) {
  DFGM_SKIP_WITHOUT(Backend::cuda);
  const auto is_rival = [](const Device& device) {
    return device.backend == Backend::opencl && device.gpu;
  };
  if (std::ranges::any_of(devices(), is_rival)) GTEST_SKIP() << "OpenCL has a GPU";
  const Problem no_rows{.P = {{1}}};
  EXPECT_EQ(Solver(no_rows, {.kernel = Kernel::tuned}).settings().backend, Backend::cuda);
  EXPECT_THAT([&] { Solver(no_rows, {.device = 99}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("but the CUDA devices are")));
}

TEST_F(AbsenceDeathTest, OfTheDriver) {
  hidden_library = "libcuda.so";
  expect_refusal(Backend::cuda, "libcuda.so.1 could not be loaded: install NVIDIA's driver");
}

TEST_F(AbsenceDeathTest, OfTheCompiler) {
  DFGM_SKIP_WITHOUT(Backend::cuda);
  hidden_library = "libnvrtc.so";
  expect_refusal(Backend::cuda, "libnvrtc.so.* could not be loaded: install .* NVRTC");
}

[[noreturn]] void compile_with_no_help_from_the_loader() {
  loader_knows_nvrtc = false;
  hidden_library = "libcuda.so";  // NVRTC would take the emulator for the real driver
  std::_Exit(cuda::compile({{"row.cl"}, "-DFLOAT64=0 -DPADDING=32"}, 90).image.empty() ? 1 : 0);
}

TEST_F(AbsenceDeathTest, OfTheCompilerFromTheLoadersFoldersDoesNoHarm) {
  if (!std::filesystem::exists(DFGM_NVRTC)) GTEST_SKIP() << DFGM_NVRTC " is missing";
  EXPECT_EXIT(compile_with_no_help_from_the_loader(), ::testing::ExitedWithCode(0), "");
}

[[noreturn]] void ask_for_cuda_with(const char* variable, const char* value) {
  setenv(variable, value, 1);
  ask_for(Backend::cuda);
}

[[noreturn]] void solve_on_pascal() {
  setenv("DFGM_EMULATOR_ARCHITECTURE", "61", 1);
  const Qp qp = base_problem();
  Solver solver(qp.problem, {.backend = Backend::cuda, .iterations = 200});
  try {
    const Solver resident(qp.problem, {.resident = true});
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
  }
  std::_Exit(solved_at(solve(solver, qp), {1, 1}, 1e-9) ? 0 : 1);
}

bool is_emulated() { return std::ranges::any_of(devices(), is_emulator); }

TEST_F(AbsenceDeathTest, OfADriverAsNewAsTheCompiler) {
  if (!is_emulated()) GTEST_SKIP() << "only the emulator can be an older driver";
  EXPECT_EXIT(ask_for_cuda_with("DFGM_EMULATOR_DRIVER", "11080"), ::testing::ExitedWithCode(0),
              "driver is for CUDA 11.8, but kernels from NVRTC .* update the driver");
}

TEST_F(AbsenceDeathTest, OfVoltaRulesOutOnlyResidence) {
  if (!is_emulated()) GTEST_SKIP() << "only the emulator can be an older GPU";
  EXPECT_EXIT(solve_on_pascal(), ::testing::ExitedWithCode(0), "needs compute capability 7.0");
}

// The first variable is for NVIDIA's driver, and the second for the emulator.
[[noreturn]] void ask_for_hidden_devices() {
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  ask_for_cuda_with("DFGM_EMULATOR_DEVICES", "0");
}

TEST_F(AbsenceDeathTest, OfADevice) {
  if (dlopen("libcuda.so.1", RTLD_NOW) == nullptr) GTEST_SKIP() << "no CUDA driver";
  EXPECT_EXIT(ask_for_hidden_devices(), ::testing::ExitedWithCode(0), "no CUDA-capable device");
}
#else
TEST_F(AbsenceDeathTest, OfCudaFromTheBuild) {
  expect_refusal(Backend::cuda, "this build has no CUDA.*-DDFGM_CUDA=ON");
}
#endif

#if DFGM_OPENCL
[[noreturn]] void ask_for_opencl_without_a_driver() {
  setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
  unsetenv("OCL_ICD_FILENAMES");
  hidden_library = "libcuda.so";
  if (!devices().empty()) std::_Exit(1);
  ask_for(Backend::opencl);
}

TEST_F(AbsenceDeathTest, OfADriverForOpencl) {
  EXPECT_EXIT(ask_for_opencl_without_a_driver(), ::testing::ExitedWithCode(0), "no OpenCL device");
}
#else
TEST_F(AbsenceDeathTest, OfOpenclFromTheBuild) {
  expect_refusal(Backend::opencl, "this build has no OpenCL.*-DDFGM_OPENCL=ON");
}
#endif

}  // namespace
}  // namespace dfgm::testing
