// CUDA's compiler needs no GPU, so every machine with it checks that the kernels build.
#include <gmock/gmock.h>

#include "device/arrays/arrays.hpp"
#include "device/batch/layout.hpp"
#include "device/cuda/cuda.hpp"
#include "device/kernel_choice.hpp"
#include "device/large/forms.hpp"
#include "device/large/layout.hpp"
#include "dfgm/error.hpp"
#include "gpu/fixtures.hpp"

namespace dfgm::gpu {
namespace {

class CudaCompiler : public ::testing::TestWithParam<fixtures::Variant> {};

TEST_P(CudaCompiler, BuildsThePapersSizeWithoutSpillsInFloat32) {
  const auto [kernel, precision] = GetParam();
  const Device hopper{.backend = Backend::cuda,
                      .gpu = true,
                      .compute_units = 132,
                      .local_memory = 232448,
                      .work_group_limit = 1024,
                      .fp64 = true};
  const KernelChoice choice = choose_kernel({.n = 33, .m = 99, .free = 33, .has_gram = true},
                                            hopper, kernel, precision, 90, true);
  const cuda::Binary binary = cuda::compile(choice.program, 90, cuda::Cache::bypass);
  EXPECT_FALSE(binary.image.empty());
  if (precision == Precision::f32) {
    EXPECT_THAT(binary.log, ::testing::HasSubstr(" 0 bytes spill stores"));
  }
}

INSTANTIATE_TEST_SUITE_P(Every, CudaCompiler, fixtures::every_variant(), fixtures::variant_name);

TEST(CudaSpreadCompiler, KeepsTheSlabInRegisters) {
  const large::Layout layout =
      large::lay_out({.n = 500, .m = 1500, .free = 500}, Precision::f32, true, 128, 232448).value();
  EXPECT_THAT(cuda::compile(layout.program(), 90, cuda::Cache::bypass).log,
              ::testing::HasSubstr(" 0 bytes stack frame"));
}

// The emulator has its own versions of the tensor cores' instructions, so only this sees them.
TEST(CudaBatchCompiler, BuildsEveryKernelForTensorCores) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(3, 17));
  const Device device{.gpu = true, .local_memory = 101376, .work_group_limit = 1024};
  for (const BatchLayout& layout : batch_layouts(*plan, Precision::f32, device, 90)) {
    if (layout.name.find("tensor") == std::string::npos) continue;
    const cuda::Binary binary =
        cuda::compile(layout.program, layout.name == "tensor" ? 80 : 90, cuda::Cache::bypass);
    EXPECT_FALSE(binary.image.empty()) << layout.name;
    EXPECT_THAT(binary.log, ::testing::HasSubstr("registers")) << layout.name;
    EXPECT_THAT(binary.log, ::testing::Not(::testing::HasSubstr("serialized"))) << layout.name;
  }
}

TEST(CudaBatchCompiler, BuildsTheKernelsThatPrepareAndJudge) {
  const auto plan = qp::make_plan(fixtures::parametric_problem(3, 17));
  const ArrayKernels kernels = choose_array_kernels({.gpu = true}, 80, *plan);
  EXPECT_FALSE(cuda::compile(kernels.program, 80).image.empty());
}

/// Every kind of program that a GTX 1070 is given, at the paper's size.
std::vector<Program> programs_for_pascal() {
  const Device pascal{.backend = Backend::cuda,
                      .gpu = true,
                      .compute_units = 15,
                      .local_memory = 49152,
                      .work_group_limit = 1024,
                      .fp64 = true};
  const auto plan = qp::make_plan(fixtures::parametric_problem(33, 99));
  std::vector programs{choose_array_kernels(pascal, 61, *plan).program,
                       choose_loop_kernels(pascal, 61, *plan).program};
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const Kernel kernel :
         {Kernel::tuned, Kernel::general, Kernel::paper_global, Kernel::paper_local}) {
      if (kernel == Kernel::paper_local && precision == Precision::f64) continue;  // too large
      programs.push_back(choose_kernel(shape_of(*plan), pascal, kernel, precision, 61).program);
    }
    for (const BatchLayout& layout : batch_layouts(*plan, precision, pascal, 61)) {
      programs.push_back(layout.program);
    }
    for (const char* entry : {"phases", "one_product"}) {
      programs.push_back(large::Tiling(pascal, entry, precision).program);
    }
  }
  return programs;
}

TEST(CudaPascalCompiler, IsGivenOnlyPortableSources) {
  for (const Program& program : programs_for_pascal()) {
    EXPECT_THAT(program.files, ::testing::Each(::testing::Not(::testing::EndsWith(".cuh"))));
  }
}

TEST(CudaPascalCompiler, BuildsEveryKernel) {
  try {
    cuda::require_driver_for(61, 99'000);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  for (const Program& program : programs_for_pascal()) {
    EXPECT_THAT(cuda::compile(program, 61, cuda::Cache::bypass).log,
                ::testing::HasSubstr("for 'sm_61'"))
        << program.files.back();
  }
}

}  // namespace
}  // namespace dfgm::gpu
