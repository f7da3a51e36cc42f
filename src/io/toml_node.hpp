#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/matrix.hpp"

namespace dfgm::io {

/// A TOML value, free of the library's types.
struct TomlNode {
  enum class Type { integer, real, flag, text, date, list, table, matrix };

  Type type = Type::table;
  std::size_t line = 0;
  std::string key{};         ///< in its table
  double number = 0;         ///< of an integer or a real
  std::int64_t integer = 0;  ///< of an integer or a flag
  std::string text{};
  Matrix matrix{};  ///< only for writing: a list of rows or, with one row, a flat list
  std::vector<TomlNode> children{};  ///< in the order of the file

  /// Whether it is written under a heading: a table, or a list of tables.
  [[nodiscard]] bool is_section() const {
    return type == Type::table || (!children.empty() && children[0].type == Type::table);
  }
  /// Those of a list, or else this alone.
  [[nodiscard]] std::span<const TomlNode> entries() const {
    return type == Type::list ? std::span(children) : std::span(this, 1);
  }
  /// 0 for a single value, 1 for a flat list, 2 for a list of lists.
  [[nodiscard]] int depth() const {
    return type != Type::list ? 0 : !children.empty() && children[0].type == Type::list ? 2 : 1;
  }
  [[nodiscard]] const TomlNode* find(std::string_view name) const {
    for (const TomlNode& child : children) {
      if (child.key == name) return &child;
    }
    return nullptr;
  }
};

/// Throws `Error` as "`file_name`:LINE: cause".
TomlNode parse_toml(std::string_view text, std::string_view file_name);

/// The outermost tables keep their order. Reals have the fewest digits that read back the same.
std::string format_toml(const TomlNode& root);

/// `written` with the comments of `original`, each at its key or else at the nearest table around
/// it. Both are TOML, and `written` has no text of several lines. Throws `Error` if one is invalid.
std::string with_comments_of(std::string_view original, std::string_view written);

}  // namespace dfgm::io
