#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/errors.hpp"
#include "io/layout.hpp"

namespace dfgm::io {
namespace {

constexpr double no_bound = std::numeric_limits<double>::infinity();

Matrix finite_values(const Arrays& arrays, std::string_view name) {
  Matrix values = arrays.values(name);
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.cols(); ++j) {
      if (std::isfinite(values(i, j))) continue;
      fail("{}({}, {}) is {}, but must be finite", name, i, j,
           std::isnan(values(i, j)) ? "NaN" : "infinite");
    }
  }
  return values;
}

void symmetrise(Matrix& P) {
  for (std::size_t i = 0; i < P.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) P(i, j) = P(j, i) = std::midpoint(P(i, j), P(j, i));
  }
}

bool is_vector(const Array& array, std::size_t length) {
  return entry_count(array.shape) == length && (array.rows() == 1 || array.cols() == 1);
}

class Stacker {
 public:
  /// Finds and checks the sizes.
  Stacker(const Arrays& arrays, const Layout& layout)
      : arrays_(arrays), layout_(layout), n_(variable_count()) {
    count_samples(layout.gradient, n_, "variable");
    for (const RowGroup& group : layout.groups) add_group(group);
    if (m_ > max_rows) fail("has {} rows with its bounds, past the limit of {}", m_, max_rows);
    check_sequence_size(samples_, n_, m_);
    check_length("soft_linear", m_, "row");
    check_length("soft_quadratic", m_, "row");
    if (arrays.has("r") && !is_vector(arrays.at("r"), 1)) check_length("r", samples_, "sample");
  }

  [[nodiscard]] Sequence stack() const {
    Sequence sequence;
    sequence.problem.P = finite_values(arrays_, layout_.hessian);
    if (!layout_.mirrors_triangle) symmetrise(sequence.problem.P);
    sequence.problem.soft_linear = weights("soft_linear");
    sequence.problem.soft_quadratic = weights("soft_quadratic");
    sequence.q = Matrix(samples_, n_);
    spread(arrays_.values(layout_.gradient), n_, sequence.q, 0);
    sequence.l = sequence.u = Matrix(samples_, m_);
    Matrix& A = sequence.problem.A = Matrix(m_, m_ == 0 ? 0 : n_);
    for (const auto& [names, first_row, rows] : blocks_) {
      const Matrix part =
          names.matrix.empty() ? Matrix::identity(n_) : finite_values(arrays_, names.matrix);
      std::ranges::copy(entries(part), &A(first_row, 0));
      spread(side_of(names, names.lower, rows, -no_bound), rows, sequence.l, first_row);
      spread(side_of(names, names.upper, rows, no_bound), rows, sequence.u, first_row);
    }
    sequence.r = finite_vector("r");
    sequence.r.resize(samples_, sequence.r.empty() ? 0 : sequence.r.front());
    return sequence;
  }

 private:
  struct Block {
    RowGroup names;
    std::size_t first_row;
    std::size_t rows;
  };

  [[nodiscard]] std::size_t variable_count() const {
    const Array& P = arrays_.at(layout_.hessian);
    if (P.rows() != P.cols()) {
      fail("{} is {}, but must be square", layout_.hessian, describe(P.shape));
    }
    if (P.rows() > max_variables) {
      fail("has {} variables, past the limit of {}", P.rows(), max_variables);
    }
    return P.rows();
  }

  [[nodiscard]] bool given(std::string_view name) const {
    return !name.empty() && arrays_.has(name);
  }

  [[nodiscard]] std::size_t row_count(std::string_view name) const {
    const Array& A = arrays_.at(name);
    if (A.shape.size() == 1 && n_ == 1) return A.cols();
    if (A.cols() != n_) {
      fail("{} is {}, but must have {} columns, like {}", name, describe(A.shape), n_,
           layout_.hessian);
    }
    return A.rows();
  }

  void add_group(const RowGroup& group) {
    const bool bounded = given(group.lower) || given(group.upper) || given(group.pairs);
    if (!bounded && !given(group.matrix)) return;
    if (!bounded) fail("{} has no bounds: {} is missing", group.matrix, group.upper);
    if (!group.matrix.empty() && !given(group.matrix)) {
      fail("{} is missing or empty, but {} is given", group.matrix,
           given(group.upper) ? group.upper : group.lower);
    }
    const std::size_t rows = group.matrix.empty() ? n_ : row_count(group.matrix);
    const std::string item =
        group.matrix.empty() ? "variable" : fmt::format("row of {}", group.matrix);
    for (const std::string_view name : {group.lower, group.upper}) {
      if (given(name)) count_samples(name, rows, item);
    }
    if (given(group.pairs)) check_pairs(group.pairs);
    blocks_.push_back({group, m_, rows});
    m_ += rows;
  }

