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

/// The buffers and the kernel. Each function that returns a bool gives false if the device failed.
class Channel {
 public:
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  /// Host memory for the messages, at first all zero.
  [[nodiscard]] std::byte* request() noexcept { return host_request_->host(); }
  [[nodiscard]] const std::byte* reply() const noexcept { return host_reply_->host(); }

  /// Sends the start of the request, asks for the start of the reply, and returns at once.
  virtual void send(std::size_t request_bytes, std::size_t reply_bytes) noexcept = 0;
  /// Waits for that reply.
  virtual bool receive() noexcept = 0;
  /// Makes the sample in the request the one at θ = 0.
  virtual bool send_origin() noexcept = 0;

  /// Why the last of these returned false.
  [[nodiscard]] virtual std::string failure() const { return queue_->failure(); }

  qp::DeviceProfile take_profile() noexcept { return queue_->take_profile(); }

 protected:
  /// Uploads the tables. The kernel takes `own_arguments` before the plan's. Throws `Error`.
  Channel(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan,
          std::size_t own_arguments, bool profile);

  const Buffer* add_buffer(Runtime& runtime, const Bytes& content);
  void launch() noexcept { queue_->launch(*function_, grid_, arguments_); }

  std::unique_ptr<Function> function_;
  Grid grid_;
  std::size_t sample_bytes_;
  std::unique_ptr<Buffer> host_request_, host_reply_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<Argument> arguments_;
  const Buffer *origin_ = nullptr, *request_ = nullptr, *reply_ = nullptr;
  std::unique_ptr<Queue> queue_;  // ends before the buffers
};

/// An upload, a launch and a download a message.
std::unique_ptr<Channel> make_copy_channel(Runtime& runtime, const KernelChoice& choice,
                                           const qp::Plan& plan, bool profile);

/// CUDA only: the kernel reads and writes host memory. If `resident`, it stays between messages.
std::unique_ptr<Channel> make_mailbox(Runtime& runtime, const KernelChoice& choice,
                                      const qp::Plan& plan, bool resident);

}  // namespace dfgm::gpu
