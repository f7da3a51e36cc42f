// The problem that every trainer solves. With z the network's outputs for an example and t ≥ 0 its
// targets, the example's error is the row
//
//     e = r·metric,   r_j = z_j − t_j,  but 0 where t_j = 0 and z_j < 0.
//
// The prediction is max(z, 0), so an output that should be zero may lie anywhere below it. Then
//
//     loss = mean of ½ρ(‖e‖²),   ρ(s) = 4·knee²·((1 + s/knee²)^¼ − 1),
//
// which is least squares below the knee, and grows as √‖e‖ above it. Each factor of ten in the
// error of a start saves about as many iterations, so many close guesses are worth more than a few
// that are less wrong. The residuals are e·√(ρ'/examples), as in iteratively reweighted least
// squares.
#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "dfgm/matrix.hpp"
#include "qp/block.hpp"

namespace dfgm::design::learning {

/// The shape of a network with rectified hidden units. Its weights are one vector, in which layer k
/// is a matrix with a row for each input, a last row of offsets, and a column for each output.
struct Perceptron {
  std::vector<std::size_t> widths{};  ///< the inputs, each hidden layer, and the outputs

  [[nodiscard]] std::size_t layers() const noexcept { return widths.size() - 1; }
  /// Where layer k starts among the weights.
  [[nodiscard]] std::size_t start(std::size_t k) const noexcept;
  [[nodiscard]] std::size_t weight_count() const noexcept { return start(layers()); }
  [[nodiscard]] auto layer(auto& weights, std::size_t k) const noexcept {
    using Entry = std::remove_pointer_t<decltype(weights.data())>;
    return qp::dense::BlockOf<Entry>{&weights[start(k)], widths[k] + 1, widths[k + 1],
                                     widths[k + 1]};
  }
  /// For inputs and outputs of about 1.
  [[nodiscard]] Vector random_weights(std::mt19937_64& generator) const;
};

/// A row an example.
struct Examples {
  Matrix inputs{};
  Matrix targets{};
  Matrix metric{};  ///< square, with a row for each output
  double knee = 1;  ///< may be infinite
};

/// Weights, with all that the forward pass found for them.
struct Point {
  Vector weights{};
  std::vector<Matrix> inputs{};  ///< of each layer: a row an example, which ends in 1
  Matrix slopes{};               ///< of the weighted r with respect to z
  Matrix residuals{};
  double loss = 0;
};

/// J is the Jacobian of the residuals with respect to the weights, at a fixed ρ'. It is never
/// stored.
class Fit {
 public:
  /// Both must outlive this.
  Fit(const Perceptron& network, const Examples& examples)
      : network_(network), examples_(examples) {}

  Point at(Vector weights);
  Vector gradient(const Point& point) { return times_transpose(point, point.residuals); }
  /// J·change, in the shape of the residuals.
  Matrix times_jacobian(const Point& point, const Vector& change);
  /// J'·residuals
  Vector times_transpose(const Point& point, const Matrix& residuals);
  /// Back-propagation: for each layer, the derivatives by its sums of the product of the
  /// point's residuals with these.
  std::vector<Matrix> propagate_back(const Point& point, const Matrix& residuals);

  [[nodiscard]] const Perceptron& network() const noexcept { return network_; }
  /// The work so far. An epoch is two passes over the examples, as for a loss and its gradient.
  [[nodiscard]] std::size_t epochs() const noexcept { return passes_ / 2; }

 private:
  const Perceptron& network_;
  const Examples& examples_;
  std::size_t passes_ = 0;
};

/// (J'J + damping·I)·change = −gradient at one point, solved roughly by conjugate gradients.
/// Neither J nor J'J is stored, so memory grows with the weights and not with their square.
///
/// The preconditioner is that of Martens and Grosse (2015): a layer's block of J'J is about the
/// Kronecker product of the second moments of its inputs and of its back-propagated derivatives.
class NormalEquations {
 public:
  /// Both must outlive this.
  NormalEquations(Fit& fit, const Point& point);

  struct Solution {
    Vector change{};
    double predicted_fall = 0;  ///< of the loss, if the residuals were linear
  };
  Solution solve(double damping);

  [[nodiscard]] const Vector& gradient() const noexcept { return gradient_; }
  /// Of J'J, roughly: a scale for the damping.
  [[nodiscard]] double mean_diagonal() const;

 private:
  struct Factors {
    Matrix inputs, derivatives;
  };

  Fit& fit_;
  const Point& point_;
  Vector gradient_;
  std::vector<Factors> moments_;
};

}  // namespace dfgm::design::learning
