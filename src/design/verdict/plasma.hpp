#pragma once

#include <map>
#include <string>

#include "design/verdict/drawn_poles.hpp"
#include "sim/verdict.hpp"
#include "tokamak/study.hpp"

namespace dfgm::design {

/// The verdicts on the runs of a tokamak's study, which must outlive this.
class PlasmaAssessor {
 public:
  explicit PlasmaAssessor(const tokamak::Study& study) : study_(study) {}

  /// Unless the plasma is lost, the loop is judged as any other, with the plant of `exported`.
  sim::Assessment assess(const tokamak::Case& chosen, const tokamak::Run& run);

 private:
  /// What the runs at an equilibrium share, with the draws of one of them.
  struct Loop {
    Model plant;  ///< sampled
    Draws draws;
    DrawnPoles poles;
  };

  const tokamak::Study& study_;
  std::map<std::string, Loop> loops_;  // by equilibrium
};

}  // namespace dfgm::design
