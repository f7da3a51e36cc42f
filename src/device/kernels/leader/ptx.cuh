// A barrier of the whole block that warps may reach from different places. True if all agree.
FUNCTION bool all_agree(bool own) {
  unsigned all;
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.and.pred p, 1, p; selp.u32 %0, 1, 0, p; }"
      : "=r"(all)
      : "r"((unsigned)own)
      : "memory");
  return all != 0;
}
