// dfgm devices
#pragma once

#include <string>

#include "dfgm/devices.hpp"
#include "dfgm/settings.hpp"

namespace dfgm::cli {

void print_devices();

/// The back end of settings with no automatic choice left, and what it runs on.
std::string describe_backend(const Settings& chosen);

/// All devices. Throws if --device names none of them.
std::vector<Device> devices_including(std::optional<int> index);

}  // namespace dfgm::cli
