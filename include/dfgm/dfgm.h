/* The C API, in C99. docs/c.md is its manual, and lists the keys.
 *
 * - No exception leaves a function. One that can fail returns a dfgm_code, and leaves its reason in
 *   its first argument, for dfgm_config_message and its like.
 * - An array comes with its number of entries, and may be NULL if that is 0. A matrix is stored row
 *   by row. No pointer of yours is kept after a call.
 * - The library owns every struct. Later versions may add members at its end, and values to enums.
 * - A handle serves one thread at a time. Handles share nothing.
 */
#ifndef DFGM_DFGM_H
#define DFGM_DFGM_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/** Whether a call was carried out. The outcome of a problem is a dfgm_status. */
typedef enum dfgm_code {
  DFGM_OK = 0,
  DFGM_ERROR_ARGUMENT = 1, /**< a null pointer, a wrong length, a bad key or value */
  DFGM_ERROR_SETUP = 2,    /**< a bad problem, design, setting or file, or a missing device */
  DFGM_ERROR_MEMORY = 3,
  DFGM_ERROR_INTERNAL = 4
} dfgm_code;

typedef enum dfgm_status {
  DFGM_SOLVED = 0,        /**< the optimality conditions were checked, and hold */
  DFGM_BUDGET_SPENT = 1,  /**< the budget ran out first; x is the last iterate */
  DFGM_INFEASIBLE = 2,    /**< the hard rows cannot all hold */
  DFGM_UNBOUNDED = 3,     /**< the objective has no lower bound */
  DFGM_INVALID_INPUT = 4, /**< NaN in the sample, or a call that failed */
  DFGM_DEVICE_ERROR = 5
} dfgm_status;

/** Such as "0.1.0". */
const char* dfgm_version(void);
/** Such as "budget_spent". */
const char* dfgm_status_name(dfgm_status status);

/* ---- Set-up ---------------------------------------------------------------------------------- */

/** Settings, and either a problem or a controller's design. The first setter that fails spoils it:
 * every later use returns that error, so it is enough to check the last. */
typedef struct dfgm_config dfgm_config;

/** NULL without memory, which every function refuses in turn. */
dfgm_config* dfgm_config_create(void);
/** Like the other two, this accepts NULL. */
void dfgm_config_free(dfgm_config* config);
/** Why the last call that failed did so, in one line; "" if none has. Never NULL. */
const char* dfgm_config_message(const dfgm_config* config);

/** Keys are such as "P", "model.A", "limits.input.max" and "iterations". */
dfgm_code dfgm_config_set_matrix(dfgm_config* config, const char* key, const double* entries,
                                 size_t rows, size_t cols);
/** A matrix of one row. */
dfgm_code dfgm_config_set_vector(dfgm_config* config, const char* key, const double* entries,
                                 size_t length);
/** A vector of one entry. A switch is 0 or 1. */
dfgm_code dfgm_config_set_number(dfgm_config* config, const char* key, double value);
dfgm_code dfgm_config_set_text(dfgm_config* config, const char* key, const char* text);

/** Takes the design from a controller file; keys that are set afterwards override it. This function
 * alone is in the library dfgm_io. */
dfgm_code dfgm_config_load(dfgm_config* config, const char* path);

/* ---- Solver ---------------------------------------------------------------------------------- */

typedef struct dfgm_solver dfgm_solver;

/** Unless the status is DFGM_SOLVED or DFGM_BUDGET_SPENT, every real number here is NaN. */
typedef struct dfgm_result {
  dfgm_status status;
  int iterations;
  size_t n, m;
  const double* x;    /**< n entries */
  const double* y;    /**< m entries, with Px + q + A'y = 0 */
  double objective;   /**< with the soft penalties */
  double violation;   /**< the largest distance of a hard row from its bounds */
  double error_bound; /**< on the largest error in x, if a budget is fixed or spent; or infinite */
} dfgm_result;

/** The same, with an entry or a row a problem. */
typedef struct dfgm_batch_result {
  size_t count; /**< 0 after a call that failed */
  const dfgm_status* status;
  const int* iterations;
  const double *x, *y, *objective, *violation, *error_bound;
} dfgm_batch_result;

/** Copies what it needs from `config`. On failure *solver is NULL. */
dfgm_code dfgm_solver_create(dfgm_config* config, dfgm_solver** solver);
void dfgm_solver_free(dfgm_solver* solver);
const char* dfgm_solver_message(const dfgm_solver* solver);

/** On the CPU these two never allocate, print or lock. DFGM_OK does not mean DFGM_SOLVED. */
dfgm_code dfgm_solver_solve(dfgm_solver* solver, const double* q, size_t n, const double* l,
                            const double* u, size_t m);
