#include "device/device_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "device/channel.hpp"
#include "device/known_answer.hpp"
#include "device/large/large.hpp"
#include "device/reals.hpp"
#include "dfgm/error.hpp"
#include "qp/gradient/reference.hpp"

namespace dfgm::gpu {
namespace {

constexpr qp::Progress device_failure{.device_ok = false};

class DeviceBackend final : public qp::BackendInterface, public qp::ParametricBackend {
 public:
  DeviceBackend(const qp::Plan& plan, const KernelChoice& choice, std::unique_ptr<Channel> channel,
                bool profile)
      : shape_(shape_of(plan)),
        choice_(choice),
        has_parameters_(plan.parameters.given),
        profiling_(profile),
        channel_(std::move(channel)) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    const std::size_t end = put(lambda.first(shape_.m), put_sample(sample));
    start({}, budget, end, shape_.m);
    return complete(lambda.first(shape_.m));
  }

  bool set_origin(const qp::Sample& origin) noexcept override {
    put_sample(origin);
    has_origin_ = channel_->send_origin();
    return has_origin_;
  }

  void post(std::span<const double> theta, const qp::Budget& budget, Start from) noexcept override {
    if (!has_origin_) return;
    store_reals(theta.first(shape_.parameters), choice_.precision,
                channel_->request() + header_bytes);
    const Request request{.parametric = 1,
                          .warm = from.warm && has_lambda_ ? 1 : 0,
                          .shortcut = from.shortcut ? 1 : 0};
    start(request, budget, header_bytes + bytes(shape_.parameters), shape_.n);
  }

  qp::Progress collect(std::span<double> x) noexcept override {
    return has_origin_ ? complete(x.first(shape_.n)) : device_failure;
  }

  qp::ParametricBackend* parametric() noexcept override { return has_parameters_ ? this : nullptr; }

  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept override {
    return profiling_ ? std::optional(profile_) : std::nullopt;
  }

  /// The driver's reason, if the last call failed there.
  [[nodiscard]] std::optional<std::string> failure() const {
    return lost_ ? std::optional(channel_->failure()) : std::nullopt;
  }

  void forget_last_call() noexcept {
    has_lambda_ = false;
    channel_->take_profile();
    profile_ = {};
  }

 private:
  [[nodiscard]] std::size_t bytes(std::size_t entries) const noexcept {
    return entries * real_bytes(choice_.precision);
  }

  // Writes a padded vector into the request, and returns the offset of its end.
  std::size_t put(std::span<const double> values, std::size_t offset) noexcept {
    std::byte* const begin = channel_->request() + offset;
    const std::size_t size = bytes(round_up(values.size()));
    store_reals(values, choice_.precision, begin);
    std::fill(begin + bytes(values.size()), begin + size, std::byte{0});
    return offset + size;
  }

  std::size_t put_sample(const qp::Sample& sample) noexcept {
    const std::size_t after_x0 = put(sample.x0.first(shape_.n), header_bytes);
    return put(sample.hi.first(shape_.m), put(sample.lo.first(shape_.m), after_x0));
  }

  void start(const Request& request, const qp::Budget& budget, std::size_t request_bytes,
             std::size_t outputs) noexcept {
    forget_last_call();
    request_ = request;
    request_.iterations = std::max(budget.iterations, 0);
    request_.stop_early = budget.stop_early ? 1 : 0;
    request_bytes_ = request_bytes;
    reply_bytes_ = header_bytes + bytes(outputs);
    store_reals(std::array{budget.tolerance, budget.floor}, choice_.precision,
                channel_->request() + sizeof(Request));
    send();
  }

  // One message, unless the run is so long that a watchdog might end it.
  qp::Progress complete(std::span<double> output) noexcept {
    std::optional<Reply> reply = receive();
    for (; reply && reply->finished == 0; reply = receive()) {
      request_.done = reply->done;
      request_.k = reply->k;
      send();
    }
    if (!reply) return device_failure;

    load_reals(channel_->reply() + header_bytes, choice_.precision, output);
    has_lambda_ = true;
    profile_ = channel_->take_profile();
    count_work(profile_, shape_, choice_.precision, reply->done);
    return {.iterations = reply->done};
  }

