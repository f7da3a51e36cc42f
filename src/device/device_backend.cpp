#include "device/device_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "device/known_answer.hpp"
#include "device/large/forms.hpp"
#include "device/large/products.hpp"
#include "device/reals.hpp"
#include "dfgm/error.hpp"
#include "qp/gradient/reference.hpp"

namespace dfgm::gpu {
namespace {

constexpr qp::Progress device_failure{.device_ok = false};

class DeviceBackend final : public qp::BackendInterface, public qp::ParametricBackend {
 public:
  DeviceBackend(std::unique_ptr<Channel> channel, bool profile)
      : channel_(std::move(channel)), profiling_(profile) {}

  qp::Progress iterate(const qp::Sample& sample, const qp::Budget& budget,
                       std::span<double> lambda) noexcept override {
    forget_last_call();
    if (budget.iterations <= 0) return {};
    store_reals(std::array{budget.tolerance, budget.floor}, precision_,
                channel_->request() + sizeof(Request));
    const std::size_t end = put_sample(sample, put(lambda.first(shape_.m), header_bytes));
    start({.iterations = budget.iterations, .stop_early = budget.stop_early ? 1 : 0}, end,
          shape_.m);
    return collect(lambda.first(shape_.m));
  }

  bool set_origin(const qp::Sample& origin) noexcept override {
    put_sample(origin, header_bytes);
    has_origin_ = channel_->send_origin();
    return has_origin_;
  }

  void post(std::span<const double> theta, int iterations, bool warm) noexcept override {
    const Request request{
        .iterations = iterations, .parametric = 1, .warm = warm && has_lambda_ ? 1 : 0};
    forget_last_call();
    if (!has_origin_) return;
    store_reals(theta.first(shape_.parameters), precision_, channel_->request() + header_bytes);
    start(request, header_bytes + bytes(shape_.parameters), shape_.n);
  }

  // One message, unless the run is so long that a watchdog might end it.
  qp::Progress collect(std::span<double> output) noexcept override {
    if (outputs_ == 0) return device_failure;
    while (receive()) {
      if (request_.from.stopped == 0 && request_.from.done < request_.iterations) {
        send(header_bytes);
        continue;
      }
      load_reals(channel_->reply() + header_bytes, precision_, output.first(outputs_));
      has_lambda_ = true;
      // The two dense products with G count, whatever the kernel did instead, so that rates
      // compare.
      const double entries = 2 * static_cast<double>(shape_.m * shape_.free) * request_.from.done;
      profile_ = channel_->take_profile();
      profile_.kernel_bytes = entries * static_cast<double>(bytes(1));
      profile_.kernel_flops = 2 * entries;
      return {.iterations = request_.from.done};
    }
    return device_failure;
  }

  qp::ParametricBackend* parametric() noexcept override {
    return channel_->is_parametric() ? this : nullptr;
  }
  qp::ProductDevice* products() noexcept override { return products_.get(); }
  void set_products(std::unique_ptr<qp::ProductDevice> products) noexcept {
    products_ = std::move(products);
  }

  [[nodiscard]] std::optional<qp::DeviceProfile> profile() const noexcept override {
    return profiling_ ? std::optional(profile_) : std::nullopt;
  }

  bool passes_known_answer_check(const qp::Plan& plan) {
    const bool passed = gives_known_answers(*this, plan, precision_);
    forget_last_call();
    return passed;
  }

  /// Why the last message got no answer; empty if it got one.
  [[nodiscard]] std::string failure() const {
    if (answered_) return {};
    return received_ ? "the kernel did not answer" : channel_->failure();
  }

 private:
  [[nodiscard]] std::size_t bytes(std::size_t entries) const noexcept {
    return entries * real_bytes(precision_);
  }

  void forget_last_call() noexcept {
    has_lambda_ = false;
    outputs_ = 0;
    channel_->take_profile();
    profile_ = {};
  }

  // Writes a padded vector into the request, and returns the offset of its end.
  std::size_t put(std::span<const double> values, std::size_t offset) noexcept {
    std::byte* const begin = channel_->request() + offset;
    const std::size_t size = bytes(round_up(values.size()));
    store_reals(values, precision_, begin);
    std::fill(begin + bytes(values.size()), begin + size, std::byte{0});
    return offset + size;
  }

  std::size_t put_sample(const qp::Sample& sample, std::size_t offset) noexcept {
    const std::size_t after_x0 = put(sample.x0.first(shape_.n), offset);
    return put(sample.hi.first(shape_.m), put(sample.lo.first(shape_.m), after_x0));
  }

  void start(const Request& request, std::size_t request_bytes, std::size_t outputs) noexcept {
    request_ = request;
    outputs_ = outputs;
    send(request_bytes);
  }

