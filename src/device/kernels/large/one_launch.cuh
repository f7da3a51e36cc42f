// The iterations of a request on BLOCKS blocks, which must all run at once.

// `saved` carries v and GG'v from one launch of a long run to the next.
FUNCTION void begin(Owner& owner, Iterate& at, const real* constants, const real* saved,
                    bool fresh) {
  const Job& job = owner.job;
  EACH_HELD(h) {
    at.row[h] = is_row(job, h) ? row_of(job.message, constants, job.n, job.m, row_index(h)) : Bounds{};
  }
  read_rows(job, lambda_of(job.message), at.lambda);
  read_rows(job, fresh ? lambda_of(job.message) : saved, at.v);
  multiply(owner, at.lambda, ZERO, at.lambda_product);
  EACH_HELD(h) at.v_product[h] = at.lambda_product[h];
  if (!fresh) read_rows(job, saved + job.m, at.v_product);
}

KERNEL void __launch_bounds__(WORKERS + 32, 1)
    one_launch(int n, int m, const Stack* matrix, const real* Rt, const real* reach,
               const real* constants, const real* momentum, Request* message, real* saved,
               Word* mail, volatile int* started) {
  SHARED Board board;
  const Job job = {n, m, matrix, Rt, message, mail};
  if (WARP < WARPS) {
    work(job, board);
    return;
  }

  const Request request = *message;
  int done = request.from.done;
  Owner owner = {job, board, {mail, 0}, {mail + LAMBDA_MAIL, 0}, {mail + VECTOR_MAIL, 0}};
  if (LANE == 0) lost = false;
  set_order(owner, MULTIPLY);
  StoppingTest test = {request.tolerance, request.floor, {}, {}, {}, ENDLESS};
  read_rows(job, constants + RESIDUAL_WEIGHT * padded(m), test.weight);
  read_rows(job, reach, test.reach);
  Iterate at;
  at.k = request.from.k;
  begin(owner, at, constants, saved, done == 0);
  if (GROUP == 0 && LANE == 0) *started = 1;  // in the host's memory

  bool stopped = false;
  while (done < request.pause_at && !stopped) {
    Held step;
    advance(owner, at, momentum, step);
    if (++done % TEST_INTERVAL != 0) continue;
    stopped = lost || (request.stop_early && close_enough(owner, test, at.lambda, step));
  }
  set_order(owner, QUIT);
  meet();

  write_rows(job, lambda_of(message), at.lambda);
  write_rows(job, saved, at.v);
  write_rows(job, saved + m, at.v_product);
  if (lost) atomicOr(&message->from.lost, 1);
  if (GROUP == 0 && LANE == 0) {
    message->from.ticket = request.ticket;
    message->from.done = done;
    message->from.k = at.k;
    message->from.stopped = stopped;
  }
}
