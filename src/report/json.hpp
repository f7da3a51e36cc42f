#pragma once

#include <nlohmann/json.hpp>

#include "qp/entries.hpp"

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

}  // namespace dfgm::report
