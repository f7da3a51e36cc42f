#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "flags.hpp"
#include "text.hpp"

namespace {

using dfgm::cli::ExitCode;

/// One line, whatever a file name or a driver's message holds.
ExitCode report_error(std::string_view message) {
  std::fprintf(stderr, "dfgm: %s\n", dfgm::cli::without_controls(message).c_str());
  return ExitCode::error;
}

ExitCode run(int argc, const char* const* argv) {
  try {
    const ExitCode code = dfgm::cli::run_command_line(argc, argv);
    dfgm::cli::flush_output();
    return code;
  } catch (const std::bad_alloc&) {
    return report_error("out of memory");
  } catch (const std::exception& error) {
    return report_error(error.what());
  }
}

}  // namespace

int main(int argc, char** argv) { return static_cast<int>(run(argc, argv)); }
