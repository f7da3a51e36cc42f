#pragma once

#include "dfgm/problem.hpp"
#include "dfgm/settings.hpp"
#include "qp/aligned.hpp"

namespace dfgm::qp {

/// Throws `Error` with the field, the value and the rule that it breaks. Convexity is left to
/// `factor`.
void validate(const Problem& problem);
/// Only the weights and the equalities.
bool rows_are_valid(const Problem& problem);
void validate(const Settings& settings);
/// The layers must lead from the `count` entries of θ to the `m` multipliers. Messages start with
/// "learned_start".
void validate(const LearnedStart& start, std::size_t count, std::size_t m);

/// The whole of a P that is given whole or as one triangle. Throws on any other asymmetry.
PaddedMatrix<double> symmetric(const Matrix& P);

[[nodiscard]] bool is_soft(const Problem& problem, std::size_t row) noexcept;

/// The length of θ.
[[nodiscard]] std::size_t parameter_count(const ParameterMaps& maps) noexcept;

}  // namespace dfgm::qp