  void send(std::size_t request_bytes) noexcept {
    const int done = request_.from.done;
    request_.ticket = ticket_ = ticket_ % std::numeric_limits<std::int32_t>::max() + 1;
    request_.pause_at = done + std::min(channel_->run_length(request_), request_.iterations - done);
    std::memcpy(channel_->request(), &request_, sizeof(request_));
    channel_->send(request_bytes, header_bytes + bytes(outputs_));
  }

  // The ticket shows that the reply answers this request, and is not an old one.
  bool receive() noexcept {
    Reply& reply = request_.from;
    received_ = channel_->receive();
    if (received_) std::memcpy(static_cast<void*>(&reply), channel_->reply(), sizeof(reply));
    answered_ = received_ && reply.ticket == ticket_ && reply.lost == 0 &&
                (reply.stopped != 0 || reply.done == request_.pause_at);
    return answered_;
  }

  std::unique_ptr<Channel> channel_;
  Shape shape_ = channel_->shape();
  Precision precision_ = channel_->precision();
  bool profiling_;
  Request request_;
  std::size_t outputs_ = 0;                 // entries of the reply; 0 if none is due
  bool received_ = true, answered_ = true;  // the last message
  bool has_origin_ = false;
  bool has_lambda_ = false;  // the device holds the multipliers of a call that succeeded
  std::int32_t ticket_ = 0;
  qp::DeviceProfile profile_;
  std::unique_ptr<qp::ProductDevice> products_;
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

// Whether the settings ask for it, or leave the choice and it beats the kernels of one group.
bool takes_spread(const qp::Plan& plan, const Device& device, const Settings& settings) {
  if (settings.kernel == Kernel::spread && settings.resident) {
    throw Error("resident is set, but kernel spread takes the whole device and cannot stay on it");
  }
  if (settings.kernel != Kernel::automatic) return settings.kernel == Kernel::spread;
  // OpenCL has a launch in every iteration to win back.
  const std::size_t most_for_one_group = device.backend == Backend::cuda ? 256 : 640;
  return device.gpu && !settings.resident && plan.m > most_for_one_group;
}

// A device that is shared with other processes may not run all blocks of one launch at once. That
// is a reason for the portable form, and a wrong answer is not.
std::unique_ptr<DeviceBackend> make_spread(Runtime& runtime, const qp::Plan& plan,
                                           Precision precision, bool profile) {
  const Device& device = runtime.device();
  require_precision(device, precision);
  const auto layout = runtime.architecture() >= volta
                          ? large::choose_layout(shape_of(plan), precision, device)
                          : std::nullopt;
  if (auto channel = layout ? large::make_one_launch(runtime, plan, *layout, profile) : nullptr) {
    auto backend = std::make_unique<DeviceBackend>(std::move(channel), profile);
    if (backend->passes_known_answer_check(plan)) return backend;
    if (backend->failure().empty()) refuse_kernel("kernel spread", device, {});
  }
  // While GG' is small, the launch that it saves counts for more than its size.
  const bool gram = plan.m <= plan.free || (device.gpu && plan.m <= 2048);
  auto backend = std::make_unique<DeviceBackend>(
      large::make_phases(runtime, plan, precision, gram, profile), profile);
  if (!backend->passes_known_answer_check(plan))
    refuse_kernel("kernel spread", device, backend->failure());
  return backend;
}

}  // namespace

std::unique_ptr<qp::BackendInterface> make_unchecked_backend(std::unique_ptr<Channel> channel) {
  return std::make_unique<DeviceBackend>(std::move(channel), false);
}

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
  if (takes_spread(plan, device, settings)) {
    settings.kernel = Kernel::spread;
    auto backend = make_spread(runtime, plan, settings.precision, profile);
    if (device.gpu)
      backend->set_products(large::make_products(runtime, plan, qp::least_offloaded_bytes));
    return backend;
  }

  // A profile splits a sample into upload, kernel and download, which a mailbox does not have.
  const bool mailbox = runtime.architecture() >= volta && !profile;
  const KernelChoice choice = choose_and_build(shape_of(plan), runtime, settings, mailbox);
  auto backend = std::make_unique<DeviceBackend>(
      mailbox ? make_mailbox(runtime, choice, plan, settings.resident)
              : std::make_unique<GroupChannel>(runtime, choice, plan, profile),
      profile);
  if (!backend->passes_known_answer_check(plan)) {
    refuse_kernel(fmt::format("kernel {}", to_string(choice.kernel)), device, backend->failure());
  }
  settings.kernel = choice.kernel;
  return backend;
}

}  // namespace dfgm::gpu
