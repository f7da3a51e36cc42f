#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "design/review/checks.hpp"
#include "dfgm/solver.hpp"
#include "mpc/bounds.hpp"
#include "mpc/core.hpp"
#include "mpc/linalg.hpp"
#include "mpc/units.hpp"
#include "report/numbers.hpp"
#include "report/report.hpp"

namespace dfgm::design {
namespace {

std::string listed(const std::set<std::string>& names) {
  constexpr std::size_t most = 5;
  if (names.size() <= most) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more",
                     fmt::join(names.begin(), std::next(names.begin(), most), ", "),
                     names.size() - most);
}

void find_lasting_conflict(const mpc::Blueprint& blueprint, Findings& findings) {
  const auto [l, u] = mpc::design_bounds(blueprint);
  // The least ‖(z, θ)‖ under all limits, soft ones too: infeasible if they conflict in every state.
  const Problem& condensed = blueprint.condensed.problem;
  const mpc::MatrixXd A = mpc::beside(view(condensed.A), -view(condensed.parameters->l.gain));
  Problem problem{.P = to_matrix(mpc::identity(A.cols())), .A = to_matrix(A)};
  if (problem.P.rows() > max_variables) return;
  const Vector q(problem.P.rows());
  const Settings on_cpu{.backend = Backend::cpu};
  if (Solver(problem, on_cpu).solve(q, l, u).status != Status::infeasible) return;
  // With stiff penalties, only the rows of a conflict stay far from their bounds.
  problem.soft_quadratic.assign(problem.A.rows(), 1e6);
  const Vector y = Solver(problem, on_cpu).solve(q, l, u).y;
  const double largest = view(y).cwiseAbs().maxCoeff();
  std::set<std::string> names;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (std::abs(y[i]) > 1e-3 * largest) {
      const mpc::Row& row = blueprint.condensed.rows[i];
      names.insert(report::signal_name(blueprint.design, row.group, row.signal));
    }
  }
  findings.push_back({"limits", Level::warning,
                      fmt::format("In no state can these limits all hold: {}.", listed(names)),
                      "Widen or remove one of them."});
}

/// By more than rounding, since a steady state may well lie on a bound.
bool lies_outside(const Limit& limit, const Signals& signals, std::size_t i, double value) {
  if (limit.steps.empty()) return false;
  const std::size_t last = limit.steps.size() - 1;
  const double margin =
      1e-6 * std::max(signals.scale[i], std::abs(value - signals.operating_point[i]));
  return value < mpc::lower_bound(limit, last, i) - margin ||
         value > mpc::upper_bound(limit, last, i) + margin;
}

/// Each row of the scenario's reference is taken as held for ever.
void find_unreachable_references(const Evidence& evidence, Findings& findings) {
  const Design& design = evidence.blueprint.design;
  const Signals& inputs = design.model.inputs;
  const Signals& outputs = design.model.outputs;
  const Matrix& reference = evidence.spec.scenario.reference;
  // With inputs to spare, a steady-state target finds others that keep within the limits.
  const auto& levels = evidence.blueprint.condensed.target.target_ends;
  const bool has_spare = evidence.blueprint.condensed.layout.target_steps > 0 &&
                         std::cmp_less(levels[2] - levels[1], design.model.B.cols());
  const bool shows_inputs = !is_unstable(evidence.loop) && !has_spare;
  std::set<std::string> names;
  for (std::size_t k = 0; k < std::max<std::size_t>(reference.rows(), 1); ++k) {
    const auto r = reference.empty() ? std::span(outputs.operating_point) : reference.row(k);
    for (std::size_t i = 0; i < r.size(); ++i) {
      if (design.weights.output(i, i) > 0 && lies_outside(design.limits.output, outputs, i, r[i])) {
        names.insert(outputs.names[i]);
      }
    }
    for (std::size_t j = 0; j < design.model.B.cols() && shows_inputs; ++j) {
      const double u =
          evidence.loop.bias.u(j, 0) +
          view(evidence.loop.reference.u.row(j)).dot(view(sim::scaled_levels(copy_of(r), outputs)));
      if (lies_outside(design.limits.input, inputs, j, mpc::unscaled(inputs, j, u))) {
        names.insert(inputs.names[j]);
      }
    }
  }
  if (names.empty()) return;
  findings.push_back(
      {"limits", Level::note,
       fmt::format("Holding {} for good would break the limits on {}.",
                   reference.empty() ? "the operating point" : "the references", listed(names)),
       "Expect an offset there, or widen the limits."});
}

