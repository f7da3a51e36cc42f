// The numbers are those of the library, so that a log reads the same with either.
typedef enum {
  PREFIX_SOLVED = 0,        // the optimality conditions were checked, and hold to the tolerance
  PREFIX_BUDGET_SPENT = 1,  // the budget ran out first; the answer is the last iterate
  PREFIX_INFEASIBLE = 2,    // the hard rows cannot all hold
  PREFIX_UNBOUNDED = 3,     // the objective has no lower bound
  PREFIX_INVALID_INPUT = 4  // an argument was missing or not a usable number
} prefix_status;

// "solved", "budget_spent", "infeasible", "unbounded" or "invalid_input".
const char* prefix_status_name(prefix_status status);
