// The solver, in the order in which its files need each other. Before it go the port, vectors.h and
// a form.
// clang-format off
#include "core/trial.h"
#include "core/kkt.h"
#include "core/infeasibility.h"
#include "core/unboundedness.h"
#include "core/traces.h"
#include "core/sample.h"
#include "core/start_row.h"
#include "core/warm_start.h"
#include "core/working_set.h"
#include "core/certificate.h"
#include "core/dual_point.h"
#include "core/active_set.h"
#include "core/primal.h"
#include "core/verify.h"
#include "core/stationarity_bound.h"
#include "core/roughness.h"
#include "core/descent.h"
#include "core/rounds.h"
#include "core/solve.h"
// clang-format on
