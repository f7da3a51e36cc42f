// Packs of two doubles for plain.h, where a GNU C compiler has SSE2. They halve a loop, and
// `choose` needs no branch. The products of scalar_kernels.h do not write the padding.
#if defined(__GNUC__) && defined(__SSE2__)
#define LANES 2
#define PADDED(count) (((count) + 1) & ~1)

typedef real Pack __attribute__((vector_size(16)));
typedef real StoredPack __attribute__((vector_size(16), aligned(8)));
typedef int64_t Mask __attribute__((vector_size(16)));

CORE_FUNCTION Pack load(In p) { return *(const StoredPack*)p; }
CORE_FUNCTION void store(Out p, Pack a) { *(StoredPack*)p = a; }
#define spread(a) ((Pack){(real)(a), (real)(a)})
#define lane_numbers(first) (spread(first) + (Pack){0, 1})
#define load_or(p, count, fill) ((count) > 1 ? load(p) : (Pack){*(p), (real)(fill)})
#define always() ((Mask){-1, -1})
#define both(a, b) ((Mask)(a) & (Mask)(b))
#define whole_pack(mask) every_lane(mask)
#define choose(mask, yes, no) blend((Mask)(mask), yes, no)

CORE_FUNCTION Pack blend(Mask mask, Pack yes, Pack no) {
  return (Pack)((mask & (Mask)yes) | (~mask & (Mask)no));
}
CORE_FUNCTION Pack absolute(Pack a) { return (Pack)((Mask)a & ~(Mask)spread(-0.0)); }
#define least __builtin_ia32_minpd
#define greatest __builtin_ia32_maxpd
#define every_lane(mask) (__builtin_ia32_movmskpd((Pack)(mask)) == 3)
CORE_FUNCTION real sum_of_lanes(Pack a) { return a[0] + a[1]; }
CORE_FUNCTION real max_of_lanes(Pack a) { return a[0] > a[1] ? a[0] : a[1]; }

// As in the library's port, an entry's index replaces the last bits of its value.
typedef Pack Argmax;
#define INDEX_BITS 0xffffff
#define no_argmax() spread(0)
CORE_FUNCTION void note_maximum(Argmax* best, Mask counts, Pack values, long first) {
  const Mask marked = ((Mask)values & ~INDEX_BITS) | (Mask){first, first + 1};
  *best = greatest(*best, (Pack)(marked & counts));
}
CORE_FUNCTION int argmax_above(Argmax best, real level) {
  const Pack top = spread(max_of_lanes(best));
  return top[0] > level ? (int)(((Mask)top)[0] & INDEX_BITS) : -1;
}

// A row of the working set's factor is whole pairs, and has a 0 after its diagonal.
#define factor_row(slots, row) (((row) + 2L) * ((row) + 2L) / 2 - 2)

// Two rows at a time. What lies past the size counts as 0.
CORE_FUNCTION void lower_product(In V, int slots, int size, In b, Out out) {
  (void)slots;
  for (int k = 0; k < size; k += 2) {
    In even = V + factor_row(slots, k), odd = even + k + 2;
    const Mask counts = (Mask)(spread(size) > lane_numbers(k));
    const Pack last = choose(counts, load(b + k), spread(0));
    Pack first = load(even + k) * last, second = load(odd + k) * last;
    for (int j = 0; j < k; j += 2) {
      first += load(even + j) * load(b + j);
      second += load(odd + j) * load(b + j);
    }
    store(out + k, choose(counts, ((Pack){sum_of_lanes(first), sum_of_lanes(second)}), spread(0)));
  }
}

CORE_FUNCTION void lower_sum(In V, int slots, int size, In x, Out out) {
  (void)slots;
  for (int j = 0; j < size; j += 2) {
    Pack sum = spread(0);
    In row = V + factor_row(slots, j) + j;
    long k = j;
    for (; k + 1 < size; row += 2 * k + 6, k += 2)
      sum += load(row) * spread(x[k]) + load(row + k + 2) * spread(x[k + 1]);
    if (k < size) sum += load(row) * spread(x[k]);
    store(out + j, sum);
  }
}
#endif
