#include "io/field_reader.hpp"

#include "io/arrays.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 28;

bool holds_arrays(const std::filesystem::path& path) {
  return is_among(".mat .npz .npy .json", extension_of(path));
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

Columns named_columns(const Signals& signals, std::size_t count, char letter) {
  if (count == 0 || count == signals.names.size())
    return {signals.names.size(), signals.names, signals.units};
  Columns columns{.count = count, .units = signals.units, .names_are_defaults = true};
  for (std::size_t i = 0; i < count; ++i) columns.names.push_back(letter + std::to_string(i + 1));
  return columns;
}

struct Numbers {
  Matrix values;
  int depth;  ///< as in `TomlNode::depth`
};

Numbers numbers_at(const FieldReader& reader, const TomlTable& table, std::string_view key,
                   const Columns& columns, std::optional<double> sample_time) {
  const TomlNode& node = table.at(key);
  if (node.type != TomlNode::Type::text) return {table.get<Matrix>(key), node.depth()};
  const std::string& name = node.text;
  if (name.find_first_not_of("0123456789+-.,;eEinfI[] ") == std::string::npos)
    table.refuse_value(key, node, "numbers without quotes, or the name of a file");
  const std::size_t colon = name.rfind(':');
  const bool names_array = colon != std::string::npos && holds_arrays(name.substr(0, colon));
  const std::filesystem::path path = reader.source(names_array ? name.substr(0, colon) : name);
  const std::string place =
      fmt::format("{}: {}: {}", table.place_of(key), table.full_key(key), display_name(path));
  return within(place, [&]() -> Numbers {
    if (!holds_arrays(path))
      return {read_csv(read_text(path, max_table_bytes), columns, key, sample_time), 1};
    const Arrays arrays = read_arrays(path);
    const std::string array = names_array ? name.substr(colon + 1) : array_for(arrays, key, name);
    if (arrays.at(array).empty()) fail("{} is empty", printable(array));
    return {arrays.values(array), arrays.at(array).shape.size() < 2 ? 1 : 2};
  });
}

}  // namespace

Matrix oriented(Matrix flat, std::size_t rows, std::size_t cols) {
  const std::size_t length = flat.cols();
  const bool is_column = cols == 1 || (cols == 0 && rows == length);
  return is_column && flat.rows() == 1 ? matrix_from(entries(flat), length, 1) : std::move(flat);
}

std::filesystem::path FieldReader::source(std::string_view name) const {
  std::string portable(name);
  std::ranges::replace(portable, '\\', '/');
  return sources.emplace_back(sources.front().parent_path() / portable);
}

Columns FieldReader::columns_of(Per per) const {
  const Model& model = counts.model;
  const std::size_t count = counts.of(per).size;
  if (per == Per::input) return named_columns(model.inputs, count, 'u');
  if (per == Per::disturbance)
    return named_columns(model.disturbances, count > 0 ? count : disturbances, 'v');
  if (per == Per::output || (per == Per::measurement && counts.has_estimator))
    return named_columns(model.outputs, count, 'y');
  return {count};
}

void FieldReader::read_numbers(const TomlTable& table, std::string_view key, Columns columns,
                               Form form, Matrix& matrix) const {
  const Model& model = counts.model;
  const std::size_t count = columns.count;
  const std::size_t rows = form == Form::by_state    ? model.A.rows()
                           : form == Form::by_output ? model.C.rows()
                                                     : 0;
  if (rows > 0) columns.units.clear();  // its entries are gains
  const auto sample_time = form == Form::series ? std::optional(model.sample_time) : std::nullopt;
  auto [values, depth] = numbers_at(*this, table, key, columns, sample_time);
  if (form == Form::plain || form == Form::by_state || form == Form::by_output) {
    if (depth == 0 && values(0, 0) == 0 && rows > 0 && count > 0) values = Matrix(rows, count);
    if (depth == 1) values = oriented(std::move(values), rows, count);
  } else if (depth == 0 && count > 0) {  // a bare number holds for every signal
    values = Matrix::from_strided(values.data(), 1, count, 0, 0);
  } else if (values.cols() == 1 && (values.rows() == count || form == Form::weight)) {
    values = matrix_from(entries(values), 1, values.rows());
  } else if (count == 1 && values.rows() == 1 && form != Form::weight) {
    values = matrix_from(entries(values), values.cols(), 1);
  }
  matrix = std::move(values);
}

void FieldReader::read_numbers(const TomlTable& table, std::string_view key, const Columns& columns,
                               Form /*form*/, Vector& vector) const {
  Matrix values;
  read_numbers(table, key, columns, Form::rows, values);
  if (values.rows() > 1 && values.cols() > 1)
    table.refuse(key,
                 fmt::format("is {} x {}, but must be one list", values.rows(), values.cols()));
  vector = copy_of(entries(values));
}

}  // namespace dfgm::io
