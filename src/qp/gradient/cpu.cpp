#include "qp/gradient/cpu.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/gradient/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "qp/gradient/row_combiner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::cpu::HWY_NAMESPACE {

template <class Pack>
HWY_INLINE auto operator-(Pack a) -> decltype(hn::Neg(a)) {
  return hn::Neg(a);
}

/// Most multipliers are zero, so a gradient step sums only the rows of GG' where v ≠ 0. Past
/// the count where two products with G are cheaper it takes those, which bounds the worst case.
template <class T>
class SparseIteration final : public qp::BackendInterface {
 public:
  SparseIteration(const qp::Plan& plan, OwnProduct own_product)
      : n_(plan.n),
        m_(plan.m),
        G_(plan.m, plan.free, [&](std::size_t i, std::size_t j) { return plan.G(i, j); }),
        minus_Gt_(plan.free, plan.m, [&](std::size_t j, std::size_t i) { return -plan.G(i, j); }),
        minus_R_(plan.m, plan.n, [&](std::size_t i, std::size_t j) { return -plan.R(i, j); }),
        any_soft_(std::ranges::any_of(plan.rows.cap_slope, [](double b) { return b < 1; })),
        own_product_(std::move(own_product)),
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
    const int done = any_soft_ ? Port<true>::run(*this, budget) : Port<false>::run(*this, budget);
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

  /// The port of core/gradient_loop.h. Without `soft` rows, it leaves out their caps.
  template <bool soft>
  struct Port {
    using real = T;
    struct Iteration {
      SparseIteration* owner;
      std::size_t m;
      T *lambda, *v, *p, *step;
      const T *lo, *hi, *cap_offset, *cap_slope, *is_listed;
      Pack unlisted;  // not 0 if a row off the list has turned active
      unsigned products;
    };

#define CORE_FUNCTION static HWY_INLINE
#define ENDLESS std::numeric_limits<T>::infinity()
#define FOR_PACKS(i, count) \
  for (std::size_t i = 0; i < (count); i += lanes)  // NOLINT(*-parentheses)
    CORE_FUNCTION Pack spread(T value) { return hn::Set(d, value); }
    CORE_FUNCTION Pack load(const T* from) { return hn::Load(d, from); }
    CORE_FUNCTION void store(T* to, Pack pack) { hn::Store(pack, d, to); }
    CORE_FUNCTION Pack least(Pack a, Pack b) { return hn::Min(a, b); }
    CORE_FUNCTION Pack greatest(Pack a, Pack b) { return hn::Max(a, b); }
    CORE_FUNCTION Pack absolute(Pack a) { return hn::Abs(a); }
#include "core/gradient_step.h"

    CORE_FUNCTION Pack clip_row(Iteration* t, std::size_t i, Pack p) {
      const Bounds row{load(t->lo + i), load(t->hi + i), load(t->cap_offset + i),
                       load(t->cap_slope + i)};
      const Pack next = soft ? clip(row, p) : overshoot(row, p);
      t->unlisted = hn::Or(t->unlisted, hn::AndNot(load(t->is_listed + i), next));
      return next;
    }
    CORE_FUNCTION T momentum_weight(Iteration* /*t*/, int k) { return qp::momentum_table<T>[k]; }
    CORE_FUNCTION T total(Iteration* /*t*/, Pack part) {
      return hn::GetLane(hn::SumOfLanes(d, part));
    }
    // A new list also drops the rows that have gone back to zero, so one is made now and then, as
    // after each stopping test. The product bets that none is needed, and so need not wait to know.
    CORE_FUNCTION void gradient_step(Iteration* t, const T* v) {
      if (v == t->step || t->products++ % TEST_INTERVAL == 0 ||
          !hn::AllTrue(d, hn::Eq(t->unlisted, spread(0)))) {
        t->owner->list_rows(v);
      }
      t->unlisted = spread(0);
      t->owner->gradient_step(v);
    }
    CORE_FUNCTION T residual_size(Iteration* t) { return t->owner->residual_size(); }
    CORE_FUNCTION T x_size(Iteration* t) { return t->owner->x_size(); }
#include "core/gradient_loop.h"
#undef CORE_FUNCTION
#undef ENDLESS
#undef FOR_PACKS

