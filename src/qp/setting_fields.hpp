// The one list of the solver's settings. C's keys, Python's keywords and the command's flags all
// come from it.
#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include "dfgm/settings.hpp"

namespace dfgm {

template <class Group, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<Group>, Plain>;

/// The texts for the values of an enumeration, in their order.
constexpr auto names_of(Backend /*any*/) {
  return std::to_array<std::string_view>({"auto", "reference", "cpu", "opencl", "cuda"});
}
constexpr auto names_of(Precision /*any*/) {
  return std::to_array<std::string_view>({"f32", "f64"});
}
constexpr auto names_of(Kernel /*any*/) {
  return std::to_array<std::string_view>(
      {"auto", "tuned", "general", "spread", "paper-global", "paper-local"});
}

/// Calls `visit(key, member, placeholder, help)`. The last two are for the setting's flag.
void for_each_field(MaybeConst<Settings> auto& settings, const auto& visit) {
  visit("backend", settings.backend, "", "Where the iterations run");
  visit("precision", settings.precision, "", "Number type of the iterations");
  visit("iterations", settings.iterations, "K",
        "A fixed budget of K iterations (default: solve exactly)");
  visit("tolerance", settings.tolerance, "E",
        "Relative tolerance (default: 1e-8 in f64, 1e-5 in f32); ends a fixed budget early");
  visit("warm_start", settings.warm_start, "",
        "Start each sample from zero, not from the one before");
  visit("shortcut", settings.shortcut, "", "");
  visit("device", settings.device, "INDEX",
        "A device from 'dfgm devices' (default: the first GPU, else the first device)");
  visit("kernel", settings.kernel, "", "The kernel on a device");
  visit("max_steps", settings.max_steps, "N",
        "A cap on the active-set steps of an exact solve (default: 1000 + 20(n + m))");
  visit("resident", settings.resident, "", "Keep the kernel on a CUDA device between samples");
}

}  // namespace dfgm
