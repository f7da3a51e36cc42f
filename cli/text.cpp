#include "text.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "io/errors.hpp"

namespace dfgm::cli {
namespace {

void require_written(bool written) {
  if (!written) io::fail("cannot write standard output: {}", std::strerror(errno));
}

}  // namespace

std::string without_controls(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // U+0080 to U+009F
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else if (byte == 0x7F) {
      shown += "\\u007f";
    } else {
      shown += byte < ' ' ? ' ' : text[i];
    }
  }
  return shown;
}

void print(std::string_view text) {
  require_written(text.empty() || std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

void print_line(std::string_view text) {
  print(without_controls(text));
  print("\n");
}

void flush_output() { require_written(std::fflush(stdout) == 0); }

void print_field(std::string_view label, std::string_view text) {
  print_line(fmt::format("{:<11} {}", label, text));
}

void print_table(const Table& table) {
  print_line();
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  for (const auto& row : table) {
    std::string line = fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t j = 1; j < row.size(); ++j) line += fmt::format("  {:>{}}", row[j], widths[j]);
    print_line(line);
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace dfgm::cli
