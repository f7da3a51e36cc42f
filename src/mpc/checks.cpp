#include "mpc/checks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "mpc/field_error.hpp"

namespace dfgm::mpc {

Count Counts::of(Per per) const {
  if (per == Per::measurement) per = has_estimator ? Per::output : Per::plant_state;
  switch (per) {
    case Per::state: return {model.A.rows(), "state"};
    case Per::plant_state: return {plant.A.rows(), "state"};
    case Per::input: return {model.B.cols(), "input"};
    case Per::output: return {model.C.rows(), "output"};
    case Per::disturbance: return {(model.E.empty() ? model.F : model.E).cols(), "disturbance"};
    default: return signals;
  }
}

void check_length(std::string_view key, std::size_t length, Count expected) {
  if (length == 0 || length == expected.size) return;
  throw FieldError(std::string(key),
                   fmt::format("has {} {}, but must have {}, one for each {}", length,
                               length == 1 ? "entry" : "entries", expected.size, expected.of));
}

void check_vector(std::string_view key, std::span<const double> vector, Count expected, Form form) {
  check_length(key, vector.size(), expected);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const char* rule = nullptr;
    if (form == Form::size && vector[i] < 0) rule = "0 or more";
    if (form == Form::positive && vector[i] <= 0) rule = "positive";
    if (!std::isfinite(vector[i])) rule = "finite";
    if (rule == nullptr) continue;
    throw FieldError(std::string(key), fmt::format("is {} for {} {}, but must be {}", vector[i],
                                                   expected.of, i + 1, rule));
  }
}

void check_matrix(std::string_view key, const Matrix& matrix, Count rows, Count cols) {
  if (matrix.empty()) return;
  if (matrix.rows() != rows.size || matrix.cols() != cols.size) {
    throw FieldError(
        std::string(key),
        fmt::format("is {} x {}, but must be {} x {}: a row for each {} and a column "
                    "for each {}",
                    matrix.rows(), matrix.cols(), rows.size, cols.size, rows.of, cols.of));
  }
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      if (std::isfinite(matrix(i, j))) continue;
      throw FieldError(std::string(key),
                       fmt::format("is {} in row {}, column {}, but must be finite", matrix(i, j),
                                   i + 1, j + 1));
    }
  }
}

}  // namespace dfgm::mpc
