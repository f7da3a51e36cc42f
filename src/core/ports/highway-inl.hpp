// The library's port: a pack is a vector register of the instruction set that Highway is compiling
// for. Vectors are aligned, and padded with zeros to 64 bytes. Include this once a target.
#include <hwy/highway.h>

#include <bit>

#include "core/ports/highway.hpp"
#include "qp/unroll.hpp"

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::core::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Pack = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
inline constexpr Tag tag;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));

HWY_INLINE Pack spread(double a) { return hn::Set(tag, a); }
HWY_INLINE Pack load(In p) { return hn::Load(tag, p); }
HWY_INLINE Pack load_unaligned(In p) { return hn::LoadU(tag, p); }
HWY_INLINE Pack lane_numbers(long first) {
  return hn::Iota(tag, 0) + spread(static_cast<double>(first));
}
HWY_INLINE void store(Out p, Pack v) { hn::Store(v, tag, p); }
HWY_INLINE Pack choose(Mask mask, Pack yes, Pack no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Mask both(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Mask always() { return hn::FirstN(tag, lanes); }
HWY_INLINE bool whole_pack(Mask mask) { return hn::AllTrue(tag, mask); }
HWY_INLINE bool every_lane(Mask mask) { return hn::AllTrue(tag, mask); }
HWY_INLINE Pack absolute(Pack v) { return hn::Abs(v); }
HWY_INLINE Pack least(Pack a, Pack b) { return hn::Min(a, b); }
HWY_INLINE Pack greatest(Pack a, Pack b) { return hn::Max(a, b); }
HWY_INLINE Pack square_roots(Pack v) { return hn::Sqrt(v); }
HWY_INLINE double sum_of_lanes(Pack v) { return hn::GetLane(hn::SumOfLanes(tag, v)); }
HWY_INLINE double max_of_lanes(Pack v) { return hn::GetLane(hn::MaxOfLanes(tag, v)); }
HWY_INLINE bool any_lane(Pack v) { return !hn::AllTrue(tag, hn::Eq(v, hn::Zero(tag))); }

HWY_INLINE Pack load_or(In p, long count, double fill) {
  if (HWY_LIKELY(count >= lanes)) return hn::LoadU(tag, p);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN double part[lanes];  // NOLINT(*-avoid-c-arrays)
  for (int k = 0; k < lanes; ++k) part[k] = k < count ? p[k] : fill;
  return load(part);
#else
  const Mask present = hn::FirstN(tag, static_cast<std::size_t>(count));
  return choose(present, hn::MaskedLoad(present, tag, p), spread(fill));
#endif
}

// An entry's index replaces the last bits of its value, so one maximum finds both.
using Argmax = Pack;
inline constexpr std::uint64_t index_bits = 0xffff;
static_assert(max_rows <= index_bits);

HWY_INLINE Argmax no_argmax() { return spread(0); }
HWY_INLINE void note_maximum(Argmax* best, Mask counts, Pack values, long first) {
  constexpr hn::RebindToUnsigned<Tag> bits;
  const auto indices = hn::Or(hn::Iota(bits, 0), hn::Set(bits, static_cast<std::uint64_t>(first)));
  const auto marked =
      hn::Or(hn::AndNot(hn::Set(bits, index_bits), hn::BitCast(bits, values)), indices);
  *best = hn::Max(*best, hn::IfThenElseZero(counts, hn::BitCast(tag, marked)));
}
HWY_INLINE int argmax_above(Argmax best, double level) {
  const double largest = max_of_lanes(best);
  return largest > level ? static_cast<int>(std::bit_cast<std::uint64_t>(largest) & index_bits)
                         : -1;
}

/// Whole packs are written, so that they come straight from the store when they are loaded.
HWY_INLINE void gather(In from, Rows rows, int count, Out out) {
  constexpr hn::Rebind<Index, Tag> narrow;
  constexpr hn::RebindToSigned<Tag> wide;
  FOR_PACKS(k, count)
  store(out + k, hn::GatherIndex(tag, from, hn::PromoteTo(wide, hn::LoadU(narrow, rows + k))));
}

HWY_INLINE double inner_product(In a, In b, int count) {
  Pack sum = spread(0);
  FOR_PACKS(i, count) sum = hn::MulAdd(load(a + i), load(b + i), sum);
  return sum_of_lanes(sum);
}

#include "core/ports/highway_products-inl.hpp"
// It needs the products.
#include "core/ports/highway_factors-inl.hpp"

}  // namespace dfgm::qp::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
