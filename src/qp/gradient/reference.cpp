#include "qp/gradient/reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "qp/momentum.hpp"

namespace dfgm::reference {
namespace {

template <class T>
using Rows = std::vector<std::vector<T>>;

template <class T>
Rows<T> rows_of(const qp::PaddedMatrix<double>& matrix, bool transpose) {
  Rows<T> rows(transpose ? matrix.cols() : matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      rows[transpose ? j : i].push_back(static_cast<T>(matrix(i, j)));
    }
  }
  return rows;
}

template <class T>
T dot(const std::vector<T>& a, const std::vector<T>& b) {
  T sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

template <class T>
class PlainLoops final : public qp::BackendInterface {
 public:
  explicit PlainLoops(const qp::Plan& plan)
      : m_(plan.m),
        G_(rows_of<T>(plan.G, false)),
        Gt_(rows_of<T>(plan.G, true)),
        Rt_(rows_of<T>(plan.R, true)),
        cap_offset_(plan.rows.cap_offset.begin(), plan.rows.cap_offset.end()),
        cap_slope_(plan.rows.cap_slope.begin(), plan.rows.cap_slope.end()),
        weight_(plan.rows.residual_weight.begin(), plan.rows.residual_weight.end()),
        z_(plan.free) {
    for (auto* vector : {&lo_, &hi_, &lambda_, &next_, &v_, &p_, &step_}) vector->resize(m_);
  }

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    std::ranges::copy(sample.lo, lo_.begin());
    std::ranges::copy(sample.hi, hi_.begin());
    std::ranges::copy(lambda, lambda_.begin());
    std::ranges::copy(lambda, v_.begin());

    int done = 0;
    std::size_t k = 0;  // steps since the last restart
    bool stop = false;
    while (done < budget.iterations && !stop) {
      gradient_step(v_, p_);
      clip();
      ++done;
      stop = budget.stop_early && done % qp::test_interval == 0 && close_enough(sample, budget);
      if (momentum_opposes_step()) k = 0;
      extrapolate(qp::momentum_table<T>[k]);
      k = std::min(k + 1, qp::momentum_steps - 1);
    }
    std::ranges::copy(lambda_, lambda.begin());
    return {.iterations = done};
  }

 private:
  // p = v − G(G'v)
  void gradient_step(const std::vector<T>& v, std::vector<T>& p) {
    for (std::size_t j = 0; j < z_.size(); ++j) z_[j] = dot(Gt_[j], v);
    for (std::size_t i = 0; i < m_; ++i) p[i] = v[i] - dot(G_[i], z_);
  }

  // δ = p − clamp(p, lo, hi),  λ⁺ = sign(δ)·min(|δ|, (s + c|δ|)/(1 + c))
  void clip() {
    for (std::size_t i = 0; i < m_; ++i) {
      const T delta = p_[i] - std::min(std::max(p_[i], lo_[i]), hi_[i]);
      const T size = std::abs(delta);
      next_[i] = std::copysign(std::min(size, cap_offset_[i] + cap_slope_[i] * size), delta);
    }
  }

  // (v − λ⁺)'(λ⁺ − λ) > 0
  [[nodiscard]] bool momentum_opposes_step() const {
    T sum = 0;
    for (std::size_t i = 0; i < m_; ++i) sum += (v_[i] - next_[i]) * (next_[i] - lambda_[i]);
    return sum > 0;
  }

  // v = λ⁺ + β(λ⁺ − λ),  λ = λ⁺
  void extrapolate(T beta) {
    for (std::size_t i = 0; i < m_; ++i) {
      v_[i] = next_[i] + beta * (next_[i] - lambda_[i]);
      lambda_[i] = next_[i];
    }
  }

  // The stopping test of qp::Budget.
  bool close_enough(const qp::Sample& sample, const qp::Budget& budget) {
    for (std::size_t i = 0; i < m_; ++i) step_[i] = next_[i] - v_[i];
    gradient_step(step_, p_);
    T residual = 0;
    for (std::size_t i = 0; i < m_; ++i) {
      if (std::isnan(p_[i])) return false;
      residual = std::max(residual, weight_[i] * std::abs(p_[i]));
    }
    double x_norm = 0;
    for (std::size_t j = 0; j < Rt_.size(); ++j) {
      x_norm = std::max(x_norm, std::abs(sample.x0[j] - dot(Rt_[j], next_)));
    }
    const double allowed = budget.tolerance * x_norm + budget.floor;
    return residual <= allowed && std::isfinite(allowed);
  }

  std::size_t m_;
  Rows<T> G_, Gt_, Rt_;
  std::vector<T> cap_offset_, cap_slope_, weight_;
  std::vector<T> z_, lo_, hi_, lambda_, next_, v_, p_, step_;
};

}  // namespace

std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Precision precision) {
  if (precision == Precision::f32) return std::make_unique<PlainLoops<float>>(plan);
  return std::make_unique<PlainLoops<double>>(plan);
}

}  // namespace dfgm::reference
