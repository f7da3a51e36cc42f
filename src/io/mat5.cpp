// A MAT file of version 5 is a header and a list of elements. An element is a tag (type, length)
// and its bytes, padded to a multiple of 8. A variable is a matrix element, perhaps inside a
// compressed one, and holds elements itself: flags, dimensions, name, contents.

#include <zlib.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "io/binary.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/output.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::size_t mat_header_size = 128;
constexpr std::string_view own_title = "MATLAB 5.0 MAT-file, written by dfgm";
constexpr std::size_t max_mat_label = 1 << 20;  // bytes of dimensions, a name or all field names

// The types of elements, and the classes and flags of variables.
constexpr std::uint32_t mi_int8 = 1, mi_int32 = 5, mi_uint32 = 6, mi_double = 9, mi_matrix = 14,
                        mi_compressed = 15, mi_utf8 = 16;
constexpr std::uint32_t mx_cell = 1, mx_struct = 2, mx_object = 3, mx_char = 4, mx_sparse = 5,
                        mx_double = 6, mx_uint64 = 15, mx_opaque = 17;
constexpr std::uint32_t logical_flag = 0x200, complex_flag = 0x800;

/// Its size is 0 if the element holds no numbers.
NumberType number_type_of(std::size_t element, std::endian order) {
  constexpr std::string_view kinds = " iuiuiuf f  iu";
  constexpr std::array<std::size_t, 14> sizes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
  if (element >= sizes.size()) element = 0;
  return {kinds[element], sizes[element], order};
}

[[noreturn]] void fail_mat5(std::string_view cause) {
  fail("the MAT file is truncated or damaged: {}", cause);
}

/// Where a variable lies.
struct MatPlace {
  std::filesystem::path path;
  std::size_t start, length;
  bool compressed;
};

/// The bytes at a place, inflated if they are compressed.
class ElementStream {
 public:
  explicit ElementStream(const MatPlace& place)
      : file_(place.path, std::ios::binary), unread_(place.length), compressed_(place.compressed) {
    if (!file_.seekg(static_cast<std::streamoff>(place.start))) fail("cannot read the file");
    if (compressed_ && inflateInit(&zlib_) != Z_OK) throw std::bad_alloc();
  }
  ElementStream(const ElementStream&) = delete;
  ElementStream& operator=(const ElementStream&) = delete;
  ~ElementStream() {
    if (compressed_) inflateEnd(&zlib_);
  }

  [[nodiscard]] std::size_t position() const { return position_; }

  std::string read(std::size_t count) {
    std::string bytes(count, '\0');
    if ((compressed_ ? inflate_into(bytes) : read_into(bytes.data(), count)) != count) {
      fail_mat5("a variable claims more bytes than it holds");
    }
    position_ += count;
    return bytes;
  }

  void skip_to(std::size_t target) {
    if (target < position_) fail_mat5("a part of a variable is longer than the whole");
    while (position_ < target) read(std::min<std::size_t>(target - position_, 1 << 16));
  }

  /// zlib compares the checksum at the end of the stream.
  void expect_end() {
    std::string padding(8, '\0');
    if (compressed_ && (inflate_into(padding) == padding.size() || status_ != Z_STREAM_END)) {
      fail_mat5("compressed data do not end where their variable does");
    }
  }

 private:
  std::size_t read_into(char* target, std::size_t count) {
    file_.read(target, static_cast<std::streamsize>(std::min(count, unread_)));
    unread_ -= static_cast<std::size_t>(file_.gcount());
    return static_cast<std::size_t>(file_.gcount());
  }

  std::size_t inflate_into(std::string& bytes) {
    zlib_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    zlib_.avail_out = static_cast<uInt>(bytes.size());
    while (zlib_.avail_out > 0 && status_ == Z_OK) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
        zlib_.avail_in = static_cast<uInt>(read_into(input_.data(), input_.size()));
      }
      status_ = inflate(&zlib_, Z_NO_FLUSH);
    }
    if (status_ == Z_DATA_ERROR) fail_mat5("compressed data are corrupt");
    return bytes.size() - zlib_.avail_out;
  }

  std::ifstream file_;
  std::size_t unread_;
  bool compressed_;
  std::size_t position_ = 0;
  z_stream zlib_{};
  int status_ = Z_OK;
  std::array<char, 4096> input_{};
};

