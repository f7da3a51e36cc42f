// New units for any signal or state change no move, once the cost and the limits are converted.
#include <cmath>

#include "mpc/common.hpp"
#include "mpc/uncondensed.hpp"

namespace dfgm::testing {
namespace units {
namespace {

using mpc::Index;
using mpc::MatrixXd;
using mpc::VectorXd;

/// Each value in the new units is its factor times that in the old.
struct Factors {
  VectorXd x, u, y, v;
};

void convert(Matrix& matrix, const VectorXd& rows, const VectorXd& columns) {
  if (matrix.empty()) return;
  matrix = to_matrix(rows.asDiagonal() * view(matrix) * columns.cwiseInverse().asDiagonal());
}

Vector converted(Vector values, const VectorXd& factors) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors(eigen_index(i));
  return values;
}

/// The factors of the signals that the weights apply to.
VectorXd convert(Signals& signals, const VectorXd& factors) {
  signals.operating_point = converted(signals.operating_point, factors);
  signals.scale = converted(signals.scale, factors);
  return signals.scale.empty() ? factors : VectorXd::Ones(factors.size());
}

void convert(Limit& limit, const VectorXd& factors, const VectorXd& weighed) {
  convert(limit.min, VectorXd::Ones(1), factors.cwiseInverse());
  convert(limit.max, VectorXd::Ones(1), factors.cwiseInverse());
  limit.soft_linear = converted(limit.soft_linear, weighed.cwiseInverse());
  limit.soft_quadratic = converted(limit.soft_quadratic, weighed.cwiseAbs2().cwiseInverse());
}

Design converted(Design design, const Factors& f) {
  Model& model = design.model;
  convert(model.A, f.x, f.x);
  convert(model.B, f.x, f.u);
  convert(model.C, f.y, f.x);
  convert(model.D, f.y, f.u);
  convert(model.E, f.x, f.v);
  model.offset = converted(model.offset, f.x);
  convert(model.disturbances, f.v);
  const VectorXd u = convert(model.inputs, f.u);
  const VectorXd y = convert(model.outputs, f.y);
  convert(design.weights.output, y.cwiseInverse(), y);
  convert(design.weights.input, u.cwiseInverse(), u);
  convert(design.weights.rate, u.cwiseInverse(), u);
  convert(design.limits.input, f.u, u);
  convert(design.limits.rate, f.u, u);
  convert(design.limits.output, f.y, y);
  if (design.estimator) {
    Estimator& noise = *design.estimator;
    noise.measurement_noise = converted(noise.measurement_noise, f.y);
    noise.process_noise = converted(noise.process_noise, f.x);
    noise.input_disturbance = converted(noise.input_disturbance, f.u);
  }
  return design;
}

class DrawnDesign {
 public:
  explicit DrawnDesign(std::uint64_t seed)
      : random_(seed), inputs_(1 + below(3)), outputs_(1 + below(3)), states_(3 + below(5)) {
    draw_model();
    draw_cost();
    draw_limits();
    if (chance(0.6)) draw_estimator();
    // Hard limits on outputs, which often cannot hold, bring in the fallback.
    if (seed % 5 == 0)
      design_.limits.output.soft_linear = design_.limits.output.soft_quadratic = {};
  }

  [[nodiscard]] const Design& design() const { return design_; }

  Factors factors() {
    const auto decades = [&](Index count) -> VectorXd {
      return (8 * std::log(10.0) * numbers(count, 1)).array().exp();
    };
    return {decades(states_), decades(inputs_), decades(outputs_),
            decades(eigen_index(design_.model.E.cols()))};
  }

  Vector around(double centre, double spread, Index count) {
    const VectorXd values = centre + spread * numbers(count, 1).array();
    return {values.begin(), values.end()};
  }

 private:
  Index below(std::uint64_t count) { return static_cast<Index>(random_() % count); }
  bool chance(double share) { return static_cast<double>(below(1000)) < 1000 * share; }
  MatrixXd numbers(Index rows, Index cols) { return random_matrix(rows, cols, random_); }
  Matrix row(double centre, double spread, Index count) {
    return to_matrix(view(around(centre, spread, count)).transpose());
  }

  /// With zeros, as physical models have them, but an entry in each row and column.
  MatrixXd sparse(Index rows, Index cols) {
    MatrixXd entries = numbers(rows, cols);
    const bool has_zeros = chance(0.5);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) {
        if (i % cols == j || j % rows == i) {
          entries(i, j) += std::copysign(0.5, entries(i, j));
        } else if (has_zeros && chance(0.7)) {
          entries(i, j) = 0;
        }
      }
    }
    return entries;
  }

