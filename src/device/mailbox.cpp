// The host's side of kernels/mailbox/serve.cuh.
//
// A launch answers requests until its lease ends, and the host launches again whenever a request is
// open and no launch is left. So a kernel may leave at any time, and none outlives a stalled owner
// by more than its lease. Without residence the lease is 0, and each launch answers one request.
#include <atomic>
#include <chrono>
#include <cstring>
#include <new>

#include "device/channel.hpp"

namespace dfgm::gpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Under the two seconds after which a display's watchdog ends a kernel.
constexpr std::chrono::milliseconds lease{1000};
/// A wait asks the driver about the device this often, and gives up after that long.
constexpr std::chrono::milliseconds check_interval{2};
constexpr std::chrono::seconds patience{20};

struct Bells {
  alignas(64) std::atomic<std::uint32_t> posted;
  std::atomic<std::uint32_t> retired;
  alignas(64) std::atomic<std::uint32_t> answered;
  std::atomic<std::uint32_t> left;
};

// The kernel's arguments before the plan's.
enum : std::size_t {
  request_argument,
  bells_argument,
  make_way_argument,
  served_argument,
  launch_argument,
  lease_argument,
  own_arguments
};

class Mailbox final : public GroupChannel {
 public:
  Mailbox(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan, bool resident)
      : GroupChannel(runtime, choice, plan, false, own_arguments), resident_(resident) {
    const Buffer* bells = buffers_.emplace_back(runtime.allocate_on_host(sizeof(Bells))).get();
    bells_ = new (bells->host()) Bells{};
    arguments_[request_argument] = host_request_.get();
    arguments_[bells_argument] = bells;
    arguments_[make_way_argument] = runtime.make_way();
    arguments_[served_argument] = add_buffer(runtime, Bytes(sizeof(std::uint32_t)));
    arguments_[launch_argument] = std::int32_t{0};
    arguments_[lease_argument] = static_cast<std::int32_t>(resident ? lease.count() : 0);
  }
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() override { bells_->retired.store(launches_); }

  // Well before the lease ends, the next launch is queued while this request is being solved, which
  // costs the request no time. It takes over right after the answer.
  void send(std::size_t /*request_bytes*/, std::size_t /*reply_bytes*/) noexcept override {
    bells_->posted.store(++ticket_, std::memory_order_release);
    if (!resident_ || is_deserted()) {
      launch_next();
    } else if (Clock::now() - launched_at_ > lease * 3 / 4) {
      bells_->retired.store(launches_, std::memory_order_release);
      launch_next();
    }
  }

  bool receive() noexcept override {
    const Clock::time_point start = Clock::now();
    Clock::time_point next_check = start + check_interval;
    while (!is_answered()) {
      if (is_deserted() && !is_answered()) launch_next();
      const Clock::time_point now = Clock::now();
      if (now < next_check) continue;
      timed_out_ = now - start > patience;
      if (timed_out_ || !device_is_well()) return false;
      next_check = now + check_interval;
    }
    return true;
  }

  bool send_origin() noexcept override {
    const Request header{.origin = 1};
    std::memcpy(request(), &header, sizeof(header));
    send(0, 0);
    return receive();
  }

  [[nodiscard]] std::string failure() const override {
    return timed_out_ ? "the device did not answer in time" : Channel::failure();
  }

 private:
  [[nodiscard]] bool is_answered() const noexcept {
    return bells_->answered.load(std::memory_order_acquire) == ticket_;
  }

  [[nodiscard]] bool is_deserted() const noexcept {
    return bells_->left.load(std::memory_order_acquire) == launches_;
  }

  void launch_next() noexcept {
    *std::get_if<std::int32_t>(&arguments_[launch_argument]) =
        static_cast<std::int32_t>(++launches_);
    launch();
    launched_at_ = Clock::now();
  }

  // A launch that failed will never say that it has left.
  bool device_is_well() noexcept {
    if (queue_->busy()) return true;
    bells_->left.store(launches_);
    return queue_->finish();
  }

  bool resident_;
  bool timed_out_ = false;
  Bells* bells_ = nullptr;
  std::uint32_t ticket_ = 0;
  std::uint32_t launches_ = 0;
  Clock::time_point launched_at_;
};

}  // namespace

std::unique_ptr<Channel> make_mailbox(Runtime& runtime, const KernelChoice& choice,
                                      const qp::Plan& plan, bool resident) {
  return std::make_unique<Mailbox>(runtime, choice, plan, resident);
}

}  // namespace dfgm::gpu
