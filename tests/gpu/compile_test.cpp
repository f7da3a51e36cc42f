// CUDA's compiler needs no GPU, so every machine with it checks that the kernels build.
#include <gmock/gmock.h>

#include "backends/cuda/cuda.hpp"
#include "backends/gpu/arrays/arrays.hpp"
#include "backends/gpu/batch/layout.hpp"
#include "backends/gpu/kernel_choice.hpp"
#include "backends/gpu/large/layout.hpp"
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
  const KernelChoice choice =
      choose_kernel({.n = 33, .m = 99, .free = 33, .has_gram = true}, hopper, kernel, precision);
  const cuda::Binary binary = cuda::compile(with_mailbox(choice).program, 90, cuda::Cache::bypass);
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

}  // namespace
}  // namespace dfgm::gpu
