#include "io/binary.hpp"

#include <algorithm>
#include <cstdint>

#include "io/arrays.hpp"
#include "io/errors.hpp"

namespace dfgm::io {

bool NumberType::is_supported() const {
  if (kind == 'f') return size == 4 || size == 8;
  return (kind == 'i' || kind == 'u' || kind == 'b') && size <= 8 && std::has_single_bit(size);
}

double decode_number(std::string_view bytes, NumberType type) {
  std::uint64_t bits = 0;
  std::uint64_t sign_bit = 0;
  for (std::size_t k = 0; k < type.size; ++k) {
    const std::size_t place = type.order == std::endian::little ? k : type.size - 1 - k;
    bits |= std::uint64_t{static_cast<unsigned char>(bytes[place])} << (8 * k);
    sign_bit = std::uint64_t{0x80} << (8 * k);
  }
  if (type.kind == 'f' && type.size == 8) return std::bit_cast<double>(bits);
  if (type.kind == 'f') return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type.kind != 'i') return static_cast<double>(bits);
  return static_cast<double>(static_cast<std::int64_t>((bits ^ sign_bit) - sign_bit));
}

Matrix decode_matrix(std::string_view bytes, NumberType type, std::size_t rows, std::size_t cols,
                     Order order) {
  if (entry_count({rows, cols, type.size}) != bytes.size()) {
    fail("the header claims {} x {} numbers, but {} bytes follow", rows, cols, bytes.size());
  }
  Matrix matrix(rows, cols);
  for (std::size_t k = 0; k < rows * cols; ++k) {
    double& entry = order == Order::row_major ? matrix.data()[k] : matrix(k % rows, k / rows);
    entry = decode_number(bytes.substr(k * type.size), type);
  }
  return matrix;
}

Matrix SparseColumns::dense(std::size_t rows, std::size_t cols) const {
  const auto index = [](double value, std::size_t end) {
    if (value >= 0 && value < static_cast<double>(end)) return static_cast<std::size_t>(value);
    fail("the indices of the sparse matrix are damaged");
  };
  const bool rises = starts.size() == cols + 1 && starts[0] == 0 && std::ranges::is_sorted(starts);
  const std::size_t count = std::min(row_indices.size(), values.size());
  Matrix matrix(rows, cols);
  for (std::size_t j = 0, k = 0; j < cols; ++j) {
    for (const std::size_t end = index(rises ? starts[j + 1] : -1, count + 1); k < end; ++k) {
      matrix(index(row_indices[k], rows), j) += values[k];
    }
  }
  return matrix;
}

}  // namespace dfgm::io
