#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "sim/closed_loop.hpp"

namespace dfgm::cli {

ProgressLine::ProgressLine(std::string activity, std::size_t steps) : steps_(steps) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ =
      std::async(std::launch::async, [this, name = std::move(activity), end = life_.get_future()] {
        const sim::Stopwatch stopwatch;
        std::string line;  // never gets shorter, so each covers the last
        while (end.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
          const auto count = steps_ > 0 ? fmt::format(" {}/{}", done_.load(), steps_) : "";
          line = fmt::format("{}{} ({:.0f} s)", name, count, stopwatch.microseconds() / 1e6);
          std::fprintf(stderr, "\r%s", line.c_str());
        }
        if (!line.empty()) std::fprintf(stderr, "\r%*s\r", static_cast<int>(line.size()), "");
      });
}

}  // namespace dfgm::cli
