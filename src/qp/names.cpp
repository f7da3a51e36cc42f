#include "dfgm/result.hpp"
#include "qp/setting_fields.hpp"

namespace dfgm {
namespace {

constexpr std::array<std::string_view, 6> names_of(Status /*status*/) noexcept {
  return {"solved", "budget_spent", "infeasible", "unbounded", "invalid_input", "device_error"};
}

std::string_view name_of_choice(auto choice) noexcept {
  const auto index = static_cast<std::size_t>(choice);
  return index < names_of(choice).size() ? names_of(choice)[index] : "unknown";
}

}  // namespace

std::string_view to_string(Status status) noexcept { return name_of_choice(status); }
std::string_view to_string(Backend backend) noexcept { return name_of_choice(backend); }
std::string_view to_string(Precision precision) noexcept { return name_of_choice(precision); }
std::string_view to_string(Kernel kernel) noexcept { return name_of_choice(kernel); }

}  // namespace dfgm
