// The library's Cholesky factors, within the namespace of highway-inl.hpp.
//
// Substitution is a chain of dependent steps. So everything here takes four rows at a time, whose
// own triangle is solved in scalar registers, and the chain passes through memory a quarter as
// often. NOLINTBEGIN(*-avoid-c-arrays): std::array drops a vector's attributes

/// out = U⁻ᵀb, and returns its squared length. b is lost.
HWY_NOINLINE inline double solve_forward(In factor, int slots, int size, Out b, Out out) {
  const long stride = factor_stride(slots);
  In inverse = factor;
  double length = 0;
  b[size] = b[size + 1] = b[size + 2] = 0;
  for (long i = 0; i < size; i += 4) {
    In r0 = factor + (i + 1) * stride;
    In r1 = r0 + stride;
    In r2 = r1 + stride;
    In r3 = r2 + stride;
    const double x0 = b[i] * inverse[i];
    const double x1 = (b[i + 1] - r0[i + 1] * x0) * inverse[i + 1];
    const double x2 = (b[i + 2] - r0[i + 2] * x0 - r1[i + 2] * x1) * inverse[i + 2];
    const double x3 =
        (b[i + 3] - r0[i + 3] * x0 - r1[i + 3] * x1 - r2[i + 3] * x2) * inverse[i + 3];
    out[i] = x0;
    out[i + 1] = x1;
    out[i + 2] = x2;
    out[i + 3] = x3;
    length += (x0 * x0 + x1 * x1) + (x2 * x2 + x3 * x3);
    if (i + 4 >= size) break;
    for (long j = (i + 4) & -lanes; j < size; j += lanes) {
      Pack rest = hn::NegMulAdd(load(r0 + j), spread(x0), load(b + j));
      rest = hn::NegMulAdd(load(r1 + j), spread(x1), rest);
      rest = hn::NegMulAdd(load(r2 + j), spread(x2), rest);
      store(b + j, hn::NegMulAdd(load(r3 + j), spread(x3), rest));
    }
  }
  return length;
}

/// out = U⁻¹b. Vectors of four, since each must be loaded just as it was stored to come straight
/// from the store.
HWY_NOINLINE inline void solve_backward(In factor, int slots, int size, In b, Out out) {
  constexpr hn::CappedTag<double, 4> d4;
  constexpr long width = hn::MaxLanes(d4);
  const long stride = factor_stride(slots);
  const long end = (size + 3) & ~3;
  In inverse = factor;
  const auto U = [=](long i, long j) { return factor[(i + 1) * stride + j]; };
  // The four entries solved last, which are not yet worth loading.
  double x0 = 0;
  double x1 = 0;
  double x2 = 0;
  double x3 = 0;
  for (long i = end - 4; i >= 0; i -= 4) {
    const auto rest = [&](long k) HWY_ATTR {
      In row = factor + (k + 1) * stride;
      double sum = b[k];
      if (i + 8 < end) {
        auto far = hn::Zero(d4);
        for (long j = end - width; j >= i + 8; j -= width)
          far = hn::MulAdd(hn::Load(d4, row + j), hn::Load(d4, out + j), far);
        sum -= hn::GetLane(hn::SumOfLanes(d4, far));
      }
      return sum - row[i + 7] * x3 - row[i + 6] * x2 - row[i + 5] * x1 - row[i + 4] * x0;
    };
    const double s3 = rest(i + 3);
    const double s2 = rest(i + 2);
    const double s1 = rest(i + 1);
    const double s0 = rest(i);
    x3 = s3 * inverse[i + 3];
    x2 = (s2 - U(i + 2, i + 3) * x3) * inverse[i + 2];
    x1 = (s1 - U(i + 1, i + 3) * x3 - U(i + 1, i + 2) * x2) * inverse[i + 1];
    x0 = (s0 - U(i, i + 3) * x3 - U(i, i + 2) * x2 - U(i, i + 1) * x1) * inverse[i];
    out[i] = x0;
    out[i + 1] = x1;
    out[i + 2] = x2;
    out[i + 3] = x3;
  }
}

HWY_INLINE void append_to_factor(Out factor, int slots, int size, In column, double pivot) {
  const long stride = factor_stride(slots);
  const double root = std::sqrt(pivot);
  for (long i = 0; i < size; ++i) factor[(i + 1) * stride + size] = column[i];
  factor[(size + 1) * stride + size] = root;
  factor[size] = root * (1 / pivot);
}

/// Without the column, each later row has one entry below the diagonal. A rotation with the row
/// above clears it, and moves the row left on the way.
HWY_NOINLINE inline void remove_from_factor(Out factor, int slots, int size, int index,
                                            Out /*space*/, Out /*more_space*/) {
  const long stride = factor_stride(slots);
  Out inverse = factor;
  Out U = factor + stride;
  for (long i = 0; i <= index; ++i) {
    Out row = U + i * stride;
    for (long j = index; j < size; j += lanes)
      hn::StoreU(hn::LoadU(tag, row + j + 1), tag, row + j);
  }
  double top = U[index * stride + index];
  for (long i = index; i + 1 < size; ++i) {
    Out upper = U + i * stride;
    Out lower = upper + stride;
    const double below = lower[i + 1];
    inverse[i] = 1 / std::sqrt(top * top + below * below);
    const double cosine = top * inverse[i];
    const double sine = below * inverse[i];
    top = cosine * lower[i + 2] - sine * upper[i + 1];
    const Pack c = spread(cosine);
    const Pack s = spread(sine);
    const Pack diagonal = spread(static_cast<double>(i));
    for (long j = i & -lanes; j < size; j += lanes) {
      const Pack a = load(upper + j);
      const Pack b = hn::LoadU(tag, lower + j + 1);
      const Pack column = hn::Iota(tag, 0) + spread(static_cast<double>(j));
      store(upper + j, hn::MulAdd(c, a, s * b));
      store(lower + j, hn::IfThenElseZero(column > diagonal, hn::NegMulAdd(s, a, c * b)));
    }
  }
  inverse[size - 1] = 0;
  if (index + 1 == size) U[index * stride + index] = 0;
}

/// Also whatever an overflow may have left around the triangle.
inline void clear_factor(Out factor, int slots, int most_size) {
  for (long i = 0; most_size > 0 && i <= most_size; ++i) {
    FOR_PACKS(j, most_size + 1) store(factor + i * factor_stride(slots) + j, spread(0));
  }
}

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

/// U'U = P + diag(shift) row by row in W, and with it V = U⁻ᵀ; then W = V'. Left of its diagonal U
/// is never read, and right of its own V is never written.
inline bool invert_cholesky_factor(In P, In shift, int n, Out V, Out W) {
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
  transpose(V, n, W);
  return true;
}
// NOLINTEND(*-avoid-c-arrays)
