#include "io/toml_node.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

/// The parser recurses once for each part of a dotted key, without a limit of its own.
constexpr std::ptrdiff_t max_key_parts = 200;

TomlNode converted(const toml::node& source) {
  using Type = TomlNode::Type;
  TomlNode node{.type = Type::date, .line = source.source().begin.line};
  if (const auto* integer = source.as_integer()) {
    node.type = Type::integer;
    node.integer = integer->get();
    node.number = static_cast<double>(node.integer);
  } else if (const auto* real = source.as_floating_point()) {
    node.type = Type::real;
    node.number = real->get();
  } else if (const auto* flag = source.as_boolean()) {
    node.type = Type::flag;
    node.integer = flag->get() ? 1 : 0;
  } else if (const auto* text = source.as_string()) {
    node.type = Type::text;
    node.text = text->get();
  } else if (const auto* list = source.as_array()) {
    node.type = Type::list;
    node.children.reserve(list->size());
    for (const toml::node& entry : *list) node.children.push_back(converted(entry));
  } else if (const auto* table = source.as_table()) {
    node.type = Type::table;
    for (const auto& [key, value] : *table) {
      node.children.push_back(converted(value));
      node.children.back().key = key.str();
    }
    std::ranges::stable_sort(node.children, {}, &TomlNode::line);
  }
  return node;
}

toml::array toml_row(std::span<const double> values) {
  toml::array row;
  row.insert(row.end(), values.begin(), values.end());
  return row;
}

toml::table toml_table(std::span<const TomlNode> entries);
toml::array toml_list(const TomlNode& node);

/// Hands the library's form of a node to `take`.
void convert(const TomlNode& node, const auto& take) {
  using Type = TomlNode::Type;
  if (node.type == Type::integer) return take(node.integer);
  if (node.type == Type::real) return take(node.number);
  if (node.type == Type::flag) return take(node.integer != 0);
  if (node.type == Type::text)
    return take(to_utf8(code_points(node.text)));  // C++ need not give UTF-8
  if (node.type == Type::table) return take(toml_table(node.children));
  take(node.matrix.rows() == 1 ? toml_row(node.matrix.row(0)) : toml_list(node));
}

toml::table toml_table(std::span<const TomlNode> entries) {
  toml::table table;
  for (const TomlNode& entry : entries)
    convert(entry, [&](auto value) { table.insert(entry.key, std::move(value)); });
  return table;
}

toml::array toml_list(const TomlNode& node) {
  toml::array list;
  for (std::size_t i = 0; i < node.matrix.rows(); ++i) list.push_back(toml_row(node.matrix.row(i)));
  for (const TomlNode& entry : node.children)
    convert(entry, [&](auto value) { list.push_back(std::move(value)); });
  return list;
}

/// Counts the dots that can be part of one key: those since the last comma or line end.
void check_key_depth(std::string_view text, std::string_view file_name) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(take_line(text));
    if (line.starts_with('#')) continue;
    std::ptrdiff_t dots = 0;
    for (const char c : line) {
      dots = c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
      if (dots > max_key_parts) fail("{}:{}: too many dots with no comma", file_name, number);
    }
  }
}

/// For the habits of MATLAB, Python and Windows that TOML does not share.
std::string_view syntax_hint(std::string_view text, std::size_t line_number) {
  std::string_view line;
  for (std::size_t i = 0; i < line_number; ++i) line = take_line(text);
  line = line.substr(0, line.find('#'));
  const auto has = [line](std::string_view part) { return line.find(part) != line.npos; };
  if (has("\\")) return "; write a path with / or in single quotes";
  if (has("\xE2\x80\x9C") || has("\xE2\x80\x9D")) return "; use straight quotes";
  if (has("%") || has("//")) return "; a comment starts with #";
  if (has("[") && has(";")) return "; write a matrix as [[1, 2], [3, 4]]";
  if (has("Inf") || has("True") || has("False")) return "; write inf, true and false in lower case";
  if (has(" .") || has("[.") || has("-.") || has(".,") || has(".]") || line.ends_with('.')) {
    return "; a decimal point needs a digit on each side";
  }
  return "";
}

}  // namespace

TomlNode parse_toml(std::string_view text, std::string_view file_name) {
  check_key_depth(text, file_name);
  try {
    return converted(toml::parse(text));
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    if (error.description().find("utf-8") != std::string_view::npos) {
      fail("{}:{}: the text is not in UTF-8, as TOML must be; save it as UTF-8", file_name, line);
    }
    fail("{}:{}: not valid TOML ({}){}", file_name, line, printable(error.description(), 160),
         syntax_hint(text, line));
  }
}

std::string format_toml(const TomlNode& root) {
  constexpr auto style =
      toml::format_flags::allow_unicode_strings | toml::format_flags::indent_array_elements;
  std::ostringstream text;
  for (const TomlNode& entry : root.children) {  // one at a time, as the library sorts its keys
    text << (&entry == root.children.data() ? "" : "\n")
         << toml::toml_formatter(toml_table({&entry, 1}), style) << '\n';
  }
  return text.str();
}

}  // namespace dfgm::io
