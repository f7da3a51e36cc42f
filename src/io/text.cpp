#include "io/text.hpp"

#include <unicase.h>
#include <uniconv.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <system_error>

#include "io/errors.hpp"

namespace dfgm::io {
namespace {

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <class Predicate>
std::string_view take_until(std::string_view& text, Predicate stop) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, stop));
  text.remove_prefix(taken.size());
  return taken;
}

const std::uint8_t* utf8_units(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

/// Takes over what a function of libunistring allocates; `convert` gets the place for its length.
template <class Convert>
std::string converted_text(const Convert& convert) {
  std::size_t length = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> units(convert(&length), std::free);
  if (!units) fail("cannot convert the text: {}", std::generic_category().message(errno));
  return {reinterpret_cast<const char*>(units.get()), length};
}

}  // namespace

// "autodetect_utf8" is gnulib's name for UTF-8, or else Latin-1 (lib/striconveha.c).
std::string decode_text(std::string_view bytes) {
  std::string text = converted_text([&](std::size_t* length) {
    return u8_conv_from_encoding("autodetect_utf8", iconveh_error, bytes.data(), bytes.size(),
                                 nullptr, nullptr, length);
  });
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  return text;
}

std::u32string code_points(std::string_view text) {
  std::u32string characters;
  for (ucs4_t code = 0; !text.empty(); characters += static_cast<char32_t>(code)) {
    text.remove_prefix(static_cast<std::size_t>(u8_mbtouc(&code, utf8_units(text), text.size())));
  }
  return characters;
}

std::string to_utf8(std::u32string_view characters) {
  if (characters.empty()) return {};
  const std::vector<std::uint32_t> codes(characters.begin(), characters.end());
  return converted_text(
      [&](std::size_t* length) { return u32_to_u8(codes.data(), codes.size(), nullptr, length); });
}

std::string normalised(std::string_view text) {
  return converted_text([&](std::size_t* length) {
    return u8_normalize(UNINORM_NFKC, utf8_units(text), text.size(), nullptr, length);
  });
}

std::string case_folded(std::string_view text) {
  return converted_text([&](std::size_t* length) {
    return u8_casefold(utf8_units(text), text.size(), nullptr, UNINORM_NFKC, nullptr, length);
  });
}

std::string bare_name(std::string_view name) {
  std::string bare = case_folded(name);
  std::erase_if(bare, [](char c) { return c == '-' || c == '_' || is_blank(c); });
  return bare;
}

std::size_t count_letters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(code_points(text), uc_is_alpha));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_until(text, [](char c) { return c == '\n' || c == '\r'; });
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::string_view take_word(std::string_view& text) {
  take_until(text, [](char c) { return !is_blank(c); });
  return take_until(text, is_blank);
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) words.push_back(word);
  return words;
}

bool is_among(std::string_view words, std::string_view word) {
  return std::ranges::count(split_words(words), word) > 0;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

double parse_number(std::string_view word) {
  std::string digits(word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word);
  std::ranges::replace_if(
      digits, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (stop != end || error == std::errc::invalid_argument) {
    const bool has_comma = word.find(',') != std::string_view::npos;
    fail("'{}' is not a number{}", printable(word),
         has_comma ? "; use a decimal point, and blanks between numbers" : "");
  }
  if (error != std::errc()) fail("{} is outside the range of float64", printable(word));
  return value;
}

std::string printable(std::string_view text, std::size_t max_length) {
  std::u32string shown = code_points(text.substr(0, 4 * (max_length + 1)));
  if (shown.size() > max_length) shown.replace(max_length, shown.size(), U"...");
  std::ranges::replace_if(
      shown, [](char32_t c) { return !uc_is_print(c) || uc_is_general_category(c, UC_FORMAT); },
      U'?');
  return to_utf8(shown);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> distances(b.size() + 1);  // from the part of a so far to each b[0..j)
  std::iota(distances.begin(), distances.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = distances[j];
      distances[j] = std::min({replaced, distances[j] + 1, distances[j - 1] + 1});
    }
  }
  return distances.back();
}

}  // namespace dfgm::io
