// Bounds, found once, on what each sample would otherwise find by products with P and A'. They hold
// for the products as float64 computes them: a sum of k terms is off by at most kμ times their
// sizes. All are in the solver's units, where entry j of a gradient counts over d_j.
#pragma once

#include "qp/plan.hpp"

namespace dfgm::qp {

/// `Plan::x0_error`, for a plan that has P and its units.
double x0_error(const Plan& plan, const PaddedMatrix<double>& H);

/// `RowData::recovery_error`, for a plan that is otherwise complete.
Aligned<double> recovery_errors(const Plan& plan);

}  // namespace dfgm::qp
