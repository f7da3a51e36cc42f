// Standard output, and the phrases that the commands share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "report/json.hpp"
#include "report/numbers.hpp"

namespace dfgm::cli {

using report::format_time, report::Json;

/// One line, with nothing that a terminal would obey. The control characters that JSON must escape
/// become blanks, and the others JSON's escapes, so a JSON text keeps its meaning.
std::string without_controls(std::string_view text);

/// These throw `Error` if standard output cannot be written. `print` is for the program's own text
/// alone; all the others pass theirs through `without_controls`.
void print(std::string_view text);
void print_line(std::string_view text = {});
inline void print_json(const Json& object) { print_line(report::one_line(object)); }
void flush_output();

/// A line of a summary: the label, then the text in a column of its own.
void print_field(std::string_view label, std::string_view text);

/// After an empty line. Aligned columns: the first to the left, the others to the right.
using Table = std::vector<std::vector<std::string>>;
void print_table(const Table& table);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace dfgm::cli
