#include "design/learn/coding.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "design/learn/samples.hpp"
#include "design/learn/vectors.hpp"
#include "dfgm/problem.hpp"
#include "qp/dense.hpp"

namespace dfgm::design::learning {
namespace {

/// A bound whose unexplained variance is below this share of the first one's adds nothing.
constexpr double least_variance = 1e-10;

Vector mean_theta(const std::vector<SolvedSample>& samples) {
  Vector sum(samples.front().theta.size());
  for (const SolvedSample& sample : samples) sum = plus(std::move(sum), 1, sample.theta);
  return times(1 / static_cast<double>(samples.size()), std::move(sum));
}

Matrix covariance_of_theta(const std::vector<SolvedSample>& samples, const Vector& mean) {
  Matrix deviations(samples.size(), mean.size());
  const double share = 1 / std::sqrt(static_cast<double>(samples.size()));
  for (std::size_t n = 0; n < samples.size(); ++n) {
    std::ranges::copy(times(share, plus(samples[n].theta, -1, mean)), deviations.row(n).begin());
  }
  return qp::dense::gram_of_columns(deviations);
}

/// The derivatives of the scaled bounds by θ, or zeros for a row that never binds. A controller's
/// lo and hi have the same.
Matrix gains_of_binding_rows(const qp::Plan& plan, const std::vector<SolvedSample>& samples) {
  Matrix gains = qp::sample_gains(plan).hi;
  for (std::size_t i = 0; i < plan.m; ++i) {
    const auto is_free = [i](const SolvedSample& sample) { return sample.lambda[i] == 0; };
    if (std::ranges::all_of(samples, is_free)) std::ranges::fill(gains.row(i), 0);
  }
  return gains;
}

/// Subtracts from each row its share of `row`.
void subtract_outer(Matrix& rows, const Vector& shares, const Vector& row) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < rows.cols(); ++j) rows(i, j) -= shares[i] * row[j];
  }
}

/// The network's inputs as a map of θ: at least one and at most `most`, with zero mean, unit
/// variance and no correlation over the samples.
///
/// The multipliers depend on θ only through the scaled bounds lo and hi (see plan.hpp) of the rows
/// that bind. So the inputs are made of those bounds, each time the one that the others so far
/// explain least.
// Gram-Schmidt with pivoting, in the inner product of θ's covariance C.
AffineMap choose_features(const qp::Plan& plan, const std::vector<SolvedSample>& samples,
                          std::size_t most) {
  const Vector mean = mean_theta(samples);
  Matrix gains = gains_of_binding_rows(plan, samples);
  Matrix images = qp::dense::product(gains, covariance_of_theta(samples, mean));  // gains·C
  Vector chosen, offset, variances(plan.m), shares(plan.m);
  double first = 0;
  while (offset.size() < most) {
    for (std::size_t i = 0; i < plan.m; ++i) variances[i] = dot(gains.row(i), images.row(i));
    const auto pivot =
        static_cast<std::size_t>(std::ranges::max_element(variances) - variances.begin());
    const double variance = variances[pivot];
    first = std::max(first, variance);
    if (!(variance > least_variance * first)) break;
    const Vector gain = copy_of(gains.row(pivot));
    const Vector image = copy_of(images.row(pivot));
    for (std::size_t i = 0; i < plan.m; ++i) shares[i] = dot(gains.row(i), image) / variance;
    subtract_outer(gains, shares, gain);
    subtract_outer(images, shares, image);

    const Vector feature = times(1 / std::sqrt(variance), gain);
    chosen.insert(chosen.end(), feature.begin(), feature.end());
    offset.push_back(-dot(feature, mean));
  }
  if (offset.empty()) return {Vector(1), Matrix(1, mean.size())};  // θ never varies
  return {offset, matrix_from(chosen, offset.size(), mean.size())};
}

constexpr std::size_t most_features = 32;
/// ε of `Coding::metric`, over the largest squared length of a row of G.
constexpr double plain_share = 1e-2;
/// Of the loss, over the median length of λ.
constexpr double knee_share = 1e-3;

