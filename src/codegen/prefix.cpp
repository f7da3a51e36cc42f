#include <algorithm>
#include <array>
#include <set>

#include "codegen/assembly.hpp"
#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::codegen {
namespace {

/// Leaves room for the longest name within the 63 characters of C99 and of MATLAB.
constexpr std::size_t longest_prefix = 40;

/// The library's own prefix, and headers that PREFIX.h would hide from the user's program or the
/// generated files: those of C99, of MATLAB, and two that C libraries include themselves.
constexpr std::array<std::string_view, 30> taken_prefixes{
    "assert",   "complex", "ctype",  "dfgm",    "errno",  "features", "fenv",  "float",
    "inttypes", "iso646",  "limits", "locale",  "math",   "matrix",   "mex",   "newlib",
    "setjmp",   "signal",  "stdarg", "stdbool", "stddef", "stdint",   "stdio", "stdlib",
    "string",   "strings", "tgmath", "time",    "wchar",  "wctype"};

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_in_name(char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; }

}  // namespace

void check_prefix(std::string_view prefix) {
  const std::string shown = io::printable(prefix);
  if (prefix.empty() || !is_letter(prefix.front()) || !std::ranges::all_of(prefix, is_in_name) ||
      prefix.size() > longest_prefix) {
    io::fail(
        "the prefix '{}' must be up to {} letters, digits and underscores, and start with a "
        "letter; choose another prefix",
        shown, longest_prefix);
  }
  if (std::ranges::count(taken_prefixes, io::lower_case(prefix)) > 0) {
    io::fail("the prefix '{}' is the name of another header; choose another prefix", shown);
  }
}

std::string with_prefix(std::string_view text, std::string_view prefix) {
  std::string capitals(prefix);
  for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  std::set<std::string> public_names;
  std::set<std::string_view> private_names;
  std::string result;
  while (!text.empty()) {
    const auto length = std::ranges::find_if_not(text, is_in_name) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::ptrdiff_t>(length, 1));
    text.remove_prefix(word.size());
    if (word.starts_with("prefix") || word.starts_with("PREFIX")) {
      const std::string name =
          fmt::format("{}{}", word[0] == 'p' ? prefix : capitals, word.substr(6));
      if (word.size() > 6) public_names.insert(name);
      result += name;
    } else {
      if (is_letter(word[0])) private_names.insert(word);
      result += word;
    }
  }
  for (const std::string& name : public_names) {
    if (!private_names.contains(name)) continue;
    io::fail("the prefix '{}' gives {}, a name that the solver uses; choose another prefix", prefix,
             name);
  }
  return result;
}

}  // namespace dfgm::codegen
