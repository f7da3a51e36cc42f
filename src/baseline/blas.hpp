// The method on a stock BLAS: the baseline that a speed-up should be measured against.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::baseline {

struct Blas {
  /// cblas_sgemv: y = alpha·Ax + beta·y
  using Gemv = void(int layout, int transpose, int rows, int cols, float alpha, const float* A,
                    int stride, const float* x, int x_step, float beta, float* y, int y_step);

  Gemv* sgemv = nullptr;
  std::string name{};  ///< with the kernels that it chose, such as "OpenBLAS 0.3.21, Haswell"
};

/// MKL where it is installed, else OpenBLAS, else nothing. It is set to one thread, and stays
/// loaded. This may set an environment variable, so call it before other threads start.
std::optional<Blas> load_blas();

/// The `cpu` back end in float32, but with two gemv calls for its product.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, const Blas& blas);

}  // namespace dfgm::baseline
