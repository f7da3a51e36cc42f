// The two forms of the kernel. Neither runs the known-answer check; both throw `Error`.
#pragma once

#include <memory>

#include "device/large/driver.hpp"
#include "device/large/layout.hpp"
#include "device/runtime.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu::large {

/// CUDA's: the matrix stays on the chip, and the blocks exchange vectors within one launch. Null if
/// the device cannot run all the layout's blocks at once.
std::unique_ptr<Driver> make_one_launch(Runtime& runtime, const qp::Plan& plan,
                                        const Layout& layout, bool profile);

/// For any device and size: one launch an iteration with GG', or two with G.
std::unique_ptr<Driver> make_phases(Runtime& runtime, const qp::Plan& plan, Precision precision,
                                    bool gram, bool profile);

}  // namespace dfgm::gpu::large