    static int run(SparseIteration& s, const qp::Budget& budget) noexcept {
      Iteration t{&s,
                  s.m_,
                  s.lambda_.data(),
                  s.v_.data(),
                  s.p_.data(),
                  s.step_.data(),
                  s.lo_.data(),
                  s.hi_.data(),
                  s.cap_offset_.data(),
                  s.cap_slope_.data(),
                  s.is_listed_.data(),
                  spread(0),
                  0};
      return static_cast<int>(spend_iterations(&t, budget.iterations, budget.stop_early,
                                               static_cast<T>(budget.tolerance),
                                               static_cast<T>(budget.floor)));
    }
  };

  // p = v − GG'v, for a v that is zero off the list.
  HWY_INLINE void gradient_step(const T* v) noexcept {
    if constexpr (std::is_same_v<T, float>) {
      if (own_product_) return own_product_(v, p_.data());
    }
    if (count_ < sparse_limit_) {
      minus_gram_.combine(listed_.data(), count_, v, v, p_.data());
    } else {
      G_.combine(listed_.data(), count_, v, nullptr, z_.data());
      minus_Gt_.combine(every_column_.data(), every_column_.size(), z_.data(), v, p_.data());
    }
  }

  HWY_NOINLINE void list_rows(const T* v) noexcept {
    constexpr hn::RebindToUnsigned<Tag> indices;
    auto rows = hn::Iota(indices, 0);
    std::size_t count = 0;
    for (std::size_t i = 0; i < m_; i += lanes) {
      const auto chosen =
          hn::Not(hn::Eq(hn::Or(hn::Load(d, v + i), hn::Load(d, lambda_.data() + i)), hn::Zero(d)));
      hn::Store(hn::VecFromMask(d, chosen), d, is_listed_.data() + i);
      hn::StoreU(hn::Compress(rows, hn::RebindMask(indices, chosen)), indices,
                 listed_.data() + count);
      count += hn::CountTrue(d, chosen);
      rows = hn::Add(rows, hn::Set(indices, lanes));
    }
    while (count > 0 && listed_[count - 1] >= m_) --count;  // padding, after an overflow
    count_ = count;
  }

  T residual_size() noexcept {
    for (std::size_t i = 0; i < m_; ++i) p_[i] *= weight_[i];
    return max_norm(p_.data(), m_);
  }

  T x_size() noexcept {
    list_rows(lambda_.data());
    minus_R_.combine(listed_.data(), count_, lambda_.data(), x0_.data(), x_.data());
    return max_norm(x_.data(), n_);
  }

  // NaN unless all are finite.
  static T max_norm(const T* vector, std::size_t count) noexcept {
    Pack largest = hn::Zero(d);
    Pack poison = hn::Zero(d);
    for (std::size_t i = 0; i < count; i += lanes) {
      largest = hn::Max(largest, hn::Abs(hn::Load(d, vector + i)));
      poison = hn::MulAdd(hn::Load(d, vector + i), hn::Zero(d), poison);
    }
    return hn::GetLane(hn::MaxOfLanes(d, largest)) + hn::GetLane(hn::SumOfLanes(d, poison));
  }

  std::size_t n_, m_;
  RowCombiner<T> G_, minus_Gt_, minus_R_, minus_gram_;
  std::size_t sparse_limit_ = 0;  // fewer listed rows than this go through minus_gram_
  bool any_soft_;
  OwnProduct own_product_;
  std::vector<Index> every_column_;
  std::vector<Index> listed_;  // covers the rows where v or λ is not 0
  std::size_t count_ = 0;
  qp::Aligned<T> z_, x0_, x_;
  qp::Aligned<T> cap_offset_, cap_slope_, weight_, lo_, hi_, lambda_, v_, p_, step_;
  qp::Aligned<T> is_listed_;  // all bits set on a listed row
};

template <class T>
qp::BackendMaker copier(const qp::Plan& plan, OwnProduct product) {
  const auto original = std::make_shared<const SparseIteration<T>>(plan, std::move(product));
  return [original] { return std::make_unique<SparseIteration<T>>(*original); };
}

qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision, OwnProduct product) {
  return precision == Precision::f32 ? copier<float>(plan, std::move(product))
                                     : copier<double>(plan, {});
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace dfgm::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::cpu {

HWY_EXPORT(backend_maker);
qp::BackendMaker backend_maker(const qp::Plan& plan, Precision precision, OwnProduct product) {
  return HWY_DYNAMIC_DISPATCH(backend_maker)(plan, precision, std::move(product));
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
