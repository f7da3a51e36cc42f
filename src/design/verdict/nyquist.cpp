// Which of many drawn loops are unstable, without an eigenvalue problem for each.
//
// A draw feeds the signals s of a `MismatchLoop` back as p = Δ(z)s, with a diagonal Δ. Let M(z) be
// the map from p to s. By Nyquist's criterion, the drawn loop has as many growing poles as the
// nominal one, less the turns that det(I − MΔ) makes about 0 as z goes round the circle. M is the
// same for all draws, and has only a row for each signal that varies. At a frequency where the
// gain of MΔ is below 1 for the largest Δ, no draw can turn (the small-gain theorem); mostly that
// is so at all of them, and then no draw is even looked at.
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "design/loops/loops.hpp"
#include "design/verdict/drawn_poles.hpp"
#include "mpc/linalg.hpp"

namespace dfgm::design {
namespace {

using mpc::Index;
using mpc::MatrixXd;
using mpc::VectorXd;
using ComplexMatrix = Eigen::Matrix<Pole, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using std::numbers::pi;

/// Below this loop gain, the pivots of I − MΔ stay well within the right half-plane.
constexpr double small_gain = 0.85;
/// Below this at two frequencies, it is not sought in between.
constexpr double negligible_gain = 0.6;
/// How far the loop gain may be from a straight line between two frequencies.
constexpr double straightness = 0.005;
constexpr int most_halvings = 16;
/// A pivot that turns further between two frequencies passes too near 0 to tell on which side.
constexpr double clear_turn = 0.8 * pi;

/// Just outside the poles that count as on the unit circle.
Pole on_contour(double angle) { return std::polar(1 + circle_width, angle); }

/// (1 − lag)z/(z − lag)
Pole lag_response(double lag, Pole z) { return lag == 0 ? 1 : (1 - lag) * z / (z - lag); }

/// Of a matrix with no negative entry, by the power method; it has no zero.
VectorXd perron_vector(const MatrixXd& A) {
  VectorXd x = VectorXd::Ones(A.rows());
  for (int pass = 0; pass < 30; ++pass) {
    const VectorXd next = A.lazyProduct(x);
    const double bound = next.cwiseQuotient(x).maxCoeff();
    if (!(bound > straightness / 10)) break;
    x = next / bound + 0.1 * x;
  }
  return x;
}

/// A bound on the spectral radius of KΔ for all diagonal Δ with |Δ| ≤ 1, whatever the signals'
/// units. max (|K|x)_i/x_i is one for any x > 0, and ‖D⁻¹KD‖₂ ≤ ‖(K'K)⁸‖^(1/16) for any diagonal D.
double gain_bound(const ComplexMatrix& K, double enough) {
  const MatrixXd sizes = K.cwiseAbs();
  const VectorXd x = perron_vector(sizes);
  const double bound = sizes.lazyProduct(x).cwiseQuotient(x).maxCoeff<Eigen::PropagateNaN>();
  if (!(bound > enough)) return bound;
  const VectorXd D = x.cwiseQuotient(perron_vector(sizes.transpose())).cwiseSqrt();
  const ComplexMatrix S = D.cwiseInverse().asDiagonal() * K * D.asDiagonal() / bound;
  const MatrixXd real =
      mpc::above(mpc::beside(S.real(), -S.imag()), mpc::beside(S.imag(), S.real()));
  MatrixXd power = mpc::inner(real, real);
  for (int squaring = 0; squaring < 3; ++squaring) power = mpc::times(power, power);
  return bound * std::min(1.0, std::pow(power.norm(), 1.0 / 16));
}

/// One entry of Δ, and how large it can be.
struct VariedSignal {
  Index index = 0;  ///< in s
  double gain = 0, lag = 0;
};

std::vector<VariedSignal> varied_signals(const Draws& draws) {
  const sim::Variation& variation = draws.variation();
  const auto entry = [](const Vector& sizes, std::size_t i) {
    return sizes.empty() ? 0 : sizes[i];
  };
  const std::size_t inputs = draws.testbed().inputs();
  std::vector<VariedSignal> varied;
  for (std::size_t j = 0; j < inputs; ++j) {
    const double time = entry(variation.input_lag, j);
    const double lag = time > 0 ? std::exp(-draws.design().model.sample_time / time) : 0;
    varied.push_back({eigen_index(j), entry(variation.input_gain, j), lag});
  }
  for (std::size_t i = 0; i < draws.testbed().outputs(); ++i) {
    varied.push_back({eigen_index(inputs + i), entry(variation.output_gain, i)});
  }
  std::erase_if(varied,
                [](const VariedSignal& signal) { return signal.gain == 0 && signal.lag == 0; });
  return varied;
}

struct Frequency {
  double angle = 0;
  ComplexMatrix M{};
  double gain = 0;        ///< a bound on that of the loop MΔ, for any draw
  bool straight = false;  ///< up to the next frequency
};

/// M(z) = C(zI − A)⁻¹B + D, with A in Hessenberg form, so that a frequency costs O(n²).
class Response {
 public:
  Response(const MismatchLoop& loop, std::vector<VariedSignal> varied)
      : varied_(std::move(varied)) {
    std::vector<Index> kept(varied_.size());
    std::ranges::transform(varied_, kept.begin(), &VariedSignal::index);
    const VectorXd unit = mpc::balancing(view(loop.A));
    const Eigen::HessenbergDecomposition<MatrixXd> parts(
        MatrixXd(unit.cwiseInverse().asDiagonal() * view(loop.A) * unit.asDiagonal()));
    const MatrixXd Q = parts.matrixQ();
    const MatrixXd B = unit.cwiseInverse().asDiagonal() * view(loop.B)(Eigen::all, kept);
    system_ = mpc::beside(-MatrixXd(parts.matrixH()), mpc::inner(Q, B));
    C_ = mpc::times(view(loop.C)(kept, Eigen::all) * unit.asDiagonal(), Q);
    D_ = view(loop.D)(kept, kept);
  }

