#pragma once

#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

/// Whether a back end gets short runs on the plan right. Drivers have miscompiled kernels.
bool gives_known_answers(qp::BackendInterface& backend, const qp::Plan& plan, Precision precision);

}  // namespace dfgm::gpu
