#include "design/learn/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/vectors.hpp"
#include "qp/block_product.hpp"
#include "qp/dense.hpp"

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

/// Each entry, but at least `floor`, and a column of ones.
Matrix layer_inputs(const Matrix& values, double floor) {
  Matrix inputs(values.rows(), values.cols() + 1);
  for (std::size_t n = 0; n < values.rows(); ++n) {
    std::ranges::transform(values.row(n), inputs.row(n).begin(),
                           [floor](double value) { return std::max(value, floor); });
    inputs.row(n).back() = 1;
  }
  return inputs;
}

/// Multiplies by the slope of each hidden unit, which is 0 where the unit is.
void pass_through(const Matrix& units, Matrix& changes) {
  for (std::size_t n = 0; n < changes.rows(); ++n) {
    const std::span<double> row = changes.row(n);
    std::ranges::transform(row, units.row(n), row.begin(),
                           [](double change, double unit) { return unit > 0 ? change : 0.0; });
  }
}

void multiply_entries(const Matrix& factors, Matrix& values) {
  std::ranges::transform(entries(values), entries(factors), values.data(), std::multiplies());
}

/// Sums the loss, and scales each example's residuals and slopes by its √(ρ'/examples).
void weigh_examples(double knee, Point& point) {
  const auto count = static_cast<double>(point.residuals.rows());
  for (std::size_t n = 0; n < point.residuals.rows(); ++n) {
    const std::span<double> residuals = point.residuals.row(n);
    const double square = dot(residuals, residuals);
    const double base = 1 + square / (knee * knee);
    const double root = std::sqrt(std::sqrt(base));
    point.loss += 2 * square / ((root + 1) * (root * root + 1) * count);  // ρ/2, without cancelling
    const double weight = std::sqrt(root / base / count);
    for (double& residual : residuals) residual *= weight;
    for (double& slope : point.slopes.row(n)) slope *= weight;
  }
}

}  // namespace

Perceptron::Perceptron(std::vector<std::size_t> widths) : widths_(std::move(widths)), starts_{0} {
  for (std::size_t k = 0; k < layers(); ++k) {
    starts_.push_back(starts_.back() + (widths_[k] + 1) * widths_[k + 1]);
  }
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
    point.inputs.push_back(layer_inputs(sums, k == 0 ? -HUGE_VAL : 0));
    sums = product_of(point.inputs.back(), network_.layer(point.weights, k));
  }
  point.slopes = Matrix(sums.rows(), sums.cols());
  const std::span<const double> targets = entries(examples_.targets);
  const std::span<double> misses = entries(sums);
  for (std::size_t k = 0; k < misses.size(); ++k) {
    point.slopes.data()[k] = std::max(targets[k], misses[k]) > 0 ? 1 : 0;
    misses[k] = point.slopes.data()[k] * (misses[k] - targets[k]);
  }
  point.residuals = qp::dense::product(sums, examples_.metric);
  weigh_examples(examples_.knee, point);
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
  multiply_entries(point.slopes, sums);
  return qp::dense::product(sums, examples_.metric);
}

std::vector<Matrix> Fit::propagate_back(const Point& point, const Matrix& residuals) {
  ++passes_;
  std::vector<Matrix> deltas(network_.layers());
  deltas.back() = qp::dense::product_with_transpose(residuals, examples_.metric);
  multiply_entries(point.slopes, deltas.back());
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
