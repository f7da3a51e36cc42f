#pragma once

// The readers of each format. Their errors do not name the file: see `within`.

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "io/arrays.hpp"

namespace dfgm::io {

Arrays read_npz(const std::filesystem::path& path);

/// Versions 5 to 7.3.
Arrays read_mat(const std::filesystem::path& path);
/// Version 7.3 alone, which is HDF5.
Arrays read_mat73(const std::filesystem::path& path);

/// One object of numbers, lists and lists of rows. `null` is NaN in a list, else an empty array.
Arrays parse_json(std::string_view text);

/// Fixed or free form. Gives P, q, r, A, l and u, where A ends with a row for each variable.
Arrays parse_qps(std::string_view text);

/// The bytes in a gzip file.
std::string read_gzip(const std::filesystem::path& path);

/// Gives H, g, lb, ub, A, lbA and ubA, with a row a sample.
Arrays read_oqp(const std::filesystem::path& folder);

/// One file of an OQP folder.
Matrix parse_oqp_table(std::string_view text, std::size_t rows, std::size_t cols);

}  // namespace dfgm::io
