// A plan's static data, laid out as the kernels read them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "device/protocol.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

using Bytes = std::vector<std::byte>;

inline void store_reals(std::span<const double> values, Precision precision,
                        std::byte* bytes) noexcept {
  if (precision == Precision::f64) std::ranges::copy(values, reinterpret_cast<double*>(bytes));
  if (precision == Precision::f32) std::ranges::copy(values, reinterpret_cast<float*>(bytes));
}

inline void load_reals(const std::byte* bytes, Precision precision,
                       std::span<double> values) noexcept {
  const auto load = [&](const auto* from) { std::copy_n(from, values.size(), values.begin()); };
  precision == Precision::f64 ? load(reinterpret_cast<const double*>(bytes))
                              : load(reinterpret_cast<const float*>(bytes));
}

/// The matrix of entry(i, j), row by row, each padded.
template <class Entry>
Bytes tabulate(std::size_t rows, std::size_t cols, Precision precision, const Entry& entry) {
  const std::size_t row_bytes = round_up(cols) * real_bytes(precision);
  Bytes bytes(rows * row_bytes);
  Vector row(cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) row[j] = entry(i, j);
    store_reals(row, precision, bytes.data() + i * row_bytes);
  }
  return bytes;
}

inline Bytes tabulate(const qp::PaddedMatrix<double>& matrix, Precision precision) {
  return tabulate(matrix.rows(), matrix.cols(), precision, matrix);
}

/// The entries of a transpose.
inline auto transposed(const qp::PaddedMatrix<double>& matrix) {
  return [&matrix](std::size_t j, std::size_t i) { return matrix(i, j); };
}

/// A padded row for each constant that kernels/row.cl lists.
inline Bytes constants_table(const qp::Plan& plan, Precision precision) {
  const qp::RowData& rows = plan.rows;
  return tabulate(6, plan.m, precision, [&](std::size_t which, std::size_t i) {
    return std::array{rows.cap_offset[i], rows.cap_slope[i], rows.residual_weight[i],
                      rows.warm_gain[i],  rows.kink[i],      1 / rows.compliance[i]}[which];
  });
}

/// β_k. The last is repeated `padding` times, for kernels that read several at once.
inline Bytes momentum_weights(Precision precision) {
  return tabulate(1, qp::momentum_steps + padding, precision, [](std::size_t, std::size_t k) {
    return qp::momentum_table<double>[std::min(k, qp::momentum_steps - 1)];
  });
}

inline Shape shape_of(const qp::Plan& plan) {
  return {plan.n, plan.m, plan.free, plan.parameters.count, !plan.gram.empty()};
}

}  // namespace dfgm::gpu
