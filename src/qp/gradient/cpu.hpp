#pragma once

#include <functional>
#include <memory>
#include <string>

#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::cpu {

/// SIMD on one core, with the best instruction set of the machine.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Precision precision);

/// Forms p = v − GG'v, both padded, in the back end's place.
using OwnProduct = std::function<void(const float* v, float* p)>;

/// The same for many threads, with one copy of the matrices. Only float32 takes a `product`.
qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision, OwnProduct product = {});

std::string instruction_set();

}  // namespace dfgm::cpu
