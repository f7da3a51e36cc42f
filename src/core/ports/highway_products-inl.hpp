// The library's products with matrices, within the namespace of highway-inl.hpp.
// NOLINTBEGIN(*-avoid-c-arrays): std::array drops a vector's attributes

/// out = base + scale·Σ_k weight(k)·term(k) over `width` entries, which stay in registers. The
/// terms are dealt out to several sets of sums where one could not hide the latency of a
/// multiply-add.
template <int width, bool sizes, class Term, class Weight>
HWY_INLINE void sum_terms(long count, Term term, Weight weight, double scale, In base, Out out) {
  constexpr int packs = width / lanes;
  constexpr int sets = packs <= 2 ? 4 : packs <= 5 ? 2 : 1;
  Pack sum[sets][packs];
  DFGM_UNROLL
  for (int p = 0; p < packs; ++p) {
    DFGM_UNROLL
    for (int set = 0; set < sets; ++set) sum[set][p] = spread(0);
  }
  const auto add = [&](int set, long k) HWY_ATTR {
    const Pack factor = spread(sizes ? std::abs(weight(k)) : weight(k));
    In entries = term(k);
    DFGM_UNROLL
    for (int p = 0; p < packs; ++p) {
      const Pack part = load(entries + p * lanes);
      sum[set][p] = hn::MulAdd(sizes ? absolute(part) : part, factor, sum[set][p]);
    }
  };
  long k = 0;
  for (; k + sets <= count; k += sets) {
    DFGM_UNROLL
    for (int set = 0; set < sets; ++set) add(set, k + set);
  }
  DFGM_UNROLL
  for (int set = 0; set + 1 < sets; ++set) {
    if (k + set < count) add(set, k + set);
  }
  DFGM_UNROLL
  for (int p = 0; p < packs; ++p) {
    Pack total = sum[0][p];
    DFGM_UNROLL
    for (int set = 1; set < sets; ++set) total = total + sum[set][p];
    const Pack start = base == nullptr ? spread(0) : load(base + p * lanes);
    store(out + p * lanes, hn::MulAdd(total, spread(scale), start));
  }
}

inline constexpr long widest_sum = PanelMatrix::max_height;

/// Over the entries from `left` on, up to `width` and `widest_sum` of them.
template <bool sizes = false, class Term, class Weight>
HWY_INLINE void sum_strip(long left, long width, long count, Term term, Weight weight, double scale,
                          In base, Out out) {
  static_assert(widest_sum == 40);
  base = base == nullptr ? nullptr : base + left;
  switch (width >> 3) {
    case 1: return sum_terms<8, sizes>(count, term, weight, scale, base, out + left);
    case 2: return sum_terms<16, sizes>(count, term, weight, scale, base, out + left);
    case 3: return sum_terms<24, sizes>(count, term, weight, scale, base, out + left);
    case 4: return sum_terms<32, sizes>(count, term, weight, scale, base, out + left);
    default: return sum_terms<40, sizes>(count, term, weight, scale, base, out + left);
  }
}

inline constexpr int neither_triangle = -1;

HWY_NOINLINE inline void triangular_sum(In T, int n, int triangle, int first, int end, In x,
                                        double scale, In base, Out out) {
  const long stride = PADDED(n);
  for (long left = 0; left < stride; left += widest_sum) {
    const long top = triangle == LOWER ? std::max<long>(first, left) : first;
    const long bottom = triangle == UPPER ? std::min<long>(end, left + widest_sum) : end;
    sum_strip(
        left, stride - left, std::max(bottom - top, 0L),
        [=](long k) { return T + (top + k) * stride + left; }, [=](long k) { return x[top + k]; },
        scale, base, out);
  }
}

/// Lane r of the result is the sum of the lanes of sums[r].
template <int count>
HWY_INLINE Pack sum_each(const Pack* sums) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (count > 1) {
    const Pack low = sum_each<count / 2>(sums);
    const Pack high = sum_each<count / 2>(sums + count / 2);
    return hn::ConcatEven(tag, high, low) + hn::ConcatOdd(tag, high, low);
  }
#endif
  return sums[0];
}

