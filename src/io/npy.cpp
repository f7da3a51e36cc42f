#include "io/npy.hpp"

#include <algorithm>
#include <charconv>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

[[noreturn]] void fail_npy_header() { fail("the NPY header is truncated or damaged"); }

/// The text from the value of `key` to the end of the dict. The fields of a record type, which lie
/// in brackets and quotes, may have any name.
std::string_view dict_value(std::string_view dict, std::string_view key) {
  int depth = 0;
  for (std::size_t k = 0; k < dict.size(); ++k) {
    if (dict[k] == '[' || dict[k] == '(') ++depth;
    if (dict[k] == ']' || dict[k] == ')') --depth;
    if (dict[k] != '\'' && dict[k] != '"') continue;
    const std::size_t end = dict.find(dict[k], k + 1);
    if (end == std::string_view::npos) break;
    const std::string_view rest = trim(dict.substr(end + 1));
    if (depth == 0 && dict.substr(k + 1, end - k - 1) == key && rest.starts_with(':')) {
      return trim(rest.substr(1));
    }
    k = end;
  }
  fail_npy_header();
}

std::size_t parse_extent(std::string_view digits) {
  std::size_t extent = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), extent);
  if (error != std::errc() || stop != digits.data() + digits.size()) fail_npy_header();
  return extent;
}

Shape parse_shape(std::string_view tuple) {
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos) fail_npy_header();
  std::string extents(tuple.substr(1, end - 1));
  std::ranges::replace(extents, ',', ' ');
  Shape shape;
  for (const std::string_view word : split_words(extents)) shape.push_back(parse_extent(word));
  return shape;
}

/// From a quoted code such as '<f8'. Other types come back unsupported.
NumberType parse_type(std::string_view code) {
  if (code.size() < 5 || (code[0] != '\'' && code[0] != '"')) return {.kind = 'V'};
  const bool one_digit = code[3] >= '0' && code[3] <= '9' && code[4] == code[0];
  return {.kind = code[2],
          .size = one_digit ? static_cast<std::size_t>(code[3] - '0') : 0,
          .order = code[1] == '>' ? std::endian::big : std::endian::little};
}

std::string defect_of(NumberType type) {
  if (type.is_supported()) return {};
  if (type.kind == 'c') return "is complex";
  if (type.kind == 'U' || type.kind == 'S') return "is text, not numbers";
  if (type.kind == 'O') {
    return "is a pickled Python object, which is never loaded; save a dense array of floats "
           "(.toarray() or .astype(float))";
  }
  return "has an unsupported type; convert it with .astype(float)";
}

/// Removes what pickle writes to remember an object: 0x94, or q and a number before protocol 4.
bool remove_memo(std::string_view& pickle) {
  const std::size_t length = pickle.ends_with('\x94') ? 1 : 2;
  if (pickle.size() < length || (length == 2 && pickle[pickle.size() - 2] != 'q')) return false;
  pickle.remove_suffix(length);
  return true;
}

bool remove_ending(std::string_view& pickle, std::string_view ending) {
  if (!pickle.ends_with(ending)) return false;
  pickle.remove_suffix(ending.size());
  return true;
}

struct NpyPayload {
  std::string type;
  std::string bytes;
};

template <class Number>
NpyPayload npy_payload(const std::vector<Number>& values) {
  return {std::is_integral_v<Number> ? "i8" : "f8", std::string(bytes_of(values))};
}

/// UTF-32, padded with zeros to the longest text.
NpyPayload npy_payload(const Texts& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, code_points(text).size());
  std::vector<std::uint32_t> codes(texts.size() * width);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::ranges::copy(code_points(texts[i]), &codes[i * width]);
  }
  return {fmt::format("U{}", width), npy_payload(codes).bytes};
}

}  // namespace

NpyHeader parse_npy_header(std::string_view bytes) {
  if (!bytes.starts_with(npy_magic)) fail("is not in the NPY format");
  if (bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) fail_npy_header();
  const NumberType length_type{'u', bytes[6] == 1 ? 2U : 4U, std::endian::little};
  const auto length = static_cast<std::size_t>(decode_number(bytes.substr(8), length_type));
  const std::size_t start = 8 + length_type.size;
  if (start + length > std::min(bytes.size(), max_npy_header)) fail_npy_header();

  const std::string_view dict = bytes.substr(start, length);
  const bool fortran = dict_value(dict, "fortran_order").starts_with("True");
  if (!fortran && !dict_value(dict, "fortran_order").starts_with("False")) fail_npy_header();
  const NumberType type = parse_type(dict_value(dict, "descr"));
  return {.type = type,
          .shape = parse_shape(dict_value(dict, "shape")),
          .order = fortran ? Order::column_major : Order::row_major,
          .data_offset = start + length,
          .defect = defect_of(type)};
}

bool is_npy_none(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  // The pickle of an array ends with the list of its items: ] new list, N None, a append; then
  // t ends the array's state, b applies it and . stops.
  return header.type.kind == 'O' && header.shape.empty() && remove_ending(bytes, "b.") &&
         remove_memo(bytes) && remove_ending(bytes, "Nat") && remove_memo(bytes) &&
         bytes.ends_with(']');
}

Matrix parse_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  if (!header.defect.empty()) fail("{}", header.defect);
  if (header.shape.size() > 2) fail("has {} dimensions", header.shape.size());
  const Array array{.shape = header.shape};
  return decode_matrix(bytes.substr(header.data_offset), header.type, array.rows(), array.cols(),
                       header.order);
}

std::string format_npy(const OutputArray& array) {
  const auto payload = std::visit([](const auto& list) { return npy_payload(list); }, array.values);
  const std::string dict =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{})}}",
                  std::endian::native == std::endian::little ? '<' : '>', payload.type,
                  fmt::join(array.shape, ","), array.shape.empty() ? "" : ",");
  // Version 1.0, and 118 bytes of dict: the data then start at byte 128.
  return fmt::format("{}{:c}{:c}{:c}{:c}{:<117}\n", npy_magic, 1, 0, 118, 0, dict) + payload.bytes;
}

}  // namespace dfgm::io
