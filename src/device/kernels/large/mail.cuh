// How blocks pass numbers to each other, through L2 and without a barrier or a fence.
//
// The last bit of a word says which round it belongs to, so a reader polls the data themselves. To
// free that bit a number is rounded once more, which adds as much error as its product does.
// Rounds use two boxes in turn. No block can be two rounds ahead of another, as it needs a word
// from each to end a round, so a box holds either this round's word or the one from two before.

#if FLOAT64
typedef unsigned long long Word;
FUNCTION Word bits_of(real value) { return (Word)__double_as_longlong(value); }
FUNCTION real value_of(Word word) { return __longlong_as_double((long long)word); }
#else
typedef unsigned Word;
FUNCTION Word bits_of(real value) { return __float_as_uint(value); }
FUNCTION real value_of(Word word) { return __uint_as_float(word); }
#endif

#define LANE (THREAD & 31)
#define WARP (THREAD >> 5)

constexpr int LINE = 32;  // words in at least one line of the cache

// Clock cycles for a post to reach L2. A poll that comes sooner costs a second round trip, and
// delays the post. They are tuned on an H200, and change no result.
constexpr unsigned POST_TIME = 300;
constexpr unsigned BULK_POST_TIME = 600;

FUNCTION bool in_any_lane(bool yes) { return __any_sync(0xffffffffu, yes); }

// Some wait of the block has timed out, so its numbers mean nothing.
SHARED volatile bool lost;

// Polls are counted, not timed, so that a kernel that is suspended as a whole does not give up.
FUNCTION bool gives_up(int polls) {
  if (polls < 16 || (polls < PATIENCE && !in_any_lane(lost))) return false;
  lost = true;
  return true;
}

// Two boxes for COUNT words, which are zero at the launch. Every thread counts the rounds itself.
// Each RUN words start a SLOT of their own: a line with many writers is slow to settle.
template <int COUNT, int RUN = 1, int SLOT = RUN>
struct Mail {
  static constexpr int BOX = ((COUNT + RUN - 1) / RUN * SLOT + LINE - 1) / LINE * LINE;

  Word* boxes;
  unsigned round;

  __device__ Word* box() const { return boxes + (round & 1) * BOX; }
  __device__ Word stamp() const { return (~round >> 1) & 1; }

  __device__ static unsigned place(unsigned i) {
    return RUN == SLOT ? i : i / RUN * SLOT + i % RUN;
  }

  // The last two bits 01 and 11 both become 10: no bias, and no carry that could spoil a NaN.
  __device__ void post(int index, real value) const {
    const Word bits = bits_of(value);
    store_relaxed(box() + place(index), (bits & ~(Word)1) | (bits & 1) << 1 | stamp());
  }

  // Waits for the words offset + first + c·stride, where first < stride. Those from offset + end on
  // count as zero. The whole warp must call. It leaves the loop as one, or else the shuffles that
  // follow would take a slow path.
  template <int MANY>
  __device__ void collect(int offset, int first, int stride, int end, real (&values)[MANY]) const {
    const Word* const from = box() + (RUN == SLOT ? offset + first : 0);
    const Word wanted = stamp();
    Word words[MANY];
    for (int polls = 0;; ++polls) {
      Word stamps = 0;
#pragma unroll
      for (int c = 0; c < MANY; ++c) {
        const bool exists = (c + 1) * stride <= end || first + c * stride < end;
        const int at = RUN == SLOT ? c * stride : place(offset + first + c * stride);
        words[c] = (exists ? load_relaxed(from + at) : wanted) ^ wanted;
      }
#pragma unroll
      for (int c = 0; c < MANY; ++c) stamps |= words[c];
      if (!in_any_lane(stamps & 1) || gives_up(polls)) break;
    }
#pragma unroll
    for (int c = 0; c < MANY; ++c) values[c] = value_of(words[c]);
  }
};

FUNCTION real from_lane_across(real value, int distance) {
  return __shfl_xor_sync(0xffffffffu, value, distance);
}

// Over the lanes that differ only in the bits from LEAST to MOST. All get the same result.
template <int MOST = 16, int LEAST = 1>
FUNCTION real over_lanes(bool sum, real value) {
  if constexpr (MOST < LEAST) {
    return value;
  } else {
    return over_lanes<MOST / 2, LEAST>(sum, fold(sum, value, from_lane_across(value, MOST)));
  }
}

// As a tree, whose additions overlap.
template <int COUNT>
FUNCTION real over_entries(bool sum, const real* values, int stride = 1) {
  if constexpr (COUNT == 1) {
    return values[0];
  } else {
    return fold(sum, over_entries<COUNT / 2>(sum, values, stride),
                   over_entries<COUNT - COUNT / 2>(sum, values + COUNT / 2 * stride, stride));
  }
}
