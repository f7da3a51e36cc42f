#include "io/npy.hpp"

#include <algorithm>
#include <charconv>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
/// The header lies within this many bytes from the start, and so does all of a pickled None.
constexpr std::size_t max_npy_header = 1 << 16;

[[noreturn]] void fail_npy_header() { fail("the NPY header is truncated or damaged"); }

/// The text from the value of `key` to the end of the dict. The type comes first, and if it is a
/// record, its fields may have any name.
std::string_view dict_value(std::string_view dict, std::string_view key) {
  const std::size_t colon = dict.find(':', key == "descr" ? dict.find(key) : dict.rfind(key));
  if (colon == std::string_view::npos) fail_npy_header();
  return trim(dict.substr(colon + 1));
}

Shape parse_shape(std::string_view tuple) {
  const std::size_t end = tuple.find(')');
  if (!tuple.starts_with('(') || end == std::string_view::npos) fail_npy_header();
  std::string extents(tuple.substr(1, end - 1));
  std::ranges::replace(extents, ',', ' ');
  Shape shape;
  for (const std::string_view word : split_words(extents)) {
    const auto [stop, error] = std::from_chars(word.begin(), word.end(), shape.emplace_back());
    if (error != std::errc() || stop != word.end()) fail_npy_header();
  }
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

/// The pickle of an array ends with the list of its items: ] new list, N None, a append; then t
/// ends the array's state, b applies it and . stops. After ] and t, pickle remembers the object:
/// by 0x94, or by q and a number before protocol 4.
bool ends_in_none(std::string_view pickle) {
  std::string tail(pickle.substr(pickle.size() - std::min<std::size_t>(pickle.size(), 10)));
  if (tail.ends_with("]\x94Nat\x94"
                     "b."))
    return true;
  return tail.size() == 10 && tail.erase(7, 1).erase(2, 1) == "]qNatqb.";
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

Array npy_array(std::size_t size, const std::function<std::string(std::size_t)>& read) {
  const std::string start = read(max_npy_header);
  const NpyHeader header = parse_npy_header(start);
  const bool is_pickle = header.type.kind == 'O';
  if (is_pickle && header.shape.empty() && start.size() == size && ends_in_none(start))
    return {.shape = {0}};
  if (!header.defect.empty()) return {.defect = header.defect, .is_opaque = is_pickle};
  const std::size_t held = size - std::min(size, header.data_offset);
  if (entry_count({entry_count(header.shape), header.type.size}) != held) {
    fail("the header claims an array {}{}, but {} bytes follow",
         header.shape.size() > 1 ? "of " : "", describe(header.shape), held);
  }
  // Asking for one byte more reaches the end, where libzip compares the checksum.
  return {.shape = header.shape,
          .read = [=] { return parse_npy(read(size + 1)); },
          .is_boolean = header.type.kind == 'b'};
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
