#pragma once

#include <gmock/gmock.h>

#include <string>

#include "design/loops/draws.hpp"
#include "dfgm/error.hpp"
#include "support/files.hpp"

namespace dfgm::testing {

inline design::Specification example_spec(const std::string& name) {
  return io::read_for_loops(source_dir() / "examples" / name);
}

inline auto refuses_with(const std::string& cause) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(cause));
}

}  // namespace dfgm::testing
