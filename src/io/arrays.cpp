#include "io/arrays.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {

std::size_t entry_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    count = extent != 0 && count > SIZE_MAX / extent ? SIZE_MAX : count * extent;
  }
  return count;
}

std::string describe(const Shape& shape) {
  if (shape.empty()) return "a scalar";
  if (shape.size() == 1) return fmt::format("of length {}", shape.front());
  return fmt::format("{}", fmt::join(shape, " x "));
}

Array Array::of(Matrix values) {
  Shape shape{values.rows(), values.cols()};
  return {.shape = std::move(shape), .read = [held = std::move(values)] { return held; }};
}

Array Array::matlab_object(std::string_view name, std::string_view class_name) {
  std::string defect = fmt::format("is a MATLAB {} object", printable(class_name));
  if (is_among("ss tf zpk idss", class_name)) {
    // ssdata leaves out delays and the unit of time. Octave's models have neither: hence the try.
    defect += fmt::format(
        "; export it in MATLAB with: G = ss({}); try, G = chgTimeUnit(G, 'seconds'); end; M = "
        "struct(); [M.A, M.B, M.C, M.D, M.Ts] = "
        "ssdata(G); try, M.InputDelay = G.InputDelay; M.OutputDelay = G.OutputDelay; "
        "M.InternalDelay = G.InternalDelay; end; save('plant.mat', 'M', '-v7')",
        printable(name));
  } else {
    defect += ", which only MATLAB can read; save plain matrices instead";
  }
  return {.defect = std::move(defect), .is_object = true};
}

void Arrays::add(const std::string& name, Array array) {
  if (!entries_.emplace(name, std::move(array)).second) fail("{} is given twice", printable(name));
}

std::vector<std::string> Arrays::names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& entry : entries_) names.push_back(entry.first);
  return names;
}

bool Arrays::has(std::string_view name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() && !found->second.empty();
}

const Array& Arrays::at(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail("{} is missing", name);
  const Array& array = found->second;
  if (!array.defect.empty()) fail("{} {}", name, array.defect);
  if (array.shape.size() > 2) {
    fail("{} has {} dimensions, but must be a vector or a matrix", name, array.shape.size());
  }
  if (entry_count(array.shape) > max_entries) {
    fail("{} is {}, past the limit of {} numbers in an array", name, describe(array.shape),
         max_entries);
  }
  return array;
}

Matrix Arrays::values(std::string_view name) const {
  const Array& array = at(name);
  return array.empty() ? Matrix() : within(name, array.read);
}

std::string Arrays::prefix_of(std::initializer_list<std::string_view> keys) const {
  std::set<std::string> structs;
  for (const auto& [name, array] : entries_) {
    const std::size_t dot = name.find('.');
    const std::string field = dot == std::string::npos ? name : name.substr(dot + 1);
    if (std::ranges::find(keys, field) == keys.end()) continue;
    if (dot == std::string::npos) return {};
    structs.insert(name.substr(0, dot));
  }
  if (structs.size() > 1) {
    fail("the structs {} and {} both hold such data; save only one", printable(*structs.begin()),
         printable(*structs.rbegin()));
  }
  if (structs.size() == 1) return *structs.begin() + '.';
  // What the caller looks for is then most likely inside an object.
  for (const auto& [name, array] : entries_) {
    if (array.is_object) fail("{} {}", printable(name), array.defect);
  }
  return {};
}

Arrays Arrays::under(const std::string& prefix) const {
  Arrays fields;
  for (const auto& [full_name, array] : entries_) {
    if (full_name.starts_with(prefix)) fields.add(full_name.substr(prefix.size()), array);
  }
  return fields;
}

}  // namespace dfgm::io
