// Sums for a warp that has nothing to hide their latency behind.

// Pairwise, so that few additions wait for one another.
template <int count>
FUNCTION real pairwise_sum(const real* terms) {
  if constexpr (count == 1) {
    return terms[0];
  } else {
    return pairwise_sum<count / 2>(terms) + pairwise_sum<count - count / 2>(terms + count / 2);
  }
}

// Over the `count` threads whose indices differ by multiples of `stride`, in one round of shuffles.
// All get the same bits.
template <int count>
FUNCTION real total_across(real value, int stride) {
  real terms[count] = {value};
  UNROLL
  for (int k = 1; k < count; ++k) terms[k] = __shfl_xor_sync(~0u, value, k * stride);
  return pairwise_sum<count>(terms);
}

FUNCTION real over_warp(real value) { return total_across<8>(total_across<4>(value, 1), 4); }

// Lane l gets the sum for step l % BLOCK over the warp's rows.
FUNCTION real sums_of_warp(const Oppositions& opposed) {
  const int step = THREAD % BLOCK;
  __syncwarp();
  return total_across<32 / BLOCK>(sum_of_fours(opposed[step] + THREAD - step, BLOCK / 4, 4), BLOCK);
}

FUNCTION int lowest_bit(unsigned bits) { return __popc((bits - 1) & ~bits); }

template <int count>
FUNCTION void load_entries(const real* shared, real* entries) {
  UNROLL
  for (int j = 0; j < count; j += 4) {
    const real4 four = four_at(shared, j);
    entries[j] = four.x;
    if (j + 1 < count) entries[j + 1] = four.y;
    if (j + 2 < count) entries[j + 2] = four.z;
    if (j + 3 < count) entries[j + 3] = four.w;
  }
}

// Leaves a dot product in several sums, since a multiply-add takes four cycles.
template <int count, int chains>
FUNCTION void multiply(const real* a, const real* b, real* sums) {
  UNROLL
  for (int j = 0; j < chains; ++j) sums[j] = j < count ? a[j] * b[j] : ZERO;
  UNROLL
  for (int j = chains; j < count; ++j) sums[j % chains] += a[j] * b[j];
}
