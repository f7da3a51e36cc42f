#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/matrix.hpp"

namespace dfgm::io {

struct TomlNode;

/// A table of a TOML file, read strictly. Every error is an `Error` that reads
/// "FILE:LINE: table.key complaint". A getter without a fallback refuses a missing key. Copies are
/// cheap, and keep the document alive.
class TomlTable {
 public:
  static TomlTable read(const std::filesystem::path& path);
  static TomlTable parse(std::string_view text, std::string file_name);
  /// Tables that were built in memory. `name` stands in messages where a file's would.
  static TomlTable of(TomlNode root, std::string name);

  /// Refuses any other key, and names the nearest of these. Call it before the getters.
  void allow_only(const std::vector<std::string_view>& known) const;
  /// Refuses a `format` key that is not from 1 to `newest`. A file without one has format 1.
  void check_format(std::size_t newest) const;

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_text(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  /// 0 for a single value, 1 for a flat list, 2 for a list of lists.
  [[nodiscard]] int depth(std::string_view key) const;

  /// An integer or a real. It may be infinite, but not NaN.
  [[nodiscard]] double number(std::string_view key) const;
  [[nodiscard]] double number(std::string_view key, double fallback) const;
  /// A whole number, 0 or more.
  [[nodiscard]] std::size_t count(std::string_view key) const;
  [[nodiscard]] std::size_t count(std::string_view key, std::size_t fallback) const;
  [[nodiscard]] bool flag(std::string_view key, bool fallback) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  /// The index of the text among `choices`.
  [[nodiscard]] std::size_t choice(std::string_view key,
                                   std::span<const std::string_view> choices) const;

  /// In these, a single value is a list of one.
  [[nodiscard]] Vector vector(std::string_view key) const;
  [[nodiscard]] std::vector<std::size_t> counts(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  /// A list of equally long rows. A flat list is one row.
  [[nodiscard]] Matrix matrix(std::string_view key) const;

  /// An empty table if the key is missing.
  [[nodiscard]] TomlTable table(std::string_view key) const;
  /// The tables of [[key]], named "key[0]" and so on; none if the key is missing.
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key) const;

  /// "FILE:LINE" of a key below this table, such as "limits.combinations[1].min", or of as much of
  /// it as the file has; only "FILE" if that is nothing.
  [[nodiscard]] std::string place_of(std::string_view dotted_key) const;
  /// The key as messages give it, from the top of the file.
  [[nodiscard]] std::string full_key(std::string_view key) const;
  /// An empty key stands for this table.
  [[noreturn]] void refuse(std::string_view key, std::string_view complaint) const;

 private:
  struct Document;

  TomlTable(std::shared_ptr<const Document> document, const TomlNode* node, std::string name);

  [[nodiscard]] const TomlNode& at(std::string_view key) const;
  [[nodiscard]] std::string place_at(const TomlNode& node) const;
  [[noreturn]] void refuse_value(std::string_view key, const TomlNode& value,
                                 std::string_view expected) const;
  [[nodiscard]] double number_in(std::string_view key, const TomlNode& value) const;
  [[nodiscard]] std::size_t count_in(std::string_view key, const TomlNode& value) const;
  [[nodiscard]] std::string text_in(std::string_view key, const TomlNode& value) const;

  std::shared_ptr<const Document> document_;
  const TomlNode* node_;
  std::string name_;
};

}  // namespace dfgm::io
