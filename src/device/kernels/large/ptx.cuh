// The hardware's own operations.

// A load and a store that all multiprocessors see in one order, and that order nothing else.
FUNCTION unsigned load_relaxed(const unsigned* address) {
  unsigned word;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  return word;
}

FUNCTION unsigned long long load_relaxed(const unsigned long long* address) {
  unsigned long long word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
  return word;
}

FUNCTION void store_relaxed(unsigned* address, unsigned word) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(address), "r"(word) : "memory");
}

FUNCTION void store_relaxed(unsigned long long* address, unsigned long long word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(word) : "memory");
}

// __syncthreads, for warps that reach it at different places in the code.
FUNCTION void meet() { asm volatile("barrier.sync 0;" : : : "memory"); }

// Spins for so many clock cycles, which is far less than __nanosleep can do.
FUNCTION void idle(unsigned cycles) {
  const unsigned start = clock();
  while ((unsigned)clock() - start < cycles) {
  }
}
