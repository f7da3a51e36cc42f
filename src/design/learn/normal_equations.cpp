#include <algorithm>
#include <cmath>
#include <utility>

#include "design/learn/fit.hpp"
#include "design/vectors.hpp"
#include "qp/dense.hpp"
#include "qp/eigen.hpp"

namespace dfgm::design::learning {
namespace {

constexpr int most_conjugate_steps = 15;
/// Of the squared, preconditioned residual against the first.
constexpr double close_enough = 1e-4;

double mean_of_diagonal(const Matrix& S) { return view(S).diagonal().mean(); }

/// (S + shift·I)⁻¹, or the identity if rounding leaves that singular.
Matrix shifted_inverse(Matrix S, double shift) {
  const Matrix identity = Matrix::identity(S.rows());
  view(S).diagonal().array() += shift;
  const Matrix L = qp::dense::cholesky(std::move(S)).value_or(identity);
  return qp::dense::gram(qp::dense::divided_by_transpose(identity, L));
}

}  // namespace

NormalEquations::NormalEquations(Fit& fit, const Point& point)
    : fit_(fit), point_(point), gradient_(fit.gradient(point)) {
  // The second moment of random signs is the identity, so that of J'·signs is J'J.
  Matrix signs = point.residuals;
  std::minstd_rand generator;
  for (double& sign : entries(signs)) sign = static_cast<double>(generator() >> 15U & 2U) - 1;
  const std::vector<Matrix> deltas = fit.propagate_back(point, signs);
  for (std::size_t k = 0; k < deltas.size(); ++k) {
    moments_.push_back(
        {qp::dense::gram_of_columns(point.inputs[k]), qp::dense::gram_of_columns(deltas[k])});
    view(moments_.back().inputs) /= static_cast<double>(signs.rows());
  }
}

double NormalEquations::mean_diagonal() const {
  double sum = 0;
  for (const Factors& layer : moments_) {
    sum += mean_of_diagonal(layer.inputs) * mean_of_diagonal(layer.derivatives);
  }
  return sum / static_cast<double>(moments_.size());
}

NormalEquations::Solution NormalEquations::solve(double damping) {
  // The damping is shared between the factors in proportion to their sizes.
  std::vector<Factors> inverses;
  for (const Factors& layer : moments_) {
    const double a = mean_of_diagonal(layer.inputs);
    const double d = std::max(mean_of_diagonal(layer.derivatives), 1e-100);
    const double share = std::sqrt(damping / (a * d));
    inverses.push_back(
        {shifted_inverse(layer.inputs, share * a), shifted_inverse(layer.derivatives, share * d)});
  }
  const auto precondition = [&](const Vector& v) {
    using qp::dense::add_product, qp::dense::whole;
    Vector result(v.size());
    for (std::size_t k = 0; k < inverses.size(); ++k) {
      const qp::dense::ConstBlock V = fit_.network().layer(v, k);
      Matrix half(V.rows, V.cols);
      add_product(whole(half), 1, whole(inverses[k].inputs), V);
      add_product(fit_.network().layer(result, k), 1, whole(half), whole(inverses[k].derivatives));
    }
    return result;
  };
  Vector change(gradient_.size());
  Vector residual = times(-1, gradient_);
  Vector direction = precondition(residual);
  double size = dot(residual, direction);
  const double goal = close_enough * size;
  for (int step = 0; step < most_conjugate_steps && size > goal; ++step) {
    const Vector image = plus(fit_.times_transpose(point_, fit_.times_jacobian(point_, direction)),
                              damping, direction);
    const double length = size / dot(direction, image);
    change = plus(std::move(change), length, direction);
    residual = plus(std::move(residual), -length, image);
    const Vector next = precondition(residual);
    const double last_size = std::exchange(size, dot(residual, next));
    direction = plus(next, size / last_size, direction);
  }
  // Each iterate has change'(J'J + damping·I)change = −gradient'change, which gives the fall.
  const double fall = (damping * dot(change, change) - dot(gradient_, change)) / 2;
  return {std::move(change), fall};
}

}  // namespace dfgm::design::learning
