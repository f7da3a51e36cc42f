#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dfgm/matrix.hpp"
#include "qp/block.hpp"

namespace dfgm::qp {

/// A row is 0 outside the columns [first, end). `first` is the start of a vector.
struct Extent {
  std::uint32_t first = 0, end = 0;
};

/// A matrix laid out for the product with a vector: panels of consecutive rows, each stored column
/// by column and without its leading and trailing zero columns. Variable bounds and the triangular
/// blocks of condensed MPC thus cost little.
class PanelMatrix {
 public:
  struct Panel {
    std::size_t height;  ///< rows, a whole number of vectors
    std::size_t first_column;
    std::size_t columns;
  };
  static constexpr std::size_t max_height = 40;

  PanelMatrix() = default;
  explicit PanelMatrix(dense::ConstBlock matrix);
  explicit PanelMatrix(const Matrix& matrix) : PanelMatrix(dense::whole(matrix)) {}
  /// Panels of one vector's height, without any zero column. Only the CPU's product reads these.
  static PanelMatrix sparse(dense::ConstBlock matrix);

  [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::size_t cols() const noexcept { return cols_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return size_ * sizeof(double); }
  [[nodiscard]] const std::vector<Panel>& panels() const noexcept { return panels_; }
  [[nodiscard]] const double* entries() const noexcept { return entries_.get(); }
  /// Those of a sparse one, panel after panel; else null.
  [[nodiscard]] const std::uint32_t* listed_columns() const noexcept { return listed_.data(); }

 private:
  void keep(Aligned<double> entries);

  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::vector<Panel> panels_;
  std::size_t size_ = 0;
  std::shared_ptr<const double> entries_;  // copies share them
  std::vector<std::uint32_t> listed_;
};

/// Row by row again.
PaddedMatrix<double> unpacked(const PanelMatrix& matrix);

}  // namespace dfgm::qp