  void send() noexcept {
    ticket_ = ticket_ % std::numeric_limits<std::int32_t>::max() + 1;
    request_.ticket = ticket_;
    request_.pause_at =
        request_.done + std::min(choice_.launch_iterations, request_.iterations - request_.done);
    std::memcpy(channel_->request(), &request_, sizeof(request_));
    channel_->send(request_bytes_, reply_bytes_);
  }

  // The ticket shows that the reply answers this request, and is not an old one.
  std::optional<Reply> receive() noexcept {
    lost_ = !channel_->receive();
    if (lost_) return {};
    Reply reply{};
    std::memcpy(&reply, channel_->reply(), sizeof(reply));
    const bool advanced = reply.finished != 0 || reply.done > request_.done;
    return reply.ticket == ticket_ && advanced ? std::optional(reply) : std::nullopt;
  }

  Shape shape_;
  KernelChoice choice_;
  bool has_parameters_;
  bool profiling_;
  std::unique_ptr<Channel> channel_;
  Request request_;
  std::size_t request_bytes_ = 0, reply_bytes_ = 0;
  bool lost_ = false;  // the last message
  bool has_origin_ = false;
  bool has_lambda_ = false;  // the device holds the multipliers of a call that succeeded
  std::int32_t ticket_ = 0;
  qp::DeviceProfile profile_;
};

// A kernel's own limit on the work-group is only known once it is built.
KernelChoice choose_and_build(const Shape& shape, Runtime& runtime, const Settings& settings,
                              bool mailbox) {
  Device device = runtime.device();
  while (true) {
    KernelChoice choice =
        choose_kernel(shape, device, settings.kernel, settings.precision, runtime.architecture());
    if (mailbox) choice = with_mailbox(std::move(choice));
    const std::size_t limit = runtime.build(choice.program, choice.entry())->thread_limit();
    if (choice.threads <= limit) return choice;
    device.work_group_limit = limit;
  }
}

}  // namespace

std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Settings& settings, bool profile) {
  const Device& device = runtime.device();
  if (settings.resident && runtime.architecture() < volta) {
    throw Error(fmt::format("resident is set, but needs compute capability 7.0, which {} lacks",
                            device.name));
  }
  if (plan.m == 0 || plan.free == 0) {  // nothing to iterate on, so nothing to build
    settings.kernel = choose_kernel({}, device, settings.kernel, settings.precision).kernel;
    return reference::make_backend(plan, settings.precision);
  }
  if (large::is_chosen(plan, device, settings)) {
    settings.kernel = Kernel::spread;
    return large::make_backend(runtime, plan, settings.precision, profile);
  }

  // A profile splits a sample into upload, kernel and download, which a mailbox does not have.
  const bool mailbox = runtime.architecture() >= volta && !profile;
  const KernelChoice choice = choose_and_build(shape_of(plan), runtime, settings, mailbox);
  auto backend = std::make_unique<DeviceBackend>(
      plan, choice,
      mailbox ? make_mailbox(runtime, choice, plan, settings.resident)
              : make_copy_channel(runtime, choice, plan, profile),
      profile);
  if (!gives_known_answers(*backend, plan, settings.precision)) {
    if (const auto cause = backend->failure()) {
      throw Error(fmt::format("kernel {} could not run on {}: {}", to_string(choice.kernel),
                              device.name, *cause));
    }
    throw Error(
        fmt::format("kernel {} fails its known-answer check on {}: try another kernel, "
                    "device or driver",
                    to_string(choice.kernel), device.name));
  }
  backend->forget_last_call();
  settings.kernel = choice.kernel;
  return backend;
}

}  // namespace dfgm::gpu
