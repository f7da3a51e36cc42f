// CUDA's compiler needs no GPU.
#include <gmock/gmock.h>

#include "device/arrays/arrays.hpp"
#include "device/cuda/cuda.hpp"

namespace dfgm::testing {

TEST(CudaLoopCompiler, BuildsTheKernelsForHopper) {
  const auto plan = qp::make_plan({.P = Matrix::identity(1)});
  const cuda::Binary binary =
      cuda::compile(gpu::choose_loop_kernels({.gpu = true}, 90, *plan).program, 90);
  EXPECT_FALSE(binary.image.empty());
}

}  // namespace dfgm::testing
