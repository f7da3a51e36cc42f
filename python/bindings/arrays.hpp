// Arrays on their way in and out. All of this needs the GIL, but for reading a `Numbers`.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "dfgm/batch.hpp"
#include "module.hpp"

namespace dfgm::python {

/// Before any other function here.
void import_numpy();

/// An argument as float64 in C order. One that is so already is not copied. Errors give `name`.
class Numbers {
 public:
  /// None has no entries.
  Numbers(const char* name, nb::handle value);
  /// None is the one number `absent`.
  Numbers(const char* name, nb::handle value, double absent);
  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;

  [[nodiscard]] const char* name() const noexcept { return name_; }
  [[nodiscard]] bool given() const noexcept { return dimensions_ >= 0; }
  /// −1 for None.
  [[nodiscard]] int dimensions() const noexcept { return dimensions_; }
  /// A list is one row.
  [[nodiscard]] MatrixView rows() const noexcept { return rows_; }
  /// The same, but an empty list has no row.
  [[nodiscard]] MatrixView matrix() const noexcept {
    return entries().empty() && dimensions_ < 2 ? MatrixView() : rows_;
  }
  [[nodiscard]] std::span<const double> entries() const noexcept {
    return {rows_.data(), rows_.rows() * rows_.cols()};
  }

  /// Throws unless it is a list, a row or a column with an entry for each of `length` things.
  void require_vector(std::size_t length, std::string_view each) const;
  /// The same, but one bare number stands for all.
  std::span<const double> spread(std::size_t length, std::string_view each);
  [[noreturn]] void refuse_shape(std::string_view rule) const;

 private:
  void hold(double number) noexcept;

  const char* name_;
  nb::object array_;
  MatrixView rows_;
  int dimensions_ = -1;
  double single_ = 0;
  Vector repeated_;
};

/// None is empty. For a matrix, a list is one row.
Vector vector_of(const std::string& name, nb::handle value);
Matrix matrix_of(const std::string& name, nb::handle value);

/// New NumPy arrays, which own their entries.
nb::object to_array(std::span<const double> values);
nb::object to_array(const Matrix& values);
nb::object to_array(std::span<const int> values);
/// Takes over the memory, with no copy.
nb::object adopt_array(Matrix&& values);

nb::str to_str(std::string_view text);

}  // namespace dfgm::python
