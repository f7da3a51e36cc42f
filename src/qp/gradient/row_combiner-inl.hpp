// The one matrix kernel of the cpu back end. Included once for each instruction set.
#if defined(DFGM_ROW_COMBINER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DFGM_ROW_COMBINER_INL
#undef DFGM_ROW_COMBINER_INL
#else
#define DFGM_ROW_COMBINER_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "qp/aligned.hpp"
#include "qp/unroll.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A matrix kept for sums of chosen rows. It is cut into panels of columns so narrow that a panel's
/// sums stay in registers while its rows stream by. Copies share the entries.
template <class T>
class RowCombiner {
 public:
  using Tag = hn::ScalableTag<T>;
  using Index = hwy::MakeUnsigned<T>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag());

  RowCombiner() = default;

  template <class Entry>
  RowCombiner(std::size_t rows, std::size_t cols, Entry entry)
      : rows_(rows), packs_((cols + lanes - 1) / lanes) {
    const auto entries = std::make_shared<qp::Aligned<T>>(rows * packs_ * lanes);
    entries_ = {entries, entries->data()};
    const std::size_t panels = (packs_ + max_packs - 1) / max_packs;
    T* out = entries->data();
    std::size_t left = 0;
    for (std::size_t panel = 0; panel < panels; ++panel) {
      widths_.push_back((packs_ + panel) / panels);
      const std::size_t right = left + widths_.back() * lanes;
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = left; j < right; ++j) {
          *out++ = j < cols ? static_cast<T>(entry(i, j)) : 0;
        }
      }
      left = right;
    }
  }

  /// Vectors in a row, which is what a row costs.
  [[nodiscard]] std::size_t packs() const noexcept { return packs_; }

  /// out = base + Σ weights[i]·row(i) over the first `count` of `chosen`. A null base is zero.
  HWY_INLINE void combine(const Index* chosen, std::size_t count, const T* weights, const T* base,
                          T* out) const noexcept {
    const T* panel = entries_.get();
    for (const std::size_t width : widths_) {
      switch (width) {
        case 1: combine_panel<1>(panel, chosen, count, weights, base, out); break;
        case 2: combine_panel<2>(panel, chosen, count, weights, base, out); break;
        case 3: combine_panel<3>(panel, chosen, count, weights, base, out); break;
        case 4: combine_panel<4>(panel, chosen, count, weights, base, out); break;
        case 5: combine_panel<5>(panel, chosen, count, weights, base, out); break;
        case 6: combine_panel<6>(panel, chosen, count, weights, base, out); break;
        case 7: combine_panel<7>(panel, chosen, count, weights, base, out); break;
        default: combine_panel<max_packs>(panel, chosen, count, weights, base, out);
      }
      panel += rows_ * width * lanes;
      out += width * lanes;
      if (base != nullptr) base += width * lanes;
    }
  }

 private:
  static constexpr std::size_t max_packs = 8;
  alignas(qp::vector_bytes) static constexpr std::array<T, max_packs * lanes> no_base{};

  // Two multiply-add units with a latency of 4 need 8 independent sums, so a narrow panel deals its
  // rows out to several sets of sums.
  template <std::size_t packs>
  static HWY_NOINLINE HWY_FLATTEN void combine_panel(const T* panel, const Index* chosen,
                                                     std::size_t count, const T* weights,
                                                     const T* base, T* out) noexcept {
    constexpr Tag d;
    constexpr std::size_t sets = packs <= 3 ? 3 : packs <= 6 ? 2 : 1;
    hn::Vec<Tag> sum[sets][packs];  // NOLINT(*-avoid-c-arrays): std::array drops attributes
    DFGM_UNROLL
    for (std::size_t p = 0; p < packs; ++p) {
      DFGM_UNROLL
      for (std::size_t set = 0; set < sets; ++set) sum[set][p] = hn::Zero(d);
    }
    const auto add = [&](std::size_t set, std::size_t row) HWY_ATTR {
      const auto weight = hn::Set(d, weights[row]);
      const T* entries = panel + row * packs * lanes;
      DFGM_UNROLL
      for (std::size_t p = 0; p < packs; ++p) {
        sum[set][p] = hn::MulAdd(hn::Load(d, entries + p * lanes), weight, sum[set][p]);
      }
    };
    std::size_t k = 0;
    for (; k + sets <= count; k += sets) {
      DFGM_UNROLL
      for (std::size_t set = 0; set < sets; ++set) add(set, chosen[k + set]);
    }
    DFGM_UNROLL
    for (std::size_t set = 1; set < sets; ++set) {
      if (k < count) add(set, chosen[k++]);
    }
    DFGM_UNROLL
    for (std::size_t p = 0; p < packs; ++p) {
      DFGM_UNROLL
      for (std::size_t set = 1; set < sets; ++set) sum[0][p] = hn::Add(sum[0][p], sum[set][p]);
    }
    // The base comes last: it is often far larger than the sum, and would round each term.
    if (base == nullptr) base = no_base.data();
    DFGM_UNROLL
    for (std::size_t p = 0; p < packs; ++p) {
      sum[0][p] = hn::Add(sum[0][p], hn::Load(d, base + p * lanes));
    }
    DFGM_UNROLL
    for (std::size_t p = 0; p < packs; ++p) {
      hn::Store(sum[0][p], d, out + p * lanes);
    }
  }

  std::size_t rows_ = 0;
  std::size_t packs_ = 0;
  std::vector<std::size_t> widths_;  // vectors, a panel each
  std::shared_ptr<const T> entries_;
};

}  // namespace dfgm::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
