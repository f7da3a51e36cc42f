// A large problem's products with the plan's float64 matrices would take a core far longer than all
// the iterations take a GPU. So the back end may do them, wherever in a solve they arise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "qp/aligned.hpp"
#include "qp/panel_matrix.hpp"

namespace dfgm::qp {

/// A core reads this much in the time of a round trip to a device.
inline constexpr std::size_t least_offloaded_bytes = std::size_t{1} << 20;

/// Each call gives a padded vector that lasts until the next. It gives null if the device does not
/// hold the matrix or has failed, and then the host does the product.
class ProductDevice {
 public:
  virtual ~ProductDevice() = default;

  /// Mx
  virtual const double* multiply(const PanelMatrix& M, const double* x) noexcept = 0;
  /// Σ weights[i]·M.row(i) over i in `rows`
  virtual const double* add_rows(const PaddedMatrix<double>& M, std::span<const std::uint32_t> rows,
                                 const double* weights) noexcept = 0;
};

}  // namespace dfgm::qp
