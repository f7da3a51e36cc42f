#pragma once

#include <memory>
#include <string>

#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::cpu {

/// SIMD on one core, with the best instruction set of the machine.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Precision precision);

/// The same for many threads, with one copy of the matrices.
qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision);

std::string instruction_set();

}  // namespace dfgm::cpu
