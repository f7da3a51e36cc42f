// One problem on many compute units: the two forms of `Kernel::spread`, which
// docs/large-problems.md describes. Both need m > 0 and free > 0, and throw `Error`.
#pragma once

#include <memory>

#include "device/channel.hpp"
#include "device/large/layout.hpp"
#include "device/runtime.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu::large {

/// CUDA's: the matrix stays on the chip, and the blocks exchange vectors within one launch. Null if
/// the device cannot run all the layout's blocks at once.
std::unique_ptr<Channel> make_one_launch(Runtime& runtime, const qp::Plan& plan,
                                         const Layout& layout, bool profile);

/// For any device and size: one launch an iteration with GG', or two with G.
std::unique_ptr<Channel> make_phases(Runtime& runtime, const qp::Plan& plan, Precision precision,
                                     bool gram, bool profile);

/// What both forms share, and then these files of kernels/large/.
Program program_of(const std::vector<std::string>& files, Precision precision,
                   const std::string& defines);

/// G or GG'. The second is formed in `storage` if the plan does not hold it.
const qp::PaddedMatrix<double>& matrix_of(const qp::Plan& plan, bool gram,
                                          qp::PaddedMatrix<double>& storage);

}  // namespace dfgm::gpu::large
