// Solved samples of closed loops, and the network that is trained and tried on them.
#pragma once

#include "design/learn/learn.hpp"
#include "qp/plan.hpp"

namespace dfgm::design::learning {

/// Training keeps about eight numbers for each sample and unit; this bounds them to 2 GB.
inline constexpr std::size_t most_sample_units = std::size_t{1} << 25;

/// A row a sample.
struct Samples {
  Matrix theta{};
  Matrix lambda{};  ///< the scaled multipliers of plan.hpp
};

/// The last step's QP was solved, and a row binds.
bool binds(const mpc::Core& controller);

/// λ = E⁻¹y
Vector scaled_multipliers(const qp::Plan& plan, std::span<const double> y);

/// Runs the loops, and draws at most `count` of the samples in which a row binds. A sample's chance
/// grows with the root of the distance of its multipliers from the nearest start that the solver
/// has without a network. The outcome does not depend on the threads.
Samples draw_samples(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
                     const qp::Plan& plan, LoopOptions loops, std::size_t count);

/// Fills in `network` and `trained`, and returns that network as one from θ to y.
LearnedStart train_start(const qp::Plan& plan, const Samples& training, const Samples& validation,
                         Learned& learned);

/// Runs the loops on one thread, without the network, and solves their samples again.
Comparison compare(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
                   LoopOptions loops, const LearnedStart& start, const Settings& settings);

}  // namespace dfgm::design::learning
