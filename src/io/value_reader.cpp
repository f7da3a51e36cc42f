#include "io/value_reader.hpp"

#include <algorithm>

#include "io/arrays.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 28;

bool holds_arrays(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".mat" || extension == ".npz" || extension == ".json";
}

std::string table_bytes(const std::filesystem::path& path) {
  check_input_file(path);
  std::string bytes = read_start(path, max_table_bytes + 1);
  if (bytes.size() > max_table_bytes) {
    fail("is past the limit of {} bytes; use a MAT or NPZ file", max_table_bytes);
  }
  return bytes;
}

/// The array that has the key's name, or else the only one.
std::string array_for(const Arrays& arrays, std::string_view key, std::string_view file) {
  if (arrays.lists(key)) return std::string(key);
  const std::vector<std::string> names = arrays.names();
  if (names.empty()) fail("holds no array");
  if (names.size() == 1) return names.front();
  fail("holds {} arrays, and none is named {}; choose one as in \"{}:{}\"", names.size(), key,
       printable(file, 200), printable(names.front()));
}

}  // namespace

Matrix oriented(Matrix flat, std::size_t rows, std::size_t cols) {
  const std::size_t length = flat.cols();
  const bool is_column = cols == 1 || (cols == 0 && rows == length);
  return is_column && flat.rows() == 1 ? matrix_from(entries(flat), length, 1) : std::move(flat);
}

ValueReader::ValueReader(const std::filesystem::path& controller_file)
    : folder_(controller_file.parent_path()), sources_{controller_file} {}

Matrix ValueReader::matrix(const TomlTable& table, std::string_view key, std::size_t rows,
                           const Columns& columns) {
  Given given = read(table, key, columns);
  if (given.depth == 0 && given.values(0, 0) == 0 && rows > 0 && columns.count > 0) {
    return {rows, columns.count};
  }
  return given.depth == 1 ? oriented(std::move(given.values), rows, columns.count)
                          : std::move(given.values);
}

Vector ValueReader::vector(const TomlTable& table, std::string_view key, const Columns& signals) {
  const Matrix values = rows(table, key, signals);
  if (values.rows() > 1 && values.cols() > 1) {
    table.refuse(key,
                 fmt::format("is {} x {}, but must be one list", values.rows(), values.cols()));
  }
  return copy_of(entries(values));
}

Matrix ValueReader::rows(const TomlTable& table, std::string_view key, const Columns& signals,
                         std::optional<double> sample_time) {
  return in_rows(read(table, key, signals, sample_time), signals.count);
}

std::filesystem::path ValueReader::source(std::string_view name) {
  std::string portable(name);
  std::ranges::replace(portable, '\\', '/');
  return sources_.emplace_back(folder_ / portable);
}

ValueReader::Given ValueReader::read(const TomlTable& table, std::string_view key,
                                     const Columns& columns, std::optional<double> sample_time) {
  if (!table.has(key)) return {};
  if (!table.has_text(key)) return {table.matrix(key), table.depth(key)};
  const std::string name = table.text(key);
  if (name.find_first_not_of("0123456789+-.,;eEinfI[] ") == std::string::npos) {
    table.refuse(key, fmt::format("is the text \"{}\", but must be numbers without quotes, or the "
                                  "name of a file",
                                  printable(name)));
  }
  return within(table.place_of(key) + ": " + table.full_key(key),
                [&] { return read_file(name, key, columns, sample_time); });
}

ValueReader::Given ValueReader::read_file(std::string_view name, std::string_view key,
                                          const Columns& columns,
                                          std::optional<double> sample_time) {
  const std::size_t colon = name.rfind(':');
  const bool names_array = colon != std::string_view::npos && holds_arrays(name.substr(0, colon));
  const std::filesystem::path path = source(names_array ? name.substr(0, colon) : name);
  return within(display_name(path), [&]() -> Given {
    if (holds_arrays(path)) {
      const Arrays arrays = read_arrays(path);
      const std::string array =
          names_array ? std::string(name.substr(colon + 1)) : array_for(arrays, key, name);
      if (arrays.at(array).empty()) fail("{} is empty", printable(array));
      return {arrays.values(array), arrays.at(array).shape.size() < 2 ? 1 : 2};
    }
    if (extension_of(path) != ".npy") {
      return {read_csv(read_text(path, max_table_bytes), columns, key, sample_time), 1};
    }
    const std::string bytes = table_bytes(path);
    Matrix values = parse_npy(bytes);
    if (values.empty()) fail("the array is empty");
    return {std::move(values), parse_npy_header(bytes).shape.size() < 2 ? 1 : 2};
  });
}

Matrix ValueReader::in_rows(Given given, std::size_t signals) {
  const Matrix& values = given.values;
  if (given.depth == 0 && signals > 0) return Matrix::from_strided(values.data(), 1, signals, 0, 0);
  if (signals == 1 && values.rows() == 1) return matrix_from(entries(values), values.cols(), 1);
  if (values.cols() == 1 && values.rows() == signals)
    return matrix_from(entries(values), 1, signals);
  return std::move(given.values);
}

}  // namespace dfgm::io
