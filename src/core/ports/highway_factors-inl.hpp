// The library's Cholesky factor, within the namespace of highway-inl.hpp. It takes four rows at a
// time, whose own triangle is solved in scalar registers.
// NOLINTBEGIN(*-avoid-c-arrays): std::array drops a vector's attributes

/// The factor of a 4 × 4 block as U = D^½·M, with a unit upper triangular M.
struct Pivots {
  double m01, m02, m03, m12, m13, m23;
  double inverse_root[4];
};

/// Only divisions are on the chain. Rows from `count` on are padding. False unless it is definite.
HWY_INLINE bool factor_block(In a, long stride, In shift, long count, Pivots& f) {
  const auto pivot = [&](long r, double taken) {
    return r < count ? a[r * stride + r] + shift[r] - taken : 1;
  };
  const double d0 = pivot(0, 0);
  const double r0 = 1 / d0;
  f.m01 = a[1] * r0;
  f.m02 = a[2] * r0;
  f.m03 = a[3] * r0;
  const double d1 = pivot(1, f.m01 * a[1]);
  const double r1 = 1 / d1;
  const double a12 = a[stride + 2] - f.m01 * a[2];
  const double a13 = a[stride + 3] - f.m01 * a[3];
  f.m12 = a12 * r1;
  f.m13 = a13 * r1;
  const double d2 = pivot(2, f.m02 * a[2] + f.m12 * a12);
  const double r2 = 1 / d2;
  const double a23 = a[2 * stride + 3] - f.m02 * a[3] - f.m12 * a13;
  f.m23 = a23 * r2;
  const double d3 = pivot(3, f.m03 * a[3] + f.m13 * a13 + f.m23 * a23);
  if (!(d0 > 0 && d1 > 0 && d2 > 0 && d3 > 0)) return false;
  f.inverse_root[0] = std::sqrt(d0) * r0;
  f.inverse_root[1] = std::sqrt(d1) * r1;
  f.inverse_root[2] = std::sqrt(d2) * r2;
  f.inverse_root[3] = std::sqrt(d3) * (1 / d3);
  return true;
}

inline constexpr long tile_packs = lanes >= 8 ? 4 : 2;  // AVX-512 has twice the registers

/// Four rows of `packs` packs: tile = start − Σ_k left_k'·right_k, over `count` rows of both. With
/// pivots, it is then divided by their U'.
template <int packs>
HWY_INLINE void update_tile(In start, In left, In right, long count, long stride, const Pivots* f,
                            Out out) {
  Pack sum[4][packs];
  DFGM_UNROLL
  for (int r = 0; r < 4; ++r) {
    DFGM_UNROLL
    for (int p = 0; p < packs; ++p) sum[r][p] = load(start + r * stride + p * lanes);
  }
  for (; count > 0; --count, left += stride, right += stride) {
    DFGM_UNROLL
    for (int r = 0; r < 4; ++r) {
      DFGM_UNROLL
      for (int p = 0; p < packs; ++p)
        sum[r][p] = hn::NegMulAdd(spread(left[r]), load(right + p * lanes), sum[r][p]);
    }
  }
  DFGM_UNROLL
  for (int p = 0; p < packs; ++p) {
    Pack row[4] = {sum[0][p], sum[1][p], sum[2][p], sum[3][p]};
    if (f != nullptr) {
      row[1] = row[1] - spread(f->m01) * row[0];
      row[2] = row[2] - spread(f->m02) * row[0] - spread(f->m12) * row[1];
      row[3] = row[3] - spread(f->m03) * row[0] - spread(f->m13) * row[1] - spread(f->m23) * row[2];
      DFGM_UNROLL
      for (int r = 0; r < 4; ++r) row[r] = row[r] * spread(f->inverse_root[r]);
    }
    DFGM_UNROLL
    for (int r = 0; r < 4; ++r) store(out + r * stride + p * lanes, row[r]);
  }
}

HWY_NOINLINE inline void update_tiles(In start, In left, In right, long count, long stride,
                                      long width, const Pivots* f, Out out) {
  for (long j = 0; j < width; j += tile_packs * lanes) {
    switch (std::min((width - j + lanes - 1) / lanes, tile_packs)) {
      case 1: update_tile<1>(start + j, left, right + j, count, stride, f, out + j); break;
      case 2: update_tile<2>(start + j, left, right + j, count, stride, f, out + j); break;
      case 3: update_tile<3>(start + j, left, right + j, count, stride, f, out + j); break;
      default: update_tile<4>(start + j, left, right + j, count, stride, f, out + j);
    }
  }
}

