#include "qp/gradient/cpu.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qp/momentum.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/gradient/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "qp/gradient/row_combiner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::cpu::HWY_NAMESPACE {

/// Most multipliers are zero, so a gradient step sums only the rows of GG' where v ≠ 0. Past
/// the count where two products with G are cheaper it takes those, which bounds the worst case.
template <class T>
class SparseIteration final : public qp::BackendInterface {
 public:
  explicit SparseIteration(const qp::Plan& plan)
      : n_(plan.n),
        m_(plan.m),
        G_(plan.m, plan.free, [&](std::size_t i, std::size_t j) { return plan.G(i, j); }),
        minus_Gt_(plan.free, plan.m, [&](std::size_t j, std::size_t i) { return -plan.G(i, j); }),
        minus_R_(plan.m, plan.n, [&](std::size_t i, std::size_t j) { return -plan.R(i, j); }),
        any_soft_(std::ranges::any_of(plan.rows.cap_slope, [](double b) { return b < 1; })),
        beta_(qp::momentum_table<T>()),
        every_column_(plan.free),
        listed_(qp::padded<T>(m_) + lanes),
        z_(qp::padded_vector<T>(plan.free)),
        x0_(qp::padded_vector<T>(n_)),
        x_(x0_) {
    for (auto* vector : {&cap_offset_, &cap_slope_, &weight_, &lo_, &hi_, &lambda_, &v_, &p_,
                         &step_, &is_listed_}) {
      *vector = qp::padded_vector<T>(m_);
    }
    std::copy_n(plan.rows.cap_offset.begin(), m_, cap_offset_.begin());
    std::copy_n(plan.rows.cap_slope.begin(), m_, cap_slope_.begin());
    std::copy_n(plan.rows.residual_weight.begin(), m_, weight_.begin());
    std::iota(every_column_.begin(), every_column_.end(), 0);
    keep_gram(plan);
  }

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    std::ranges::copy(sample.x0, x0_.begin());
    std::ranges::copy(sample.lo, lo_.begin());
    std::ranges::copy(sample.hi, hi_.begin());
    // An overflow spoils the padding too.
    std::fill(std::ranges::copy(lambda, lambda_.begin()).out, lambda_.end(), 0);
    std::ranges::copy(lambda_, v_.begin());
    const int done = any_soft_ ? run<true>(budget) : run<false>(budget);
    std::copy_n(lambda_.begin(), m_, lambda.begin());
    return {.iterations = done};
  }

 private:
  using Tag = hn::ScalableTag<T>;
  using Pack = hn::Vec<Tag>;
  using Index = typename RowCombiner<T>::Index;
  static constexpr Tag d{};
  static constexpr std::size_t lanes = RowCombiner<T>::lanes;

  // count·row(GG') ≤ count·row(G) + free·row(G') gives the limit.
  void keep_gram(const qp::Plan& plan) {
    if (plan.gram.empty()) return;
    minus_gram_ = {m_, m_, [&](std::size_t i, std::size_t j) { return -plan.gram(i, j); }};
    const std::size_t wide = minus_gram_.packs();
    sparse_limit_ = 1 + (wide > G_.packs() ? plan.free * wide / (wide - G_.packs()) : m_);
  }

  template <bool soft>
  int run(const qp::Budget& budget) noexcept {
    std::size_t k = 0;  // steps since the last restart
    int done = 0;
    while (done < budget.iterations) {
      list_rows(v_.data());  // also drops the rows that have gone back to zero
      const int steps = std::min(qp::test_interval, budget.iterations - done);
      const bool test = budget.stop_early && steps == qp::test_interval;
      for (int step = 1; step <= steps; ++step) {
        if (test && step == steps) std::ranges::copy(v_, step_.begin());
        gradient_step(v_.data());
        k = std::min(advance<soft>(beta_[k]) ? k + 1 : 1, qp::momentum_steps - 1);
      }
      done += steps;
      if (test && close_enough(budget)) break;
    }
    return done;
  }

  // p = v − GG'v, for a v that is zero off the list.
  HWY_INLINE void gradient_step(const T* v) noexcept {
    if (count_ < sparse_limit_) {
      minus_gram_.combine(listed_.data(), count_, v, v, p_.data());
    } else {
      G_.combine(listed_.data(), count_, v, nullptr, z_.data());
      minus_Gt_.combine(every_column_.data(), every_column_.size(), z_.data(), v, p_.data());
    }
  }

  // Clips p to λ⁺ and extrapolates, in one pass that bets on no restart and no new row: neither
  // test then holds up the next product. False after a restart.
  template <bool soft>
  HWY_INLINE bool advance(T beta) noexcept {
    T* HWY_RESTRICT lambda = lambda_.data();
    T* HWY_RESTRICT v = v_.data();
    const Inputs in{p_.data(), lo_.data(), hi_.data(), cap_offset_.data(), cap_slope_.data()};
    const T* is_listed = is_listed_.data();
    const std::size_t m = m_;
    Pack opposition = hn::Zero(d);  // (v − λ⁺)'(λ⁺ − λ)
    Pack unlisted = hn::Zero(d);
    for (std::size_t i = 0; i < m; i += lanes) {
      const Pack next = clip<soft>(in, i);
      const Pack change = hn::Sub(next, hn::Load(d, lambda + i));
      opposition = hn::MulAdd(hn::Sub(hn::Load(d, v + i), next), change, opposition);
      hn::Store(hn::MulAdd(hn::Set(d, beta), change, next), d, v + i);
      hn::Store(next, d, lambda + i);
      unlisted = hn::Or(unlisted, hn::AndNot(hn::Load(d, is_listed + i), hn::Or(next, change)));
    }
    const bool restart = hn::GetLane(hn::SumOfLanes(d, opposition)) > 0;
    if (restart) {
      for (std::size_t i = 0; i < m; i += lanes) hn::Store(hn::Load(d, lambda + i), d, v + i);
    }
    if (!hn::AllTrue(d, hn::Eq(unlisted, hn::Zero(d)))) list_rows(v);
    return !restart;
  }

  struct Inputs {
    const T *p, *lo, *hi, *cap_offset, *cap_slope;
  };

  // δ = p − clamp(p, lo, hi), limited on soft rows to ±(cap_offset + cap_slope·|δ|)
  template <bool soft>
  static HWY_INLINE Pack clip(const Inputs& in, std::size_t i) noexcept {
    const Pack p = hn::Load(d, in.p + i);
    const Pack delta =
        hn::Sub(p, hn::Min(hn::Max(p, hn::Load(d, in.lo + i)), hn::Load(d, in.hi + i)));
    if constexpr (!soft) return delta;
    const Pack size = hn::Abs(delta);
    const Pack cap =
        hn::MulAdd(hn::Load(d, in.cap_slope + i), size, hn::Load(d, in.cap_offset + i));
    return hn::CopySignToAbs(hn::Min(size, cap), delta);
  }

  HWY_NOINLINE void list_rows(const T* v) noexcept {
    constexpr hn::RebindToUnsigned<Tag> indices;
    auto rows = hn::Iota(indices, 0);
    std::size_t count = 0;
    for (std::size_t i = 0; i < m_; i += lanes) {
      const auto chosen = hn::Not(hn::Eq(hn::Load(d, v + i), hn::Zero(d)));
      hn::Store(hn::VecFromMask(d, chosen), d, is_listed_.data() + i);
      hn::StoreU(hn::Compress(rows, hn::RebindMask(indices, chosen)), indices,
                 listed_.data() + count);
      count += hn::CountTrue(d, chosen);
      rows = hn::Add(rows, hn::Set(indices, lanes));
    }
    while (count > 0 && listed_[count - 1] >= m_) --count;  // padding, after an overflow
    count_ = count;
  }

  // The stopping test of qp::Budget. On entry step_ holds the v that λ came from.
  bool close_enough(const qp::Budget& budget) noexcept {
    for (std::size_t i = 0; i < m_; ++i) step_[i] = lambda_[i] - step_[i];
    list_rows(step_.data());
    gradient_step(step_.data());
    for (std::size_t i = 0; i < m_; ++i) p_[i] *= weight_[i];
    list_rows(lambda_.data());
    minus_R_.combine(listed_.data(), count_, lambda_.data(), x0_.data(), x_.data());
    return max_norm(p_.data(), m_) <= budget.tolerance * max_norm(x_.data(), n_) + budget.floor;
  }

  static double max_norm(const T* vector, std::size_t count) noexcept {
    Pack largest = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += lanes) {
      largest = hn::Max(largest, hn::Abs(hn::Load(d, vector + i)));
    }
    return hn::GetLane(hn::MaxOfLanes(d, largest));
  }

  std::size_t n_, m_;
  RowCombiner<T> G_, minus_Gt_, minus_R_, minus_gram_;
  std::size_t sparse_limit_ = 0;  // fewer listed rows than this go through minus_gram_
  bool any_soft_;
  std::vector<T> beta_;
  std::vector<Index> every_column_;
  std::vector<Index> listed_;  // covers the rows where v ≠ 0
  std::size_t count_ = 0;
  qp::Aligned<T> z_, x0_, x_;
  qp::Aligned<T> cap_offset_, cap_slope_, weight_, lo_, hi_, lambda_, v_, p_, step_;
  qp::Aligned<T> is_listed_;  // all bits set on a listed row
};

template <class T>
qp::BackendMaker copier(const qp::Plan& plan) {
  const auto original = std::make_shared<const SparseIteration<T>>(plan);
  return [original] { return std::make_unique<SparseIteration<T>>(*original); };
}

qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision) {
  return precision == Precision::f32 ? copier<float>(plan) : copier<double>(plan);
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace dfgm::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::cpu {

HWY_EXPORT(backend_maker);
qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision) {
  return HWY_DYNAMIC_DISPATCH(backend_maker)(plan, precision);
}

std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Precision precision) {
  return backend_maker(plan, precision)();
}

HWY_EXPORT(target_name);
std::string instruction_set() {
  const std::string name = HWY_DYNAMIC_DISPATCH(target_name)();
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace dfgm::cpu
#endif
