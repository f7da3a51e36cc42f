#include "tokamak/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dfgm::tokamak {
namespace {

constexpr std::size_t max_tables = 100;
constexpr double max_extent = 1e3;  // metres

Point checked_point(const TomlTable& table, std::string_view key, Point point) {
  if (point.R > 0 && length(point) < max_extent) return point;
  table.refuse(key, fmt::format("holds [{}, {}], but a point must have R > 0 and lie within {} m",
                                point.R, point.Z, max_extent));
}

}  // namespace

void require(const TomlTable& table, std::string_view key, bool holds, std::string_view rule) {
  if (!holds) table.refuse(key, fmt::format("is {}, but must be {}", table.get<double>(key), rule));
}

Field::Field(const char* name, double& number, Rule rule, bool is_optional) : key(name) {
  read = [=, &number](const TomlTable& table) {
    if (is_optional && !table.has(name)) return;
    number = table.get<double>(name);
    require(table, name, std::isfinite(number) || rule == Rule::recovery, "finite");
    if (rule == Rule::finite) return;
    const bool may_be_zero = rule == Rule::not_negative || rule == Rule::loss;
    require(table, name, may_be_zero ? number >= 0 : number > 0,
            may_be_zero ? "0 or more" : "positive");
    require(table, name, number <= 1 || (rule != Rule::fraction && rule != Rule::loss),
            "at most 1");
  };
}

Field::Field(const char* name, std::size_t& count, std::size_t least, std::size_t most)
    : key(name) {
  read = [=, &count](const TomlTable& table) {
    count = table.get<std::size_t>(name);
    require(table, name, count >= least && count <= most,
            fmt::format("from {} to {}", least, most));
  };
}

Field::Field(const char* name, Vector& numbers, std::size_t count) : key(name) {
  read = [=, &numbers](const TomlTable& table) {
    numbers = table.get<Vector>(name);
    if (numbers.size() != count)
      table.refuse(name, fmt::format("has {} entries, but must have {}", numbers.size(), count));
    for (const double number : numbers) {
      if (!std::isfinite(number)) table.refuse(name, "has an entry that is not finite");
    }
  };
}

Field::Field(const char* name, Point& point) : key(name) {
  read = [=, &point](const TomlTable& table) {
    Vector pair;
    Field(name, pair, 2).read(table);
    point = checked_point(table, name, {pair[0], pair[1]});
  };
}

Field::Field(const char* name, std::vector<Point>& points, std::size_t least) : key(name) {
  read = [=, &points](const TomlTable& table) {
    const auto pairs = table.get<Matrix>(name);
    if (pairs.cols() != 2 || pairs.rows() < least) {
      table.refuse(name, fmt::format("is {} x {}, but must be a list of {} or more points [R, Z]",
                                     pairs.rows(), pairs.cols(), least));
    }
    for (std::size_t i = 0; i < pairs.rows(); ++i) {
      points.push_back(checked_point(table, name, {pairs(i, 0), pairs(i, 1)}));
      if (i > 0 && length(points[i] - points[i - 1]) == 0)
        table.refuse(name, fmt::format("holds [{}, {}] twice in a row", pairs(i, 0), pairs(i, 1)));
    }
  };
}

void read_fields(const TomlTable& table, const std::vector<Field>& fields) {
  std::vector<std::string_view> keys(fields.size());
  std::ranges::transform(fields, keys.begin(), &Field::key);
  table.allow_only(keys);
  for (const Field& field : fields) {
    if (field.read) field.read(table);
  }
}

TomlTable read_table(const TomlTable& parent, std::string_view key,
                     const std::vector<Field>& fields) {
  if (!parent.has(key)) parent.refuse(key, "is missing");
  read_fields(parent.table(key), fields);
  return parent.table(key);
}

std::vector<TomlTable> tables_at(const TomlTable& table, std::string_view key) {
  std::vector<TomlTable> found = table.tables(key);
  if (found.empty()) table.refuse(key, "is missing");
  if (found.size() > max_tables)
    table.refuse(key, fmt::format("has {} entries, but the limit is {}", found.size(), max_tables));
  return found;
}

}  // namespace dfgm::tokamak
