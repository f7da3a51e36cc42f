// What became of the plant in a closed loop. src/design/verdict/ decides it.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace dfgm::sim {

/// From the best to the worst. docs/verdicts.md defines each.
enum class Verdict { ok, violated, unstable, diverged, lost };

constexpr std::string_view to_string(Verdict verdict) noexcept {
  constexpr std::array names{"ok", "violated", "unstable", "diverged", "lost"};
  return names[static_cast<std::size_t>(verdict)];
}

struct Assessment {
  Verdict verdict = Verdict::ok;
  std::string reason{};  ///< in full sentences
  bool held = false;     ///< the loop has a growing mode, which a limit holds

  [[nodiscard]] bool failed() const noexcept { return verdict >= Verdict::unstable; }
};

}  // namespace dfgm::sim