/// out_k = base_k + scale·Σ_j term(M_ij, j) for the rows i = row(k), a pack of rows at a time.
template <class Row, class Term>
HWY_INLINE void reduce_rows(const RowMatrix* M, int count, Row row, Term term, double scale,
                            In base, Out out) {
  RowMatrix matrix = *M;
  if (matrix.columns <= 24) matrix.spans = nullptr;  // they would cost more than they save
  FOR_PACKS(k, count) {
    In rows[lanes];
    Pack sums[lanes];
    Columns span{matrix.columns, 0};
    DFGM_UNROLL
    for (int r = 0; r < lanes; ++r) {
      const int i = row(static_cast<int>(k) + r);
      const Columns own = span_of(&matrix, i);
      span = {std::min(span.first, own.first), std::max(span.end, own.end)};
      rows[r] = row_of(&matrix, i);
      sums[r] = spread(0);
    }
    for (long j = span.first & -lanes; j < span.end; j += lanes) {
      DFGM_UNROLL
      for (int r = 0; r < lanes; ++r) sums[r] = term(load(rows[r] + j), j, sums[r]);
    }
    store(out + k, hn::MulAdd(sum_each<lanes>(sums), spread(scale),
                              base == nullptr ? spread(0) : load(base + k)));
  }
}

/// The entries of Vb from k on, for the working set's factor. What lies past the size counts as 0.
HWY_INLINE Pack lower_rows(In V, long stride, long k, int size, In b) {
  const auto counts = hn::FirstN(tag, static_cast<std::size_t>(std::min<long>(size - k, lanes)));
  const Pack last = hn::IfThenElseZero(counts, load(b + k));
  In rows = V + k * stride;
  Pack sums[lanes];
  DFGM_UNROLL
  for (int r = 0; r < lanes; ++r) sums[r] = load(rows + r * stride + k) * last;
  FOR_PACKS(j, k) {
    DFGM_UNROLL
    for (int r = 0; r < lanes; ++r)
      sums[r] = hn::MulAdd(load(rows + r * stride + j), load(b + j), sums[r]);
  }
  return hn::IfThenElseZero(counts, sum_each<lanes>(sums));
}

// In these two, most working sets are so small that setting up the loops would cost more than the
// sums. So the loops are kept out of line.
HWY_NOINLINE inline void later_lower_rows(In V, long stride, int size, In b, Out out) {
  for (long k = lanes; k < size; k += lanes) store(out + k, lower_rows(V, stride, k, size, b));
}

HWY_NOINLINE inline void wide_lower_sum(In V, long stride, int size, In x, Out out) {
  for (long left = 0; left < size; left += widest_sum) {
    In corner = V + left * stride + left;
    sum_strip(
        left, PADDED(size) - left, size - left, [=](long k) { return corner + k * stride; },
        [=](long k) { return x[left + k]; }, 1, nullptr, out);
  }
}

/// out = Vb
HWY_INLINE void lower_product(In V, int slots, int size, In b, Out out) {
  store(out, lower_rows(V, factor_row(slots, 1), 0, size, b));
  if (size > lanes) later_lower_rows(V, factor_row(slots, 1), size, b, out);
}

/// out = V'x
HWY_INLINE void lower_sum(In V, int slots, int size, In x, Out out) {
  const long stride = factor_row(slots, 1);
  if (size > 8) return wide_lower_sum(V, stride, size, x, out);
  sum_terms<8, false>(
      size, [=](long k) { return V + k * stride; }, [=](long k) { return x[k]; }, 1, nullptr, out);
}

/// out = base + scale·product, unless the device gave none.
inline bool take_product(In product, int count, double scale, In base, Out out) {
  for (int i = 0; product != nullptr && i < PADDED(count); ++i)
    out[i] = (base == nullptr ? 0 : base[i]) + scale * product[i];
  return product != nullptr;
}

/// With `sizes`, of |M| and |x|.
template <bool sizes = false>
HWY_INLINE void sum_panels(const PanelMatrix& M, In x, double scale, In base, Out out) {
  In entries = M.entries();
  const std::uint32_t* columns = M.listed_columns();
  long top = 0;
  for (const PanelMatrix::Panel panel : M.panels()) {
    const auto height = static_cast<long>(panel.height);
    const auto count = static_cast<long>(panel.columns);
    const auto term = [=](long k) { return entries + k * height; };
    if (HWY_LIKELY(columns == nullptr)) {
      const auto weight = [=](long k) { return x[panel.first_column + k]; };
      sum_strip<sizes>(top, height, count, term, weight, scale, base, out);
    } else {
      const auto weight = [=](long k) { return x[columns[k]]; };
      sum_terms<8, sizes>(count, term, weight, scale, base == nullptr ? base : base + top,
                          out + top);
      columns += count;
    }
    entries += height * count;
    top += height;
  }
}

