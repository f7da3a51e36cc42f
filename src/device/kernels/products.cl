// Matrix-vector products of any size, as sums of matrix rows, which skip zero multipliers.
// The whole team calls. An input needs a barrier since its last write, unless FOR_EACH made that.
// A barrier ends each product.

// Lists in job->nonzeros, in order, where a vector of m entries is not zero. Returns the count.
TEAM_FUNCTION int list_nonzeros(const Job* job, VECTOR const real* vector) {
  int count = 0;
  KEEP_SMALL
  for (int first = 0; first < job->m; first += TEAM) {
    const int i = first + MEMBER;
    const bool nonzero = i < job->m && vector[i] != 0;
#if TEAM == 1
    const Tally tally = {0, nonzero};
#else
    const Tally tally = vote(job, nonzero);
#endif
    if (nonzero) job->nonzeros[count + tally.before] = i;
    count += tally.all;
    TEAM_BARRIER();
  }
  return count;
}

// Σ weights[i]·(row i of the matrix), over the first `count` rows or entries of job->nonzeros.
typedef struct {
  GLOBAL const real* matrix;
  int width;  // padded
  VECTOR const real* weights;
  int count;
  bool listed;
} RowSum;

typedef struct {
  GLOBAL const real* row;
  real weight;
} Term;

// Terms past the end have no weight, so that loops can take several at a time.
FUNCTION Term term_of(const Job* job, RowSum sum, int index) {
  const int place = min(index, sum.count - 1);
  const int i = sum.listed ? job->nonzeros[place] : place;
  const real weight = sum.weights[i];
  const Term term = {sum.matrix + (size_t)i * sum.width, index < sum.count ? weight : ZERO};
  return term;
}

// out = sum, or out = from − sum. No barrier. A thread takes four columns, so that
// neighbouring threads read neighbouring memory, and has eight loads in flight.
FUNCTION void combine(const Job* job, RowSum sum, bool subtract, VECTOR const real* from,
                      VECTOR real* out) {
  FOR_EACH(j, sum.width / 4) {
    real4 total = ZERO;
    KEEP_SMALL
    for (int first = 0; first < sum.count; first += 8) {
      real4 entries[8];
      real weights[8];
      UNROLL
      for (int t = 0; t < 8; ++t) {
        const Term term = term_of(job, sum, first + t);
        entries[t] = ((GLOBAL const real4*)term.row)[j];
        weights[t] = term.weight;
      }
      UNROLL
      for (int t = 0; t < 8; ++t) total += weights[t] * entries[t];
    }
    ((VECTOR real4*)out)[j] = subtract ? ((VECTOR const real4*)from)[j] - total : total;
  }
}

// z = G'λ
FUNCTION void multiply_by_Gt(const Job* job) {
  const RowSum sum = {job->G, job->padded_free, job->lambda, list_nonzeros(job, job->lambda), true};
  combine(job, sum, false, job->z, job->z);
  TEAM_BARRIER();
}

// p = (I − GG')·vector: in one product where that reads less than the two with G.
TEAM_FUNCTION void gradient_step(const Job* job, VECTOR const real* vector) {
  const int count = list_nonzeros(job, vector);
  const bool direct = job->has_gram && count <= job->free;
  const RowSum by_gram = {job->gram, job->padded_m, vector, count, true};
  const RowSum by_G = {job->G, job->padded_free, vector, count, true};
  const RowSum by_Gt = {job->Gt, job->padded_m, job->z, job->free, false};
  if (direct) combine(job, by_gram, true, vector, job->p);
  if (!direct) combine(job, by_G, false, job->z, job->z);
  TEAM_BARRIER();
  if (!direct) combine(job, by_Gt, true, vector, job->p);
  TEAM_BARRIER();
}

// x = x₀ − R'λ
TEAM_FUNCTION void recover_x(const Job* job) {
  const RowSum sum = {job->R, job->padded_n, job->lambda, list_nonzeros(job, job->lambda), true};
  combine(job, sum, true, job->x0, job->x);
  TEAM_BARRIER();
}
