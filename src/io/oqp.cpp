// The Online QP Benchmark Collection's format: a folder with a text file for each array.

#include <algorithm>
#include <cmath>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

/// A line holds whole rows, or one number. Anything else suggests a transposed table.
void append_table_line(Vector& values, std::string_view line, std::size_t cols) {
  const std::size_t before = values.size();
  for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
    values.push_back(parse_number(word));
  }
  const std::size_t count = values.size() - before;
  if (count > 1 && (cols == 0 || count % cols != 0)) {
    fail("{} numbers, but a row must have {}", count, cols);
  }
}

/// Only a line end shows that the last number is whole, unless that is infinite, or has an exponent
/// such as e+00 that is as long as that of the number before it.
void check_last_number(std::string_view text) {
  if (text.empty() || trim(text).end() != text.end()) return;
  const std::string tail =
      lower_case(text.substr(text.size() - std::min<std::size_t>(text.size(), 200)));
  const std::vector<std::string_view> words = split_words(tail);
  const auto exponent = [](std::string_view word) {
    return word.substr(std::min(word.find_first_of("ed"), word.size()));
  };
  const std::string_view last = exponent(words.back());
  if (tail.ends_with("inf") || (words.size() > 1 && last.size() > 3 && last[2] == '0' &&
                                last.size() == exponent(words[words.size() - 2]).size())) {
    return;
  }
  fail("has no line end after its last number, {}, so that may be cut off; if it is whole, add one",
       printable(words.back()));
}

Matrix read_table(const std::filesystem::path& file, std::size_t rows, std::size_t cols) {
  return within(file.filename().string(), [&] {
    const std::string text = read_text(file);
    Matrix table = parse_oqp_table(text, rows, cols);
    if (file.stem() != "dims") check_last_number(text);  // the last of those is not used
    return table;
  });
}

std::size_t dimension(double value, std::string_view what, std::size_t least, std::size_t most) {
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most)) {
    fail("dims.oqp: the number of {} is {}, but must be a whole number from {} to the limit of {}",
         what, value, least, most);
  }
  return static_cast<std::size_t>(value);
}

}  // namespace

Matrix parse_oqp_table(std::string_view text, std::size_t rows, std::size_t cols) {
  Vector values;
  for (std::size_t line = 1; !text.empty(); ++line) {
    within(fmt::format("line {}", line), [&] { append_table_line(values, take_line(text), cols); });
  }
  if (values.size() != entry_count({rows, cols})) {
    fail("holds {} numbers, but should hold {} x {}", values.size(), rows, cols);
  }
  return matrix_from(values, rows, cols);
}

Arrays read_oqp(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / "dims.oqp", ignored)) {
    fail("is a folder without dims.oqp; name a problem file or an OQP folder");
  }
  const Matrix dims = read_table(folder / "dims.oqp", 1, 4);
  const std::size_t samples = dimension(dims(0, 0), "samples", 1, max_samples);
  const std::size_t n = dimension(dims(0, 1), "variables", 1, max_variables);
  const std::size_t m = dimension(dims(0, 2), "rows", 0, max_rows);

  Arrays arrays;
  const auto add = [&](const std::string& name, std::size_t rows, std::size_t cols) {
    const std::filesystem::path file = folder / (name + ".oqp");
    arrays.add(name, {.shape = {rows, cols}, .read = [=] { return read_table(file, rows, cols); }});
  };
  add("H", n, n);
  for (const char* name : {"g", "lb", "ub"}) add(name, samples, n);
  add("A", m, n);
  for (const char* name : {"lbA", "ubA"}) add(name, samples, m);
  return arrays;
}

}  // namespace dfgm::io
