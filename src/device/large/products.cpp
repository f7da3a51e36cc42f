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
        stream_(runtime),
        x_(stream_, round_up(std::max({plan.n, plan.m, plan.parameters.count})), sizeof(double)),
        y_(stream_, round_up(std::max(plan.n, plan.m)), sizeof(double)) {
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
    std::fill(std::copy_n(x, M.cols(), host_x_), host_x_ + round_up(M.cols()), 0);
    return run(found->second, M.rows(), M.cols(), false);
  }

  const double* add_rows(const qp::PaddedMatrix<double>& M, std::span<const std::uint32_t> rows,
                         const double* weights) noexcept override {
    const auto found = products_.find(&M);
    if (found == products_.end()) return nullptr;
    std::fill_n(host_x_, round_up(M.rows()), 0);
    for (const std::uint32_t i : rows) host_x_[i] += weights[i];
    return run(found->second, M.rows(), M.cols(), true);
  }

 private:
  struct Product {
    const Buffer* table;
    Checksum checksum;
  };

  const double* run(const Product& product, std::size_t rows, std::size_t cols,
                    bool transposed) noexcept {
    const auto& [table, checksum] = product;
    const std::size_t inputs = transposed ? rows : cols;
    const std::size_t outputs = transposed ? cols : rows;
    const std::array<Argument, 6> arguments{transposed ? 1 : 0, integer(rows), integer(cols), table,
                                            x_.device,          y_.device};
    x_.upload(*stream_, round_up(inputs));
    stream_->launch(*function_, tiling_.grid(outputs), arguments);
    y_.download(*stream_, qp::padded(outputs));
    const auto* y = reinterpret_cast<const double*>(y_.host);
    return stream_->finish() && checksum.holds(host_x_, y) ? y : nullptr;
  }

  Tiling tiling_;
  std::unique_ptr<Function> function_;
  Stream stream_;
  Mirror x_, y_;
  double* host_x_ = reinterpret_cast<double*>(x_.host);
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
