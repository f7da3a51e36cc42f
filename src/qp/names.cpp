#include "dfgm/result.hpp"
#include "qp/setting_fields.hpp"

namespace dfgm {
namespace {

std::string_view name_of_choice(auto choice) noexcept {
  const auto index = static_cast<std::size_t>(choice);
  return index < names_of(choice).size() ? names_of(choice)[index] : "unknown";
}

}  // namespace

std::string_view to_string(Status status) noexcept {
  switch (status) {
    case Status::solved: return "solved";
    case Status::budget_spent: return "budget_spent";
    case Status::infeasible: return "infeasible";
    case Status::unbounded: return "unbounded";
    case Status::invalid_input: return "invalid_input";
    case Status::device_error: return "device_error";
  }
  return "unknown";
}

std::string_view to_string(Backend backend) noexcept { return name_of_choice(backend); }
std::string_view to_string(Precision precision) noexcept { return name_of_choice(precision); }
std::string_view to_string(Kernel kernel) noexcept { return name_of_choice(kernel); }

}  // namespace dfgm