std::size_t word_at(std::string_view bytes, std::size_t index, std::endian order) {
  if (bytes.size() < 4 * (index + 1)) fail_mat5("the header of a variable is too short");
  return static_cast<std::size_t>(decode_number(bytes.substr(4 * index), {'u', 4, order}));
}

/// The numbers of an element. They are read only if somebody asks for them.
struct MatNumbers {
  MatPlace place;
  std::size_t position, length;
  NumberType type;

  [[nodiscard]] Matrix matrix(std::size_t rows, std::size_t cols) const {
    ElementStream stream(place);
    stream.skip_to(position);
    return decode_matrix(stream.read(length), type, rows, cols, Order::column_major);
  }
  [[nodiscard]] Vector list() const {
    if (type.size == 0) fail_mat5("a sparse matrix holds no numbers");
    return copy_of(entries(matrix(1, length / type.size)));
  }
};

/// Checks the lengths and the checksum of one variable in constant memory, and adds it to `arrays`,
/// with its fields if it is one struct. What lies deeper is passed over.
class VariableWalk {
 public:
  VariableWalk(const MatPlace& place, std::endian order, Arrays& arrays)
      : place_(place), stream_(place), order_(order), arrays_(arrays) {
    matrix("");
    stream_.expect_end();
  }

 private:
  /// `parent` is empty, or the struct's name and a dot.
  void matrix(const std::string& parent, const std::string& field = "") {
    name_ = parent + field;
    const Tag tag = next_tag();
    if (tag.type != mi_matrix) fail_mat5("an element is not a variable");
    const std::size_t end = stream_.position() + tag.length;
    Array array = tag.length == 0 ? Array{.shape = {0, 0}} : contents(parent.empty());
    if (array.defect.empty() && end > stream_.position() + max_mat_label) {
      fail_mat5("a variable is far longer than its numbers");
    }
    stream_.skip_to(end);
    if (!name_.empty()) arrays_.add(name_, std::move(array));
  }

  struct Tag {
    std::size_t type;
    std::size_t length;
    std::size_t end;  ///< the position after the padding
  };

  /// Up to 4 bytes may share their 8 with a short tag, which has the length in its upper half.
  Tag next_tag() {
    const std::size_t first = word_at(stream_.read(4), 0, order_);
    if (first > 0xFFFF) return {first & 0xFFFF, first >> 16, stream_.position() + 4};
    const std::size_t length = word_at(stream_.read(4), 0, order_);
    return {first, length, stream_.position() + (length + 7) / 8 * 8};
  }

  std::string label() {
    const Tag tag = next_tag();
    if (tag.length > max_mat_label) fail_mat5("the header of a variable is too long");
    std::string bytes = stream_.read(tag.length);
    stream_.skip_to(tag.end);
    return bytes;
  }

  Shape dimensions() {
    const std::string bytes = label();
    Shape shape(std::max<std::size_t>(2, bytes.size() / 4));
    for (std::size_t k = 0; k < shape.size(); ++k) shape[k] = word_at(bytes, k, order_);
    return shape;
  }

