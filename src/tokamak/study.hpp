// Control of a tokamak's plasma current and shape: all that the command line needs of this layer.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.hpp"
#include "tokamak/geometry.hpp"

namespace dfgm::tokamak {

struct Options {
  std::filesystem::path machine{};  ///< empty: ITER
  /// An NPZ, MAT or JSON file whose linear plant replaces the derived ones; see docs/iter.md.
  std::filesystem::path plant{};
  bool hard_limits = false;  ///< on the coil currents; those on the voltages are always hard
  bool derated = false;      ///< weaker supplies and narrower current margins
  /// With `derated`, keeps the transition as fast as for the full supplies. ITER's plasma is then
  /// lost, but benchmarks want those problems.
  bool fast_transition = false;
};

/// One disturbance at one equilibrium.
struct Case {
  std::string name;         ///< such as "disruption-t580"
  std::string event;        ///< "disruption", "elm", "transition" or "vde"
  std::string equilibrium;  ///< such as "t580"
  std::string title;        ///< such as "Minor disruption at t580"
};

/// A case under control. Inputs are the coil voltages (kV). Outputs are the total coil currents
/// (kA), the plasma current (MA) and the compressed gaps (cm); the design holds names and units.
/// The blueprint has this equilibrium's operating point. All share P, A and the parameter maps.
struct Run : report::Run {
  Matrix gap_errors{};         ///< m; a row a step, a column a gap
  Vector vs_current{};         ///< A, in the vertical stabilisation coils, an entry a step
  double peak_gap_error = 0;   ///< m, over all gaps and steps
  double final_gap_error = 0;  ///< m, over all gaps at the last step
  double peak_vs_current = 0;  ///< A, between samples too
  double max_vs_current = 0;   ///< A: the machine's limit on that
  double narrowest_gap = 0;    ///< m, to the wall, between samples too
  double contact_time = 0;     ///< s: when the plasma first touched the wall, if it did
  /// The steps in whose plan a voltage row binds, a current row, and any row.
  std::size_t voltage_steps = 0, current_steps = 0, active_steps = 0;
  std::size_t most_active_rows = 0;
};

/// A case for the general layer: the controller, and the full linear plant with its disturbance.
struct Export {
  Design design;
  sim::Scenario scenario;
};

/// Every member throws `Error` on a bad file or an unknown name.
class Study {
 public:
  /// Derives the plants and designs the controller, which takes a second or two.
  explicit Study(const Options& options = {});

  [[nodiscard]] const std::string& machine_name() const;
  /// Each event at the first equilibrium, then each at the second, and so on.
  [[nodiscard]] const std::vector<Case>& cases() const;
  [[nodiscard]] const Case& find(std::string_view name) const;

  [[nodiscard]] Run run(const Case& chosen, const Settings& settings = {},
                        const sim::Recording& recording = {}) const;
  [[nodiscard]] Export exported(const Case& chosen) const;
  /// Writes the linear plant of its equilibrium as .npz or .mat, in the form of `Options::plant`.
  void save_plant(const Case& chosen, const std::filesystem::path& path) const;
  [[nodiscard]] const CrossSection& cross_section(const Case& chosen) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace dfgm::tokamak
