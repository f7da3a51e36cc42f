#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <utility>

#include "sim/closed_loop.hpp"

namespace dfgm::cli {
namespace {

constexpr std::chrono::milliseconds redraw_period{250};

/// Sleeps for a period. False if it was told to stop.
bool wait_for_redraw(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, redraw_period,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace

ProgressLine::ProgressLine(std::string activity, std::size_t steps)
    : activity_(std::move(activity)), steps_(steps) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
}

void ProgressLine::draw_until(const std::stop_token& stop) const {
  const sim::Stopwatch stopwatch;
  std::string line;  // never gets shorter, so each covers the last
  while (wait_for_redraw(stop)) {
    const auto count = steps_ > 0 ? fmt::format(" {}/{}", done_.load(), steps_) : "";
    line = fmt::format("{}{} ({:.0f} s)", activity_, count, stopwatch.microseconds() / 1e6);
    std::fprintf(stderr, "\r%s", line.c_str());
  }
  if (!line.empty()) std::fprintf(stderr, "\r%*s\r", static_cast<int>(line.size()), "");
}

}  // namespace dfgm::cli
