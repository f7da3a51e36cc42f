// The keys of a machine file. A bad value gets an `Error` with file, line and key.
#pragma once

#include <functional>
#include <string_view>

#include "io/toml_table.hpp"
#include "tokamak/geometry.hpp"

namespace dfgm::tokamak {

using io::TomlTable;

/// Refuses the key's value unless `holds`: "KEY is VALUE, but must be RULE".
void require(const TomlTable& table, std::string_view key, bool holds, std::string_view rule);

/// A `fraction` is in (0, 1], a `loss` in [0, 1], and a `recovery` is positive and may be infinite.
enum class Rule { finite, positive, not_negative, fraction, loss, recovery };

/// A key, and where its value goes. With no place, the caller reads it.
struct Field {
  Field(const char* name) : key(name) {}
  Field(const char* name, double& number, Rule rule = Rule::positive, bool is_optional = false);
  Field(const char* name, std::size_t& count, std::size_t least, std::size_t most);
  Field(const char* name, Vector& numbers, std::size_t count);
  /// [R, Z], with R > 0. No two neighbours may be the same.
  Field(const char* name, Point& point);
  Field(const char* name, std::vector<Point>& points, std::size_t least);

  std::string_view key;
  std::function<void(const TomlTable&)> read{};
};

/// The table may have no other keys than these.
void read_fields(const TomlTable& table, const std::vector<Field>& fields);
/// Likewise for the table at `key`, which must be there.
TomlTable read_table(const TomlTable& parent, std::string_view key,
                     const std::vector<Field>& fields);
/// Each of [[key]], of which there must be from 1 to 100.
std::vector<TomlTable> tables_at(const TomlTable& table, std::string_view key);

}  // namespace dfgm::tokamak
