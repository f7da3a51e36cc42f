#include "device/large/products.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "device/large/checksum.hpp"
#include "device/large/forms.hpp"
#include "device/large/tiling.hpp"

namespace dfgm::gpu::large {
namespace {

class Products final : public qp::ProductDevice {
 public:
  Products(Runtime& runtime, const qp::Plan& plan, std::size_t least_bytes)
      : function_(runtime, "one_product", Precision::f64),
        vector_bytes_(round_up(std::max({plan.n, plan.m, plan.parameters.count})) * sizeof(double)),
        x_(runtime.allocate(vector_bytes_)),
        y_(runtime.allocate(vector_bytes_)),
        host_x_(runtime.allocate_on_host(vector_bytes_)),
        host_y_(runtime.allocate_on_host(vector_bytes_)),
        queue_(runtime.make_queue(false)) {
    const auto upload = [&](const qp::PaddedMatrix<double>& matrix) {
      const Bytes table = tabulate(matrix.rows(), matrix.cols(), Precision::f64, matrix);
      return tables_.emplace_back(uploaded(runtime, *queue_, table)).get();
    };
    const qp::Parameters& maps = plan.parameters;
    for (const auto* matrix : {&plan.H, &plan.P, &maps.q_gain, &maps.l_gain, &maps.u_gain}) {
      if (matrix->bytes() < least_bytes) continue;
      const qp::PaddedMatrix<double> rows = unpacked(*matrix);
      offer(matrix, upload(rows), rows, false);
    }
    for (const auto* matrix : {&plan.A_rows, &plan.G, &plan.R}) {
      if (matrix->bytes() < least_bytes) continue;
      offer(matrix, upload(*matrix), *matrix, true);
      if (matrix == &plan.A_rows) offer(&plan.A, tables_.back().get(), *matrix, false);
    }
  }

  const double* multiply(const qp::PanelMatrix& M, const double* x) noexcept override {
    const auto found = products_.find(&M);
    if (found == products_.end()) return nullptr;
    std::fill(std::copy_n(x, M.cols(), host(*host_x_)), host(*host_x_) + round_up(M.cols()), 0);
    return run(found->second);
  }

  const double* add_rows(const qp::PaddedMatrix<double>& M, std::span<const std::uint32_t> rows,
                         const double* weights) noexcept override {
    const auto found = products_.find(&M);
    if (found == products_.end()) return nullptr;
    double* const x = host(*host_x_);
    std::fill_n(x, round_up(M.rows()), 0);
    for (const std::uint32_t i : rows) x[i] += weights[i];
    return run(found->second);
  }

 private:
  struct Product {
    const Buffer* table;
    std::size_t rows, cols;
    bool transposed;
    Checksum checksum;
  };

  static double* host(const Buffer& buffer) noexcept {
    return reinterpret_cast<double*>(buffer.host());
  }

  void offer(const void* key, const Buffer* table, const qp::PaddedMatrix<double>& matrix,
             bool transposed) {
    products_.emplace(
        key, Product{table, matrix.rows(), matrix.cols(), transposed, {matrix, transposed}});
  }

  const double* run(const Product& product) noexcept {
    const auto& [table, rows, cols, transposed, checksum] = product;
    const std::size_t inputs = transposed ? rows : cols;
    const std::size_t outputs = transposed ? cols : rows;
    const std::array<Argument, 6> arguments{transposed ? 1 : 0, integer(rows), integer(cols), table,
                                            x_.get(),           y_.get()};
    queue_->upload(*x_, 0, {host_x_->host(), round_up(inputs) * sizeof(double)});
    queue_->launch(function_.function(), function_.grid(outputs, transposed), arguments);
    queue_->download(*y_, 0, {host_y_->host(), qp::padded(outputs) * sizeof(double)});
    const bool right = queue_->finish() && checksum.holds(host(*host_x_), host(*host_y_));
    return right ? host(*host_y_) : nullptr;
  }

  TiledFunction function_;
  std::size_t vector_bytes_;
  std::unique_ptr<Buffer> x_, y_, host_x_, host_y_;
  std::vector<std::unique_ptr<Buffer>> tables_;
  std::unique_ptr<Queue> queue_;             // ends before the buffers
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
