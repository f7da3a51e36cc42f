#pragma once

#include <string>

#include "helpers.hpp"
#include "io/controller_file.hpp"

namespace dfgm::testing {

/// Writes c.toml to a folder of its own, and reads it.
class ControllerFiles : public ::testing::Test {
 protected:
  /// Lines 1 to 7 of a file with 2 states, 1 input and 1 output, ending in its [model] table.
  const std::string cart =
      "format = 1\nhorizon.steps = 3\n[model]\nA = [[1, 0.1], [0, 1]]\nB = [[0.005], [0.1]]\n"
      "C = [[1, 0]]\nsample_time = 0.1\n";
  /// Likewise with 2 inputs and 2 outputs.
  const std::string pair =
      "format = 1\nhorizon.steps = 3\n[model]\nA = [[0.5, 0], [0, 0.5]]\nB = [[1, 0], [0, 1]]\n"
      "C = [[1, 0], [0, 1]]\nsample_time = 0.1\n";

  io::Specification read(const std::string& text) {
    return io::read_controller_file(folder.write("c.toml", text));
  }
  ::testing::AssertionResult refuses(const std::string& text, std::string_view cause) {
    return fails_with([&] { read(text); }, cause);
  }

  ScratchFolder folder;
};

}  // namespace dfgm::testing
