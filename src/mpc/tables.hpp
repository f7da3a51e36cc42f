#pragma once

#include "core/controller_tables.hpp"
#include "dfgm/settings.hpp"
#include "mpc/blueprint.hpp"

namespace dfgm::mpc {

/// For a solver with these settings and this tolerance, whose active-set method works in
/// `precision`.
control::Tables controller_tables(const Blueprint& blueprint, const Settings& settings,
                                  double tolerance, Precision precision = Precision::f64);

}  // namespace dfgm::mpc
