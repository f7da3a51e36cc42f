// One sample at a time on a device.
#pragma once

#include <memory>

#include "device/channel.hpp"
#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

/// Builds the kernel, uploads the plan and runs a known-answer check; throws `Error` if any of that
/// fails. Fills in `settings.kernel` with what it chose.
std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Settings& settings, bool profile);

/// With no known-answer check.
std::unique_ptr<qp::BackendInterface> make_unchecked_backend(std::unique_ptr<Channel> channel);

}  // namespace dfgm::gpu
