#include "workshop.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

#include "io/controller_file.hpp"

namespace dfgm::testing {

std::string missing_tool(std::initializer_list<const char*> tools) {
  for (const char* tool : tools) {
    if (std::system(fmt::format("command -v {} >/dev/null", tool).c_str()) == 0) continue;
    if (std::getenv("DFGM_REQUIRE_TOOLS") != nullptr) ADD_FAILURE() << tool << " is required";
    return tool;
  }
  return {};
}

int sweep_size() {
  const char* size = std::getenv("DFGM_CODEGEN_SWEEP");
  return size == nullptr ? 0 : std::stoi(size);
}

Workshop::Run Workshop::run(const std::string& command) const {
  const int status = std::system(
      fmt::format("cd '{}' && ({}) </dev/null >output 2>&1", path().string(), command).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(path() / "output")};
}

std::string Workshop::succeed(const std::string& command) const {
  Run outcome = run(command);
  EXPECT_EQ(outcome.code, 0) << command << '\n' << outcome.output;
  return std::move(outcome.output);
}

std::string test_file(const std::string& name) {
  return "'" + (source_dir() / "tests/codegen" / name).string() + "'";
}

Loop load_loop(const std::string& path) {
  const io::Specification file = io::read_controller_file(source_dir() / path);
  return {file.design, file.scenario};
}

Loop afti16() { return load_loop("examples/afti16.toml"); }

codegen::Code generate(const Loop& loop, const std::string& prefix, const Settings& settings) {
  return codegen::generate(loop.design, loop.scenario, {prefix, settings});
}

io::Sequence base_sequence() {
  return {{Matrix::identity(2), {{1, 1}}}, {{-2, -2}}, {{-infinite_bound}}, {{2}}};
}

}  // namespace dfgm::testing