void find_unmovable_rows(const Evidence& evidence, Findings& findings) {
  const Design& design = evidence.blueprint.design;
  std::set<std::string> names;
  for (const std::uint32_t i : evidence.plan->fixed_rows) {
    const mpc::Row& row = evidence.blueprint.condensed.rows[i];
    if (mpc::is_hard(mpc::limit_of(design.limits, row.group), row.signal)) {
      names.insert(report::signal_name(design, row.group, row.signal));
    }
  }
  if (names.empty()) return;
  findings.push_back({"limits", Level::note,
                      fmt::format("No move can change {} at some steps of a hard limit, so any "
                                  "disturbance past it makes the problem infeasible.",
                                  listed(names)),
                      "Make the limit soft, or start its steps later."});
}

/// Whether a disturbance can move what a hard limit bounds.
bool has_exposed_hard_limit(const mpc::Blueprint& blueprint) {
  const Limits& limits = blueprint.design.limits;
  return std::ranges::any_of(blueprint.condensed.rows, [&](const mpc::Row& row) {
    if (row.group < mpc::output_group) return false;
    if (!mpc::is_hard(mpc::limit_of(limits, row.group), row.signal)) return false;
    if (row.group == mpc::output_group) return true;
    const Combination& combination = limits.combinations[row.group - mpc::first_combination];
    return !view(combination.output).isZero(0) || !view(combination.state).isZero(0);
  });
}

void find_conflicts_in_loops(const Evidence& evidence, Findings& findings) {
  const ExactLoops& exact = evidence.exact;
  const auto share = [&](std::size_t count) {
    return fmt::format("{} of the simulated steps", report::percent(count, exact.steps));
  };
  if (exact.infeasible > 0) {
    findings.push_back({"limits", Level::warning,
                        fmt::format("The hard limits conflict in {}.", share(exact.infeasible)),
                        "Make the limits on outputs and combinations soft."});
  } else if (has_exposed_hard_limit(evidence.blueprint)) {
    findings.push_back({"limits", Level::note,
                        "Hard limits on outputs or combinations can conflict after a larger "
                        "disturbance, which a fixed budget does not detect.",
                        "Make them soft if you will set a budget."});
  }
  if (exact.rate_relaxed > 0) {
    findings.push_back({"limits", Level::note,
                        fmt::format("A rate limit gives way to an amplitude limit in {}.",
                                    share(exact.rate_relaxed)),
                        "Start from an input within its limits, and let its bounds change no "
                        "faster than its rate."});
  }
  const auto diverged = std::ranges::count_if(exact.runs, &RunSummary::diverged);
  if (diverged > 0 && !is_unstable(evidence.loop)) {
    findings.push_back({"limits", Level::warning,
                        fmt::format("{} of {} simulated runs diverge, although the nominal loop is "
                                    "stable while no limit binds.",
                                    diverged, exact.runs.size()),
                        fmt::format("The inputs lack the range for these disturbances, or the loop "
                                    "the margin for this mismatch. {}",
                                    evidence.spec.variation
                                        ? "'dfgm campaign' shows the runs."
                                        : "Their sizes are guesses, which 'dfgm campaign' lists: "
                                          "give the real ones in a [campaign] table.")});
  }
}

}  // namespace

Findings check_conflicts(const Evidence& evidence) {
  if (evidence.plan->m == 0) return {{"limits", Level::ok, "The design has no limits."}};
  Findings findings;
  find_lasting_conflict(evidence.blueprint, findings);
  find_unreachable_references(evidence, findings);
  find_unmovable_rows(evidence, findings);
  find_conflicts_in_loops(evidence, findings);
  if (findings.empty()) {
    findings.push_back({"limits", Level::ok,
                        "The limits can hold together, and no simulated step was infeasible."});
  }
  return findings;
}

}  // namespace dfgm::design
