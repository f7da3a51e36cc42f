#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/review/checks.hpp"
#include "mpc/bounds.hpp"
#include "mpc/linalg.hpp"
#include "report/report.hpp"

namespace dfgm::design {
namespace {

Finding hessian_finding(const Evidence& evidence) {
  const qp::Plan& plan = *evidence.plan;
  if (plan.singular) {
    return {"conditioning", Level::warning,
            "The Hessian is singular: the weights leave some moves undetermined.",
            "Give every input a weight in weights.rate or weights.input."};
  }
  const Level level = plan.condition > 1e10  ? Level::warning
                      : plan.condition > 1e6 ? Level::note
                                             : Level::ok;
  return {"conditioning", level,
          fmt::format("The Hessian's condition is {:.2g}{}.", plan.condition,
                      evidence.blueprint.condensed.prestabilised
                          ? ", with the moves taken relative to a stabilising feedback"
                          : ""),
          level == Level::ok ? ""
                             : "Some moves hardly change the cost. Raise weights.rate, or join "
                               "steps with horizon.blocks."};
}

struct Stiffness {
  double condition = 1;
  Eigen::Index row = 0;  // to blame for the flattest direction
};

/// Of the dual cost over the multipliers that are free at the optimum: 1/λmin(GG' + 1/c), since
/// λmax(GG') ≤ 1. The gradient iterations for a digit grow with its square root.
Stiffness stiffness_of(const Evidence& evidence, const Vector& y) {
  const qp::Plan& plan = *evidence.plan;
  std::vector<Eigen::Index> rows;
  Vector give, ease;
  for (std::size_t i = 0; i < plan.m; ++i) {
    const bool capped =
        std::abs(y[i]) >= plan.rows.soft_linear[i] * (1 - 1e-9) && plan.rows.soft_quadratic[i] == 0;
    if (y[i] == 0 || !(plan.rows.scale[i] > 0) || capped) continue;
    rows.push_back(eigen_index(i));
    give.push_back(std::abs(y[i]) > plan.rows.soft_linear[i] ? plan.rows.compliance[i] : 0);
    // Many limits on inputs add up to one on an output, and that is the one that can be eased.
    ease.push_back(evidence.blueprint.condensed.rows[i].group >= mpc::output_group ? 10 : 1);
  }
  if (rows.empty()) return {};
  const Eigen::MatrixXd G = view(plan.G)(rows, Eigen::all);
  Eigen::MatrixXd curvature = mpc::times(G, G.transpose());
  curvature.diagonal() += view(give);
  const Eigen::VectorXd flattest = mpc::spectral_root(curvature).row(0);
  std::size_t blamed = 0;
  flattest.cwiseAbs().cwiseProduct(view(ease)).maxCoeff(&blamed);
  return {1 / std::max(flattest.squaredNorm(), 1e-16), rows[blamed]};
}

Finding binding_finding(const Evidence& evidence) {
  Stiffness worst;
  for (const RecordedStep& sample : evidence.exact.samples) {
    const Stiffness found = stiffness_of(evidence, sample.y);
    if (found.condition > worst.condition) worst = found;
  }
  const std::string text = fmt::format(
      "The limits that bind together have a condition of {:.2g} at worst", worst.condition);
  if (worst.condition < 1e5) return {"conditioning", Level::ok, text + "."};
  const mpc::Row& row = evidence.blueprint.condensed.rows[worst.row];
  return {
      "conditioning", Level::note,
      fmt::format("{}: those on {} are nearly dependent, which slows a fixed budget.", text,
                  report::signal_name(evidence.blueprint.design, row.group, row.signal)),
      fmt::format("{}, or solve exactly, which this does not slow.",
                  row.group < mpc::output_group
                      ? "Join steps with horizon.blocks"
                      : "Give that limit fewer steps, or only a moderate soft_quadratic weight")};
}

}  // namespace

Findings check_conditioning(const Evidence& evidence) {
  Findings findings{hessian_finding(evidence)};
  if (!evidence.exact.samples.empty()) findings.push_back(binding_finding(evidence));
  return findings;
}

}  // namespace dfgm::design