  [[nodiscard]] const std::vector<VariedSignal>& varied() const noexcept { return varied_; }

  [[nodiscard]] Frequency at(double angle) const {
    const Index n = system_.rows();
    ComplexMatrix rows = system_.cast<Pole>();
    rows.diagonal().array() += on_contour(angle);
    for (Index i = 0; i + 1 < n; ++i) {
      if (std::norm(rows(i + 1, i)) > std::norm(rows(i, i))) rows.row(i).swap(rows.row(i + 1));
      const Pole factor = rows(i + 1, i) / rows(i, i);
      rows.row(i + 1).tail(rows.cols() - i) -= factor * rows.row(i).tail(rows.cols() - i);
    }
    const ComplexMatrix X =
        rows.leftCols(n).triangularView<Eigen::Upper>().solve(rows.rightCols(D_.cols()));
    Frequency found{angle, C_.lazyProduct(X) + D_};
    found.gain = gain_of(found.M, angle, negligible_gain);
    return found;
  }

  /// |Δ| ≤ gain + |the response of the longest lag − 1|
  [[nodiscard]] double gain_of(ComplexMatrix M, double angle, double enough) const {
    Index j = 0;
    for (const VariedSignal& signal : varied_) {
      M.col(j++) *= signal.gain + std::abs(lag_response(signal.lag, on_contour(angle)) - 1.0);
    }
    return gain_bound(M, enough);
  }

