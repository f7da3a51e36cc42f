#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/toml_node.hpp"

namespace dfgm::io {

/// A table of a TOML file, read strictly. Every error is an `Error` that reads
/// "FILE:LINE: table.key complaint". A getter without a fallback refuses a missing key. Copies are
/// cheap, and keep the document alive.
class TomlTable {
 public:
  static TomlTable read(const std::filesystem::path& path);
  /// Tables at hand. `name` stands in messages where a file's would.
  static TomlTable of(TomlNode root, std::string name);

  /// Refuses any other key, and names the nearest of these. Call it before the getters.
  void allow_only(const std::vector<std::string_view>& known) const;
  /// Refuses a `format` key that is not from 1 to `newest`. A file without one has format 1.
  void check_format(std::size_t newest) const;

  [[nodiscard]] bool has(std::string_view key) const { return node_->find(key) != nullptr; }
  [[nodiscard]] const TomlNode& at(std::string_view key) const;

  /// A `double`, which may be infinite but not NaN; a `size_t`, a `bool` or a `string`; a vector of
  /// those, for which a single value is a list of one; or a `Matrix`, as one list or a list of
  /// rows.
  template <class Value>
  [[nodiscard]] Value get(std::string_view key) const {
    Value value{};
    convert(key, at(key), value);
    return value;
  }
  template <class Value>
  [[nodiscard]] Value get(std::string_view key, const Value& fallback) const {
    return has(key) ? get<Value>(key) : fallback;
  }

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
  /// `value` is the key's, or a part of that.
  [[noreturn]] void refuse_value(std::string_view key, const TomlNode& value,
                                 std::string_view expected) const;

 private:
  [[nodiscard]] TomlTable inner(const TomlNode& node, std::string name) const;
  [[nodiscard]] std::string place_at(const TomlNode& node) const;
  void convert(std::string_view key, const TomlNode& node, double& number) const;
  void convert(std::string_view key, const TomlNode& node, std::size_t& count) const;
  void convert(std::string_view key, const TomlNode& node, bool& flag) const;
  void convert(std::string_view key, const TomlNode& node, std::string& text) const;
  void convert(std::string_view key, const TomlNode& node, Matrix& matrix) const;
  template <class Entry>
  void convert(std::string_view key, const TomlNode& node, std::vector<Entry>& list) const {
    for (const TomlNode& entry : node.entries()) convert(key, entry, list.emplace_back());
  }

  std::shared_ptr<const TomlNode> node_;  // it shares the whole document
  std::string file_name_, name_;
};

}  // namespace dfgm::io