HWY_NOINLINE inline void panel_product(const PanelMatrix& M, In x, double scale, In base, Out out) {
  sum_panels(M, x, scale, base, out);
}

/// Each entry below the diagonal serves its row and its column. x needs no padding.
HWY_NOINLINE inline void symmetric_product(const RowMatrix* M, In x, double scale, In base,
                                           Out out) {
  const long stride = M->stride;
  const long n = M->rows;
  FOR_PACKS(k, n) {
    const Pack own = load_or(x + k, n - k, 0) * spread(scale);
    In rows[lanes];
    Pack sums[lanes];
    Pack weights[lanes];
    DFGM_UNROLL
    for (int r = 0; r < lanes; ++r) {
      rows[r] = M->entries + std::min(k + r, n - 1) * stride;
      weights[r] = spread(k + r < n ? scale * x[k + r] : 0);
      sums[r] = spread(0);
    }
    FOR_PACKS(j, k) {
      const Pack part = load_unaligned(x + j);
      Pack column_sum = load(out + j);
      DFGM_UNROLL
      for (int r = 0; r < lanes; ++r) {
        const Pack entries = load(rows[r] + j);
        sums[r] = hn::MulAdd(entries, part, sums[r]);
        column_sum = hn::MulAdd(entries, weights[r], column_sum);
      }
      store(out + j, column_sum);
    }
    DFGM_UNROLL
    for (int r = 0; r < lanes; ++r)
      sums[r] = hn::MulAdd(load(rows[r] + k), own, sums[r] * spread(scale));
    const Pack sum = hn::IfThenElseZero(hn::FirstN(tag, n - k), sum_each<lanes>(sums));
    store(out + k, base == nullptr ? sum : sum + load(base + k));
  }
}

HWY_NOINLINE inline void product_by_rows(const RowMatrix* M, In x, double scale, In base, Out out) {
  const auto term = [x](Pack a, long j, Pack sum)
                        HWY_ATTR { return hn::MulAdd(a, load(x + j), sum); };
  reduce_rows(
      M, M->rows, [](int k) { return k; }, term, scale, base, out);
}

/// Without panels, the matrix has whole packs of rows, and without spans too it is symmetric.
HWY_INLINE void product(const RowMatrix* M, In x, double scale, In base, Out out) {
  if (M->panels != nullptr) {
    if (HWY_UNLIKELY(M->device != nullptr) && M->panels->bytes() >= least_offloaded_bytes &&
        take_product(M->device->multiply(*M->panels, x), M->rows, scale, base, out))
      return;
    M->is_symmetric ? symmetric_product(M, x, scale, base, out)
                    : panel_product(*M->panels, x, scale, base, out);
  } else if (M->spans != nullptr) {
    product_by_rows(M, x, scale, base, out);
  } else {
    triangular_sum(M->entries, M->rows, neither_triangle, 0, M->rows, x, scale, base, out);
  }
}

HWY_NOINLINE inline void row_products(const RowMatrix* M, Rows rows, int count, In x, Out out) {
  const auto term = [x](Pack a, long j, Pack sum)
                        HWY_ATTR { return hn::MulAdd(a, load(x + j), sum); };
  reduce_rows(
      M, count, [=](int k) { return rows[std::min(k, count - 1)]; }, term, 1, nullptr, out);
}

HWY_NOINLINE inline void all_terms(const RowMatrix* M, In x, Out out) {
  if (M->panels != nullptr) return sum_panels<true>(*M->panels, x, 1, nullptr, out);
  const auto term = [x](Pack a, long j, Pack sum)
                        HWY_ATTR { return hn::MulAdd(absolute(a), absolute(load(x + j)), sum); };
  reduce_rows(
      M, M->rows, [](int k) { return k; }, term, 1, nullptr, out);
}

inline void squared_lengths(const RowMatrix* M, Out out) {
  const auto term = [](Pack a, long /*j*/, Pack sum) HWY_ATTR { return hn::MulAdd(a, a, sum); };
  reduce_rows(
      M, M->rows, [](int k) { return k; }, term, 1, nullptr, out);
}

inline double row_product(const RowMatrix* M, int i, In x) {
  const Columns span = span_of(M, i);
  const int first = span.first & -lanes;
  return inner_product(row_of(M, i) + first, x + first, span.end - first);
}

inline double terms_of(const RowMatrix* M, int i, In x) {
  const Columns span = span_of(M, i);
  In row = row_of(M, i);
  Pack sum = spread(0);
  for (long j = span.first & -lanes; j < span.end; j += lanes)
    sum = hn::MulAdd(absolute(load(row + j)), absolute(load(x + j)), sum);
  return sum_of_lanes(sum);
}

