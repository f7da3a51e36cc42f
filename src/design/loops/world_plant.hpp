#pragma once

#include "design/loops/testbed.hpp"
#include "dfgm/design.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::design {

/// Sets the testbed's `advance`, `output` and `state_offset`, and returns the scenario's initial x.
/// For a completed design and a checked scenario.
Vector set_plant(Testbed& testbed, const Design& design, const sim::Scenario& scenario);

/// The spectral radius of the plant alone.
double plant_radius(const Testbed& testbed);

}  // namespace dfgm::design
