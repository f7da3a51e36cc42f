#pragma once

#include <cstdint>
#include <vector>

#include "dfgm/problem.hpp"
#include "qp/block.hpp"

namespace dfgm::qp {

/// The solutions of the declared equalities: x = B⁺b + Zz, where B holds their independent rows.
class Elimination {
 public:
  /// `scale`: see `VariableUnits`.
  Elimination(const Problem& problem, Vector scale);

  [[nodiscard]] const std::vector<std::uint32_t>& basis() const noexcept { return basis_; }
  /// B⁺, a right inverse of B
  [[nodiscard]] const Matrix& pseudo_inverse() const noexcept { return pseudo_inverse_; }

  /// Whether AZ has many rows that end in zeros, as where no output depends on later moves. A lower
  /// triangular factor of the cost keeps those zeros in G, which saves most of the work of GG'.
  [[nodiscard]] bool is_causal() const noexcept { return is_causal_; }

  /// Z'SZ
  [[nodiscard]] dense::Padded reduce(const dense::Padded& S) const;
  /// AZ, in which the rows that the equalities fix are exactly zero.
  [[nodiscard]] dense::Padded reduce_rows(const dense::Padded& A) const;
  /// ZM
  [[nodiscard]] dense::Padded expand(const dense::Padded& M) const;

 private:
  [[nodiscard]] Vector in_even_units(std::span<const double> row) const;

  Vector sizes_;
  std::vector<std::uint32_t> basis_;  // empty: Z = I
  Matrix Z_;
  Matrix pseudo_inverse_;
  bool is_causal_ = false;
};

/// ‖v‖₂, without overflow or underflow on the way.
double two_norm(std::span<const double> v) noexcept;

}  // namespace dfgm::qp
