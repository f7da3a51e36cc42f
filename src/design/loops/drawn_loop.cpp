#include "design/loops/drawn_loop.hpp"

namespace dfgm::design {

Settings on_the_host(Settings settings) noexcept {
  if (settings.backend != Backend::reference) settings.backend = Backend::cpu;
  settings.device.reset();
  settings.kernel = Kernel::automatic;
  settings.resident = false;
  return settings;
}

DrawnLoop::DrawnLoop(const Draws& draws, const std::shared_ptr<const mpc::Blueprint>& blueprint,
                     const Settings& settings)
    : draws_(draws),
      controller_(blueprint, settings),
      plant_(draws),
      references_(blueprint->condensed.layout.reference_steps * draws.testbed().outputs()),
      disturbances_(blueprint->condensed.layout.disturbance_steps *
                    draws.testbed().disturbances()) {}

void DrawnLoop::start(std::size_t run) {
  plant_.start(run);
  controller_.reset(draws_.initial_input(), draws_.initial_estimate());
}

std::span<const double> DrawnLoop::move() noexcept {
  const std::size_t ahead = controller_.design().horizon.preview ? 1 : 0;
  plant_.foresee(reference_channel, plant_.step() + ahead, references_);
  plant_.foresee(disturbance_channel, plant_.step(), disturbances_);
  return controller_.step(plant_.measurement(), references_, {.disturbance = disturbances_});
}

}  // namespace dfgm::design
