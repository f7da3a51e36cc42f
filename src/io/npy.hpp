#pragma once

// NumPy's format for one array: a magic string, a Python dict with the type and shape, the data.

#include <cstddef>
#include <string>
#include <string_view>

#include "io/binary.hpp"
#include "io/output.hpp"

namespace dfgm::io {

struct NpyHeader {
  NumberType type{};
  Shape shape{};
  Order order = Order::row_major;
  std::size_t data_offset = 0;
  std::string defect{};  ///< as in `Array`
};

NpyHeader parse_npy_header(std::string_view bytes);

/// A file of `size` bytes, of which `read` gives up to so many from its start. A pickled None is
/// an empty array. That is found by comparing bytes: nothing is ever unpickled.
Array npy_array(std::size_t size, const std::function<std::string(std::size_t)>& read);

/// A whole file. A scalar is 1 × 1, and a one-dimensional array is a row.
Matrix parse_npy(std::string_view bytes);

std::string format_npy(const OutputArray& array);

}  // namespace dfgm::io
