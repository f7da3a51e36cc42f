#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace dfgm::io {

/// UTF-8 without a byte-order mark, from UTF-8 or Latin-1.
std::string decode_text(std::string_view bytes);

/// The characters of UTF-8 text, with U+FFFD for bytes that belong to none.
std::u32string code_points(std::string_view text);
std::string to_utf8(std::u32string_view characters);

/// In Unicode's form NFKC, in which the ways to type "é", "µ" or "Ω" are one.
std::string normalised(std::string_view text);
/// The same without case, in any alphabet.
std::string case_folded(std::string_view text);
/// Without case, blanks, hyphens and underscores.
std::string bare_name(std::string_view name);
std::size_t count_letters(std::string_view text);

/// Removes the first line from `text` and returns it. A line ends in LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Removes the first word from `text` and returns it; empty if there is none.
std::string_view take_word(std::string_view& text);

std::vector<std::string_view> split_words(std::string_view text);
/// Whether `word` is one of the `words`, which have blanks between them.
bool is_among(std::string_view words, std::string_view word);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// Reads all of `word`, in any locale. Takes a leading +, Fortran's D exponent, inf and nan.
double parse_number(std::string_view word);

/// Text from a file, made fit for a one-line message: no control characters, and cut if long.
std::string printable(std::string_view text, std::size_t max_length = 40);

/// The fewest insertions, deletions and replacements that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace dfgm::io
