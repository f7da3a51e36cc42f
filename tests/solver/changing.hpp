// Seeded sequences whose P and A drift, as those of a robot do.
#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include "support/draws.hpp"
#include "support/planted.hpp"

namespace dfgm::testing {

/// P = J'J.
struct Kind {
  const char* name;
  double rank = 2;             ///< J's rows, over n
  double unweighted = 0;       ///< the share of J's columns that are 0
  double weight_digits = 0;    ///< the diagonal of P spans so many powers of 10
  double equalities = 0;       ///< over n; they are declared
  bool is_dependent = false;   ///< the last equality is the sum of two others
  bool is_triangle = false;    ///< P is given as its upper triangle
  bool is_soft = false;        ///< so are half the inequalities
  bool reweighs = false;       ///< their weights change
  bool has_zero_rows = false;  ///< which come and go
  bool drops_tasks = false;    ///< only some of the `unweighted` are so at a time
  bool lifts_feet = false;     ///< later, some of them are at times in no row but the box
};
std::vector<Kind> all_kinds();
inline std::ostream& operator<<(std::ostream& out, const Kind& kind) { return out << kind.name; }

/// The rows are a box on x, the equalities, and n + 1 inequalities.
class Sequence {
 public:
  Sequence(const Kind& kind, std::size_t n, std::uint64_t seed);
  /// Feasible, unless the last row `conflicts` with the box.
  Qp next(bool conflicts = false);

 private:
  Matrix cost();
  void drift(Matrix& matrix);

  Kind kind_;
  std::size_t n_, equalities_;
  int sample_ = 0;
  Draws draws_;
  Matrix J_, rows_, q_;
};

}  // namespace dfgm::testing
