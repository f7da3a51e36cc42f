#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/problem.hpp"
#include "qp/entries.hpp"

namespace dfgm::io {

/// The most numbers in one array, and in the q, l and u of one sequence together.
inline constexpr std::size_t max_entries = max_rows * max_variables;
inline constexpr std::size_t max_samples = 10'000'000;

using Shape = std::vector<std::size_t>;

/// The product of the extents, or SIZE_MAX if that overflows.
std::size_t entry_count(const Shape& shape);
/// Such as "3 x 2".
std::string describe(const Shape& shape);

/// An entry of a file. Its shape is known before its values are read, so that a caller can refuse
/// it without allocating, and an entry that nobody asks for costs nothing and causes no error.
struct Array {
  Shape shape{};
  std::function<Matrix()> read{};  ///< rows() × cols(); call it through `Arrays::values`
  std::string defect{};            ///< why it has no real values, such as "is complex"
  bool is_object = false;          ///< a MATLAB object, whose contents only MATLAB can read
  bool is_opaque = false;          ///< it may hold arrays that are not listed, as a pickle does
  bool is_boolean = false;

  static Array of(Matrix values);
  static Array matlab_object(std::string_view name, std::string_view class_name);

  /// A scalar is 1 × 1, and a one-dimensional array is a row.
  [[nodiscard]] std::size_t rows() const { return shape.size() == 2 ? shape.front() : 1; }
  [[nodiscard]] std::size_t cols() const { return shape.empty() ? 1 : shape.back(); }
  [[nodiscard]] bool empty() const { return defect.empty() && entry_count(shape) == 0; }
};

/// The entries of a file, by name. A field of a MATLAB struct is named "struct.field".
/// Errors name the array but not the file: see `within`.
class Arrays {
 public:
  /// Throws if the name is taken.
  void add(const std::string& name, Array array);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool lists(std::string_view name) const { return entries_.contains(name); }
  /// An empty array counts as absent, as it does in MATLAB.
  [[nodiscard]] bool has(std::string_view name) const;
  /// Throws unless the entry is a real array of at most two dimensions and `max_entries` numbers.
  [[nodiscard]] const Array& at(std::string_view name) const;
  [[nodiscard]] Matrix values(std::string_view name) const;
  [[nodiscard]] const auto& entries() const { return entries_; }

  /// "" if one of `keys` is among these arrays, else "name." for the one struct that has one.
  [[nodiscard]] std::string prefix_of(std::initializer_list<std::string_view> keys) const;
  /// The arrays whose names start with `prefix`, without it.
  [[nodiscard]] Arrays under(const std::string& prefix) const;

 private:
  std::map<std::string, Array, std::less<>> entries_;
};

/// Opens a .npz, .npy, .mat or .json file.
Arrays read_arrays(const std::filesystem::path& path);

}  // namespace dfgm::io
