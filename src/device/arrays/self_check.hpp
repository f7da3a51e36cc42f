#pragma once

#include "device/arrays/arrays.hpp"

namespace dfgm::gpu::arrays {

/// Runs the kernels that prepare and verify on a small problem, and compares every field of the
/// results with the host's. Drivers have miscompiled loops with barriers. Throws `Error`.
bool kernels_give_known_answers(Runtime& runtime, const ArrayKernels& kernels);

}  // namespace dfgm::gpu::arrays
