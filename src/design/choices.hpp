#pragma once

#include <map>
#include <ranges>
#include <string>

#include "io/errors.hpp"

namespace dfgm::design {

template <class Value>
std::string names_of(const std::map<std::string, Value>& choices, std::string_view separator) {
  return fmt::to_string(fmt::join(std::views::keys(choices), separator));
}

template <class Value>
void require_choice(std::string_view option, const std::string& name,
                    const std::map<std::string, Value>& choices) {
  if (choices.contains(name)) return;
  io::fail("{} is '{}', but must be one of {}", option, name, names_of(choices, ", "));
}

}  // namespace dfgm::design
