#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dfgm/matrix.hpp"
#include "dfgm/settings.hpp"

namespace dfgm::codegen {

/// The shortest text that a C compiler reads back as this double.
std::string double_literal(double value);

/// Each item and a comma, in indented lines.
std::string wrapped(const std::vector<std::string>& items);

/// Writes constants and constant tables as C, and counts their bytes. C has no empty array, so an
/// empty table gets an entry that nothing reads.
class Tables {
 public:
  explicit Tables(Precision precision) : precision_(precision) {}

  [[nodiscard]] std::size_t real_bytes() const { return precision_ == Precision::f32 ? 4 : 8; }
  /// In the precision of the code. Throws `Error` on a number that is too large for it.
  [[nodiscard]] std::string literal(double value) const;

  void define(std::string_view name, std::string_view value, std::string_view comment = {});
  template <std::integral Integer>
  void define(std::string_view name, Integer value, std::string_view comment = {}) {
    define(name, std::to_string(value), comment);
  }

  enum class Use { rows, whole_rows, product };
  struct Stored {
    std::string initialiser;  ///< of its `RowMatrix`
    std::size_t entries;
  };
  /// Adds a matrix to the common tables `row_spans` and `entries`, without the zeros that do not
  /// pay.
  Stored store(std::string_view name, const Matrix& given, Use use = Use::rows);
  /// The same as a `RowMatrix` of that name, for products. Returns how many entries it has.
  std::size_t matrix(std::string_view name, const Matrix& values, std::string_view comment = {});
  /// A struct of so many bytes.
  void object(std::string_view declaration, const std::vector<std::string>& fields,
              std::size_t bytes);
  void reals(std::string_view name, std::span<const double> values);
  /// `declaration` is such as "Row rows[]"; each item initialises so many bytes.
  void array(std::string_view declaration, const std::vector<std::string>& items,
             std::size_t item_bytes);
  /// The same for a list, with the C of each entry from `literal_for`.
  void list(std::string_view declaration, const auto& values, std::size_t item_bytes,
            const auto& literal_for) {
    std::vector<std::string> items(values.size());
    std::ranges::transform(values, items.begin(), literal_for);
    array(declaration, items, item_bytes);
  }
  void integers(std::string_view name, const std::vector<std::int32_t>& values);
  void doubles(std::string_view name, std::span<const double> values);
  /// A two-dimensional array of double, or else of the code's own type.
  void grid(std::string_view name, const std::vector<Vector>& rows, bool as_double = true);

  [[nodiscard]] const std::string& defines() const { return defines_; }
  [[nodiscard]] std::string tables() const;
  [[nodiscard]] std::string text() const { return defines_ + tables(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  Precision precision_;
  /// The entries of the matrices that list their columns, and of the others, which follow.
  struct Block {
    std::string text;
    std::size_t count = 0;
  };
  Block listed_, spanned_;
  std::size_t widest_ = 0;
  std::vector<std::string> spans_, columns_;
  std::string defines_, arrays_;
  std::size_t bytes_ = 0;
};

}  // namespace dfgm::codegen
