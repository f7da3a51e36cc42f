#include "io/toml_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/text.hpp"
#include "io/toml_node.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {

struct TomlTable::Document {
  std::string file_name;
  TomlNode root;
  TomlNode absent_table{};
};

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

std::span<const TomlNode> entries_of(const TomlNode& node) {
  if (node.type == NodeType::list) return node.children;
  return {&node, 1};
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
  return index < entries_of(node).size() ? &entries_of(node)[index] : nullptr;
}

}  // namespace

TomlTable::TomlTable(std::shared_ptr<const Document> document, const TomlNode* node,
                     std::string name)
    : document_(std::move(document)), node_(node), name_(std::move(name)) {}

TomlTable TomlTable::read(const std::filesystem::path& path) {
  const std::string name = display_name(path);
  return parse(within(name, [&] { return read_text_bytes(path); }), name);
}

TomlTable TomlTable::parse(std::string_view text, std::string file_name) {
  TomlNode root = parse_toml(text, file_name);
  return of(std::move(root), std::move(file_name));
}

TomlTable TomlTable::of(TomlNode root, std::string name) {
  root.line = 0;
  const auto document = std::make_shared<Document>(Document{std::move(name), std::move(root)});
  return {document, &document->root, ""};
}

void TomlTable::allow_only(const std::vector<std::string_view>& known) const {
  for (const TomlNode& child : node_->children) {
    if (std::ranges::find(known, child.key) != known.end()) continue;
    fail("{}: {} is not a known key; {}", place_at(child), full_key(printable(child.key)),
         key_hint(child.key, known));
  }
}

void TomlTable::check_format(std::size_t newest) const {
  const std::size_t format = count("format", 1);
  if (format == 0) refuse("format", "is 0, but formats start at 1");
  if (format <= newest) return;
  refuse("format", fmt::format("is {}, but this version of dfgm reads up to format {}; update dfgm",
                               format, newest));
}

bool TomlTable::has(std::string_view key) const { return node_->find(key) != nullptr; }

bool TomlTable::has_text(std::string_view key) const {
  return has(key) && at(key).type == NodeType::text;
}

bool TomlTable::has_table(std::string_view key) const {
  return has(key) && at(key).type == NodeType::table;
}

int TomlTable::depth(std::string_view key) const {
  const TomlNode& node = at(key);
  if (node.type != NodeType::list) return 0;
  return !node.children.empty() && node.children.front().type == NodeType::list ? 2 : 1;
}

double TomlTable::number(std::string_view key) const { return number_in(key, at(key)); }

double TomlTable::number(std::string_view key, double fallback) const {
  return has(key) ? number(key) : fallback;
}

std::size_t TomlTable::count(std::string_view key) const { return count_in(key, at(key)); }

std::size_t TomlTable::count(std::string_view key, std::size_t fallback) const {
  return has(key) ? count(key) : fallback;
}

bool TomlTable::flag(std::string_view key, bool fallback) const {
  if (!has(key)) return fallback;
  if (at(key).type != NodeType::flag) refuse_value(key, at(key), "true or false");
  return at(key).integer != 0;
}

std::string TomlTable::text(std::string_view key) const { return text_in(key, at(key)); }

std::size_t TomlTable::choice(std::string_view key,
                              std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, at(key).text);
  if (found == choices.end())
    refuse_value(key, at(key), fmt::format("one of \"{}\"", fmt::join(choices, "\", \"")));
  return static_cast<std::size_t>(found - choices.begin());
}

Vector TomlTable::vector(std::string_view key) const {
  Vector values;
  for (const TomlNode& entry : entries_of(at(key))) values.push_back(number_in(key, entry));
  return values;
}

std::vector<std::size_t> TomlTable::counts(std::string_view key) const {
  std::vector<std::size_t> values;
  for (const TomlNode& entry : entries_of(at(key))) values.push_back(count_in(key, entry));
  return values;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  std::vector<std::string> values;
  for (const TomlNode& entry : entries_of(at(key))) values.push_back(text_in(key, entry));
  return values;
}

Matrix TomlTable::matrix(std::string_view key) const {
  const TomlNode& node = at(key);
  const auto rows = depth(key) == 2 ? entries_of(node) : std::span(&node, 1);
  const std::size_t cols = entries_of(rows.front()).size();
  Vector values;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && rows[i].type != NodeType::list) refuse_value(key, rows[i], "a row in brackets");
    if (entries_of(rows[i]).size() != cols) {
      fail("{}: {} has a row {} of length {}, but its first row has length {}", place_at(rows[i]),
           full_key(key), i + 1, entries_of(rows[i]).size(), cols);
    }
    for (const TomlNode& entry : entries_of(rows[i])) values.push_back(number_in(key, entry));
  }
  return values.empty() ? Matrix() : matrix_from(values, rows.size(), cols);
}

TomlTable TomlTable::table(std::string_view key) const {
  if (!has(key)) return {document_, &document_->absent_table, full_key(key)};
  if (!has_table(key)) refuse_value(key, at(key), "a table");
  return {document_, &at(key), full_key(key)};
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  std::vector<TomlTable> tables;
  if (!has(key)) return tables;
  for (const TomlNode& entry : entries_of(at(key))) {
    if (entry.type != NodeType::table) refuse_value(key, entry, "a table");
    tables.push_back({document_, &entry, fmt::format("{}[{}]", full_key(key), tables.size())});
  }
  return tables;
}

std::string TomlTable::place_of(std::string_view dotted_key) const {
  const TomlNode* node = node_;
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
  if (node.line == 0) return document_->file_name;
  return fmt::format("{}:{}", document_->file_name, node.line);
}

void TomlTable::refuse_value(std::string_view key, const TomlNode& value,
                             std::string_view expected) const {
  const bool is_whole = &value == &at(key);
  fail("{}: {} {} {}, {} be {}", place_at(value), full_key(key), is_whole ? "is" : "holds",
       shown(value), is_whole ? "but must" : "where there must", expected);
}

double TomlTable::number_in(std::string_view key, const TomlNode& value) const {
  const bool is_number = value.type == NodeType::integer || value.type == NodeType::real;
  if (!is_number || std::isnan(value.number)) refuse_value(key, value, "a number");
  return value.number;
}

std::size_t TomlTable::count_in(std::string_view key, const TomlNode& value) const {
  if (value.type == NodeType::integer && value.integer >= 0) {
    return static_cast<std::size_t>(value.integer);
  }
  const bool is_whole = value.type == NodeType::real && value.number >= 0 &&
                        value.number <= 0x1p53 && value.number == std::floor(value.number);
  if (!is_whole) refuse_value(key, value, "a whole number, 0 or more");
  return static_cast<std::size_t>(value.number);
}

std::string TomlTable::text_in(std::string_view key, const TomlNode& value) const {
  if (value.type != NodeType::text) refuse_value(key, value, "a text in quotes");
  return value.text;
}

}  // namespace dfgm::io