  Array contents(bool is_variable) {
    const std::size_t flags = word_at(label(), 0, order_);
    const std::size_t kind = flags & 0xFF;
    const Shape shape = kind == mx_opaque ? Shape{} : dimensions();
    const std::string own_name = label();
    if (is_variable) name_ = own_name;
    if (kind == mx_opaque) label();  // the type system, before the name of the class
    if (kind == mx_opaque || kind == mx_object) return Array::matlab_object(name_, label());
    if (kind == mx_struct && is_variable && entry_count(shape) == 1 && !name_.empty()) fields();
    if (kind == mx_struct) return {.defect = "is a struct, not numbers"};
    if (kind == mx_cell) return {.defect = "is a cell array, not numbers"};
    if (kind == mx_char) return {.defect = "is text, not numbers"};
    if (kind < mx_sparse || kind > mx_uint64) return {.defect = "is not numeric"};
    Array array{.shape = shape, .is_boolean = (flags & logical_flag) != 0};
    array.read = kind == mx_sparse ? sparse(array) : dense(array);
    return (flags & complex_flag) != 0 ? Array{.defect = "is complex"} : array;
  }

  void fields() {
    const std::size_t width = std::max<std::size_t>(1, word_at(label(), 0, order_));
    const std::string names = label();
    const std::string variable = name_;
    for (std::size_t start = 0; start < names.size(); start += width) {
      const std::string name = names.substr(start, width);
      matrix(variable + '.', name.substr(0, name.find('\0')));
    }
    name_ = variable;
  }

  [[nodiscard]] MatNumbers numbers_of(const Tag& tag) const {
    return {place_, stream_.position(), tag.length, number_type_of(tag.type, order_)};
  }

  /// Row indices, column starts, values.
  std::function<Matrix()> sparse(const Array& array) {
    std::vector<MatNumbers> parts;
    while (parts.size() < 3) {
      const Tag tag = next_tag();
      if (tag.length / 8 > entry_count({array.shape[0] + 1, array.shape[1] + 1})) {
        fail_mat5("a sparse matrix has more entries than places");
      }
      parts.push_back(numbers_of(tag));
      stream_.skip_to(tag.end);
    }
    return [parts, array] {
      SparseColumns columns{.starts = parts[1].list(), .row_indices = parts[0].list()};
      MatNumbers values = parts[2];
      // MATLAB labels the bytes of a logical matrix as doubles.
      if (array.is_boolean && values.length <= columns.row_indices.size()) values.type = {'u', 1};
      columns.values = values.list();
      return columns.dense(array.rows(), array.cols());
    };
  }

  std::function<Matrix()> dense(const Array& array) {
    const MatNumbers numbers = numbers_of(next_tag());
    const std::size_t count = entry_count(array.shape);
    if (entry_count({count, numbers.type.size}) != numbers.length ||
        (count > 0 && numbers.length == 0)) {
      fail("{} claims to be {}, but holds {} bytes", printable(name_),
           printable(describe(array.shape)), numbers.length);
    }
    if (count > max_entries) {
      fail("{} is past the limit of {} numbers in an array", printable(name_), max_entries);
    }
    stream_.skip_to(stream_.position() + numbers.length);
    return [numbers, array] { return numbers.matrix(array.rows(), array.cols()); };
  }

  const MatPlace& place_;
  ElementStream stream_;
  std::endian order_;
  Arrays& arrays_;
  std::string name_;  // of the array at hand
};

/// A file that is cut between two variables is a MAT file still. But ours state their length, and
/// MATLAB's point to the data of their objects, which come last.
void check_not_cut(std::string_view header, std::endian order, std::size_t size) {
  const double objects_at = decode_number(header.substr(116), {'u', 8, order});
  const bool is_ours = header.starts_with(own_title) && header[own_title.size()] == ',';
  if (objects_at >= static_cast<double>(size) && objects_at < 0x1p40)  // or else it is text
    fail("the MAT file is cut off: it ends before byte {}, where its objects lie", objects_at);
  if (!is_ours) return;
  header.remove_prefix(own_title.size() + 1);
  if (const double written = parse_number(take_word(header)); written > static_cast<double>(size))
    fail("the MAT file is cut off: it has {} of the {} bytes that were written", size, written);
}

/// Older files of ours state no length, but problems and plants have known arrays.
void check_last_arrays(const Arrays& arrays) {
  if (!arrays.lists("format") || arrays.lists("move_offset") || arrays.lists("currents")) return;
  const char* due = arrays.lists("P")   ? "q A l u soft_linear soft_quadratic move_offset"
                    : arrays.lists("F") ? "currents"
                                        : "";
  for (const std::string_view name : split_words(due)) {
    if (!arrays.lists(name)) fail("the MAT file is cut off: {} is missing", name);
  }
}

