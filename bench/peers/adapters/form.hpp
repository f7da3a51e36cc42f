// A sequence as a peer's user would state it.
#pragma once

#include <cstddef>
#include <vector>

#include "../contender.hpp"

namespace dfgm::peers {

struct Layout {
  /// l and u have a simple bound for every variable, not only up to the last that needs one.
  bool all_bounds = false;
  /// A soft row becomes a variable s ≥ 0 that costs ws + ½Ws², with Ax − s ≤ u and Ax + s ≥ l.
  bool slacks = true;
  double infinity = 1e30;
};

/// Hard rows with one entry become simple bounds, and rows that can never bind are left out.
class Form {
 public:
  Form(const Sequence& sequence, const Layout& layout);

  /// Fills q, l and u in place, and P and A if they change. That needs hard rows, and bounds
  /// that stay bounds.
  void stage(std::size_t sample);
  /// The first sample with no linear cost on x, for a peer that cannot set up without solving.
  void stage_idle();

  int n = 0;        ///< with the slacks, which come last
  int rows = 0;     ///< of A
  int bounded = 0;  ///< the first variables, which have simple bounds
  Vector P, A;      ///< row by row
  Vector q;
  Vector l, u;                          ///< `bounded` simple bounds, then the rows
  std::vector<std::size_t> equalities;  ///< places in l and u
  Vector w, W;                          ///< the rows' soft weights; zero with slacks

 private:
  /// Row `source` of the sequence, over `scale`, bounds a variable or a row of ours.
  struct Link {
    std::size_t source;
    std::size_t target;
    bool simple = false;
    double scale = 1;
    bool lower = true;
    bool upper = true;
  };

  void add_row(std::size_t i, bool lower, bool upper);
  void add_slack(std::size_t i, std::size_t slack);
  bool add_simple_bound(std::size_t i);

  const Sequence& sequence_;
  Layout layout_;
  std::vector<Link> links_;
};

bool has_soft_rows(const Problem& problem);

}  // namespace dfgm::peers
