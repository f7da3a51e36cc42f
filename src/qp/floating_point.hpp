#pragma once

#include <limits>

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#include <cstdint>
#endif

namespace dfgm::qp {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// For its lifetime: round to nearest, no traps, and subnormal numbers flushed to zero, since one
/// operation on them can take a hundred cycles. Then the caller's mode and flags return.
class FloatingPointMode {
 public:
  FloatingPointMode(const FloatingPointMode&) = delete;
  FloatingPointMode& operator=(const FloatingPointMode&) = delete;

#if defined(__x86_64__)
  // AMD's cores predict the mode by the instruction's address. Inline, two addresses may clash, at
  // 40 ns a solve. A nested guard restores nothing, so that each address sees one mode.
  [[gnu::noinline, gnu::aligned(256)]] FloatingPointMode() noexcept : saved_(_mm_getcsr()) {
    _mm_setcsr(ours | (saved_ & flags));
  }
  [[gnu::noinline, gnu::aligned(256)]] ~FloatingPointMode() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned ours = 0x9fc0;  // flush to zero, denormals are zero, traps masked
  static constexpr unsigned flags = 0x3f;
  unsigned saved_;
#else
  FloatingPointMode() noexcept {
    std::feholdexcept(&saved_);
    std::fesetround(FE_TONEAREST);
#if defined(__aarch64__)
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    asm volatile("msr fpcr, %0" : : "r"(control | (std::uint64_t{1} << 24)));  // flush to zero
#endif
  }
  ~FloatingPointMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace dfgm::qp
