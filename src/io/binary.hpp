#pragma once

// What the binary formats share.

#include <bit>
#include <cstddef>
#include <string_view>
#include <vector>

#include "dfgm/matrix.hpp"

namespace dfgm::io {

/// Deflate never packs more bytes than this into one.
inline constexpr std::size_t max_deflate_ratio = 1032;

struct NumberType {
  char kind = 'f';  ///< as in NumPy: f float, i signed, u unsigned, b boolean
  std::size_t size = sizeof(double);
  std::endian order = std::endian::native;

  [[nodiscard]] bool is_supported() const;
};

/// The number at the start of `bytes`, which must be long enough.
double decode_number(std::string_view bytes, NumberType type);

template <class Number>
std::string_view bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

enum class Order { row_major, column_major };

/// Throws unless `bytes` holds exactly rows × cols numbers.
Matrix decode_matrix(std::string_view bytes, NumberType type, std::size_t rows, std::size_t cols,
                     Order order);

/// Compressed sparse columns: column j holds entries starts[j] up to starts[j + 1].
struct SparseColumns {
  Vector starts{}, row_indices{}, values{};

  /// Throws if the indices do not fit the shape or each other.
  [[nodiscard]] Matrix dense(std::size_t rows, std::size_t cols) const;
};

}  // namespace dfgm::io
