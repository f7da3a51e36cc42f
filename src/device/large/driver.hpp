// What the two forms of the kernel share on the host. kernels/large/job.cl is the device's side.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/runtime.hpp"
#include "device/tables.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"
#include "qp/product_device.hpp"

namespace dfgm::gpu::large {

struct Report {
  std::int32_t ticket = 0;
  std::int32_t done = 0;
  std::int32_t k = 0;
  std::int32_t stopped = 0;
  std::int32_t lost = 0;
};

/// The iterations between two waits of the host.
struct Run {
  qp::Budget budget;
  double x0_norm = 0;
  std::int32_t ticket = 0;
  Report from{};
  std::int32_t pause_at = 0;
};

/// Uploads a sample, starts runs until the budget is spent, and accepts only a report that answers
/// the last of them.
class Driver : public qp::BackendInterface {
 public:
  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept final;
  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept final;
  qp::ProductDevice* products() noexcept final { return products_.get(); }

  void set_products(std::unique_ptr<qp::ProductDevice> products) noexcept {
    products_ = std::move(products);
  }

  [[nodiscard]] bool passes_known_answer_check(const qp::Plan& plan);
  /// Why the last run gave no answer; empty if it gave one.
  [[nodiscard]] std::string failure() const;

 protected:
  Driver(Runtime& runtime, const qp::Plan& plan, Precision precision, bool profile);

  /// The most iterations in the run that follows `done`: a multiple of `qp::test_interval`.
  [[nodiscard]] virtual int run_length(const qp::Budget& budget, int done) const noexcept = 0;
  virtual void enqueue(Queue& queue, const Run& run) noexcept = 0;
  [[nodiscard]] virtual bool wait(Queue& queue) noexcept { return queue.finish(); }

  /// A buffer that lasts as long as this object.
  const Buffer* keep(Runtime& runtime, const Bytes& content);
  [[nodiscard]] const Buffer* message() const noexcept { return message_; }
  [[nodiscard]] Argument real(double value) const noexcept { return real_in(precision_, value); }

 private:
  [[nodiscard]] std::size_t offset_of(std::size_t part) const noexcept;
  [[nodiscard]] std::optional<Report> complete(const Run& run) noexcept;

  Shape shape_;
  Precision precision_;
  bool profiling_;
  bool queue_failed_ = false;
  bool answered_ = true;
  std::size_t message_bytes_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::unique_ptr<Buffer> request_, reply_;
  std::unique_ptr<Queue> queue_;  // ends before the buffers
  const Buffer* message_;
  std::int32_t ticket_ = 0;
  qp::DeviceProfile profile_;
  std::unique_ptr<qp::ProductDevice> products_;
};

/// row.cl and job.cl, then `files`, with the definitions that the first two need.
Program program_of(const std::vector<std::string>& files, Precision precision,
                   const std::string& defines);

/// G or GG'. The second is formed in `storage` if the plan does not hold it.
const qp::PaddedMatrix<double>& matrix_of(const qp::Plan& plan, bool gram,
                                          qp::PaddedMatrix<double>& storage);

}  // namespace dfgm::gpu::large
