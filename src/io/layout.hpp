#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/io.hpp"
#include "io/arrays.hpp"

namespace dfgm::io {

inline constexpr int problem_version = 1;

/// The names of a group of rows: lower ≤ matrix·x ≤ upper. A side without a name is infinite.
struct RowGroup {
  std::string_view matrix{};  ///< no name: the identity, for bounds on the variables
  std::string_view lower{};
  std::string_view upper{};
  std::string_view pairs{};  ///< both sides in one array, as SciPy's `bounds`
};

/// How a family of files names and arranges the arrays of a problem.
struct Layout {
  std::string_view title{};
  std::string_view hessian{};
  std::string_view gradient{};
  std::vector<RowGroup> groups{};  ///< in the order of their rows
  bool sample_is_column = false;
  bool mirrors_triangle = true;   ///< false: the Hessian is (H + H')/2, even for a triangular H
  bool null_is_infinite = false;  ///< NaN in a bound stands for JSON's null

  /// Every name that the layout gives a meaning.
  [[nodiscard]] std::vector<std::string_view> names() const;
};

enum class Source { json, oqp, other };

/// Goes by names alone. Throws for a later format version and for a mixture of layouts.
Layout recognise_layout(const Arrays& arrays, Source source);

/// Throws if a sequence of this size is past the limits.
void check_sequence_size(std::size_t samples, std::size_t n, std::size_t m);

/// Stacks the layout's groups of rows into one A, l and u, with a row of q, l and u for each
/// sample. Checks all shapes before it reads any values. Declares no equalities.
Sequence stack_sequence(const Arrays& arrays, const Layout& layout);

/// Throws if `file` holds an array that `layout` does not read, but whose name or shape says that
/// it could be part of the problem. The problem's own arrays are those under `prefix`.
void check_unused_arrays(const Arrays& file, const std::string& prefix, const Layout& layout);

}  // namespace dfgm::io
