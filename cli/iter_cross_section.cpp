#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "iter.hpp"
#include "report/drawing.hpp"

namespace dfgm::cli {
namespace {

using report::Paint;
using Outline = std::vector<report::Point>;

report::Point flat(tokamak::Point point) { return {point.R, point.Z}; }

Outline outline_through(const std::vector<tokamak::Point>& points, bool closed) {
  Outline outline;
  std::ranges::transform(points, std::back_inserter(outline), flat);
  if (closed && !points.empty()) outline.push_back(flat(points.front()));
  return outline;
}

/// A label stands on the side of its coil that faces away from the plasma.
void add_coils(const tokamak::CrossSection& section, report::Drawing& drawing) {
  report::Shape coils{.paint = Paint::tint, .colour = 1, .name = "coils"};
  for (const tokamak::Coil& coil : section.coils) {
    const double inner = coil.centre.R - coil.width / 2;
    const double outer = coil.centre.R + coil.width / 2;
    const double bottom = coil.centre.Z - coil.height / 2;
    const double top = coil.centre.Z + coil.height / 2;
    coils.outlines.push_back({{inner, bottom}, {outer, bottom}, {outer, top}, {inner, top}});
    const bool inboard = coil.centre.R < 0.9 * section.axis.R;
    drawing.labels.push_back({{inboard ? inner : outer, coil.centre.Z},
                              coil.name,
                              inboard ? report::Side::left : report::Side::right});
  }
  drawing.shapes.push_back(std::move(coils));
}

report::Shape vessel_of(const tokamak::CrossSection& section) {
  report::Shape vessel{.colour = 7, .name = "vessel"};
  for (const tokamak::Shell& shell : section.shells) {
    vessel.outlines.push_back(outline_through(shell.corners, shell.closed));
  }
  return vessel;
}

report::Shape gaps_of(const tokamak::CrossSection& section) {
  report::Shape gaps{.colour = 2, .name = "gaps"};
  for (const tokamak::Gap& gap : section.gaps)
    gaps.outlines.push_back({flat(gap.boundary), flat(gap.wall)});
  return gaps;
}

report::Shape moved_boundary(const tokamak::CrossSection& section, const ScenarioRun& shown) {
  const Matrix& errors = shown.run.gap_errors;
  if (errors.empty() || errors.cols() != section.gaps.size()) return {};
  const auto all = entries(errors);
  const auto peak = std::ranges::max_element(all, {}, [](double error) { return std::abs(error); });
  const std::size_t step = static_cast<std::size_t>(peak - all.begin()) / errors.cols();
  if (!(std::abs(*peak) < length(section.x_point - section.axis)))
    return {};  // it would dwarf the machine
  Outline outline;
  for (std::size_t i = 0; i < errors.cols(); ++i) {
    outline.push_back(flat(section.gaps[i].boundary - errors(step, i) * section.gaps[i].normal));
  }
  const double time = static_cast<double>(step) * shown.run.blueprint->design.model.sample_time;
  return {{outline}, Paint::thin_line, 9, fmt::format("boundary at the peak error, {:g} s", time)};
}

}  // namespace

report::Html cross_section(const tokamak::CrossSection& section, const ScenarioRun& shown) {
  report::Drawing drawing{"Cross-section at " + shown.scenario.equilibrium, "R, Z in m"};
  add_coils(section, drawing);
  drawing.shapes.push_back(vessel_of(section));
  drawing.shapes.push_back(
      {{outline_through(section.first_wall, true)}, Paint::thin_line, 6, "first wall"});
  drawing.shapes.push_back({{outline_through(section.boundary, true)}, Paint::tint, 5, "plasma"});
  drawing.shapes.push_back(gaps_of(section));
  drawing.shapes.push_back(moved_boundary(section, shown));
  drawing.labels.push_back({flat(section.axis), "+"});
  return report::draw(drawing);
}

}  // namespace dfgm::cli
