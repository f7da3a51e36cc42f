#include <algorithm>
#include <cmath>

#include "iter.hpp"

namespace dfgm::cli {
namespace {

using Outline = std::vector<tokamak::Point>;

/// Empty if it would dwarf the machine.
Outline boundary_at_peak(const tokamak::CrossSection& section, const Matrix& errors) {
  if (errors.empty() || errors.cols() != section.gaps.size()) return {};
  const auto all = entries(errors);
  const auto peak = std::ranges::max_element(all, {}, [](double error) { return std::abs(error); });
  const std::size_t step = static_cast<std::size_t>(peak - all.begin()) / errors.cols();
  if (!(std::abs(*peak) < length(section.x_point - section.axis))) return {};
  Outline outline;
  for (std::size_t i = 0; i < errors.cols(); ++i) {
    outline.push_back(section.gaps[i].boundary - errors(step, i) * section.gaps[i].normal);
  }
  return outline;
}

}  // namespace

Content cross_section(const tokamak::CrossSection& section, const ScenarioRun& shown) {
  report::Chart chart{.title = "Cross-section at " + shown.scenario.equilibrium,
                      .unit = "R, Z in m",
                      .to_scale = true,
                      .labels = {{section.axis.R, section.axis.Z, "+"}},
                      .height = 920};
  const auto add = [&](const char* name, const char* style, Outline outline, bool closed = false) {
    if (outline.empty()) return;
    if (closed) outline.push_back(outline.front());
    const bool is_listed = std::ranges::count(chart.series, name, &report::Series::name) > 0;
    chart.series.push_back({is_listed ? "" : name, style});
    for (const tokamak::Point point : outline) chart.series.back().add(point.R, point.Z);
  };
  for (const tokamak::Coil& coil : section.coils) {
    const double inner = coil.centre.R - coil.width / 2;
    const double outer = coil.centre.R + coil.width / 2;
    const double bottom = coil.centre.Z - coil.height / 2;
    const double top = coil.centre.Z + coil.height / 2;
    add("coils", "tint c1", {{inner, bottom}, {outer, bottom}, {outer, top}, {inner, top}});
    // A label stands on the side of its coil that faces away from the plasma.
    const bool inboard = coil.centre.R < 0.9 * section.axis.R;
    chart.labels.push_back({inboard ? inner : outer, coil.centre.Z,
                            inboard ? coil.name + "\u00a0" : "\u00a0" + coil.name,
                            inboard ? "tag end" : "tag start"});
  }
  for (const tokamak::Shell& shell : section.shells)
    add("vessel", "c7", shell.corners, shell.closed);
  add("first wall", "c6 thin", section.first_wall, true);
  add("plasma", "tint c5", section.boundary);
  for (const tokamak::Gap& gap : section.gaps) add("gaps", "c2", {gap.boundary, gap.wall});
  add("boundary at the peak error", "c9 thin", boundary_at_peak(section, shown.loop.gap_errors));
  return report::draw(chart);
}

}  // namespace dfgm::cli
