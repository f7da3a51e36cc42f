// The plant that the controller runs against: every state, and the vertical stabilisation as it is
// built, with its own short steps, a velocity by differences, a delay and a clipped supply.
#pragma once

#include <deque>
#include <limits>

#include "qp/panel_matrix.hpp"
#include "sim/closed_loop.hpp"
#include "tokamak/open_loop.hpp"

namespace dfgm::tokamak {

/// The N short steps of one sample, multiplied out. The fast loop reads only r = (its current, the
/// height), so the state need not be formed in between. u is held, and f = (its voltage, w) changes
/// at every step.
struct Lifted {
  qp::PanelMatrix readings;  ///< r₀..r_{N−1} from (x, u)
  MatrixXd echoes;           ///< r₁..r_N from f₀
  qp::PanelMatrix next;      ///< x after the sample from (x, u, f₀..f_{N−1})
  qp::PanelMatrix gaps;      ///< the gap errors at every `stride`-th short step, from the same
  Index stride = 1;
  MatrixXd C;  ///< the plant's, for the state with the supplies
};
Lifted lift(const OpenLoop& plant, const Machine& machine);

/// What the plant shows the controller: `offset` + `map`·y.
struct Sensors {
  MatrixXd map;
  Vector offset;
};

/// Keeps references to its first four arguments. `widths` are those of the gaps at the equilibrium;
/// with none, the wall is not watched.
class FullPlant final : public sim::Plant {
 public:
  FullPlant(const Machine& machine, const Moment& moment, const OpenLoop& plant,
            const Lifted& lifted, Vector widths, Sensors sensors, Event event);

  std::span<const double> outputs() override { return outputs_; }
  std::span<const double> measurement() override { return outputs_; }
  void advance(std::span<const double> input) override;

  /// The outputs of the `OpenLoop` before each `advance`, a row each.
  [[nodiscard]] MatrixXd history() const;
  [[nodiscard]] double peak_vs_current() const { return peak_vs_current_; }
  /// Between samples too. Not positive once the plasma has touched the wall, at `contact_time`.
  [[nodiscard]] double narrowest_gap() const { return narrowest_gap_; }
  [[nodiscard]] double contact_time() const { return contact_time_; }

 private:
  [[nodiscard]] Eigen::Vector2d disturbance() const;
  double stabilising_voltage(double current, double height);
  void note_gaps(const VectorXd& causes);
  void observe();

  const Stabilisation& loop_;
  const Moment& moment_;
  const OpenLoop& plant_;
  const Lifted& lifted_;
  Vector widths_;
  Sensors sensors_;
  Event event_;
  VectorXd x_, y_;
  Vector outputs_, history_;
  std::size_t short_steps_ = 0;
  std::deque<double> commands_;  // on their way to the supply
  double last_height_ = 0;
  double peak_vs_current_ = 0;
  double narrowest_gap_ = std::numeric_limits<double>::infinity();
  double contact_time_ = 0;
};

}  // namespace dfgm::tokamak
