#include "design/learn/fit.hpp"

#include <cmath>
#include <utility>

#include "qp/dense.hpp"
#include "qp/eigen.hpp"

namespace dfgm::design::learning {
namespace {

using qp::dense::add_product;
using qp::dense::ConstBlock;
using qp::dense::whole;

Matrix product_of(const Matrix& A, ConstBlock B) {
  Matrix product(A.rows(), B.cols);
  add_product(whole(product), 1, whole(A), B);
  return product;
}

ConstBlock without_offsets(ConstBlock layer) {
  return layer.part(0, 0, layer.rows - 1, layer.cols);
}

/// Multiplies by the slope of each hidden unit, which is 0 where the unit is.
void pass_through(const Matrix& units, Matrix& changes) {
  const auto is_on = view(units).leftCols(view(changes).cols()).array() > 0;
  view(changes) = is_on.select(view(changes), 0);
}

}  // namespace

std::size_t Perceptron::start(std::size_t k) const noexcept {
  return k == 0 ? 0 : start(k - 1) + (widths[k - 1] + 1) * widths[k];
}

// A variance of 1/inputs, and less in the last layer, so that the first guess is near zero. The
// standard's distributions differ between libraries, but its generator does not.
Vector Perceptron::random_weights(std::mt19937_64& generator) const {
  Vector weights(weight_count());
  for (std::size_t k = 0; k < layers(); ++k) {
    const qp::dense::Block W = layer(weights, k);
    const double reach = std::sqrt(3 / static_cast<double>(W.rows)) * (k + 1 < layers() ? 1 : 0.1);
    for (double& weight : std::span(W.data, W.rows * W.cols)) {
      weight = reach * (static_cast<double>(generator() >> 11U) * 0x1p-52 - 1);
    }
  }
  return weights;
}

Point Fit::at(Vector weights) {
  ++passes_;
  Point point{.weights = std::move(weights)};
  Matrix sums = examples_.inputs;
  for (std::size_t k = 0; k < network_.layers(); ++k) {
    Matrix& inputs = point.inputs.emplace_back(sums.rows(), sums.cols() + 1);
    view(inputs).leftCols(view(sums).cols()) = view(sums).cwiseMax(k == 0 ? -HUGE_VAL : 0);
    view(inputs).rightCols(1).setOnes();
    sums = product_of(inputs, network_.layer(point.weights, k));
  }
  point.slopes = Matrix(sums.rows(), sums.cols());
  const auto targets = view(examples_.targets).array();
  view(point.slopes) = (targets.max(view(sums).array()) > 0).cast<double>();
  view(sums) = view(point.slopes).array() * (view(sums).array() - targets);
  point.residuals = qp::dense::product(sums, examples_.metric);

  const auto count = static_cast<double>(sums.rows());
  const Eigen::ArrayXd squares = view(point.residuals).rowwise().squaredNorm();
  const Eigen::ArrayXd base = 1 + squares / (examples_.knee * examples_.knee);
  const Eigen::ArrayXd root = base.sqrt().sqrt();
  point.loss = 2 * (squares / ((root + 1) * (root * root + 1))).mean();  // ρ/2, without cancelling
  const Eigen::ArrayXd shares = (root / base / count).sqrt();            // √(ρ'/examples)
  view(point.residuals).array().colwise() *= shares;
  view(point.slopes).array().colwise() *= shares;
  return point;
}

Matrix Fit::times_jacobian(const Point& point, const Vector& change) {
  ++passes_;
  Matrix sums = product_of(point.inputs.front(), network_.layer(change, 0));
  for (std::size_t k = 1; k < network_.layers(); ++k) {
    pass_through(point.inputs[k], sums);
    sums = product_of(sums, without_offsets(network_.layer(point.weights, k)));
    add_product(whole(sums), 1, whole(point.inputs[k]), network_.layer(change, k));
  }
  view(sums).array() *= view(point.slopes).array();
  return qp::dense::product(sums, examples_.metric);
}

std::vector<Matrix> Fit::propagate_back(const Point& point, const Matrix& residuals) {
  ++passes_;
  std::vector<Matrix> deltas(network_.layers());
  deltas.back() = qp::dense::product_with_transpose(residuals, examples_.metric);
  view(deltas.back()).array() *= view(point.slopes).array();
  for (std::size_t k = network_.layers() - 1; k > 0; --k) {
    const ConstBlock W = without_offsets(network_.layer(point.weights, k));
    deltas[k - 1] = product_of(deltas[k], W.transposed());
    pass_through(point.inputs[k], deltas[k - 1]);
  }
  return deltas;
}

Vector Fit::times_transpose(const Point& point, const Matrix& residuals) {
  const std::vector<Matrix> deltas = propagate_back(point, residuals);
  Vector product(network_.weight_count());
  for (std::size_t k = 0; k < network_.layers(); ++k) {
    add_product(network_.layer(product, k), 1, whole(point.inputs[k]).transposed(),
                whole(deltas[k]));
  }
  return product;
}

}  // namespace dfgm::design::learning