/// U'U = P + diag(shift) row by row in W, and with it V = U⁻ᵀ. Left of its diagonal U
/// is never read, and right of its own V is never written.
inline bool find_inverse_factor(In P, In shift, int n, Out V, Out W) {
  const long stride = PADDED(n);
  constexpr long strip = tile_packs * lanes;
  for (long i = 0; i < n; i += 4) {
    const long at = i & -lanes;
    const long width = ((n + 3) & ~3) - at;
    Out u = W + i * stride;
    Out v = V + i * stride;
    Pivots f;
    update_tiles(P + i * stride + at, W + i, W + at, i, stride, width, nullptr, u + at);
    if (!factor_block(u + i, stride, shift + i, n - i, f)) return false;
    if (i + 4 < n) update_tiles(u + at, u, u, 0, stride, width, &f, u + at);
    for (long r = 0; r < 4; ++r) {
      const Pack one = spread(i + r < n ? static_cast<double>(i + r) : -1);
      FOR_PACKS(j, i + 4) {
        const Pack column = hn::Iota(tag, 0) + spread(static_cast<double>(j));
        store(v + r * stride + j, hn::IfThenElseZero(column == one, spread(1)));
      }
    }
    for (long j = 0; j < i + 4; j += strip) {
      update_tiles(v + j, W + j * stride + i, V + j * stride + j, std::max(i - j, 0L), stride,
                   std::min(i + 4 - j, strip), &f, v + j);
    }
  }
  return true;
}

inline bool invert_cholesky_factor(In P, In shift, int n, Out V, Out W) {
  if (!find_inverse_factor(P, shift, n, V, W)) return false;
  const long stride = PADDED(n);
  FOR_PACKS(i, stride) {
    for (long j = 0; j <= i; j += lanes) {
      transpose_block([=](long r) { return V + (i + r) * stride + j; }, W + j * stride + i, stride);
      for (long r = 0; j < i && r < lanes; ++r) store(W + (i + r) * stride + j, spread(0));
    }
  }
  return true;
}

/// `factor_gram` for up to 8 rows, by Gaussian elimination on their Gram matrix S and beside it I.
inline bool factor_small_gram(const RowMatrix* G, Rows rows, int count, In shift, Out S, Out V,
                              int slots, Out weight) {
  const long stride = factor_row(slots, 1);
  for (long k = 0; k < count; ++k) {
    row_products(G, rows, count, row_of(G, rows[k]), S + 8 * k);
    FOR_PACKS(j, 8)
    store(V + k * stride + j,
          hn::IfThenElseZero(lane_numbers(j) == spread(static_cast<double>(k)), spread(1)));
  }
  for (long k = 0; k < count; ++k) {
    const double pivot = S[9 * k] + shift[k];
    if (!(pivot > 0)) return false;
    const double inverse = weight[k] = 1 / pivot;
    for (long r = k + 1; r < count; ++r) {
      const Pack share = spread(S[8 * k + r] * inverse);
      FOR_PACKS(j, 8) {
        store(S + 8 * r + j, load(S + 8 * r + j) - share * load(S + 8 * k + j));
        store(V + r * stride + j, load(V + r * stride + j) - share * load(V + k * stride + j));
      }
    }
  }
  return true;
}

/// The working set's factor V and its weights, with V' diag(weight) V the inverse of the Gram
/// matrix of these rows of G plus diag(shift). There are no more of them than columns.
inline bool factor_gram(const RowMatrix* G, Rows rows, int count, In shift, Out space, Out factor,
                        int slots, Out weight) {
  if (count <= 8) return factor_small_gram(G, rows, count, shift, space, factor, slots, weight);
  const long stride = PADDED(count);
  Out columns = space;
  Out S = columns + G->stride * stride;
  Out V = S + stride * stride;
  FOR_PACKS(k, stride) {
    const auto row = [=](long r) { return row_of(G, rows[std::min<long>(k + r, count - 1)]); };
    FOR_PACKS(j, G->columns)
    transpose_block([=](long r) { return row(r) + j; }, columns + j * stride + k, stride);
  }
  FOR_PACKS(k, 2 * stride * stride) store(S + k, spread(0));
  for (long i = 0; i < count; i += 4) {
    const long at = i & -lanes;
    Out s = S + i * stride;
    update_tiles(s + at, columns + i, columns + at, G->columns, stride, count - at, nullptr,
                 s + at);
    // The tiles are subtracted, and the padding repeats the last row.
    for (long r = 0; r < 4; ++r) {
      for (long j = at; j < count; j += lanes) {
        const Mask counts = hn::FirstN(tag, i + r < count ? count - j : 0);
        store(s + r * stride + j, hn::IfThenElseZero(counts, hn::Neg(load(s + r * stride + j))));
      }
    }
  }
  if (!find_inverse_factor(S, shift, count, V, columns)) return false;
  for (int k = 0; k < count; ++k) {
    weight[k] = 1;
    FOR_PACKS(j, PADDED(k + 1)) store(factor + factor_row(slots, k) + j, load(V + k * stride + j));
  }
  return true;
}
// NOLINTEND(*-avoid-c-arrays)
