// The checks of a review, a file each. docs/review.md explains them.
#pragma once

#include <memory>

#include "design/review/linear_loop.hpp"
#include "design/review/review.hpp"
#include "design/review/trial.hpp"

namespace dfgm::design {

/// What the checks look at.
struct Evidence {
  const Specification& spec;
  const mpc::Blueprint& blueprint;
  const std::shared_ptr<const qp::Plan>& plan;
  const LinearLoop& loop;
  const ExactLoops& exact;
};

Findings check_conditioning(const Evidence& evidence);
Findings check_poles(const Evidence& evidence);
Findings check_offset(const Evidence& evidence);
Findings check_conflicts(const Evidence& evidence);
/// `precision` is the one that will run, and `accuracy` the worst E that is acceptable.
Findings check_rounding(const Evidence& evidence, Precision precision, double accuracy);

}  // namespace dfgm::design
