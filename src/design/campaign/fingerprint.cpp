// Every character of the spelling that is hashed, blanks too, is part of the checkpoints' format.
#include <fmt/core.h>

#include <algorithm>

#include "design/campaign/shard.hpp"
#include "io/controller_file.hpp"

namespace dfgm::design {
namespace {

using io::TomlNode;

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

std::string spelling(const TomlNode& node);

template <class List>
std::string list_spelling(const List& list) {
  std::string text;
  for (const auto& entry : list) text += (text.empty() ? "" : ", ") + spelling(entry);
  return "[" + text + "]";
}

std::string spelling(const TomlNode& node) {
  using Type = TomlNode::Type;
  if (node.type == Type::flag) return node.integer != 0 ? "true" : "false";
  if (node.type == Type::integer) return std::to_string(static_cast<std::uint64_t>(node.integer));
  if (node.type == Type::real) return spelling(node.number);
  if (node.type == Type::text) return spelling(node.text);
  if (node.type == Type::list) return list_spelling(node.children);
  const Matrix& values = node.matrix;
  const std::string gap = values.cols() > 1 ? ",\n" + std::string(node.key.size() + 4, ' ') : ", ";
  std::string rows = list_spelling(values.row(0));
  for (std::size_t i = 1; i < values.rows(); ++i) rows += gap + list_spelling(values.row(i));
  return values.rows() > 1 ? "[" + rows + "]" : rows;
}

/// `heading` is left out for a table that holds only tables.
void spell_table(const TomlNode& table, const std::string& prefix, const std::string& heading,
                 std::string& text) {
  if (table.children.empty() || !std::ranges::all_of(table.children, &TomlNode::is_section))
    text += heading;
  for (const TomlNode& child : table.children) {
    if (!child.is_section()) text += fmt::format("{} = {}\n", child.key, spelling(child));
  }
  for (const TomlNode& child : table.children) {
    const std::string name = prefix + child.key;
    if (child.type == TomlNode::Type::table) {
      spell_table(child, name + ".", "\n[" + name + "]\n", text);
    } else if (child.is_section()) {
      for (const TomlNode& entry : child.children)
        spell_table(entry, name + ".", "\n[[" + name + "]]\n", text);
    }
  }
}

}  // namespace

std::uint64_t fingerprint_of(Specification spec) {
  spec.scenario.seed = 0;
  std::string text;
  spell_table(io::controller_tables(std::move(spec)), "", "", text);
  return hash_of(text);
}

}  // namespace dfgm::design
