#include "report/solver_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "dfgm/devices.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {

Content backend_field(const Settings& chosen) {
  std::string text(to_string(chosen.backend));
  if (chosen.backend == Backend::cpu) {
    text += fmt::format(" ({})", instruction_set());
  } else if (chosen.backend != Backend::reference && chosen.device) {
    text += fmt::format(", {} kernel, {}on device {} ({})", to_string(chosen.kernel),
                        chosen.resident ? "resident " : "", *chosen.device,
                        devices().at(*chosen.device).name);
  }
  return field("back end", text);
}

Content method_field(const Settings& settings) {
  std::string stop =
      settings.iterations ? "stops at " + counted(*settings.iterations, "iteration") : "exact";
  if (settings.tolerance) {
    stop += fmt::format("{} a tolerance of {:g}", settings.iterations ? " or" : ", checked to",
                        *settings.tolerance);
  }
  if (settings.max_steps) stop += ", at most " + counted(*settings.max_steps, "active-set step");
  return field("method", fmt::format("{}, {}, {} start", to_string(settings.precision), stop,
                                     settings.warm_start ? "warm" : "cold"));
}

std::string name_places(const std::vector<std::size_t>& places, std::string_view noun) {
  constexpr std::size_t most_ranges = 5;
  std::vector<std::string> ranges;
  auto first = places.begin();
  while (first != places.end() && ranges.size() < most_ranges) {
    auto last = first;
    while (last + 1 != places.end() && last[1] == *last + 1) ++last;
    ranges.push_back(last == first ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  if (first != places.end()) ranges.emplace_back("...");
  return fmt::format("{}{} {}", noun, places.size() == 1 ? "" : "s", fmt::join(ranges, ", "));
}

Content status_fields(const std::vector<Status>& statuses, const Settings& settings,
                      std::string_view noun, const Advice& advice) {
  std::map<Status, std::vector<std::size_t>> groups;
  for (std::size_t k = 0; k < statuses.size(); ++k) groups[statuses[k]].push_back(k);
  Content all;
  for (const auto& [status, places] : groups) {
    const std::string_view label = all.text.empty() ? "status" : "";
    const std::string count = fmt::format("{} {}", places.size(), to_string(status));
    if (succeeded(status, settings)) {
      all +=
          field(label, status == Status::solved ? count : fmt::format("{} ({})", count, advice[0]));
    } else {
      all += field(label, fmt::format("{} ({}, counted from 0)", count, name_places(places, noun)));
      all += field("", fmt::format("  {}", advice.at(static_cast<std::size_t>(status))));
    }
  }
  return all;
}

std::string rounded_up(double bound) {
  std::string nearest = fmt::format("{:.2e}", bound);
  if (std::strtod(nearest.c_str(), nullptr) >= bound) return nearest;
  return fmt::format("{:.2e}", bound + 0.005 * std::pow(10, std::floor(std::log10(bound))));
}

std::string describe_bounds(Vector bounds, std::string_view noun) {
  const std::string all = counted(bounds.size(), noun);
  std::erase_if(bounds, [](double bound) { return !std::isfinite(bound); });
  if (bounds.empty()) return "no bound is proven";
  return fmt::format("at most {}, proven for {} of {}", rounded_up(std::ranges::max(bounds)),
                     bounds.size(), all);
}

Content iterations_field(const Vector& iterations) {
  const Spread spread = spread_of(iterations);
  return field("iterations", fmt::format("mean {:.1f}, worst {:.0f}", spread.mean, spread.most));
}

std::string describe_times(const Vector& times_us) {
  const Spread times = spread_of(times_us);
  return fmt::format("mean {}, p99 {}, worst {}", format_time(times.mean), format_time(times.p99),
                     format_time(times.most));
}

}  // namespace dfgm::report
