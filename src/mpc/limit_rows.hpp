#pragma once

#include <vector>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"
#include "mpc/trajectory.hpp"

namespace dfgm::mpc {

/// Gathers the rows of the QP along a trajectory.
class LimitRows {
 public:
  /// For a completed design. The arguments must outlive this.
  LimitRows(const Design& design, const Predictor& predictor, const Layout& layout);

  /// Adds the rows of the trajectory's present step.
  void add(const Trajectory& now);
  /// Sets the rows, A, the soft weights and the maps of l and u.
  void finish(Condensed& condensed) const;

 private:
  struct Entry {
    Row row;
    Eigen::RowVectorXd of_moves, of_theta;  // the first is cut after its last move
  };
  struct Signal {
    Linear value;  // scaled deviations from ζ
    VectorXd offset, scale;
    VectorXd feed_through;  // not zero where an output part depends on the present input
  };

  [[nodiscard]] Signal signal_of(std::size_t group, const Trajectory& now, bool before_move) const;
  [[nodiscard]] Signal combined(const Combination& combination, const Trajectory& now,
                                bool before_move) const;
  void add_group(std::size_t group, const Trajectory& now);
  void add_row(const Signal& signal, Index moves, Row row);

  const Design& design_;
  const Predictor& predictor_;
  const Layout& layout_;
  Vector state_scales_;
  std::vector<std::vector<std::size_t>> bounded_;  // the signals of each group that have a bound
  std::vector<std::vector<Entry>> groups_;
  std::vector<std::size_t> block_row_;  // each hard input's row in the present block, or none
  std::size_t count_ = 0;
};

}  // namespace dfgm::mpc
