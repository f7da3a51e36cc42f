// Every character of the spelling that is hashed, blanks too, is part of the checkpoints' format.
#include "design/campaign/fingerprint.hpp"

#include <fmt/core.h>

#include "design/campaign/shard.hpp"
#include "io/controller_file.hpp"

namespace dfgm::design {
namespace {

std::string spelling(bool flag) { return fmt::format("{}", flag); }
std::string spelling(std::size_t count) { return std::to_string(count); }

std::string spelling(double value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string spelling(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += code < ' ' || code == 0x7F ? fmt::format("\\u{:04X}", code) : std::string(1, c);
  }
  return quoted + '"';
}

template <class List>
std::string spelling(const List& list) {
  std::string text;
  for (const auto& entry : list) text += (text.empty() ? "" : ", ") + spelling(entry);
  return "[" + text + "]";
}

struct ValueSpelling {
  std::string_view key;

  std::string operator()(const auto& value) const { return spelling(value); }
  std::string operator()(const Matrix& values) const {
    const std::string gap = values.cols() > 1 ? ",\n" + std::string(key.size() + 4, ' ') : ", ";
    std::string rows = spelling(values.row(0));
    for (std::size_t i = 1; i < values.rows(); ++i) rows += gap + spelling(values.row(i));
    return values.rows() > 1 ? "[" + rows + "]" : rows;
  }
};

}  // namespace

std::uint64_t fingerprint_of(const Subject& subject) {
  sim::Scenario scenario = subject.scenario;
  scenario.seed = 0;
  std::string text;
  for (const auto& [name, number, entries] :
       io::controller_sections(subject.design, scenario, subject.variation)) {
    if (!name.empty()) text += number > 0 ? "\n[[" + name + "]]\n" : "\n[" + name + "]\n";
    for (const io::TomlEntry& entry : entries) {
      text +=
          fmt::format("{} = {}\n", entry.key, std::visit(ValueSpelling{entry.key}, entry.value));
    }
  }
  return hash_of(text);
}

}  // namespace dfgm::design
