// Which weights are searched, and what a point of the unit cube makes of them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/design.hpp"

namespace dfgm::design {

using SignalSet = std::vector<std::size_t>;

/// The sets of signals that a full weight couples; a diagonal one has a set a signal. Each set can
/// be scaled alone, and the weight stays positive semidefinite.
std::vector<SignalSet> coupled_sets(const Matrix& weight);

/// Weights that move together.
struct Factor {
  std::string key{};    ///< output, input, rate or soft
  SignalSet signals{};  ///< empty for soft
  std::string label{};  ///< such as "output: pitch"
  double given = 0;     ///< the largest of its weights on the diagonal
  double centre = 0;    ///< of its range: `given`, unless that is 0
};

class Factors {
 public:
  /// `choices` are those of --search in docs/tune.md. Throws `Error` on a bad one.
  Factors(const Design& design, const std::vector<std::string>& choices, double decades);

  [[nodiscard]] const std::vector<Factor>& list() const noexcept { return factors_; }
  /// What `Factor::given` becomes at a coordinate from 0 to 1.
  [[nodiscard]] double value(std::size_t factor, double coordinate) const;
  /// Not completed. Plain weights are rounded to three digits, for a file that people read.
  [[nodiscard]] Design design_at(std::span<const double> point) const;

 private:
  Design design_;
  Weights full_;  // the design's, completed
  std::vector<Factor> factors_;
  double decades_;
};

/// For the keys output, input and rate; null for any other.
Matrix Weights::*weight_member(std::string_view key);

/// For a completed design. There is at least one factor, and no weight is in two.
std::vector<Factor> select_factors(const Design& design, const std::vector<std::string>& choices);

}  // namespace dfgm::design
