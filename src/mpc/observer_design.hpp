#pragma once

#include "dfgm/design.hpp"
#include "mpc/predictor.hpp"

namespace dfgm::mpc {

/// Throws `FieldError`, with the mode at fault, if there is no stable filter.
control::Observer design_observer(const Design& design, const Predictor& predictor);

}  // namespace dfgm::mpc
