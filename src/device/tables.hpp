// A plan's static data, laid out as the kernels read them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/kernel_choice.hpp"
#include "device/reals.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {

using Bytes = std::vector<std::byte>;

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

/// GG', padded both ways. The plan must hold it.
Bytes gram_table(const qp::Plan& plan, Precision precision);
/// A padded row for each constant that kernels/row.cl lists.
Bytes constants_table(const qp::Plan& plan, Precision precision);
/// β_k. The last is repeated `padding` times, for kernels that read several at once.
Bytes momentum_weights(Precision precision);
/// The derivatives of x₀, lo and hi: a row a parameter, laid out like a sample.
Bytes gains_table(const qp::Plan& plan, Precision precision);

/// In the order of the kernel's arguments: G, G', R, GG', the rows' constants, the momentum
/// weights, the gains from θ and the sources of a warm start. One that is not needed is empty.
std::vector<Bytes> static_tables(const qp::Plan& plan, const KernelChoice& choice);

Shape shape_of(const qp::Plan& plan);

}  // namespace dfgm::gpu
