#pragma once

#include "dfgm/devices.hpp"
#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

/// Whether a back end gets short runs on the plan right. Drivers have miscompiled kernels.
bool gives_known_answers(qp::BackendInterface& backend, const qp::Plan& plan, Precision precision);

/// Throws the `Error` for a kernel that did not. `failure` is the reason if it could not even run.
[[noreturn]] void refuse_kernel(const std::string& name, const Device& device,
                                const std::string& failure);

}  // namespace dfgm::gpu
