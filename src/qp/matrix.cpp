#include "dfgm/matrix.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <memory>
#include <new>

#include "dfgm/error.hpp"
#include "qp/aligned.hpp"

namespace dfgm {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

// Faulting in small pages can take longer than a set-up's arithmetic, or than solving a batch.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) noexcept {
#if defined(MADV_HUGEPAGE)
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

std::align_val_t alignment_of(std::size_t bytes) noexcept {
  return std::align_val_t{bytes >= huge_page ? huge_page : qp::vector_bytes};
}

}  // namespace

void* qp::allocate_aligned(std::size_t bytes) {
  // A tail of small pages would take longer to fault in than a whole huge one.
  if (bytes >= huge_page) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
  void* memory = ::operator new(bytes, alignment_of(bytes));
  // With larger blocks the arithmetic outweighs the faults, and huge pages are slow to get where a
  // virtual machine must first ask its host for them.
  if (bytes <= 4 * huge_page) prefer_huge_pages(memory, bytes);
  return memory;
}

void qp::free_aligned(void* memory, std::size_t bytes) noexcept {
  ::operator delete(memory, alignment_of(bytes));
}

Matrix::Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols) {
  if (cols != 0 && rows > entries_.max_size() / cols) {
    throw Error(fmt::format("a matrix of {} x {} does not fit in memory", rows, cols));
  }
  entries_.reserve(rows * cols);
  prefer_huge_pages(entries_.data(), rows * cols * sizeof(double));
  entries_.resize(rows * cols);
}

Matrix::Matrix(std::initializer_list<std::initializer_list<double>> rows)
    : rows_(rows.size()), cols_(rows.size() == 0 ? 0 : rows.begin()->size()) {
  for (const auto& row : rows) {
    if (row.size() != cols_) {
      throw Error(
          fmt::format("a matrix row has {} entries, but the first row has {}", row.size(), cols_));
    }
    entries_.insert(entries_.end(), row);
  }
}

Matrix Matrix::identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix(i, i) = 1;
  return matrix;
}

Matrix Matrix::from_entries(std::size_t rows, std::size_t cols, std::span<const Entry> entries) {
  Matrix matrix(rows, cols);
  for (const auto& [i, j, value] : entries) {
    if (i >= rows || j >= cols) {
      throw Error(fmt::format("entry ({}, {}) lies outside a {} x {} matrix", i, j, rows, cols));
    }
    matrix(i, j) += value;
  }
  return matrix;
}

}  // namespace dfgm
