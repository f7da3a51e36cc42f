#include "codegen/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace dfgm::codegen {

Settings Verdicts::library_settings(Precision precision) const {
  Settings settings = settings_;
  settings.precision = precision;
  settings.max_steps.reset();
  return settings;
}

void Verdicts::add(Status status) {
  std::string name(to_string(status));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  statuses_.push_back("PREFIX_" + name);
}

// A poor condition and unconverged iterations magnify rounding. The spread measures by how much.
void Verdicts::write(Tables& data, Code& code) const {
  const double allowed =
      settings_.precision == Precision::f32 ? std::min(1e-3 + 4 * spread_, 5e-2) : 1e-7;
  data.define("SAMPLES", statuses_.size());
  data.define("ALLOWED_ERROR", fmt::format("{:.1e}", allowed), "over the size of the answer");
  data.define("STEP_CAP", settings_.iterations ? -1 : settings_.max_steps.value_or(-1));
  data.array("int32_t statuses[]", statuses_, 4);
  code.samples = statuses_.size();
  if (spread_ < 2.5e-4) return;
  code.notes.push_back(fmt::format(
      "float32 moves answers of the self-test by up to {:.2g} % of their size", 100 * spread_));
}

}  // namespace dfgm::codegen