 private:
  std::vector<VariedSignal> varied_;
  RowMajorMatrix system_;  // [−A B]
  RowMajorMatrix C_, D_;
};

/// Evenly on a logarithmic and on a linear scale, and at each resonance.
Vector first_angles(const std::vector<Pole>& poles) {
  std::set<double> angles{0};
  for (int k = 0; k < 27; ++k) angles.insert(circle_width * std::pow(10, k / 5.0));
  for (int k = 1; k <= 12; ++k) angles.insert(pi * k / 12);
  for (const Pole pole : poles) {
    const double angle = std::arg(pole);
    const double width = std::abs(std::abs(pole) - 1);
    if (angle > circle_width && width < std::min(angle / 2, 0.2)) angles.insert(angle);
  }
  return {angles.begin(), angles.end()};
}

/// Halves each interval in which the gain may not be small, until M is straight there.
std::vector<Frequency> sweep(const Response& response, const Vector& angles, std::size_t threads) {
  std::vector<Frequency> all(angles.size());
  in_parallel(all.size(), threads,
              [&](std::size_t k, std::size_t) { all[k] = response.at(angles[k]); });
  for (int halving = 0; halving < most_halvings; ++halving) {
    std::vector<std::size_t> open;
    for (std::size_t k = 0; k + 1 < all.size(); ++k) {
      if (!all[k].straight && std::max(all[k].gain, all[k + 1].gain) > negligible_gain)
        open.push_back(k);
    }
    std::vector<Frequency> middles(open.size());
    in_parallel(open.size(), threads, [&](std::size_t i, std::size_t) {
      Frequency& low = all[open[i]];
      const Frequency& high = all[open[i] + 1];
      Frequency& middle = middles[i] = response.at((low.angle + high.angle) / 2);
      const double bend =
          response.gain_of(middle.M - (low.M + high.M) / 2, middle.angle, 4 * straightness);
      low.straight = middle.straight = !(bend > 4 * straightness * std::max(1.0, middle.gain));
    });
    std::ranges::move(middles, std::back_inserter(all));
    std::ranges::sort(all, {}, &Frequency::angle);
  }
  return all;
}

/// Those at which a draw can turn, with their neighbours and both ends. None if there are none.
std::vector<Frequency> critical_of(const std::vector<Frequency>& all) {
  const auto is_small = [](const Frequency& frequency) { return frequency.gain < small_gain; };
  if (std::ranges::all_of(all, is_small)) return {};
  std::vector<Frequency> kept;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const bool is_end = k == 0 || k + 1 == all.size();
    if (is_end || !std::all_of(&all[k - 1], &all[k + 1] + 1, is_small)) kept.push_back(all[k]);
  }
  return kept;
}

/// The turns of det(I − MΔ), as those of its pivots; unset if they are not clear.
std::optional<long> turns_of(const std::vector<Frequency>& frequencies,
                             const std::vector<VariedSignal>& varied, const Draw& draw) {
  const Index size = eigen_index(varied.size());
  ComplexMatrix K(size, size);
  std::vector<Pole> last(varied.size());
  double phase = 0;
  for (const Frequency& frequency : frequencies) {
    const Pole z = on_contour(frequency.angle);
    for (Index j = 0; j < size; ++j) {
      const auto i = static_cast<std::size_t>(varied[j].index);
      const Pole factor = i < draw.lag.size() ? draw.input_gain[i] * lag_response(draw.lag[i], z)
                                              : draw.output_gain[i - draw.lag.size()];
      K.row(j) = (1.0 - factor) * frequency.M.row(j);
      K(j, j) += 1;
    }
    for (Index j = 0; j < size; ++j) {
      const Pole pivot = K(j, j);
      const Pole inverse = std::conj(pivot) / std::norm(pivot);
      const Index rest = size - 1 - j;
      for (Index i = j + 1; i < size; ++i) {
        K.row(i).tail(rest) -= (K(i, j) * inverse) * K.row(j).tail(rest);
      }
      const double turn = frequency.angle == 0 ? 0 : std::arg(pivot * std::conj(last[j]));
      if (!(std::abs(turn) < clear_turn)) return {};
      phase += turn;
      last[j] = pivot;
    }
  }
  return std::lround(phase / pi);  // the lower half of the circle mirrors the upper
}

}  // namespace

std::vector<std::uint8_t> growing_runs(const Draws& draws, const DrawnPoles& poles,
                                       std::size_t runs, std::size_t threads) {
  const auto nominal = std::ssize(growing_poles(poles.nominal()));
  std::vector<std::uint8_t> grows(runs, nominal > 0 ? 1 : 0);
  std::vector<VariedSignal> varied = varied_signals(draws);
  if (varied.empty() || poles.loop().A.empty()) return grows;
  const Response response(poles.loop(), std::move(varied));
  const std::vector<Frequency> critical =
      critical_of(sweep(response, first_angles(poles.nominal()), threads));
  if (critical.empty()) return grows;
  // Poles at 1 that rounding has scattered across the contour spoil M there.
  const bool is_spoilt = nominal != std::ranges::count_if(poles.nominal(), [](Pole pole) {
                           return std::abs(pole) > 1 + circle_width;
                         });
  in_parallel(runs, threads, [&](std::size_t run, std::size_t) {
    const Draw draw = draws.draw(run);
    const auto turns = is_spoilt ? std::nullopt : turns_of(critical, response.varied(), draw);
    const bool is_clear = turns && *turns <= nominal;
    grows[run] = (is_clear ? *turns < nominal : poles.growing(draw).has_value()) ? 1 : 0;
  });
  return grows;
}

}  // namespace dfgm::design
