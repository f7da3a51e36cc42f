// The contents of a machine file, in SI units. docs/iter.md explains each key.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "dfgm/design.hpp"
#include "tokamak/geometry.hpp"

namespace dfgm::tokamak {

/// Coils in series on one supply.
struct Circuit {
  std::string name;
  std::vector<Coil> coils;
  double max_current = 0;
  double max_voltage = 0;
  double resistance = 0;
  double lag = 0;  ///< of the supply
};

/// The fast loop V = current_gain·I − velocity_gain·Ż on the height Z of the current's centroid.
struct Stabilisation {
  Circuit circuit;
  double current_gain = 0;
  double velocity_gain = 0;
  double delay = 0;
  double step = 0;  ///< its sample time
};

/// How finely plasma and conductors are divided.
struct Mesh {
  Point low, high;  ///< corners of the plasma's grid
  double cell = 0;
  double coil_filament = 0;
  double shell_filament = 0;
  double shell_loop = 0;
};

struct Shape {
  double major_radius = 0;  ///< R₀
  std::vector<Point> boundary;
  Point x_point;
  double profile_exponent = 0;
  double x_point_weight = 0;  ///< the length that makes a flux of the gradient there
  double pull = 0;            ///< Wb per ampere-turn, towards the programme
};

/// The plasma at one moment of a pulse.
struct Moment {
  std::string name;
  double plasma_current = 0;
  double beta_p = 0;
  double li = 0;
  Vector programme;  ///< ampere-turns in the first coil of each circuit
};

struct GapRays {
  Point centre;
  double first_angle = 0, last_angle = 0;  ///< degrees
  std::size_t count = 0;
};

struct Tuning {
  double sample_time = 0;
  std::size_t states = 0;
  std::size_t gap_modes = 0;
  std::vector<std::size_t> blocks;
  /// The sizes by which signals are divided; the rest of the tuning is in those units.
  double current_scale = 0, plasma_current_scale = 0, gap_scale = 0;
  double current_weight = 0, plasma_current_weight = 0, gap_weight = 0;
  double input_weight = 0, rate_weight = 0;
  double measurement_noise = 0, input_drift = 0, output_drift = 0;
  double current_fraction = 0;  ///< of a circuit's maximum
  std::vector<std::size_t> limit_steps;
  double soft_linear = 0, soft_quadratic = 0;
  /// Derated: the fraction of each voltage that is left, and how far a current may leave its
  /// operating point, as a fraction of its maximum.
  double derated_voltage = 0, derated_current = 0;
  double derated_transition_time = 0;  ///< 0: that of `Events`
};

/// A sudden loss of a fraction of βp and of li − 0.5, each recovering with its time constant.
struct Drop {
  double beta_p = 0, beta_p_recovery = 0;
  double li = 0, li_recovery = 0;
};

struct Events {
  std::size_t steps = 0;
  Drop disruption, elm;
  double elm_period = 0;
  double transition_beta_p = 0, transition_time = 0;
  double displacement = 0;
};

struct ProfileChange {
  double beta_p = 0;
  double li = 0;
};

/// A disturbance. It starts just after the first sample, so the controller sees it late.
struct Event {
  std::string name;
  std::string title;
  /// From the equilibrium, at a time after 0 in seconds.
  std::function<ProfileChange(double)> change;
  double displacement = 0;  ///< of the plasma at the start, upwards along its unstable mode
};

std::vector<Event> events_at(const Events& sizes, const Moment& moment);

struct Machine {
  std::string name;
  std::vector<Circuit> circuits;  ///< the controller's inputs
  Stabilisation stabilisation;
  std::vector<Shell> shells;
  std::vector<Point> first_wall;
  Mesh mesh;
  Shape shape;
  std::vector<Moment> moments;
  GapRays gaps;
  Tuning tuning;
  Events events;
};

/// An empty path gives ITER. Throws `Error`, with file, line and key.
Machine read_machine(const std::filesystem::path& path);

/// machines/iter.toml, as it was at build time.
extern const char* const iter_machine_text;

}  // namespace dfgm::tokamak
