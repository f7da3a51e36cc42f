#include "design/tune/score.hpp"

#include <algorithm>
#include <cmath>

#include "design/loops/watched.hpp"
#include "design/tune/factors.hpp"
#include "qp/eigen.hpp"

namespace dfgm::design {
namespace {

constexpr double normal_quantile = 1.959964;  // at 97.5 %

double troubled_share(const RunSummary& run) {
  return static_cast<double>(run.troubled_steps) / std::max(run.steps, 1U);
}

double run_score(const RunSummary& run, const Priorities& priorities) {
  const double effort = priorities.effort * run.effort;
  const double cost = priorities.yardstick ? run.tracking + effort : run.tracking * (1 + effort);
  return cost * (1 + priorities.violation * (run.mean_violation + troubled_share(run)));
}

/// Student's t at 97.5 %, by the Cornish-Fisher series: within 1 % from 3 degrees of freedom on.
double student_quantile(double freedom) {
  const double z = normal_quantile;
  const double zz = z * z;
  const double first = (zz + 1) / 4;
  const double second = ((5 * zz + 16) * zz + 3) / 96;
  const double third = (((3 * zz + 19) * zz + 17) * zz - 15) / 384;
  return z * (1 + (first + (second + third / freedom) / freedom) / freedom);
}

/// The delta method for the ratio r of two paired means: its variance is that of the mean of
/// (after − r·before), over the squared mean of before.
Gain paired_gain(const Vector& before, const Vector& after) {
  if (before.size() < 2) return {NAN, NAN, NAN};
  const auto count = static_cast<double>(before.size());
  const double sum = view(before).sum();
  if (sum == 0) return {};
  const double ratio = view(after).sum() / sum;
  const double squares = ((view(after) - ratio * view(before)) / sum).squaredNorm();
  const double margin = student_quantile(count - 1) * std::sqrt(squares * count / (count - 1));
  return {1 - ratio, 1 - ratio - margin, std::min(1.0, 1 - ratio + margin)};
}

}  // namespace

Weights plain_yardstick(const Design& design) {
  Matrix Q = design.weights.output;
  for (const SignalSet& set : coupled_sets(Q)) {
    const double trace = view(Q)(set, set).trace();
    view(Q)(set, Eigen::all) /= trace > 0 ? trace : HUGE_VAL;
  }
  Matrix R(1, design.model.B.cols());
  for (std::size_t j = 0; j < R.cols(); ++j) {
    const Signals& inputs = design.model.inputs;
    const auto size =
        limit_size(design.limits.input, j, inputs.operating_point[j], inputs.scale[j]);
    R(0, j) = std::pow(size ? *size / inputs.scale[j] : 1, -2) / static_cast<double>(R.cols());
  }
  return {.output = Q, .input = R, .rate = R, .input_target = design.weights.input_target};
}

Score score_of(std::span<const RunSummary> runs, const Priorities& priorities) {
  Score total;
  for (const RunSummary& run : runs) {
    if (run.diverged) {
      ++total.diverged;
      continue;
    }
    total.score += run_score(run, priorities);
    total.tracking += run.tracking;
    total.effort += run.effort;
    total.violation += run.mean_violation;
    total.troubled += troubled_share(run);
  }
  const auto count = static_cast<double>(runs.size() - total.diverged);
  for (double* mean :
       {&total.score, &total.tracking, &total.effort, &total.violation, &total.troubled}) {
    *mean = count > 0 ? *mean / count : NAN;
  }
  return total;
}

double objective_of(std::span<const RunSummary> runs, const Priorities& priorities,
                    std::size_t steps) {
  const Score mean = score_of(runs, priorities);
  const double penalty = 1000 * static_cast<double>(mean.diverged);
  if (mean.diverged < runs.size()) return penalty + std::log(std::max(mean.score, 1e-300));
  double lasted = 0;
  for (const RunSummary& run : runs) lasted += run.steps;
  return penalty - lasted / static_cast<double>(steps * runs.size());
}

Gain gain_of(std::span<const RunSummary> before, std::span<const RunSummary> after,
             const Priorities& priorities) {
  Vector old_scores;
  Vector new_scores;
  double saved = 0;
  double lost = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].diverged != after[i].diverged) ++(after[i].diverged ? lost : saved);
    if (before[i].diverged || after[i].diverged) continue;
    old_scores.push_back(run_score(before[i], priorities));
    new_scores.push_back(run_score(after[i], priorities));
  }
  Gain gain = paired_gain(old_scores, new_scores);
  const bool saves_runs = saved - lost > normal_quantile * std::sqrt(saved + lost);  // McNemar
  gain.holds = saves_runs || (lost <= saved && gain.low > 1e-6);  // less is the solver's tolerance
  return gain;
}

}  // namespace dfgm::design
