#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "qp/entries.hpp"
#include "report/content.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {

using Json = nlohmann::ordered_json;

/// Numbers read back exactly; those that are not finite are null. A name from a device or a file
/// need not be UTF-8.
inline std::string one_line(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline Json rows_json(const Matrix& matrix) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < matrix.rows(); ++i) rows.push_back(copy_of(matrix.row(i)));
  return rows;
}

struct Column {
  const char* title;
  const char* pointer;  ///< to its cell in a row's object, such as "/all/worst"
  std::string (*format)(double) = format_number;
};

/// A row an object. A cell that is missing or NaN is "-".
inline Content table(const Json& objects, const std::vector<Column>& columns) {
  Table rows(1 + objects.size());
  for (const auto& [title, pointer, format] : columns) {
    rows.front().emplace_back(title);
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const Json cell = objects[i].value(Json::json_pointer(pointer), Json());
      const bool known = cell.is_number() && !std::isnan(cell.get<double>());
      rows[i + 1].push_back(cell.is_string() ? cell.get<std::string>()
                            : known          ? format(cell.get<double>())
                                             : "-");
    }
  }
  return table(rows);
}

}  // namespace dfgm::report
