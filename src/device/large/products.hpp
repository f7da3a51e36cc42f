#pragma once

#include <memory>

#include "device/runtime.hpp"
#include "qp/plan.hpp"
#include "qp/product_device.hpp"

namespace dfgm::gpu::large {

/// Puts those of the plan's matrices that have `least_bytes` on the device, in float64. Every
/// product must pass a `Checksum` on the host. Null if no matrix is that large, or the device lacks
/// float64 or the room. Throws `Error`.
std::unique_ptr<qp::ProductDevice> make_products(Runtime& runtime, const qp::Plan& plan,
                                                 std::size_t least_bytes);

}  // namespace dfgm::gpu::large
