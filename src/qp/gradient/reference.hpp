#pragma once

#include <memory>

#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::reference {

/// Plain loops that read like the formulas.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Precision precision);

}  // namespace dfgm::reference
