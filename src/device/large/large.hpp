// One problem on many compute units: `Kernel::spread`. docs/large-problems.md describes it.
#pragma once

#include <memory>

#include "device/runtime.hpp"
#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu::large {

/// Whether `settings` asks for it, or leaves the choice and it beats the kernels of one group.
/// Throws `Error` if it is asked to stay resident.
bool is_chosen(const qp::Plan& plan, const Device& device, const Settings& settings);

/// Needs m > 0 and free > 0, runs a known-answer check, and throws `Error`.
std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Precision precision, bool profile);

}  // namespace dfgm::gpu::large
