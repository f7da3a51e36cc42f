// The plan of a step: the optimum of the controller's QP or, failing that, of a relaxed one. Limits
// that cannot hold become soft. An exact solve that is not verified is repeated with the limits of
// fewer steps, which keeps the QP's matrices. For one thread.
#ifndef DFGM_CORE_PLANNER_H
#define DFGM_CORE_PLANNER_H

// The numbers of the public statuses.
enum { PLAN_SOLVED, PLAN_UNVERIFIED, PLAN_INFEASIBLE, PLAN_DEVICE_ERROR = 5 };
enum { ALL_STEPS = 32767 };

typedef struct {
  int status;
  int32_t iterations;
  int is_vouched;  // verified; or with a fixed budget any iterate, which has its error bound
} Attempt;

typedef struct {
  Attempt first;  // at the controller's own QP
  int has_plan, is_fallback;
  int steps;  // whose limits the last attempt kept
} Planning;

// The includer defines these. The solver is the controller's own, or its backup if `softened`.
// Solves the sample theta with the `kept_bounds` of `steps`, and leaves z in zeta.
CORE_FUNCTION Attempt solve_sample(Controller t, int softened, int steps);
CORE_FUNCTION void forget_start(Controller t, int softened);
// Sets the own solver's multipliers aside, and is false if it cannot; puts them back.
CORE_FUNCTION int keep_start(Controller t);
CORE_FUNCTION void restore_start(Controller t);
// Of the last solve: q_j, and the bound that row i is at, over |A_i| in the norm of P^-1, or else
// 0.
CORE_FUNCTION real cost_slope(Controller t, int j);
CORE_FUNCTION real active_bound(Controller t, int i);

// l and u at theta = 0, if only the limits of the steps before `steps` are kept.
CORE_FUNCTION void kept_bounds(Controller t, int steps, real* l, real* u) {
  for (int i = 0; i < SHAPE.rows; ++i) {
    const int holds = steps == ALL_STEPS || ENTRY(LimitRow, limit_rows, i).step < steps;
    l[i] = holds ? OWN(l, i) : -(real)INFINITY;
    u[i] = holds ? OWN(u, i) : (real)INFINITY;
  }
}

// A plan in which an unstable mode grows g times has multipliers of g^2, and their rounding reaches
// the move whatever the residuals say. So z must not outgrow the sample's data, q and the active
// bounds, all in the norm of the cost. The first move is of their size, which settles most samples.
CORE_FUNCTION int runs_away(Controller t) {
  real size = 0, first = 0;
  for (int j = 0; j < SHAPE.variables; ++j) {
    const real entry = ENTRY(real, cost_roots, j) * magnitude(OWN(zeta, j));
    if (entry > size) size = entry;
    if (j < SHAPE.inputs) first = size;
  }
  const real least = size / (real)SHAPE.most_growth;
  if (first >= least) return 0;
  for (int j = 0; j < SHAPE.variables; ++j) {
    if (magnitude(cost_slope(t, j)) > least * ENTRY(real, cost_roots, j)) return 0;
  }
  for (int i = 0; i < SHAPE.rows; ++i) {
    if (magnitude(active_bound(t, i)) > least) return 0;
  }
  return 1;
}

CORE_FUNCTION int gives_plan(Controller t, Attempt attempt) {
  if (!attempt.is_vouched) return 0;
  for (int j = 0; j < SHAPE.variables; ++j) {
    if (!(magnitude(OWN(zeta, j)) < (real)1e20)) return 0;
  }
  return SHAPE.most_growth == 0 || !runs_away(t);
}

CORE_FUNCTION int is_capped(Controller t, Attempt attempt) {
  (void)t;
  return attempt.status == PLAN_UNVERIFIED && SHAPE.step_cap >= 0 &&
         attempt.iterations >= SHAPE.step_cap;
}

CORE_FUNCTION void fall_back(Controller t, Attempt last, Planning* planning) {
  int softened = 0, horizon = 0;
  while (!planning->has_plan) {
    // Fewer limits conflict only if all do.
    const int conflicts = last.status == PLAN_INFEASIBLE && !SHAPE.always_feasible;
    if (conflicts) planning->first.status = PLAN_INFEASIBLE;
    if (!is_capped(t, last)) forget_start(t, softened);
    if ((conflicts || last.status == PLAN_DEVICE_ERROR) && SHAPE.has_backup && !softened) {
      softened = 1;
      horizon = 0;
      planning->steps = ALL_STEPS;
    } else if (horizon < SHAPE.horizons) {
      planning->steps = (int)ENTRY(int, shorter_horizons, horizon++);
    } else {
      return;
    }
    last = solve_sample(t, softened, planning->steps);
    planning->has_plan = gives_plan(t, last);
  }
}

CORE_FUNCTION Planning make_plan(Controller t) {
  const Attempt first = solve_sample(t, 0, ALL_STEPS);
  Planning planning = {first, gives_plan(t, first), 0, ALL_STEPS};
  if (planning.has_plan && (first.status == PLAN_SOLVED || !SHAPE.is_exact)) return planning;
  planning.is_fallback = 1;
  // Where the limits can always hold, only rounding can say otherwise.
  if (first.status == PLAN_SOLVED || (first.status == PLAN_INFEASIBLE && SHAPE.always_feasible)) {
    planning.first.status = PLAN_UNVERIFIED;
  }
  // The next sample carries on where the cap stopped this one.
  const int resumes = is_capped(t, first) && keep_start(t);
  fall_back(t, first, &planning);
  if (resumes) restore_start(t);
  return planning;
}

#endif
