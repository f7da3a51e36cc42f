#include "io/toml_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/text.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {
namespace {

using NodeType = TomlNode::Type;

std::string shown(const TomlNode& node) {
  switch (node.type) {
    case NodeType::integer: return std::to_string(node.integer);
    case NodeType::real: return fmt::format("{}", node.number);
    case NodeType::flag: return node.integer != 0 ? "true" : "false";
    case NodeType::text: return fmt::format("the text \"{}\"", printable(node.text));
    case NodeType::date: return "a date or time";
    case NodeType::matrix:
    case NodeType::list: return "a list";
    case NodeType::table: break;
  }
  return "a table";
}

std::string key_hint(std::string_view key, const std::vector<std::string_view>& known) {
  const std::string start = lower_case(key.substr(0, 64));
  const auto distance = [&](std::string_view word) {
    return edit_distance(start, lower_case(word));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && 3 * distance(*nearest) <= start.size() + 1) {
    return fmt::format("did you mean {}?", *nearest);
  }
  return fmt::format("the keys here are {}", fmt::join(known, ", "));
}

/// Follows the first part of `path`, which is "name", ".name" or "[index]", and removes it.
const TomlNode* follow(const TomlNode& node, std::string_view& path) {
  if (path.starts_with('.')) path.remove_prefix(1);
  const std::string_view part = path.substr(0, path.find_first_of(".[", 1));
  path.remove_prefix(part.size());
  if (!part.starts_with('[')) return node.find(part);
  std::size_t index = 0;
  std::from_chars(part.data() + 1, part.data() + part.size(), index);
  return index < node.entries().size() ? &node.entries()[index] : nullptr;
}

}  // namespace

TomlTable TomlTable::read(const std::filesystem::path& path) {
  const std::string name = display_name(path);
  return of(parse_toml(within(name, [&] { return read_text_bytes(path); }), name), name);
}

TomlTable TomlTable::of(TomlNode root, std::string name) {
  root.line = 0;
  TomlTable table;
  table.node_ = std::make_shared<const TomlNode>(std::move(root));
  table.file_name_ = std::move(name);
  return table;
}

TomlTable TomlTable::inner(const TomlNode& node, std::string name) const {
  TomlTable table = *this;
  table.node_ = {node_, &node};
  table.name_ = std::move(name);
  return table;
}

void TomlTable::allow_only(const std::vector<std::string_view>& known) const {
  for (const TomlNode& child : node_->children) {
    if (std::ranges::find(known, child.key) != known.end()) continue;
    fail("{}: {} is not a known key; {}", place_at(child), full_key(printable(child.key)),
         key_hint(child.key, known));
  }
}

void TomlTable::check_format(std::size_t newest) const {
  const auto format = get<std::size_t>("format", 1);
  if (format == 0) refuse("format", "is 0, but formats start at 1");
  if (format <= newest) return;
  refuse("format", fmt::format("is {}, but this version of dfgm reads up to format {}; update dfgm",
                               format, newest));
}

TomlTable TomlTable::table(std::string_view key) const {
  static const TomlNode absent;
  if (has(key) && at(key).type != NodeType::table) refuse_value(key, at(key), "a table");
  return inner(has(key) ? at(key) : absent, full_key(key));
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  std::vector<TomlTable> tables;
  if (!has(key)) return tables;
  for (const TomlNode& entry : at(key).entries()) {
    if (entry.type != NodeType::table) refuse_value(key, entry, "a table");
    tables.push_back(inner(entry, fmt::format("{}[{}]", full_key(key), tables.size())));
  }
  return tables;
}

std::string TomlTable::place_of(std::string_view dotted_key) const {
  const TomlNode* node = node_.get();
  while (!dotted_key.empty()) {
    const TomlNode* next = follow(*node, dotted_key);
    if (next == nullptr) break;
    node = next;
  }
  return place_at(*node);
}

std::string TomlTable::full_key(std::string_view key) const {
  return fmt::format("{}{}{}", name_, name_.empty() || key.empty() ? "" : ".", key);
}

void TomlTable::refuse(std::string_view key, std::string_view complaint) const {
  fail("{}: {} {}", place_of(key), full_key(key), complaint);
}

const TomlNode& TomlTable::at(std::string_view key) const {
  const TomlNode* node = node_->find(key);
  if (node == nullptr) refuse(key, "is missing");
  return *node;
}

std::string TomlTable::place_at(const TomlNode& node) const {
  return node.line == 0 ? file_name_ : fmt::format("{}:{}", file_name_, node.line);
}

void TomlTable::refuse_value(std::string_view key, const TomlNode& value,
                             std::string_view expected) const {
  const bool is_whole = &value == &at(key);
  fail("{}: {} {} {}, {} be {}", place_at(value), full_key(key), is_whole ? "is" : "holds",
       shown(value), is_whole ? "but must" : "where there must", expected);
}

void TomlTable::convert(std::string_view key, const TomlNode& node, double& number) const {
  const bool is_number = node.type == NodeType::integer || node.type == NodeType::real;
  if (!is_number || std::isnan(node.number)) refuse_value(key, node, "a number");
  number = node.number;
}

void TomlTable::convert(std::string_view key, const TomlNode& node, std::size_t& count) const {
  const bool is_whole = node.type == NodeType::real && node.number <= 0x1p53 &&
                        node.number == std::floor(node.number);
  if ((!is_whole && node.type != NodeType::integer) || node.number < 0 || node.integer < 0)
    refuse_value(key, node, "a whole number, 0 or more");
  count = is_whole ? static_cast<std::size_t>(node.number) : static_cast<std::size_t>(node.integer);
}

void TomlTable::convert(std::string_view key, const TomlNode& node, bool& flag) const {
  if (node.type != NodeType::flag) refuse_value(key, node, "true or false");
  flag = node.integer != 0;
}

void TomlTable::convert(std::string_view key, const TomlNode& node, std::string& text) const {
  if (node.type != NodeType::text) refuse_value(key, node, "a text in quotes");
  text = node.text;
}

void TomlTable::convert(std::string_view key, const TomlNode& node, Matrix& matrix) const {
  const auto rows = node.depth() == 2 ? node.entries() : std::span(&node, 1);
  const std::size_t cols = rows.front().entries().size();
  Vector values;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && rows[i].type != NodeType::list) refuse_value(key, rows[i], "a row in brackets");
    if (rows[i].entries().size() != cols) {
      fail("{}: {} has a row {} of length {}, but its first row has length {}", place_at(rows[i]),
           full_key(key), i + 1, rows[i].entries().size(), cols);
    }
    convert(key, rows[i], values);
  }
  if (!values.empty()) matrix = matrix_from(values, rows.size(), cols);
}

}  // namespace dfgm::io
