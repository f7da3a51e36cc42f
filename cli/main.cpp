#include <cstdio>
#include <exception>
#include <new>

#include "command.hpp"

int main(int argc, char** argv) {
  try {
    return dfgm::cli::run_command_line(argc, argv) ? 0 : 1;
  } catch (const std::bad_alloc&) {
    std::fputs("dfgm: out of memory\n", stderr);
  } catch (const std::exception& error) {
    // One line, whatever a file name or a driver's message holds.
    std::fprintf(stderr, "dfgm: %s\n", dfgm::report::without_controls(error.what()).c_str());
  }
  return 2;
}
