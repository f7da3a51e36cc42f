// Accesses to host memory that the host reads and writes while the kernel runs, and the clock.

// These two never read a cache, so one that waits for another sees the host's writes in order. An
// acquiring load would also empty the L1 cache, which holds the tables.
FUNCTION unsigned load_from_host(const unsigned* address) {
  unsigned value;
  asm volatile("ld.relaxed.sys.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

FUNCTION uint4 load_from_host(const uint4* address) {
  uint4 value;
  asm volatile("ld.relaxed.sys.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
               : "l"(address)
               : "memory");
  return value;
}

// The host sees what the block wrote before its last barrier no later than this word.
FUNCTION void release_to_host(unsigned* address, unsigned value) {
  asm volatile("st.release.sys.u32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
}

FUNCTION unsigned long long nanoseconds() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}