  /// Up to two integrators or an unstable mode come first. The last state may be out of reach: a
  /// constant, or one that decays.
  void draw_model() {
    Model& model = design_.model;
    MatrixXd A = (0.2 * sparse(states_, states_)).triangularView<Eigen::StrictlyUpper>();
    A.diagonal() = view(around(0.5, 0.4, states_));
    if (chance(0.5)) A(0, 0) = chance(0.5) ? 1 : 1.1;
    if (chance(0.3) && A(0, 1) != 0) A(1, 1) = 1;
    MatrixXd B = sparse(states_, inputs_);
    MatrixXd C = sparse(outputs_, states_);
    if (chance(0.3)) {
      B.bottomRows(1).setZero();
      if (chance(0.6)) A(states_ - 1, states_ - 1) = 1;
    }
    if (chance(0.4)) {
      const MatrixXd T = mpc::identity(states_) + 0.2 * numbers(states_, states_);
      const MatrixXd back = mpc::solve(T, mpc::identity(states_));
      A = mpc::times(mpc::times(T, A), back);
      B = mpc::times(T, B);
      C = mpc::times(C, back);
    }
    model = {.B = to_matrix(B), .C = to_matrix(C), .sample_time = 1, .continuous = chance(0.4)};
    model.A = to_matrix(model.continuous ? MatrixXd(A - mpc::identity(states_)) : A);
    if (chance(0.3)) model.D = to_matrix(0.3 * numbers(outputs_, inputs_));
    if (chance(0.3)) model.E = to_matrix(numbers(states_, 2));
    if (chance(0.3)) model.offset = around(0, 0.05, states_);
    for (Index j = 0, delayed = below(3) / 2; j < delayed * inputs_; ++j) {
      model.input_delay.push_back(static_cast<double>(below(3)) + (model.continuous ? 0.4 : 0));
    }
    if (chance(0.3)) model.inputs.scale = around(1, 0.5, inputs_);
    if (chance(0.3)) model.outputs.scale = around(1, 0.5, outputs_);
    if (chance(0.3)) design_.reduce_to = std::max<Index>(3, states_ - below(3));
  }

  void draw_cost() {
    design_.horizon.steps = chance(0.7) ? 10 : 30;
    if (chance(0.3)) design_.horizon.blocks = {1, 1, 2, design_.horizon.steps - 4};
    const auto weight = [&](double size, Index count) {
      const MatrixXd root = mpc::identity(count) + (chance(0.3) ? 0.3 : 0) * numbers(count, count);
      return to_matrix(size * mpc::inner(root, root));
    };
    Weights& weights = design_.weights;
    weights = {weight(1, outputs_), weight(0.1, inputs_), weight(chance(0.5) ? 0.2 : 0, inputs_)};
    if (chance(0.4)) weights.terminal = Terminal::lqr;
    weights.target = static_cast<Target>(below(3));
  }

  void draw_limits() {
    Limits& limits = design_.limits;
    if (chance(0.6)) limits.input = {row(-1, 0.4, inputs_), row(1, 0.4, inputs_)};
    if (chance(0.3)) limits.rate = {row(-0.6, 0.2, inputs_), row(0.6, 0.2, inputs_)};
    if (!chance(0.4)) return;
    limits.output = {row(-0.8, 0.3, outputs_), row(0.8, 0.3, outputs_),
                     around(chance(0.5) ? 2 : 0, 0, outputs_), around(20, 10, outputs_)};
  }

  void draw_estimator() {
    Estimator& noise = design_.estimator.emplace();
    if (chance(0.2)) noise.measurement_noise = around(0.02, 0.01, outputs_);
    if (chance(0.15)) noise.process_noise = around(0.02, 0.01, states_);
  }

  std::mt19937_64 random_;
  Index inputs_, outputs_, states_;
  Design design_;
};

std::string describe(const Design& design) {
  const auto when = [](bool has, const char* feature) { return std::string(has ? feature : ""); };
  return when(design.estimator.has_value(), "estimator ") +
         when(design.reduce_to.has_value(), "reduction ") +
         when(!design.model.D.empty(), "feed-through ") +
         when(design.weights.terminal == Terminal::lqr, "lqr ") +
         when(design.weights.target == Target::steady_state, "steady-state ") +
         when(!design.limits.output.max.empty(), "output-limits ");
}

/// Both controllers get the same drawn measurements. Returns false if both are refused.
bool expect_same_moves(std::uint64_t seed) {
  DrawnDesign drawn(seed);
  const Design& design = drawn.design();
  SCOPED_TRACE(describe(design));
  const Factors f = drawn.factors();
  const Design other = converted(design, f);
  const std::string refusal = design_refusal(design);
  const std::string other_refusal = design_refusal(other);
  EXPECT_EQ(refusal == "accepted", other_refusal == "accepted") << refusal << "; " << other_refusal;
  if (refusal != "accepted" || other_refusal != "accepted") return false;

  Controller first(design);
  Controller second(other);
  const VectorXd& measured = design.estimator ? f.y : f.x;
  const Vector r = drawn.around(0, 1, f.y.size());
  const Vector v = drawn.around(0, 0.1, f.v.size());
  for (int k = 0; k < 6; ++k) {
    const Vector m = drawn.around(0, 0.1, measured.size());
    const Vector move = copied(first.step(m, r, {.disturbance = v}));
    const Vector back = converted(copied(second.step(converted(m, measured), converted(r, f.y),
                                                     {.disturbance = converted(v, f.v)})),
                                  f.u.cwiseInverse());
    EXPECT_EQ(second.last().status, first.last().status) << "step " << k;
    const double size = std::max(1.0, view(move).cwiseAbs().maxCoeff());
    if (const auto same = near(back, move, 1e-5 * size); !same) {
      ADD_FAILURE() << "step " << k << ": " << same.message();
      break;
    }
  }
  return true;
}

TEST(NewUnits, ChangeNoMove) {
  const char* asked = std::getenv("DFGM_UNIT_DRAWS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t count = asked != nullptr ? std::stoul(asked) : 100;
  std::uint64_t accepted = 0;
  for (std::uint64_t seed = 1; seed <= count; ++seed) {
    SCOPED_TRACE(seed);
    accepted += expect_same_moves(seed) ? 1U : 0U;
  }
  EXPECT_GE(10 * accepted, 8 * count);
}

TEST(NewUnits, DoNotDecideWhetherAReductionKeepsAModeThatNoInputReaches) {
  EXPECT_TRUE(expect_same_moves(970));
}

}  // namespace
}  // namespace units
}  // namespace dfgm::testing
