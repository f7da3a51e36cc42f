#include "design/learn/samples.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "mpc/core.hpp"
#include "qp/eigen.hpp"
#include "qp/entries.hpp"

namespace dfgm::design::learning {
namespace {

/// The distance of λ from zero, from the previous λ, or from that a step along the horizon.
double novelty(const qp::RowData& rows, const Vector& lambda, const Vector& previous) {
  const auto now = view(lambda);
  if (previous.empty() || lambda.empty()) return now.norm();
  const auto sources = std::span(rows.warm_source).first(lambda.size());
  const Eigen::VectorXd shifted =
      view(rows.warm_gain).head(now.size()).cwiseProduct(view(previous)(sources));
  return std::min({now.norm(), (now - view(previous)).norm(), (now - shifted).norm()});
}

}  // namespace

bool binds(const mpc::Core& controller) {
  return controller.last().status == Status::solved && !controller.last().fallback &&
         any_nonzero(controller.multipliers());
}

Vector scaled_multipliers(const qp::Plan& plan, std::span<const double> y) {
  Vector lambda(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) {
    if (plan.rows.scale[i] > 0) lambda[i] = y[i] / plan.rows.scale[i];
  }
  return lambda;
}

// Keeping the least keys −log(uniform)/weight draws by weight (Efraimidis and Spirakis, 2006).
Samples draw_samples(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
                     const qp::Plan& plan, LoopOptions loops, std::size_t count) {
  std::mutex mutex;
  std::map<std::tuple<double, std::size_t, std::size_t>, std::pair<Vector, Vector>> kept;  // θ, λ
  std::vector<Vector> previous(loops.count);  // of each run that is under way
  loops.after_step = [&](std::size_t run, std::size_t step, const mpc::Core& controller) {
    Vector lambda =
        binds(controller) ? scaled_multipliers(plan, controller.multipliers()) : Vector();
    Vector& last = previous[run - loops.first];
    if (const double weight = novelty(plan.rows, lambda, last); weight > 0) {
      const RandomGenerator random{~draws.seed(),
                                   static_cast<std::uint32_t>(run)};  // apart from the run's own
      const std::tuple key(-std::log(random.uniform(Stream::level, step, 0)) / std::sqrt(weight),
                           run, step);
      const std::scoped_lock lock(mutex);
      if (kept.size() < count || key < kept.rbegin()->first)
        kept[key] = {copy_of(controller.theta()), lambda};
      if (kept.size() > count) kept.erase(std::prev(kept.end()));
    }
    last = step + 1 < draws.steps() ? std::move(lambda) : Vector();
  };
  run_loops(draws, blueprint, loops);
  Samples samples{{kept.size(), plan.parameters.count}, {kept.size(), plan.m}};
  for (std::size_t n = 0; const auto& [key, sample] : kept) {
    std::ranges::copy(sample.first, samples.theta.row(n).begin());
    std::ranges::copy(sample.second, samples.lambda.row(n++).begin());
  }
  return samples;
}

}  // namespace dfgm::design::learning
