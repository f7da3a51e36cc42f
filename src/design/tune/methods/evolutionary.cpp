// The evolution strategy with covariance matrix adaptation, with the constants of Hansen and Kern,
// "Evaluating the CMA evolution strategy on multimodal test functions" (2004), as revised in
// Hansen, "The CMA evolution strategy: a tutorial" (2016), for positive weights. A Cholesky factor
// stands for C^½, as in Krause, Arbonès and Igel, "CMA-ES with optimal covariance update and
// storage complexity" (2016). The strategy roams freely, and its points are mirrored into the cube.
#include <algorithm>
#include <cmath>

#include "design/tune/search.hpp"
#include "mpc/linalg.hpp"
#include "qp/dense.hpp"

namespace dfgm::design::search {
namespace {

using mpc::Index, mpc::MatrixXd, mpc::VectorXd;

/// Draws from mean + σ·N(0, C) with C = LL', until that has collapsed or lost the cube.
void evolve(VectorXd mean, Random& random, const Scorer& score) {
  const auto n = static_cast<double>(mean.size());
  const Index offspring = 4 + static_cast<Index>(3 * std::log(n));
  VectorXd w(offspring / 2);
  for (Index i = 0; i < w.size(); ++i)
    w(i) = std::log(static_cast<double>(offspring + 1) / static_cast<double>(2 * i + 2));
  w /= w.sum();
  const double mu_eff = 1 / w.squaredNorm();
  const double c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
  const double d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
  const double c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
  const double c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
  const double c_mu =
      std::min(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
  const double normal_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

  VectorXd p_sigma = VectorXd::Zero(mean.size()), p_c = p_sigma;
  MatrixXd C = mpc::identity(mean.size()), L = C;
  double sigma = 0.2;
  for (int generation = 1;; ++generation) {
    Trials draws(offspring), points;
    for (Trial& z : draws) {
      z.x = random.normals(mean.size());
      const VectorXd x = mean + sigma * mpc::times(L, view(z.x));
      points.push_back({{x.begin(), x.end()}});
      for (double& entry : points.back().x) entry = std::abs(std::remainder(entry, 2.0));
    }
    score(points);
    for (Index k = 0; k < offspring; ++k) draws[k].score = points[k].score;
    rank(draws);
    MatrixXd Z(mean.size(), w.size());
    for (Index k = 0; k < Z.cols(); ++k) Z.col(k) = view(draws[k].x);
    const MatrixXd Y = mpc::times(L, Z);
    mean += sigma * mpc::times(Y, w);

    p_sigma =
        (1 - c_sigma) * p_sigma + std::sqrt(c_sigma * (2 - c_sigma) * mu_eff) * mpc::times(Z, w);
    const double filled = std::sqrt(1 - std::pow(1 - c_sigma, 2 * generation));
    const double h = p_sigma.norm() / filled < (1.4 + 2 / (n + 1)) * normal_length ? 1 : 0;
    p_c = (1 - c_c) * p_c + h * std::sqrt(c_c * (2 - c_c) * mu_eff) * mpc::times(Y, w);
    sigma *= std::exp(c_sigma / d_sigma * (p_sigma.norm() / normal_length - 1));
    C *= 1 + c_1 * ((1 - h) * c_c * (2 - c_c) - 1) - c_mu;
    C += c_1 * mpc::times(p_c, p_c.transpose()) +
         c_mu * mpc::times(Y * w.asDiagonal(), Y.transpose());

    const auto factor = qp::dense::cholesky(to_matrix(C));
    const double reach = sigma * std::sqrt(C.diagonal().maxCoeff());
    if (!(factor && reach > 1e-9 && reach < 10)) return;
    L = view(*factor);
  }
}

}  // namespace

void evolutionary(std::size_t n, Random& random, const Scorer& score) {
  for (Vector mean(n, 0.5);; mean = random.point(n)) evolve(view(mean), random, score);
}

}  // namespace dfgm::design::search
