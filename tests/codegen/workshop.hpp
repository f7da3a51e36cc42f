#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <string>

#include "codegen/codegen.hpp"
#include "dfgm/error.hpp"
#include "support/files.hpp"

/// Skips the test unless these programs are installed, or fails it if DFGM_REQUIRE_TOOLS is set.
#define DFGM_NEED_TOOLS(...)                                                                    \
  if (const std::string missing = dfgm::testing::missing_tool({__VA_ARGS__}); !missing.empty()) \
  GTEST_SKIP() << missing << " is not installed"

namespace dfgm::testing {

using ::testing::HasSubstr;

inline constexpr const char* strict_flags =
    "-std=c99 -Wall -Wextra -Wpedantic -Wdouble-promotion -Wshadow -Wconversion -Werror";

/// The first that is missing, or else empty.
std::string missing_tool(std::initializer_list<const char*> tools);

/// DFGM_CODEGEN_SWEEP, or else 0.
int sweep_size();

/// A folder in which to generate, compile and run.
class Workshop : public ScratchFolder {
 public:
  struct Run {
    int code = 0;
    std::string output{};  ///< standard output and error
  };
  [[nodiscard]] Run run(const std::string& command) const;
  /// Expects the exit code 0.
  std::string succeed(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)
  void save(const codegen::Code& code) const { codegen::save(code, path()); }
};

/// A file of tests/codegen, in quotes for the shell.
std::string test_file(const std::string& name);

struct Loop {
  Design design;
  sim::Scenario scenario;
};
/// From a path in the repository.
Loop load_loop(const std::string& path);
Loop afti16();
codegen::Code generate(const Loop& loop, const std::string& prefix, const Settings& settings = {});

/// P = I, q = (−2, −2), x₁ + x₂ ≤ 2, so x = (1, 1), y = 1 and the objective is −3.
io::Sequence base_sequence();

/// The message of the `Error` that `work` throws.
template <class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace dfgm::testing
