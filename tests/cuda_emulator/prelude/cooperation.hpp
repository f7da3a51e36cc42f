// CUDA's built-in functions between threads.
#pragma once

#include "arithmetic.hpp"
#include "machine.hpp"

inline void __syncthreads() { emulator::barrier(); }
inline int __syncthreads_count(int agree) { return emulator::barrier(0, 0, agree).agreed; }
inline int __syncthreads_or(int agree) { return __syncthreads_count(agree) != 0; }
inline int __syncthreads_and(int agree) { return __syncthreads_count(!agree) == 0; }

template <class T>
T __shfl_sync(unsigned mask, T mine, int source, int width = emulator::warp_size) {
  T theirs;
  const int first = emulator::lane() & -width;
  emulator::exchange(mask, &mine, sizeof(T), &theirs, first + (source & (width - 1)));
  return theirs;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T mine, int flip, int width = emulator::warp_size) {
  const int lane = emulator::lane();
  return __shfl_sync(mask, mine, (lane ^ flip) > (lane | (width - 1)) ? lane : lane ^ flip);
}

template <class T>
T __shfl_down_sync(unsigned mask, T mine, int step, int width = emulator::warp_size) {
  const int lane = emulator::lane();
  return __shfl_sync(mask, mine, lane % width + step < width ? lane + step : lane);
}

template <class T>
T __shfl_up_sync(unsigned mask, T mine, int step, int width = emulator::warp_size) {
  const int lane = emulator::lane();
  return __shfl_sync(mask, mine, lane % width >= step ? lane - step : lane);
}

inline void __syncwarp(unsigned mask = emulator::whole_warp) {
  __shfl_sync(mask, 0, emulator::lane());
}

inline unsigned __ballot_sync(unsigned mask, int agree) {
  const auto votes = emulator::gather<char>(agree != 0, mask);
  unsigned bits = 0;
  for (int lane = 0; lane < emulator::warp_size; ++lane) bits |= (votes.of[lane] == 1) << lane;
  return bits;
}
inline int __any_sync(unsigned mask, int agree) { return __ballot_sync(mask, agree) != 0; }

namespace emulator {

// Atomic against other streams and the host too. It pauses, as a loop may be waiting on it.
template <class T, class Change>
T update(T* address, Change change) {
  pause();
  T old;
  __atomic_load(address, &old, __ATOMIC_SEQ_CST);
  for (T next = change(old);
       !__atomic_compare_exchange(address, &old, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
       next = change(old)) {
  }
  return old;
}

}  // namespace emulator

// `combined` is an expression in a and b.
#define DFGM_EMULATOR_ATOMIC(name, combined)                         \
  template <class T>                                                 \
  T name(T* address, decltype(T()) b) {                              \
    return emulator::update(address, [&](T a) { return combined; }); \
  }
DFGM_EMULATOR_ATOMIC(atomicAdd, a + b)
DFGM_EMULATOR_ATOMIC(atomicOr, a | b)

inline emulator::Size __cvta_generic_to_shared(const void* shared) {
  return emulator::shared_address(shared);
}

inline void __nanosleep(unsigned /*nanoseconds*/) { emulator::pause(); }
inline long long clock64() { return emulator::nanoseconds(); }