dfgm_code dfgm_solver_solve_theta(dfgm_solver* solver, const double* theta, size_t length);
/** Of the last solve; the next, or an update, overwrites it. NULL only if `solver` is. */
const dfgm_result* dfgm_solver_result(const dfgm_solver* solver);

/** `count` problems, with a row each in every array, on all cores or on a device. */
dfgm_code dfgm_solver_solve_batch(dfgm_solver* solver, size_t count, const double* q, size_t n,
                                  const double* l, const double* u, size_t m);
dfgm_code dfgm_solver_solve_batch_theta(dfgm_solver* solver, size_t count, const double* theta,
                                        size_t length);
/** Of the last batch; the next overwrites it. NULL only if `solver` is. */
const dfgm_batch_result* dfgm_solver_batch_result(const dfgm_solver* solver);

/** Takes a new P of n * n entries and a new A of m * n, and keeps the warm start. An exact solver
 * on the CPU allocates nothing: docs/library.md lists the exceptions. If it fails, nothing has
 * changed. */
dfgm_code dfgm_solver_update(dfgm_solver* solver, const double* P, size_t P_length, const double* A,
                             size_t A_length);
/** Offers multipliers as the start of the next solve. */
dfgm_code dfgm_solver_warm_start(dfgm_solver* solver, const double* y, size_t m);
/** Forgets every earlier sample. */
dfgm_code dfgm_solver_reset(dfgm_solver* solver);

/* ---- Controller ------------------------------------------------------------------------------ */

typedef struct dfgm_controller dfgm_controller;

typedef struct dfgm_sizes {
  size_t states, inputs, outputs, disturbances;
  size_t measurements; /**< the outputs if the design has an estimator, else the states */
  size_t horizon;      /**< N, in steps */
  double sample_time;  /**< seconds */
} dfgm_sizes;

typedef struct dfgm_step {
  dfgm_status status;
  int iterations;
  int rate_relaxed; /**< 1 if a rate limit gave way to an amplitude limit */
  int fallback;     /**< 1 if the move is from softened or fewer limits, or is the previous input */
  double error_bound; /**< with a fixed budget, on each input's error over its scale */
} dfgm_step;

/** NaN if the last step had no plan. */
typedef struct dfgm_prediction {
  const double* inputs;  /**< a row for each of steps 0..N-1 */
  const double* outputs; /**< a row for each of steps 1..N */
} dfgm_prediction;

/** Copies what it needs from `config`. On failure *controller is NULL. */
dfgm_code dfgm_controller_create(dfgm_config* config, dfgm_controller** controller);
void dfgm_controller_free(dfgm_controller* controller);
const char* dfgm_controller_message(const dfgm_controller* controller);

/** Writes a finite move within the hard input limits. It does so even if it returns an error for a
 * measurement or reference, which then counts as missing. With preview, `reference` may hold up to
 * N steps in turn. On the CPU it never allocates, prints or locks. */
dfgm_code dfgm_controller_step(dfgm_controller* controller, const double* measurement,
                               size_t measurement_length, const double* reference,
                               size_t reference_length, double* move, size_t move_length);
/** The same, with the input that the plant really got (none: the last move), and the measured
 * disturbances (with preview, of up to N + 1 steps). */
dfgm_code dfgm_controller_step_with(dfgm_controller* controller, const double* measurement,
                                    size_t measurement_length, const double* reference,
                                    size_t reference_length, const double* applied,
                                    size_t applied_length, const double* disturbance,
                                    size_t disturbance_length, double* move, size_t move_length);

/** These are NULL only if `controller` is. The prediction is computed when asked for. */
const dfgm_sizes* dfgm_controller_sizes(const dfgm_controller* controller);
const dfgm_step* dfgm_controller_last(const dfgm_controller* controller);
const dfgm_prediction* dfgm_controller_prediction(dfgm_controller* controller);

/** Starts afresh from this previous input and estimate of the state; none: the operating point. */
dfgm_code dfgm_controller_reset(dfgm_controller* controller, const double* input,
                                size_t input_length, const double* state, size_t state_length);
/** Takes every `min` and `max` anew from `config`, so one that it lacks is lifted: keep the config
 * of the set-up, and change that. */
dfgm_code dfgm_controller_set_limits(dfgm_controller* controller, const dfgm_config* config);
/** Carries on from `other` without a bump, with the bounds that were set there. */
dfgm_code dfgm_controller_take_over(dfgm_controller* controller, const dfgm_controller* other);

#ifdef __cplusplus
}
#endif

#endif
