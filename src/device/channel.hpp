// How one solver's messages reach its kernel and come back.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "device/kernel_choice.hpp"
#include "device/runtime.hpp"
#include "device/tables.hpp"
#include "qp/backend.hpp"

namespace dfgm::gpu {

/// The buffers and the kernel. By default a message is an upload, a launch and a download. Each
/// function that returns a bool gives false if the device failed.
class Channel {
 public:
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] Precision precision() const noexcept { return precision_; }
  /// Host memory for the messages, at first all zero.
  [[nodiscard]] std::byte* request() noexcept { return host_request_->host(); }
  [[nodiscard]] const std::byte* reply() const noexcept { return host_reply_->host(); }

  /// The most iterations that this request may take: a multiple of `qp::test_interval`.
  [[nodiscard]] virtual int run_length(const Request& request) const noexcept = 0;
  /// Sends the start of the request, asks for the start of the reply, and returns at once.
  virtual void send(std::size_t request_bytes, std::size_t reply_bytes) noexcept;
  /// Waits for that reply.
  virtual bool receive() noexcept { return queue_->finish(); }
  /// Whether the kernel takes θ. Then `send_origin` makes the request's sample the one at θ = 0.
  [[nodiscard]] bool is_parametric() const noexcept { return origin_ != nullptr; }
  virtual bool send_origin() noexcept;

  /// Why the last of these returned false.
  [[nodiscard]] virtual std::string failure() const { return queue_->failure(); }
  qp::DeviceProfile take_profile() noexcept { return queue_->take_profile(); }

 protected:
  /// Throws `Error`.
  Channel(Runtime& runtime, const qp::Plan& plan, Precision precision, bool profile);

  /// Queues the kernels for the request, which has been uploaded.
  virtual void launch() noexcept = 0;
  /// A buffer that lasts as long as the channel.
  const Buffer* add_buffer(Runtime& runtime, const Bytes& content);

  Shape shape_;
  Precision precision_;
  std::unique_ptr<Buffer> host_request_, host_reply_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<Argument> arguments_;
  std::unique_ptr<Queue> queue_;  // ends before the buffers
  const Buffer* request_;
  const Buffer* reply_ = request_;
  const Buffer* origin_ = nullptr;
};

/// For a kernel of one work-group.
class GroupChannel : public Channel {
 public:
  /// Uploads the tables. The kernel takes `own_arguments` before the plan's. Throws `Error`.
  GroupChannel(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan, bool profile,
               std::size_t own_arguments = 0);

  [[nodiscard]] int run_length(const Request& /*request*/) const noexcept override {
    return launch_iterations_;
  }

 protected:
  void launch() noexcept final { queue_->launch(*function_, grid_, arguments_); }

 private:
  std::unique_ptr<Function> function_;
  Grid grid_;
  int launch_iterations_;
};

/// CUDA only: the kernel reads and writes host memory. If `resident`, it stays between messages.
std::unique_ptr<Channel> make_mailbox(Runtime& runtime, const KernelChoice& choice,
                                      const qp::Plan& plan, bool resident);

}  // namespace dfgm::gpu
