// DAQP: one workspace, of which a sample updates only what has changed.
#include <api.h>
#include <auxiliary.h>
#include <utils.h>

#include <algorithm>
#include <stdexcept>

#include "form.hpp"

namespace dfgm::peers {
namespace {

struct Variant {
  bool shortcut = false;   ///< DAQP first tries the unconstrained minimiser
  bool cold = false;       ///< which can pay where the active set shifts with each sample
  bool slacks = false;     ///< instead of DAQP's own soft constraints
  bool eliminate = false;  ///< DAQP solves on the null space of the equalities

  [[nodiscard]] std::string name() const {
    return std::string(cold ? "cold" : "warm") + (shortcut ? "; shortcut" : "") +
           (slacks ? "; slacks" : "") + (eliminate ? "; elimination" : "");
  }
};

class Daqp final : public Contender {
 public:
  Daqp(const Sequence& sequence, const Variant& variant, double tolerance)
      : form_(sequence, {.slacks = variant.slacks, .infinity = DAQP_INF}),
        variant_(variant),
        mask_(DAQP_UPDATE_v | DAQP_UPDATE_d | (variant.shortcut ? DAQP_UPDATE_unconstrained : 0)),
        x_(form_.n),
        sense_(form_.l.size()) {
    if (sequence.changes()) mask_ |= DAQP_UPDATE_Rinv | DAQP_UPDATE_M;
    if (variant.cold && (sequence.changes() || variant.eliminate)) mask_ |= DAQP_UPDATE_sense;
    for (const std::size_t i : form_.equalities) sense_[i] = DAQP_ACTIVE | DAQP_IMMUTABLE;
    Vector w(form_.l.size());
    Vector rho(form_.l.size());  // DAQP's penalty is ws + s²/(2ρ)
    for (int i = 0; i < form_.rows; ++i) {
      if (form_.W[i] == 0 && form_.w[i] > 0) throw std::runtime_error("DAQP needs W > 0");
      if (form_.W[i] == 0) continue;
      sense_[form_.bounded + i] = DAQP_SOFT;
      w[form_.bounded + i] = form_.w[i];
      rho[form_.bounded + i] = 1 / form_.W[i];
    }
    qp_.n = form_.n;
    qp_.m = static_cast<int>(form_.l.size());
    qp_.ms = form_.bounded;
    qp_.H = form_.P.data();
    qp_.f = form_.q.data();
    qp_.A = form_.A.data();
    qp_.bupper = form_.u.data();
    qp_.blower = form_.l.data();
    qp_.sense = sense_.data();
    result_.x = x_.data();  // and no multipliers, which a controller does not need
    allocate_daqp_settings(&work_);
    work_.settings->primal_tol = tolerance;
    work_.settings->eq_reduction = variant.eliminate ? DAQP_EQ_REDUCTION_ON : DAQP_EQ_REDUCTION_OFF;
    if (setup_daqp(&qp_, &work_, nullptr) < 0) throw std::runtime_error("DAQP's set-up failed");
    if (std::ranges::count(sense_, DAQP_SOFT) > 0) {
      daqp_set_soft_weights(&work_, rho.data(), rho.data(), w.data(), w.data());
    }
  }

  ~Daqp() override {
    free_daqp_workspace(&work_);
    free_daqp_ldp(&work_);
  }

  void stage(std::size_t sample) override { form_.stage(sample); }

  bool solve() override {
    if (variant_.cold && (mask_ & DAQP_UPDATE_sense) == 0) {
      daqp_deactivate_constraints(&work_);
      reset_daqp_workspace(&work_);
    }
    if (daqp_update_ldp(mask_, &work_, &qp_) < 0) return false;
    daqp_solve(&result_, &work_);
    return result_.exitflag > 0;
  }

  [[nodiscard]] const double* x() const override { return x_.data(); }

 private:
  Form form_;
  Variant variant_;
  int mask_;
  Vector x_;
  std::vector<int> sense_;
  DAQPProblem qp_{};
  DAQPWorkspace work_{};
  DAQPResult result_{};
};

}  // namespace
}  // namespace dfgm::peers

void add_peer_entries(const dfgm::peers::Sequence& sequence, dfgm::peers::Entries& entries) {
  using namespace dfgm::peers;
  const auto add = [&](const Variant& variant, double tolerance) {
    entries.push_back({SOLVER_NAME, variant.name() + "; " + BUILD_NAME, tolerance, [=, &sequence] {
                         return std::make_unique<Daqp>(sequence, variant, tolerance);
                       }});
  };
  for (const double tolerance : {1e-2, 1e-4, 1e-6, 1e-9}) {
    for (const bool cold : {false, true}) {
      for (const bool shortcut : {false, true}) {
        add({.shortcut = shortcut, .cold = cold}, tolerance);
        if (sequence.problem.equalities.empty()) continue;
        add({.shortcut = shortcut, .cold = cold, .eliminate = true}, tolerance);
      }
    }
  }
  if (has_soft_rows(sequence.problem)) add({.slacks = true}, 1e-8);
}