HWY_NOINLINE inline void sum_of_rows(const RowMatrix* M, Rows rows, int count, In weights,
                                     double scale, In base, Out out) {
  const long stride = M->stride;
  if (HWY_UNLIKELY(M->device != nullptr) &&
      static_cast<std::size_t>(count * stride) * sizeof(double) >= least_offloaded_bytes) {
    const std::span listed(reinterpret_cast<const std::uint32_t*>(rows), count);
    if (take_product(M->device->add_rows(*M->whole, listed, weights), M->columns, scale, base, out))
      return;
  }
  if (M->is_sparse) {
    FOR_PACKS(j, stride) store(out + j, base == nullptr ? spread(0) : load(base + j));
    for (int k = 0; k < count; ++k) {
      const Columns span = span_of(M, rows[k]);
      const Pack weight = spread(scale * weights[rows[k]]);
      In row = row_of(M, rows[k]);
      for (long j = span.first & -lanes; j < span.end; j += lanes)
        store(out + j, hn::MulAdd(load(row + j), weight, load(out + j)));
    }
    return;
  }
  for (long left = 0; left < stride; left += widest_sum) {
    In entries = M->entries + left;
    sum_strip(
        left, stride - left, count, [=](long k) { return entries + rows[k] * stride; },
        [=](long k) { return weights[rows[k]]; }, scale, base, out);
  }
}

inline void copy_rows(In from, int rows, int columns, Out to, Span* spans) {
  for (int i = 0; i < rows; ++i, from += columns, to += PADDED(columns)) {
    if (spans == nullptr) {
      FOR_PACKS(j, columns) store(to + j, load_or(from + j, columns - j, 0));
      continue;
    }
    Span span{};
    for (int left = 0; left < columns; left += 64) {
      std::uint64_t nonzeros = 0;
      FOR_PACKS(j, std::min(columns - left, 64)) {
        const Pack part = load_or(from + left + j, columns - left - j, 0);
        std::uint8_t bits[8] = {};
        store(to + left + j, part);
        hn::StoreMaskBits(tag, hn::Ne(part, spread(0)), bits);
        nonzeros |= std::uint64_t{bits[0]} << j;
      }
      if (nonzeros == 0) continue;
      if (span.end == 0) span.first = left + std::countr_zero(nonzeros);
      span.end = left + std::bit_width(nonzeros);
    }
    spans[i] = span;
  }
}

/// Of a pack from each of as many rows.
template <class Row>
HWY_INLINE void transpose_block(Row row, Out to, long stride) {
  Pack rows[lanes];
  DFGM_UNROLL
  for (int r = 0; r < lanes; ++r) rows[r] = load(row(r));
#if HWY_TARGET != HWY_SCALAR
  DFGM_UNROLL
  for (int stage = 0; stage < std::countr_zero(unsigned{lanes}); ++stage) {
    Pack next[lanes];
    DFGM_UNROLL
    for (int r = 0; r < lanes / 2; ++r) {
      next[r] = hn::ConcatEven(tag, rows[2 * r + 1], rows[2 * r]);
      next[r + lanes / 2] = hn::ConcatOdd(tag, rows[2 * r + 1], rows[2 * r]);
    }
    DFGM_UNROLL
    for (int r = 0; r < lanes; ++r) rows[r] = next[r];
  }
#endif
  DFGM_UNROLL
  for (int r = 0; r < lanes; ++r) store(to + r * stride, rows[r]);
}

/// Of a square matrix, padding included.
inline bool is_symmetric(In M, int n) {
  const long stride = PADDED(n);
  HWY_ALIGN double block[lanes * lanes];
  Mask is_same = always();
  FOR_PACKS(i, n) {
    for (long j = 0; j <= i; j += lanes) {
      transpose_block([=](long r) { return M + (i + r) * stride + j; }, block, lanes);
      DFGM_UNROLL
      for (int r = 0; r < lanes; ++r)
        is_same = both(is_same, load(block + r * lanes) == load(M + (j + r) * stride + i));
    }
  }
  return every_lane(is_same);
}

inline void transpose(In from, int n, Out to) {
  const long stride = PADDED(n);
  FOR_PACKS(i, stride) {
    FOR_PACKS(j, stride)
    transpose_block([=](long r) { return from + (i + r) * stride + j; }, to + j * stride + i,
                    stride);
  }
}
// NOLINTEND(*-avoid-c-arrays)
