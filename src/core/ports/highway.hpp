// The types of the library's port, which all instruction sets share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "dfgm/problem.hpp"
#include "qp/aligned.hpp"
#include "qp/floating_point.hpp"
#include "qp/panel_matrix.hpp"
#include "qp/product_device.hpp"

#define CORE_FUNCTION [[maybe_unused]] static inline
#define GLOBAL
#define ENDLESS dfgm::qp::infinity
#define NOT_A_NUMBER dfgm::qp::not_a_number
#define PADDED(count) (((count) + 7) & ~7)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GIVEN(type, name, length) const type* name
#define FOR_EACH(i, count) for (int i = 0, i##_end = (count); i < i##_end; ++i)
#define FOR_PACKS(i, count) for (long i = 0, i##_end = (count); i < i##_end; i += lanes)
// NOLINTEND(bugprone-macro-parentheses)
#define ONCE
#define GRAM_SPACE(n) (3L * (n) * (n))  // for `factor_gram`

namespace dfgm::qp::core {

using real = double;
using Index = std::int32_t;
using Span = Extent;
#include "core/types.h"

struct RowMatrix {
  const double* entries = nullptr;
  const Span* spans = nullptr;  ///< null: whole rows
  int rows = 0, columns = 0;
  long stride = 0;
  const PanelMatrix* panels = nullptr;  ///< the same again, for `product`
  bool is_sparse = false;               ///< most of a row is outside its span
  bool is_symmetric = false;            ///< and so large that `product` gains by reading half
  ProductDevice* device = nullptr;      ///< takes large products with `panels` and `whole`
  const PaddedMatrix<double>* whole = nullptr;
};

#include "core/data.h"
#include "core/work.h"

struct Work {
#define DFGM_VECTOR(type, name, length) type* name;  // NOLINT(bugprone-macro-parentheses)
#define DFGM_NUMBER(type, name) type name;
  WORK_NUMBERS(DFGM_NUMBER)
  WORK_VECTORS(DFGM_VECTOR, size)
  Data data;
  Penalties penalties;
  LAZY_NUMBERS(DFGM_NUMBER)
  LAZY_VECTORS(DFGM_VECTOR, 0, 0)
#undef DFGM_VECTOR
#undef DFGM_NUMBER
};

inline const Data* data_of(const Work* w) { return &w->data; }
inline const Penalties* penalties_of(const Work* w) { return &w->penalties; }

inline void combine(const void* /*team*/, real* /*values*/, int /*maxima*/, int /*sums*/) {}
inline real magnitude(real a) { return std::abs(a); }
inline real smaller(real a, real b) { return a < b ? a : b; }
inline real larger(real a, real b) { return a > b || std::isnan(a) ? a : b; }
inline real square_root(real a) { return std::sqrt(a); }

inline RowMatrix stored_matrix(In entries, const Span* spans, int rows, int columns) {
  return {entries, spans, rows, columns, PADDED(columns)};
}
inline In row_of(const RowMatrix* M, int i) { return M->entries + i * M->stride; }
inline In whole_row(const RowMatrix* M, int i, Out /*space*/) { return row_of(M, i); }
inline real entry(const RowMatrix* M, int i, int j) { return row_of(M, i)[j]; }
inline Columns span_of(const RowMatrix* M, int i) {
  if (M->spans == nullptr) return {0, M->columns};
  return {static_cast<int>(M->spans[i].first), static_cast<int>(M->spans[i].end)};
}

/// Where a row of the working set's factor starts. It is 0 from its diagonal on. An odd count of
/// cache lines a row spreads a column over the cache's sets.
inline long factor_row(int slots, int row) {
  return row * static_cast<long>((PADDED(slots) + 8) | 8);
}
inline long factor_length(int slots) { return factor_row(slots, PADDED(slots)); }

}  // namespace dfgm::qp::core
