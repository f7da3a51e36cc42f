#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "io/arrays.hpp"

namespace dfgm::io {

using Integers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;  ///< in UTF-8

/// A scalar, a vector (a column in MAT and CSV) or a matrix, stored row by row.
struct OutputArray {
  std::string name{};
  Shape shape{};
  std::variant<Vector, Integers, Texts> values{};

  static OutputArray of(std::string name, const Matrix& matrix);

  [[nodiscard]] std::size_t rows() const { return shape.empty() ? 1 : shape.front(); }
  [[nodiscard]] std::size_t cols() const { return shape.size() == 2 ? shape.back() : 1; }
};

/// Throws unless `path` ends in .npz, .mat or .csv and can be written. Leaves no trace.
void check_arrays_path(const std::filesystem::path& path);
/// Likewise for .npz or .mat, which hold arrays of any shapes.
void check_matrices_path(const std::filesystem::path& path);

/// Writes the format that the extension names, replacing a file only once the new one is complete.
/// Errors name the file.
void write_arrays(const std::filesystem::path& path, std::span<const OutputArray> arrays);

void write_npz(const std::filesystem::path& path, std::span<const OutputArray> arrays);

/// Version 5. Integers become doubles, as MATLAB users expect, and texts a cell array.
void write_mat(const std::filesystem::path& path, std::span<const OutputArray> arrays);

}  // namespace dfgm::io