double length_of(const Vector& lambda) { return std::sqrt(dot(lambda, lambda)); }

AffineMap affine_map(qp::dense::ConstBlock layer) {
  const double* offsets = &layer(layer.rows - 1, 0);
  return {{offsets, offsets + layer.cols},
          Matrix::from_strided(layer.data, layer.cols, layer.rows - 1, 1,
                               static_cast<std::ptrdiff_t>(layer.row_stride))};
}

Vector image_of(const AffineMap& map, const Vector& x) {
  Vector image = map.offset;
  for (std::size_t i = 0; i < image.size(); ++i) image[i] += dot(map.gain.row(i), x);
  return image;
}

}  // namespace

Coding::Coding(const qp::Plan& plan, const std::vector<SolvedSample>& samples)
    : plan_(plan), features_(choose_features(plan, samples, most_features)) {
  for (std::size_t i = 0; i < plan.m; ++i) {
    for (const double sign : {-1.0, 1.0}) {
      const auto binds_here = [&](const SolvedSample& s) { return sign * s.lambda[i] > 0; };
      if (std::ranges::any_of(samples, binds_here)) sides_.push_back({i, sign});
    }
  }
  Vector lengths;
  for (const SolvedSample& sample : samples) lengths.push_back(length_of(sample.lambda));
  std::ranges::sort(lengths);
  unit_ = lengths[lengths.size() / 2];
}

Perceptron Coding::network(const std::vector<std::size_t>& hidden) const {
  std::vector<std::size_t> widths{features_.offset.size()};
  widths.insert(widths.end(), hidden.begin(), hidden.end());
  widths.push_back(sides_.size());
  return Perceptron(std::move(widths));
}

// A factor of GG' + εI, over the sides. The first term is how an error raises the dual cost, by
// which the solver judges the guess. The second counts also the errors that GG' hardly shows, which
// the iterations are slowest to remove.
Matrix Coding::metric() const {
  Matrix G(sides_.size(), plan_.free);
  const double unit = std::sqrt(std::ranges::max(plan_.rows.length2));
  for (std::size_t k = 0; k < sides_.size(); ++k) {
    for (std::size_t j = 0; j < plan_.free; ++j) {
      G(k, j) = sides_[k].sign * plan_.G(sides_[k].row, j) / unit;
    }
  }
  Matrix M = qp::dense::gram(G);
  for (std::size_t k = 0; k < sides_.size(); ++k) M(k, k) += plain_share;
  return qp::dense::cholesky(std::move(M)).value();
}

Examples Coding::examples(const std::vector<SolvedSample>& samples) const {
  Examples examples{.inputs = Matrix(samples.size(), features_.offset.size()),
                    .targets = Matrix(samples.size(), sides_.size()),
                    .metric = metric(),
                    .knee = knee_share};
  for (std::size_t n = 0; n < samples.size(); ++n) {
    const Vector& lambda = samples[n].lambda;
    std::ranges::copy(image_of(features_, samples[n].theta), examples.inputs.row(n).begin());
    for (std::size_t k = 0; k < sides_.size(); ++k) {
      examples.targets(n, k) = std::max(sides_[k].sign * lambda[sides_[k].row], 0.0) / unit_;
    }
  }
  return examples;
}

// The outputs become a last hidden layer, which rectifies them. The layer after it joins the two
// sides of each row.
LearnedStart Coding::learned_start(const Perceptron& network, const Vector& weights) const {
  LearnedStart start;
  for (std::size_t k = 0; k < network.layers(); ++k) {
    start.layers.push_back(affine_map(network.layer(weights, k)));
  }
  AffineMap& first = start.layers.front();
  first = {image_of(first, features_.offset), qp::dense::product(first.gain, features_.gain)};
  Matrix join(plan_.m, sides_.size());
  for (std::size_t k = 0; k < sides_.size(); ++k) {
    join(sides_[k].row, k) = sides_[k].sign * unit_ * plan_.rows.scale[sides_[k].row];
  }
  start.layers.push_back({.gain = std::move(join)});
  return start;
}

}  // namespace dfgm::design::learning
