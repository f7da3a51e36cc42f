// Between a QP's θ and multipliers, and the inputs and outputs of the network in training. There
// is an output for each side of a row that binds in some sample: the size of its multiplier.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "design/learn/samples.hpp"
#include "mpc/linalg.hpp"
#include "qp/dense.hpp"

namespace dfgm::design::learning {
namespace {

using mpc::Index, mpc::MatrixXd, mpc::VectorXd;

/// A bound whose unexplained variance is below this share of the first one's adds nothing.
constexpr double least_variance = 1e-10;
constexpr Index most_features = 32;
/// ε of `metric_of`, over the largest squared length of a row of G.
constexpr double plain_share = 1e-2;
/// Of the loss, over the median length of λ.
constexpr double knee_share = 1e-3;

/// The network's inputs from θ's deviations, a column each: at least one, with unit variance and no
/// correlation over the samples.
///
/// The multipliers depend on θ only through the scaled bounds lo and hi (see plan.hpp) of the rows
/// that bind, and a controller's lo and hi have the same gains. So the inputs are made of those
/// bounds, each time the one that the others so far explain least.
// Gram-Schmidt with pivoting, in the inner product of θ's covariance C.
MatrixXd choose_features(MatrixXd gains, const MatrixXd& deviations) {
  MatrixXd images =
      mpc::times(gains, mpc::inner(deviations, deviations) / deviations.rows());  // gains·C
  MatrixXd features(0, gains.cols());
  for (double first = 0; features.rows() < most_features;) {
    Index pivot = 0;
    const double variance = gains.cwiseProduct(images).rowwise().sum().maxCoeff(&pivot);
    first = std::max(first, variance);
    if (!(variance > least_variance * first)) break;
    features = mpc::above(features, gains.row(pivot) / std::sqrt(variance));
    const MatrixXd shares = mpc::times(gains, images.row(pivot).transpose()) / variance;
    gains -= mpc::times(shares, gains.row(pivot));
    images -= mpc::times(shares, images.row(pivot));
  }
  if (features.rows() == 0) return mpc::zeros(gains.cols(), 1);  // θ never varies
  return features.transpose();
}

// A factor of GG' + εI, over the sides. The first term is how an error raises the dual cost, by
// which the solver judges the guess. The second counts also the errors that GG' hardly shows, which
// the iterations are slowest to remove.
Matrix metric_of(const qp::Plan& plan, const std::vector<Index>& rows, const Vector& signs) {
  const MatrixXd G = view(signs).asDiagonal() * view(plan.G)(rows, Eigen::all);
  Matrix M = qp::dense::gram(to_matrix(G / std::sqrt(std::ranges::max(plan.rows.length2))));
  view(M).diagonal().array() += plain_share;
  return qp::dense::cholesky(std::move(M)).value();
}

void check_memory(const std::vector<std::size_t>& widths, std::size_t samples) {
  const std::size_t units = std::reduce(widths.begin(), widths.end());
  if (samples * units <= most_sample_units && widths.back() <= 4096) return;
  io::fail(
      "{} samples for a network of {} units, {} of them outputs, are too much to train; "
      "the limits are 4096 outputs and, at this size, {} samples",
      samples, units, widths.back(), most_sample_units / units);
}

}  // namespace

LearnedStart train_start(const qp::Plan& plan, const Samples& training, const Samples& validation,
                         Learned& learned) {
  const auto lambda = view(training.lambda);
  std::vector<Index> rows;  // of each side
  Vector signs;
  for (Index i = 0; i < lambda.cols(); ++i) {
    for (const double sign : {-1.0, 1.0}) {
      if (!((sign * lambda.col(i)).maxCoeff() > 0)) continue;
      rows.push_back(i);
      signs.push_back(sign);
    }
  }
  VectorXd lengths = lambda.rowwise().norm();
  std::sort(lengths.begin(), lengths.end());
  const double unit = lengths(lengths.size() / 2);
  const Eigen::RowVectorXd mean = view(training.theta).colwise().mean();
  const MatrixXd features = choose_features(view(qp::sample_gains(plan).hi)(rows, Eigen::all),
                                            view(training.theta).rowwise() - mean);
  const LearnOptions& options = learned.options;
  std::vector<std::size_t>& widths = learned.network.widths = options.hidden;
  widths.insert(widths.begin(), features.cols());
  widths.push_back(rows.size());
  check_memory(widths, training.theta.rows());

  const Matrix metric = metric_of(plan, rows, signs);
  const auto examples = [&](const Samples& samples) {
    const MatrixXd sides = view(samples.lambda)(Eigen::all, rows) * view(signs).asDiagonal();
    return Examples{to_matrix(mpc::times(view(samples.theta).rowwise() - mean, features)),
                    to_matrix(sides.cwiseMax(0) / unit), metric, knee_share};
  };
  learned.trained = train(learned.network, examples(training), examples(validation),
                          {options.trainer, options.epochs, options.starts, options.seed,
                           part_of(options.progress, 0.15, 0.85)});

  // The first layer takes in the features. The outputs become a last hidden layer, which rectifies
  // them, and the layer after it joins the two sides of each row.
  LearnedStart start;
  for (std::size_t k = 0; k < learned.network.layers(); ++k) {
    const qp::dense::Block layer = learned.network.layer(learned.trained.weights, k);
    const Eigen::Map<MatrixXd> W(layer.data, eigen_index(layer.cols), eigen_index(layer.rows));
    MatrixXd gain = W.leftCols(W.cols() - 1);
    VectorXd offset = W.rightCols(1);
    if (k == 0) gain = mpc::times(gain, features.transpose());
    if (k == 0) offset -= mpc::times(gain, mean.transpose());
    start.layers.push_back({{offset.begin(), offset.end()}, to_matrix(gain)});
  }
  Matrix& join = start.layers.emplace_back().gain = Matrix(plan.m, rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k)
    join(rows[k], k) = signs[k] * unit * plan.rows.scale[rows[k]];
  return start;
}

}  // namespace dfgm::design::learning