std::string mat_words(std::initializer_list<std::size_t> words) {
  const std::vector<std::uint32_t> narrow(words.begin(), words.end());
  return std::string(bytes_of(narrow));
}

std::string mat_element(std::size_t type, std::string_view bytes) {
  return mat_words({type, bytes.size()}).append(bytes).append(-bytes.size() % 8, '\0');
}

std::string mat_variable(std::string_view name, std::size_t kind, std::size_t rows,
                         std::size_t cols, const std::string& contents) {
  if (contents.size() > INT32_MAX - 1024) {
    fail("{} is past the 2 GB that a MAT variable holds; write .npz instead", name);
  }
  return mat_element(mi_matrix, mat_element(mi_uint32, mat_words({kind, 0})) +
                                    mat_element(mi_int32, mat_words({rows, cols})) +
                                    mat_element(mi_int8, name) + contents);
}

template <class List>
std::string mat_variable(const OutputArray& array, const List& values) {
  Vector numbers;
  std::string cells;
  for (std::size_t k = 0; k < values.size(); ++k) {  // column by column
    const auto& value = values[k % array.rows() * array.cols() + k / array.rows()];
    if constexpr (std::is_same_v<List, Texts>) {
      const std::u32string text = code_points(value);
      cells += mat_variable("", mx_char, 1, text.size(), mat_element(mi_utf8, to_utf8(text)));
    } else {
      numbers.push_back(static_cast<double>(value));
    }
  }
  return mat_variable(array.name, cells.empty() ? mx_double : mx_cell, array.rows(), array.cols(),
                      cells.empty() ? mat_element(mi_double, bytes_of(numbers)) : cells);
}

}  // namespace

Arrays read_mat(const std::filesystem::path& path) {
  // 124 bytes of text and offset, the version, and "MI" as a 16-bit number.
  const std::string header = read_start(path, mat_header_size);
  const bool is_whole = header.size() == mat_header_size;
  if (!is_whole && header.starts_with("MATLAB")) fail("the MAT file is truncated");
  if (!is_whole || !(header.ends_with("IM") || header.ends_with("MI"))) {
    fail("is not a MAT file of version 5 to 7.3; in MATLAB or Octave, save with -v7");
  }
  const std::endian order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  const auto version = static_cast<int>(decode_number(header.substr(124), {'u', 2, order}));
  if (version == 0x200) return read_mat73(path);
  if (version != 0x100) fail("the MAT file has the unknown version {:#06x}", version);

  const std::size_t size = std::filesystem::file_size(path);
  check_not_cut(header, order, size);
  Arrays arrays;
  for (std::size_t start = mat_header_size; start < size;) {
    const std::string tag = ElementStream({path, start, size - start, false}).read(8);
    const bool compressed = word_at(tag, 0, order) == mi_compressed;
    const std::size_t end = start + 8 + word_at(tag, 1, order);
    if (end > size) fail_mat5("a variable claims more bytes than the file holds");
    if (compressed) start += 8;
    const VariableWalk walk({path, start, end - start, compressed}, order, arrays);
    start = end;
  }
  if (header.find("written by dfgm") != std::string::npos) check_last_arrays(arrays);
  return arrays;
}

void write_mat(const std::filesystem::path& path, std::span<const OutputArray> arrays) {
  std::string bytes(124, ' ');
  bytes += bytes_of(std::vector<std::uint16_t>{0x100, 'M' << 8 | 'I'});
  for (const OutputArray& array : arrays) {
    bytes += std::visit([&](const auto& list) { return mat_variable(array, list); }, array.values);
  }
  fmt::format_to(bytes.data(), "{}, {} bytes", own_title, bytes.size());
  write_bytes(path, bytes);
}

}  // namespace dfgm::io
