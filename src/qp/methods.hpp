// The core's entries, compiled for a form and for the best instruction set of the machine.
#pragma once

#include "core/ports/highway.hpp"

namespace dfgm::qp::core {

/// Each is the core's function of that name, or is described at `Workspace`.
struct Methods {
  int (*begin_solve)(Work*, In q, In l, In u, int method);
  void (*solve)(Work*, In q, In l, In u);
  void (*load)(Work*, In q, In l, In u);
  void (*restore_x0)(Work*);
  void (*offer_start)(Work*, In y);
  void (*choose_start)(Work*, int is_exact);
  void (*keep_if_useful)(Work*);
  int (*guess_if_better)(Work*, In y);
  void (*forget_samples)(Work*);
  void (*take_iterate)(Work*, int is_usable);
  void (*solve_exactly)(Work*);
  void (*improve)(Work*);
  void (*verify)(Work*, In other_x, Tolerances);
  real (*gradient_rounding)(const Work*);
  void (*fail)(Work*, int status);
  void (*newton_step)(Work*, In gradient, real weight, In base, Out out);
  void (*product)(const RowMatrix*, In x, real scale, In base, Out out);
};
const Methods& methods_of(bool is_lazy) noexcept;

/// See core/forms/update.h. It also describes the form.
bool update_lazy_form(Work& work, In P, In A, KnownUnits known) noexcept;
double column_size_of(const Matrix& A, std::size_t column) noexcept;

}  // namespace dfgm::qp::core
