// Storage for SIMD loops: aligned, and padded with zeros so that no loop has a tail.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace dfgm::qp {

/// The widest vector of any instruction set that we use, and a cache line.
inline constexpr std::size_t vector_bytes = 64;

/// `count` rounded up to whole vectors of T.
template <class T = double>
constexpr std::size_t padded(std::size_t count) noexcept {
  constexpr std::size_t lanes = vector_bytes / sizeof(T);
  return (count + lanes - 1) / lanes * lanes;
}

/// Memory on a cache line. A large block gets huge pages where the system has them.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory, std::size_t bytes) noexcept;

template <class T>
struct AlignedAllocator {
  using value_type = T;
  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) noexcept {}
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept {
    free_aligned(memory, count * sizeof(T));
  }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Aligned = std::vector<T, AlignedAllocator<T>>;

/// `count` copies of `fill`, and more of them up to a whole vector.
template <class T = double>
Aligned<T> padded_vector(std::size_t count, T fill = T{}) {
  return Aligned<T>(padded<T>(count), fill);
}

/// A row-major matrix whose rows are aligned, and which is padded with zeros to whole vectors both
/// ways. Copies share their entries until one is written to.
template <class T>
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  PaddedMatrix(std::size_t rows, std::size_t cols)
      : rows_(rows),
        cols_(cols),
        stride_(padded<T>(cols)),
        entries_(std::make_shared<Aligned<T>>(padded<T>(rows) * stride_)) {}

  [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::size_t cols() const noexcept { return cols_; }
  [[nodiscard]] std::size_t stride() const noexcept { return stride_; }
  [[nodiscard]] bool empty() const noexcept { return bytes() == 0; }
  [[nodiscard]] std::size_t bytes() const noexcept { return rows_ * stride_ * sizeof(T); }

  T* row(std::size_t i) {
    if (entries_.use_count() > 1) entries_ = std::make_shared<Aligned<T>>(*entries_);
    return entries_ ? entries_->data() + i * stride_ : nullptr;
  }
  [[nodiscard]] const T* row(std::size_t i) const noexcept {
    return entries_ ? entries_->data() + i * stride_ : nullptr;
  }
  T& operator()(std::size_t i, std::size_t j) { return row(i)[j]; }
  T operator()(std::size_t i, std::size_t j) const noexcept { return row(i)[j]; }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  std::shared_ptr<Aligned<T>> entries_;
};

}  // namespace dfgm::qp
