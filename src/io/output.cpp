#include "io/output.hpp"

#include <algorithm>
#include <cmath>

#include "io/errors.hpp"
#include "io/files.hpp"

namespace dfgm::io {
namespace {

/// The shortest digits that read back as the same number.
std::string csv_cell(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Inf" : "-Inf";
  return fmt::format("{}", value);
}

std::string csv_cell(std::int64_t value) { return std::to_string(value); }

/// A spreadsheet takes a cell that starts with one of these characters for a formula, a number or
/// a date, quoted or not. A leading apostrophe keeps it text.
std::string csv_cell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@.0123456789\t\r") == 0 ? "'" + text : text;
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

template <class CellOf>
void append_csv_row(std::string& table, std::span<const OutputArray> arrays, CellOf cell_of) {
  const char* separator = "";
  for (const OutputArray& array : arrays) {
    for (std::size_t j = 0; j < array.cols(); ++j) {
      table.append(std::exchange(separator, ",")).append(cell_of(array, j));
    }
  }
  table += '\n';
}

std::size_t csv_row_count(std::span<const OutputArray> arrays) {
  const auto first = std::ranges::find_if(arrays, [](const auto& a) { return !a.shape.empty(); });
  if (first == arrays.end()) return 1;
  for (const OutputArray& array : arrays) {
    if (!array.shape.empty() && array.rows() != first->rows()) {
      fail("{} and {} differ in their number of rows", first->name, array.name);
    }
  }
  return first->rows();
}

/// The arrays side by side under a header; they must have equally many rows. A matrix x gives the
/// columns x_0, x_1, ..., and a scalar is repeated on each row.
void write_csv(const std::filesystem::path& path, std::span<const OutputArray> arrays) {
  const std::size_t rows = csv_row_count(arrays);
  std::string table;
  append_csv_row(table, arrays, [](const OutputArray& array, std::size_t j) {
    return csv_cell(array.shape.size() == 2 ? fmt::format("{}_{}", array.name, j) : array.name);
  });
  for (std::size_t i = 0; i < rows; ++i) {
    append_csv_row(table, arrays, [i](const OutputArray& array, std::size_t j) {
      const std::size_t k = array.shape.empty() ? 0 : i * array.cols() + j;
      return std::visit([k](const auto& list) { return csv_cell(list[k]); }, array.values);
    });
  }
  write_bytes(path, table);
}

using ArraysWriter = void (*)(const std::filesystem::path&, std::span<const OutputArray>);

ArraysWriter writer_for(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npz") return write_npz;
  if (extension == ".mat") return write_mat;
  if (extension == ".csv") return write_csv;
  fail("the name of an output file must end in .npz, .mat or .csv");
}

void check_count(const OutputArray& array) {
  const std::size_t count = std::visit([](const auto& list) { return list.size(); }, array.values);
  if (array.shape.size() > 2 || count != entry_count(array.shape)) {
    fail("{} is {}, but has {} values", array.name, describe(array.shape), count);
  }
}

}  // namespace

OutputArray OutputArray::of(std::string name, const Matrix& matrix) {
  return {std::move(name), {matrix.rows(), matrix.cols()}, copy_of(entries(matrix))};
}

void check_arrays_path(const std::filesystem::path& path) {
  within(display_name(path), [&] {
    writer_for(path);
    check_replaceable(path);
  });
}

void check_matrices_path(const std::filesystem::path& path) {
  if (extension_of(path) != ".npz" && extension_of(path) != ".mat")
    fail("{}: the name of this file must end in .npz or .mat", display_name(path));
  check_arrays_path(path);
}

void write_arrays(const std::filesystem::path& path, std::span<const OutputArray> arrays) {
  within(display_name(path), [&] {
    const ArraysWriter write = writer_for(path);
    for (const OutputArray& array : arrays) check_count(array);
    replace_file(path, [&](const std::filesystem::path& temporary) { write(temporary, arrays); });
  });
}

}  // namespace dfgm::io
