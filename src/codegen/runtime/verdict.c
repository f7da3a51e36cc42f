// A self-test: it replays samples that the dfgm library answered, and compares. It returns 0 if all
// agree. On a target with a main of its own, compile this file with -Dmain=prefix_self_test.

#include <stdio.h>

typedef struct {
  int samples, failures, left_out;
  int solved, solved_before;  // here, and by the library
  double worst;               // error, over the size of the answer
} Tally;

// The sample has no one right answer if an exact solve stopped short, here or in the library.
static int is_left_out(Tally* tally, int k, int is_capped) {
  const int left_out = is_capped || (PREFIX_EXACT && statuses[k] == PREFIX_BUDGET_SPENT);
  tally->left_out += left_out;
  return left_out;
}

// False for NaN.
static int is_near(Tally* tally, double found, double expected, double size) {
  const double error = (found < expected ? expected - found : found - expected) / size;
  if (!(error <= tally->worst)) tally->worst = error;
  return error <= ALLOWED_ERROR;
}

// Rounding may decide between solved and budget_spent, so those two are only counted.
static void note_sample(Tally* tally, int k, int agrees, prefix_status found) {
  const prefix_status expected = (prefix_status)statuses[k];
  agrees &= found == expected || (found <= PREFIX_BUDGET_SPENT && expected <= PREFIX_BUDGET_SPENT);
  if (!agrees && tally->failures++ < 10) {
    printf("prefix: sample %d differs (%s; the library's was %s)\n", k, prefix_status_name(found),
           prefix_status_name(expected));
  }
  tally->solved += found == PREFIX_SOLVED;
  tally->solved_before += expected == PREFIX_SOLVED;
  ++tally->samples;
}

static int conclude(const Tally* tally, unsigned long bytes) {
  const int passed =
      tally->samples > 0 && tally->failures == 0 && 2 * tally->solved >= tally->solved_before;
  printf("prefix: %s with %d of %d samples alike, to %.2g (%.2g allowed)\n",
         passed ? "passed" : "FAILED", tally->samples - tally->failures, tally->samples,
         tally->worst, ALLOWED_ERROR);
  printf("prefix: %d solved, and %d by the library; RAM %lu bytes\n", tally->solved,
         tally->solved_before, bytes);
  if (tally->left_out > 0) {
    printf("prefix: %d more are left out, as the active-set method stopped short\n",
           tally->left_out);
  }
  return !passed;
}
