// Keywords as the library's types, and back.
#pragma once

#include <filesystem>
#include <optional>

#include "dfgm/settings.hpp"
#include "module.hpp"

namespace dfgm::python {

/// From a dict of keywords, named as the members are. None leaves a default. An unknown keyword or
/// a wrong type is a TypeError that names it.
Settings settings_of(const nb::dict& keywords);
nb::dict to_dict(const Settings& settings);

double real_of(const char* name, nb::handle value);
/// Unset for None. A TypeError names the argument.
std::optional<int> optional_int(const char* name, nb::handle value);
std::optional<std::filesystem::path> optional_path(const char* name, nb::handle value);
/// Throws unless a report can be written there.
std::optional<std::filesystem::path> report_path(nb::handle value);
std::filesystem::path path_of(const char* name, nb::handle value);

}  // namespace dfgm::python
