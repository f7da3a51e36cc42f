// One sample at a time on a device.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/kernel_choice.hpp"
#include "device/tables.hpp"
#include "qp/backend.hpp"
#include "qp/product_device.hpp"

namespace dfgm::gpu {

/// The messages to a kernel and back. By default each is an upload, a launch and a download.
class DeviceBackend : public qp::BackendInterface, public qp::ParametricBackend {
 public:
  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept final;
  void set_origin(const qp::Sample& origin) noexcept final;
  void post(std::span<const double> theta, int iterations, bool warm) noexcept final;
  qp::Progress collect(std::span<double> output) noexcept final;

  qp::ProductDevice* products() noexcept final { return large_products.get(); }
  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept final { return profile_; }

  std::unique_ptr<qp::ProductDevice> large_products;
  /// Why the last message got no answer; empty if it got one.
  std::string failure;

 protected:
  /// A request takes at most `run_length` iterations, which is a multiple of `qp::test_interval`.
  DeviceBackend(Runtime& runtime, const qp::Plan& plan, Precision precision, int run_length,
                bool profile);

  /// Starts on `request_`, and returns at once.
  virtual void send() noexcept;
  /// Queues the kernels for the request, which has been uploaded.
  virtual void launch() noexcept = 0;
  /// Waits for the reply, or sets `failure`.
  virtual void receive() noexcept;
  [[nodiscard]] virtual int run_length() const noexcept { return run_length_; }
  [[nodiscard]] std::size_t bytes(std::size_t entries) const noexcept {
    return entries * real_bytes(precision_);
  }

  Shape shape_;
  Precision precision_;
  Stream stream_;
  std::size_t request_bytes_ = header_bytes + bytes(shape_.payload() + shape_.sample());
  const Buffer* host_request_ = stream_.allocate_on_host(request_bytes_);
  const Buffer* host_reply_ = stream_.allocate_on_host(request_bytes_);
  const Buffer* device_request_ = stream_.add(Bytes(request_bytes_));
  const Buffer* device_reply_ = device_request_;
  std::vector<Argument> arguments_;
  Request request_{};

 private:
  std::size_t put(std::span<const double> values, std::size_t offset) noexcept;
  std::size_t put_sample(const qp::Sample& sample, std::size_t offset) noexcept;
  void send_next(std::size_t request_bytes) noexcept;

  int run_length_;
  std::size_t outputs_ = 0;  // entries of the reply; 0 if none is due
  bool has_origin_ = false, origin_is_new_ = false;
  std::int32_t ticket_ = 0;
  std::optional<qp::DeviceProfile> profile_;
};

/// For a kernel of one work-group, with no known-answer check. With a `mailbox`, which only CUDA
/// has, the kernel reads and writes host memory, and if `resident` it stays between messages.
std::unique_ptr<DeviceBackend> make_one_group(Runtime& runtime, const KernelChoice& choice,
                                              const qp::Plan& plan, bool profile, bool mailbox,
                                              bool resident);

/// Builds the kernel, uploads the plan and runs a known-answer check; throws `Error` if any of that
/// fails. Fills in `settings.kernel` with what it chose.
std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Settings& settings, bool profile);

}  // namespace dfgm::gpu
