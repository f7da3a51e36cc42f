#include <limits>
#include <nlohmann/json.hpp>

#include "io/errors.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

using Json = nlohmann::json;

constexpr int max_json_depth = 32;

/// Why a value cannot be entry `index` at this depth of an array of this shape; empty if it can.
std::string json_defect(const Json& value, std::size_t depth, std::size_t index,
                        const Shape& shape) {
  if (value.is_object()) return "is an object, but must be a number, a list or a list of rows";
  if (value.is_boolean()) return "holds true or false where a number should be";
  if (value.is_string()) {
    return fmt::format("holds the text \"{}\" where a number should be",
                       printable(value.get<std::string>()));
  }
  if (value.is_array() && depth > 1) {
    return "has more than 2 dimensions, but must be a vector or a matrix";
  }
  if (value.is_array() != (depth < shape.size())) return "mixes numbers and rows";
  if (!value.is_array() || value.size() == shape[depth]) return {};
  return fmt::format("has {} numbers in its first row, but {} in row {}", shape[1], value.size(),
                     index);
}

void collect(const Json& value, std::size_t depth, std::size_t index, Array& array,
             Vector& numbers) {
  if (array.defect.empty()) array.defect = json_defect(value, depth, index, array.shape);
  if (value.is_number()) numbers.push_back(value.get<double>());
  if (value.is_boolean()) numbers.push_back(value.get<bool>() ? 1 : 0);
  if (value.is_null()) numbers.push_back(std::numeric_limits<double>::quiet_NaN());
  if (!value.is_structured()) return;
  for (std::size_t k = 0; const Json& entry : value) collect(entry, depth + 1, k++, array, numbers);
}

Array json_array(const Json& member) {
  if (member.is_null()) return {.shape = {0}};
  Array array{.is_boolean = member.is_boolean()};
  if (member.is_array()) array.shape = {member.size()};
  if (member.is_array() && !member.empty() && member[0].is_array()) {
    array.shape.push_back(member[0].size());
  }
  Vector numbers;
  collect(member, 0, 0, array, numbers);
  array.is_opaque = !array.defect.empty() && !numbers.empty();
  if (array.defect.empty() || array.is_boolean) {
    array.read = Array::of(matrix_from(numbers, array.rows(), array.cols())).read;
  }
  return array;
}

}  // namespace

Arrays parse_json(std::string_view text) {
  Arrays arrays;
  std::string name;
  // Each member is taken as it is parsed, since the document keeps only one of two namesakes.
  const auto take = [&](int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    if (depth == 0 && event != Event::object_start && event != Event::object_end) {
      fail("must hold one JSON object, with a member for each array");
    }
    if (depth >= max_json_depth) fail("the JSON is nested more than {} deep", max_json_depth);
    if (depth != 1 || event == Event::object_start || event == Event::array_start) return true;
    if (event == Event::key) value.get_to(name);
    if (event != Event::key) arrays.add(name, json_array(value));
    return true;
  };
  try {
    std::ignore = Json::parse(text, take, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(']') + 2);  // the exception's name
    const bool not_finite = cause.ends_with("I'") || cause.ends_with("N'");
    fail("is not valid JSON: {}{}", printable(cause.substr(0, cause.find("; last read")), 160),
         not_finite ? "; JSON has no Infinity or NaN: write null for an infinite bound" : "");
  }
  return arrays;
}

}  // namespace dfgm::io
