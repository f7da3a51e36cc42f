#include "qp/aligned.hpp"

#include <sys/mman.h>

#include <new>

namespace dfgm::qp {
namespace {

constexpr std::size_t huge_page = 2 << 20;

std::align_val_t alignment_of(std::size_t bytes) noexcept {
  return std::align_val_t{bytes >= huge_page ? huge_page : vector_bytes};
}

}  // namespace

// With small pages, the faults of a controller's set-up take longer than its arithmetic.
void* allocate_aligned(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment_of(bytes));
#ifdef MADV_HUGEPAGE
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_aligned(void* memory, std::size_t bytes) noexcept {
  ::operator delete(memory, alignment_of(bytes));
}

}  // namespace dfgm::qp
