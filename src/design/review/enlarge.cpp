#include "design/review/enlarge.hpp"

namespace dfgm::design {
namespace {

constexpr double ample_binding_share = 0.03;
constexpr int largest_factor = 64;

struct Tally {
  double binding_share = 0;
  std::size_t bad_runs = 0;
};

Tally tally_of(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
               const LoopOptions& options) {
  Tally tally;
  for (const RunSummary& run : run_loops(draws, blueprint, options)) {
    tally.binding_share += run.binding_steps / static_cast<double>(options.count * draws.steps());
    tally.bad_runs += run.diverged || run.troubled_steps > 0 ? 1 : 0;
  }
  return tally;
}

void double_sizes(sim::Variation& variation) {
  for (Vector* sizes : {&variation.reference, &variation.disturbance, &variation.input_disturbance,
                        &variation.output_disturbance, &variation.initial_state}) {
    for (double& size : *sizes) size *= 2;
  }
}

}  // namespace

Enlarged enlarged(const Subject& subject, std::uint64_t seed,
                  const std::shared_ptr<const mpc::Blueprint>& blueprint,
                  const LoopOptions& options) {
  Enlarged best{subject};
  if (subject.variation || blueprint->condensed.rows.empty()) return best;
  const Draws chosen(subject, seed);
  Tally so_far = tally_of(chosen, blueprint, options);
  Subject larger = subject;
  sim::Variation& variation = larger.variation.emplace(chosen.variation());
  for (int factor = 2; factor <= largest_factor && so_far.binding_share < ample_binding_share;
       factor *= 2) {
    double_sizes(variation);
    const Tally tally = tally_of(Draws(larger, seed), blueprint, options);
    if (tally.bad_runs > so_far.bad_runs) break;
    if (tally.binding_share <= so_far.binding_share) continue;
    best = {larger, factor};
    so_far = tally;
  }
  return best;
}

}  // namespace dfgm::design
