#pragma once

#include "dfgm/settings.hpp"
#include "qp/plan.hpp"

namespace dfgm::solver {

/// The gradient iterations that go before the active-set method.
struct LeadIn {
  int iterations = 0;
  /// That method tries this many steps first, which is enough where few rows are active.
  int trial_steps = 0;
  /// They stop once they meet the tolerance, and that method runs only if they did not.
  bool may_suffice = false;
  /// An earlier solve of this sample made the trial in vain, so its steps are only counted.
  bool trial_is_made = false;
};

/// Entries of G from which a solve is left to iterations that are spread over a GPU.
inline constexpr std::size_t entries_for_spread_solve = 500'000;

/// From the measurements in docs/performance.md. On the CPU, iterations pay only on a problem so
/// large that an active-set step costs as much as one of them. Spread over a GPU, a thousand cost
/// less than the working set's factor. Any other kernel was asked for by name, and gets a share of
/// the work: a small one where `tuned` fits, since the host's steps are then cheap.
inline LeadIn choose_lead_in(const qp::Plan& plan, const Settings& settings, bool warm,
                             bool has_factor) noexcept {
  const bool large = plan.m * plan.free >= entries_for_spread_solve;
  if (settings.kernel == Kernel::spread && large) {
    const bool may_suffice = settings.precision == Precision::f64 && !plan.singular;
    return {may_suffice ? 4096 : 512, warm && has_factor ? 64 : 0, may_suffice};
  }
  if (settings.backend != Backend::cpu)
    return {.iterations = settings.kernel == Kernel::tuned ? 16 : 64};
  if (!plan.gram.empty() || plan.free < 1000) return {};
  if (warm) return {.iterations = 64, .trial_steps = 16};
  return {.iterations = 256, .trial_steps = static_cast<int>(plan.free / 4)};
}

}  // namespace dfgm::solver
