#include "io/layout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

using Names = std::vector<std::string_view>;

/// Where the names fit several, the first is taken.
std::array<Layout, 6> known_layouts() {
  const RowGroup box{"", "lb", "ub"};
  const auto quadprog = [&](RowGroup inequalities) -> Layout {
    return {.title = "quadprog",
            .hessian = "H",
            .gradient = "f",
            .groups = {inequalities, {"Aeq", "beq", "beq"}, box},
            .sample_is_column = true,
            .mirrors_triangle = false};
  };
  return {{{"dfgm", "P", "q", {{"A", "l", "u"}}},
           {"qpsolvers", "P", "q", {{"G", "", "h"}, {"A", "b", "b"}, box}},
           {"SciPy",
            "P",
            "q",
            {{"A_ub", "", "b_ub"}, {"A_eq", "b_eq", "b_eq"}, box, {.pairs = "bounds"}}},
           {.title = "qpOASES",
            .hessian = "H",
            .gradient = "g",
            .groups = {{"A", "lbA", "ubA"}, box},
            .sample_is_column = true},
           quadprog({"A", "", "b"}),
           quadprog({"Aineq", "", "bineq"})}};
}

void check_version(const Arrays& arrays) {
  if (!arrays.has("format")) return;
  if (entry_count(arrays.at("format").shape) != 1) fail("format must be one number");
  const double version = arrays.values("format")(0, 0);
  if (version > problem_version) {
    fail("format is {}, but this dfgm reads format {}; use a later dfgm", version, problem_version);
  }
  if (version != problem_version) fail("format is {}, but must be {}", version, problem_version);
}

/// The layout that has the most of the file's names, among those whose Hessian is there.
Layout nearest_layout(const Arrays& arrays) {
  const auto present = [&](std::string_view name) { return arrays.has(name); };
  return std::ranges::max(known_layouts(), {}, [&](const Layout& layout) {
    return present(layout.hessian) ? std::ranges::count_if(layout.names(), present) : 0;
  });
}

void check_no_mixture(const Arrays& arrays, const Layout& layout) {
  const Names own = layout.names();
  for (const Layout& other : known_layouts()) {
    for (const std::string_view name : other.names()) {
      if (!arrays.has(name) || std::ranges::count(own, name) > 0) continue;
      fail("mixes layouts: {} belongs to the {} layout, but the other names to the {} layout ({})",
           name, other.title, layout.title, fmt::join(own, " "));
    }
  }
}

/// A forgotten side must not pass for an infinite one.
void check_both_sides(const Arrays& arrays) {
  if (!arrays.has("l") && !arrays.has("u")) return;
  for (const char* side : {"l", "u"}) {
    if (!arrays.lists(side)) fail("{} is missing; for no bounds on that side, give it as []", side);
  }
}

/// Whether `test` holds for one of the words in `list`.
template <class Test>
bool any_word(std::string_view list, const Test& test) {
  return std::ranges::any_of(split_words(list), test);
}

/// Sizes, answers, starts, settings and remarks, which are often saved beside a problem.
bool is_aside(std::string_view name) {
  const std::string lower = lower_case(name);
  return is_among(
             "n m x y z x0 y0 xopt xstar fval obj objective exitflag status iter iterations "
             "move_gain move_offset format name title dt ts seed solver output",
             lower) ||
         any_word(
             "note comment description info meta option setting output. result solution lambda",
             [&](auto word) { return lower.starts_with(word); }) ||
         any_word("_opt _star _sol names labels", [&](auto word) { return lower.ends_with(word); });
}

/// For what no shape gives away: one limit for all variables, or limits on only some of them.
bool sounds_like_data(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto is_part = [&](auto word) { return lower.find(word) != std::string::npos; };
  const auto is_end = [&](auto word) { return lower.starts_with(word) || lower.ends_with(word); };
  if (any_word("iter step time", is_part)) return false;  // as in max_iter
  return any_word("bound bnd limit lower upper const ineq soft sense integer integral intcon",
                  is_part) ||
         any_word("min max lb ub lim cap _lo _hi _eq", is_end) || lower == "lo" || lower == "hi";
}

/// The number of variables, and the numbers of rows if above 1: a scalar is seldom a row's bound.
std::set<std::size_t> problem_sizes(const Arrays& arrays, const Layout& layout) {
  std::set<std::size_t> sizes{arrays.at(layout.hessian).rows()};
  for (const RowGroup& group : layout.groups) {
    if (group.matrix.empty() || !arrays.has(group.matrix)) continue;
    if (const std::size_t rows = arrays.at(group.matrix).rows(); rows > 1) sizes.insert(rows);
  }
  return sizes;
}

bool fits(const Array& array, const std::set<std::size_t>& sizes) {
  if (!array.defect.empty() || array.shape.size() > 2) return array.is_opaque;
  if (array.rows() == 1 || array.cols() == 1) return sizes.contains(entry_count(array.shape));
  return sizes.contains(array.rows()) || sizes.contains(array.cols());
}

bool resembles(std::string_view given, std::string_view name) {
  if (given == "B" || given == "R") return false;  // a plant's input matrix and a weight
  if (name.starts_with("soft_")) return edit_distance(lower_case(given), name) <= 3;
  return bare_name(given) == bare_name(name);
}

}  // namespace

Names Layout::names() const {
  Names all{hessian, gradient};
  for (const RowGroup& group : groups) {
    for (const std::string_view name : {group.matrix, group.lower, group.upper, group.pairs}) {
      if (!name.empty() && std::ranges::count(all, name) == 0) all.push_back(name);
    }
  }
  all.insert(all.end(), {"r", "soft_linear", "soft_quadratic", "format"});
  return all;
}

Layout recognise_layout(const Arrays& arrays, Source source) {
  check_version(arrays);
  if (!arrays.has("P") && !arrays.has("H")) {
    const std::string names = fmt::format("{}", fmt::join(arrays.names(), " "));
    fail("P is missing or empty (H for quadprog and qpOASES); the file holds {}",
         names.empty() ? "no arrays" : printable(names, 80));
  }
  Layout layout = nearest_layout(arrays);
  check_no_mixture(arrays, layout);
  check_both_sides(arrays);
  layout.null_is_infinite = source == Source::json;
  if (source == Source::oqp) layout.sample_is_column = false;
  return layout;
}

void check_unused_arrays(const Arrays& file, const std::string& prefix, const Layout& layout) {
  const Arrays arrays = file.under(prefix);
  const std::vector<std::string_view> own = layout.names();
  const std::set<std::size_t> sizes = problem_sizes(arrays, layout);
  // Such a file is typed by hand, and is no dump of a workspace.
  const bool is_strict = layout.null_is_infinite && layout.title == "dfgm";
  for (const auto& [full_name, array] : file.entries()) {
    const bool is_inside = full_name.starts_with(prefix);
    const std::string_view given =
        std::string_view(full_name).substr(is_inside ? prefix.size() : 0);
    if (array.empty() || full_name + '.' == prefix || is_aside(given)) continue;
    if (is_inside && std::ranges::find(own, given) != own.end()) continue;
    for (const std::string_view name : own) {
      if (arrays.has(name) || !resembles(given, name)) continue;
      fail("'{}' is not a known name; did you mean {}{}?", printable(full_name), printable(prefix),
           name);
    }
    if (!is_strict && !fits(array, sizes) && !sounds_like_data(given)) continue;
    fail(
        "'{}' is not a known name, but could be part of the problem; the {} layout has {}. If it "
        "is not, remove it or start its name with note_",
        printable(full_name), layout.title, fmt::join(own, " "));
  }
}

}  // namespace dfgm::io
