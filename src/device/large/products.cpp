#include <algorithm>
#include <array>
#include <map>

#include "device/large/checksum.hpp"
#include "device/large/forms.hpp"

namespace dfgm::gpu::large {
namespace {

class Products final : public qp::ProductDevice {
 public:
  Products(Runtime& runtime, const qp::Plan& plan, std::size_t least_bytes)
      : tiling_(build_tiling(runtime, "one_product", Precision::f64)),
        function_(runtime.build(tiling_.program, "one_product")),
        vector_bytes_(round_up(std::max({plan.n, plan.m, plan.parameters.count})) * sizeof(double)),
        stream_(runtime) {
    const qp::Parameters& maps = plan.parameters;
    for (const auto* matrix : {&plan.H, &plan.P, &maps.q_gain, &maps.l_gain, &maps.u_gain}) {
      if (matrix->bytes() < least_bytes) continue;
      const qp::PaddedMatrix<double> rows = unpacked(*matrix);
      products_.emplace(matrix,
                        Product{stream_.add(tabulate(rows, Precision::f64)), {rows, false}});
    }
    for (const auto* matrix : {&plan.A_rows, &plan.G, &plan.R}) {
      if (matrix->bytes() < least_bytes) continue;
      const Buffer* table = stream_.add(tabulate(*matrix, Precision::f64));
      products_.emplace(matrix, Product{table, {*matrix, true}});
      if (matrix == &plan.A_rows) products_.emplace(&plan.A, Product{table, {*matrix, false}});
    }
  }

  const double* multiply(const qp::PanelMatrix& M, const double* x) noexcept override {
    const auto found = products_.find(&M);
    if (found == products_.end()) return nullptr;
    std::fill(std::copy_n(x, M.cols(), host(*host_x_)), host(*host_x_) + round_up(M.cols()), 0);
    return run(found->second, M.rows(), M.cols(), false);
  }

  const double* add_rows(const qp::PaddedMatrix<double>& M, std::span<const std::uint32_t> rows,
                         const double* weights) noexcept override {
    const auto found = products_.find(&M);
    if (found == products_.end()) return nullptr;
    double* const x = host(*host_x_);
    std::fill_n(x, round_up(M.rows()), 0);
    for (const std::uint32_t i : rows) x[i] += weights[i];
    return run(found->second, M.rows(), M.cols(), true);
  }

 private:
  struct Product {
    const Buffer* table;
    Checksum checksum;
  };

  static double* host(const Buffer& buffer) noexcept {
    return reinterpret_cast<double*>(buffer.host());
  }

  const double* run(const Product& product, std::size_t rows, std::size_t cols,
                    bool transposed) noexcept {
    const auto& [table, checksum] = product;
    const std::size_t inputs = transposed ? rows : cols;
    const std::size_t outputs = transposed ? cols : rows;
    const std::array<Argument, 6> arguments{
        transposed ? 1 : 0, integer(rows), integer(cols), table, x_, y_};
    stream_->upload(*x_, 0, {host_x_->host(), round_up(inputs) * sizeof(double)});
    stream_->launch(*function_, tiling_.grid(outputs), arguments);
    stream_->download(*y_, 0, {host_y_->host(), qp::padded(outputs) * sizeof(double)});
    const bool right = stream_->finish() && checksum.holds(host(*host_x_), host(*host_y_));
    return right ? host(*host_y_) : nullptr;
  }

  Tiling tiling_;
  std::unique_ptr<Function> function_;
  std::size_t vector_bytes_;
  Stream stream_;
  const Buffer *x_ = stream_.allocate(vector_bytes_), *y_ = stream_.allocate(vector_bytes_);
  const Buffer* host_x_ = stream_.allocate_on_host(vector_bytes_);
  const Buffer* host_y_ = stream_.allocate_on_host(vector_bytes_);
  std::map<const void*, Product> products_;  // by the address of the plan's matrix
};

}  // namespace

std::unique_ptr<qp::ProductDevice> make_products(Runtime& runtime, const qp::Plan& plan,
                                                 std::size_t least_bytes) {
  const bool large = std::max(plan.A_rows.bytes(), plan.H.bytes()) >= least_bytes;
  if (!large || !runtime.device().fp64 || runtime.available_bytes() < qp::bytes(plan)) return {};
  return std::make_unique<Products>(runtime, plan, least_bytes);
}

}  // namespace dfgm::gpu::large
