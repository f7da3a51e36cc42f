// The evolution strategy with covariance matrix adaptation, with the constants of Hansen and Kern,
// "Evaluating the CMA evolution strategy on multimodal test functions" (2004), as revised in
// Hansen, "The CMA evolution strategy: a tutorial" (2016), for positive weights. A Cholesky factor
// stands for C^½, as in Krause, Arbonès and Igel, "CMA-ES with optimal covariance update and
// storage complexity" (2016). The strategy roams freely, and its points are mirrored into the cube.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "design/tune/method.hpp"
#include "qp/dense.hpp"

namespace dfgm::design::search {
namespace {

struct Rates {
  explicit Rates(double n) : offspring(4 + static_cast<std::size_t>(3 * std::log(n))) {
    for (std::size_t i = 1; i <= offspring / 2; ++i) {
      w.push_back(std::log(static_cast<double>(offspring + 1) / static_cast<double>(2 * i)));
    }
    const double sum = std::accumulate(w.begin(), w.end(), 0.0);
    for (double& weight : w) weight /= sum;
    mu_eff = 1 / squared_length(w);
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5);
    d_sigma = 1 + 2 * std::max(0.0, std::sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma;
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n);
    c_1 = 2 / ((n + 1.3) * (n + 1.3) + mu_eff);
    c_mu = std::min(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) * (n + 2) + mu_eff));
    normal_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
    stall_length = (1.4 + 2 / (n + 1)) * normal_length;
  }

  std::size_t offspring;
  Vector w;
  double mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, normal_length, stall_length;
};

/// The distribution mean + σ·N(0, C), with C = LL'.
class Strategy {
 public:
  Strategy(const Rates& rates, Vector mean)
      : r_(rates),
        mean_(std::move(mean)),
        p_sigma_(mean_.size()),
        p_c_(mean_.size()),
        C_(Matrix::identity(mean_.size())),
        L_(C_) {}

  [[nodiscard]] Vector point(const Vector& z) const {
    Vector x = moved(mean_, sigma_, shaped(z));
    for (double& entry : x) entry = std::abs(std::remainder(entry, 2.0));
    return x;
  }

  /// From the draws z, best first. False once the distribution has collapsed or lost the cube.
  bool update(const std::vector<Vector>& z) {
    Vector z_w(mean_.size());
    for (std::size_t i = 0; i < r_.w.size(); ++i) z_w = moved(z_w, r_.w[i], z[i]);
    const Vector y_w = shaped(z_w);
    mean_ = moved(mean_, sigma_, y_w);

    follow(p_sigma_, r_.c_sigma, 1, z_w);
    const double length = std::sqrt(squared_length(p_sigma_));
    const double filled = std::sqrt(1 - std::pow(1 - r_.c_sigma, 2 * ++generation_));
    const double h = length / filled < r_.stall_length ? 1 : 0;
    follow(p_c_, r_.c_c, h, y_w);
    sigma_ *= std::exp(r_.c_sigma / r_.d_sigma * (length / r_.normal_length - 1));

    add_outer(1 + r_.c_1 * ((1 - h) * r_.c_c * (2 - r_.c_c) - 1) - r_.c_mu, r_.c_1, p_c_);
    for (std::size_t i = 0; i < r_.w.size(); ++i) add_outer(1, r_.c_mu * r_.w[i], shaped(z[i]));
    const auto factor = qp::dense::cholesky(C_);
    if (factor) L_ = *factor;
    double variance = 0;
    for (std::size_t j = 0; j < C_.rows(); ++j) variance = std::max(variance, C_(j, j));
    const double reach = sigma_ * std::sqrt(variance);
    return factor && reach > 1e-9 && reach < 10;
  }

 private:
  [[nodiscard]] Vector shaped(const Vector& z) const {
    Vector y(z.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) y[i] += L_(i, j) * z[j];
    }
    return y;
  }

  void follow(Vector& path, double c, double h, const Vector& step) const {
    for (double& entry : path) entry *= 1 - c;
    path = moved(path, h * std::sqrt(c * (2 - c) * r_.mu_eff), step);
  }

  /// C ← kept·C + weight·yy'.
  void add_outer(double kept, double weight, const Vector& y) {
    for (std::size_t i = 0; i < y.size(); ++i) {
      for (std::size_t j = 0; j < y.size(); ++j) C_(i, j) = kept * C_(i, j) + weight * y[i] * y[j];
    }
  }

  const Rates& r_;
  Vector mean_, p_sigma_, p_c_;
  Matrix C_, L_;
  double sigma_ = 0.2;
  int generation_ = 0;
};

}  // namespace

void evolutionary(std::size_t n, Random& random, const Scorer& score) {
  const Rates rates(static_cast<double>(n));
  Trials offspring(rates.offspring);
  std::vector<Vector> z(rates.offspring);
  for (Vector mean(n, 0.5);; mean = random.point(n)) {
    Strategy strategy(rates, mean);
    for (bool alive = true; alive;) {
      for (std::size_t k = 0; k < z.size(); ++k) {
        z[k] = random.normals(n);
        offspring[k].x = strategy.point(z[k]);
      }
      score(offspring);
      for (std::size_t k = 0; k < z.size(); ++k) offspring[k].x = z[k];
      rank(offspring);
      for (std::size_t k = 0; k < z.size(); ++k) z[k] = offspring[k].x;
      alive = strategy.update(z);
    }
  }
}

}  // namespace dfgm::design::search
