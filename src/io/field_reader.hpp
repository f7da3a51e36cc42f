#pragma once

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <vector>

#include "io/csv_columns.hpp"
#include "io/errors.hpp"
#include "io/toml_table.hpp"
#include "mpc/checks.hpp"

namespace dfgm::io {

/// A flat list, turned into the column that it is meant as where a row cannot be. An extent of 0 is
/// not known.
Matrix oriented(Matrix flat, std::size_t rows, std::size_t cols);

/// These keys, and those of a table.
std::vector<std::string_view> keys_of(const auto& group, std::vector<std::string_view> keys) {
  for_each_field(group, [&](const char* key, const auto&... /*rest*/) { keys.emplace_back(key); });
  return keys;
}

/// Reads the tables of a controller file, whose numbers are written out or in files that it names.
/// Forms that can mean one thing only are put into shape; a wrong shape is passed on, for the
/// checks of the design to report.
struct FieldReader {
  /// The controller file, and then each file that it names, relative to that.
  std::vector<std::filesystem::path>& sources;
  mpc::Counts counts;            ///< of the model, as far as it has been read
  std::size_t disturbances = 0;  ///< the width of a bare 0 for E or F; 0 if only names can tell

  /// A missing key leaves its field as it is. `signals` are those that the table is about, and
  /// `keys` those that it may have beside the group's.
  template <class Group>
  void read(const TomlTable& table, Group& group, Columns signals = {},
            std::vector<std::string_view> keys = {}) const {
    table.allow_only(keys_of(group, std::move(keys)));
    for_each_field(group, [&](const char* key, auto& field, Per per = {}, Form form = {}) {
      if constexpr (std::is_same_v<Group, Combination>) {
        signals = {std::max({group.input.rows(), group.rate.rows(), group.output.rows(),
                             group.state.rows()}),
                   group.names};
      }
      if (!table.has(key)) return;
      const Columns columns = per == Per::signal ? signals : columns_of(per);
      if (per == Per::disturbance && columns.count == 0 && !std::is_same_v<Group, Model>) {
        table.refuse(key,
                     "needs a model with E or F; for one that is not measured, use "
                     "input_disturbance or output_disturbance");
      }
      read_field(table, key, field, columns, form);
    });
  }

  /// The path of a file that the controller file names, which is added to the sources.
  [[nodiscard]] std::filesystem::path source(std::string_view name) const;

 private:
  template <class Field>
  void read_field(const TomlTable& table, std::string_view key, Field& field,
                  const Columns& columns, Form form) const {
    if constexpr (std::is_enum_v<Field>) {
      const auto names = names_of(field);
      const auto found = std::ranges::find(names, table.at(key).text);
      if (found == names.end())
        table.refuse_value(key, table.at(key),
                           fmt::format("one of \"{}\"", fmt::join(names, "\", \"")));
      field = static_cast<Field>(found - names.begin());
    } else if constexpr (std::is_same_v<Field, Vector> || std::is_same_v<Field, Matrix>) {
      if (!field.empty()) table.refuse(key, "is given here and in the model's file; remove one");
      read_numbers(table, key, columns, form, field);
    } else if constexpr (HasFields<Field>) {
      read(table.table(key), field, columns);
    } else if constexpr (std::is_same_v<Field, std::vector<Combination>>) {
      for (const TomlTable& entry : table.tables(key)) read(entry, field.emplace_back());
    } else {
      field = table.get<Field>(key);
      if (std::ranges::range<Field> && key == "steps" && field == Field{})
        table.refuse(key, "is empty; list a step, or remove the key for all");
    }
  }

  [[nodiscard]] Columns columns_of(Per per) const;
  void read_numbers(const TomlTable& table, std::string_view key, Columns columns, Form form,
                    Matrix& matrix) const;
  void read_numbers(const TomlTable& table, std::string_view key, const Columns& columns, Form form,
                    Vector& vector) const;
};

}  // namespace dfgm::io