  void check_pairs(std::string_view name) const {
    const Array& pairs = arrays_.at(name);
    if (pairs.cols() == 2 && (pairs.rows() == 1 || pairs.rows() == n_)) return;
    fail("{} is {}, but must be one pair (min, max), or {} x 2 with a pair for each variable", name,
         describe(pairs.shape), n_);
  }

  void count_samples(std::string_view name, std::size_t length, std::string_view item) {
    const Array& array = arrays_.at(name);
    if (is_vector(array, length)) return;
    const bool in_columns = layout_.sample_is_column;
    if (array.shape.size() < 2 || array.empty() ||
        (in_columns ? array.rows() : array.cols()) != length) {
      fail("{} is {}, but must be a vector of {} (one for each {}), or one such {} for each sample",
           name, describe(array.shape), length, item, in_columns ? "column" : "row");
    }
    const std::size_t count = in_columns ? array.cols() : array.rows();
    if (samples_ != 1 && count != samples_) {
      fail("{} has {} samples, but {} has {}", name, count, sampled_name_, samples_);
    }
    samples_ = count;
    sampled_name_ = name;
  }

  void check_length(std::string_view name, std::size_t length, std::string_view item) const {
    if (!given(name) || is_vector(arrays_.at(name), length)) return;
    fail("{} is {}, but must be a vector of {} (one for each {})", name,
         describe(arrays_.at(name).shape), length, item);
  }

  [[nodiscard]] Vector finite_vector(std::string_view name) const {
    return given(name) ? copy_of(entries(finite_values(arrays_, name))) : Vector();
  }

  /// Empty if all are zero, so that files with and without zero weights match.
  [[nodiscard]] Vector weights(std::string_view name) const {
    const Vector values = finite_vector(name);
    return any_nonzero(values) ? values : Vector{};
  }

  /// Copies vectors of `length`, one in all or one for each sample, into columns of `target`.
  void spread(const Matrix& values, std::size_t length, Matrix& target, std::size_t first) const {
    const bool one_vector = values.rows() * values.cols() == length;
    for (std::size_t k = 0; k < samples_; ++k) {
      for (std::size_t i = 0; i < length; ++i) {
        target(k, first + i) = one_vector                 ? values.data()[i]
                               : layout_.sample_is_column ? values(i, k)
                                                          : values(k, i);
      }
    }
  }

  /// One side of a block, for `spread`. NumPy turns SciPy's None, for no bound, into NaN.
  [[nodiscard]] Matrix side_of(const RowGroup& names, std::string_view name, std::size_t rows,
                               double absent) const {
    Matrix values = Matrix::from_strided(&absent, 1, rows, 0, 0);
    if (given(names.pairs)) {
      const Matrix pairs = arrays_.values(names.pairs);
      values = Matrix::from_strided(pairs.data() + (absent < 0 ? 0 : 1), 1, n_, 0,
                                    pairs.rows() == 1 ? 0 : 2);
    } else if (given(name)) {
      values = arrays_.values(name);
    }
    const bool is_equality = names.lower == names.upper;
    const bool nan_is_absent = given(names.pairs) || (layout_.null_is_infinite && !is_equality);
    for (double& bound : entries(values)) {
      if (std::abs(bound) >= infinite_bound) bound = std::copysign(no_bound, bound);
      if (std::isnan(bound) && nan_is_absent) bound = absent;
    }
    return values;
  }

  const Arrays& arrays_;
  const Layout& layout_;
  std::size_t n_;
  std::size_t m_ = 0;
  std::size_t samples_ = 1;
  std::string_view sampled_name_;  ///< the array that `samples_` comes from
  std::vector<Block> blocks_;
};

}  // namespace

void check_sequence_size(std::size_t samples, std::size_t n, std::size_t m) {
  if (samples > max_samples) fail("has {} samples, past the limit of {}", samples, max_samples);
  if (samples * (n + 2 * m) > max_entries) {
    fail("has {} samples of {} numbers in q, l and u, past the limit of {} in all", samples,
         n + 2 * m, max_entries);
  }
}

Sequence stack_sequence(const Arrays& arrays, const Layout& layout) {
  return Stacker(arrays, layout).stack();
}

}  // namespace dfgm::io
