#include "device/device_backend.hpp"

#include <fmt/core.h>

#include <cstring>
#include <limits>

#include "device/known_answer.hpp"
#include "device/large/forms.hpp"
#include "dfgm/error.hpp"
#include "qp/gradient/reference.hpp"

namespace dfgm::gpu {

DeviceBackend::DeviceBackend(Runtime& runtime, const qp::Plan& plan, Precision precision,
                             int run_length, bool profile)
    : shape_(shape_of(plan)),
      precision_(precision),
      stream_(runtime, profile),
      run_length_(run_length) {
  if (profile) profile_.emplace();
}

qp::Progress DeviceBackend::iterate(const qp::Sample& sample, const qp::Budget& budget,
                                    std::span<double> lambda) noexcept {
  if (budget.iterations <= 0) return {};
  request_ = {};
  request_.iterations = budget.iterations;
  request_.stop_early = budget.stop_early ? 1 : 0;
  store_reals(std::array{budget.tolerance, budget.floor}, precision_,
              host_request_->host() + offsetof(Request, tolerance));
  outputs_ = shape_.m;
  send_next(put_sample(sample, put(lambda.first(shape_.m), header_bytes)));
  return collect(lambda);
}

// It goes up with the next θ.
void DeviceBackend::set_origin(const qp::Sample& origin) noexcept {
  put_sample(origin, header_bytes + bytes(shape_.payload()));
  has_origin_ = origin_is_new_ = true;
}

void DeviceBackend::post(std::span<const double> theta, int iterations, bool warm) noexcept {
  request_ = {};
  request_.iterations = iterations;
  request_.parametric = 1;
  request_.warm = warm ? 1 : 0;
  outputs_ = has_origin_ ? shape_.n : 0;
  store_reals(theta.first(shape_.parameters), precision_, host_request_->host() + header_bytes);
  if (has_origin_)
    send_next(origin_is_new_ ? request_bytes_ : header_bytes + bytes(shape_.parameters));
}

// One message, unless the run is so long that a watchdog might end it. The ticket shows that the
// reply answers this request, and is not an old one.
qp::Progress DeviceBackend::collect(std::span<double> output) noexcept {
  if (outputs_ == 0) return {.device_ok = false};
  Reply& reply = request_.from;
  for (failure.clear();; send_next(header_bytes)) {
    receive();
    if (!failure.empty()) return {.device_ok = false};
    std::memcpy(&reply, host_reply_->host(), sizeof(reply));
    if (reply.ticket != ticket_ || reply.lost != 0 ||
        (reply.stopped == 0 && reply.done != request_.pause_at)) {
      failure = "the kernel did not answer";
      return {.device_ok = false};
    }
    if (reply.stopped != 0 || reply.done >= request_.iterations) break;
  }
  load_reals(host_reply_->host() + header_bytes, precision_, output.first(outputs_));
  if (request_.parametric != 0) origin_is_new_ = false;
  if (profile_) {
    // The two dense products with G count, whatever the kernel did instead, so that rates compare.
    const double entries = 2 * static_cast<double>(shape_.m * shape_.free) * reply.done;
    profile_ = stream_->take_profile();
    profile_->kernel_bytes = entries * static_cast<double>(bytes(1));
    profile_->kernel_flops = 2 * entries;
  }
  return {.iterations = reply.done};
}

// Writes a padded vector into the request, and returns the offset of its end.
std::size_t DeviceBackend::put(std::span<const double> values, std::size_t offset) noexcept {
  std::byte* const begin = host_request_->host() + offset;
  const std::size_t size = bytes(round_up(values.size()));
  store_reals(values, precision_, begin);
  std::fill(begin + bytes(values.size()), begin + size, std::byte{0});
  return offset + size;
}

std::size_t DeviceBackend::put_sample(const qp::Sample& sample, std::size_t offset) noexcept {
  const std::size_t after_x0 = put(sample.x0.first(shape_.n), offset);
  return put(sample.hi.first(shape_.m), put(sample.lo.first(shape_.m), after_x0));
}

void DeviceBackend::send_next(std::size_t request_bytes) noexcept {
  const int done = request_.from.done;
  if (done == 0) stream_->take_profile();
  request_.ticket = ticket_ = ticket_ % std::numeric_limits<std::int32_t>::max() + 1;
  request_.pause_at = done + std::min(run_length(), request_.iterations - done);
  request_.length = static_cast<int>(request_bytes / bytes(1));
  std::memcpy(host_request_->host(), &request_, offsetof(Request, tolerance));
  send();
}

void DeviceBackend::send() noexcept {
  const auto length = static_cast<std::size_t>(request_.length);
  stream_->upload(*device_request_, 0, {host_request_->host(), bytes(length)});
  launch();
  stream_->download(*device_reply_, 0, {host_reply_->host(), header_bytes + bytes(outputs_)});
  stream_->busy();
}

void DeviceBackend::receive() noexcept {
  if (!stream_->finish()) failure = stream_->failure();
}

namespace {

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

}  // namespace

std::unique_ptr<qp::BackendInterface> make_backend(Runtime& runtime, const qp::Plan& plan,
                                                   Settings& settings, bool profile) {
  const Device& device = runtime.device();
  const Precision precision = settings.precision;
  const int architecture = runtime.architecture();
  if (settings.resident && architecture < volta) {
    throw Error(fmt::format("resident is set, but needs compute capability 7.0, which {} lacks",
                            device.name));
  }
  require_precision(device, precision);
  if (plan.m == 0 || plan.free == 0) {  // nothing to iterate on, so nothing to build
    settings.kernel = choose_kernel({}, device, settings.kernel, precision).kernel;
    return reference::make_backend(plan, precision);
  }
  std::unique_ptr<DeviceBackend> backend;
  const auto is_right = [&] { return gives_known_answers(*backend, plan, precision); };
  const auto refuse = [&] {
    refuse_kernel(fmt::format("kernel {}", to_string(settings.kernel)), device, backend->failure);
  };
  if (takes_spread(plan, device, settings)) {
    settings.kernel = Kernel::spread;
    // A device that is shared with other processes may not run all blocks of one launch at once.
    // That is a reason for the portable form, and a wrong answer is not.
    const auto layout = large::choose_layout(shape_of(plan), precision, device);
    if (layout && architecture >= volta)
      backend = large::make_one_launch(runtime, plan, *layout, profile);
    if (!backend || !is_right()) {
      if (backend && backend->failure.empty()) refuse();
      // While GG' is small, the launch that it saves counts for more than its size.
      const bool gram = plan.m <= plan.free || (device.gpu && plan.m <= 2048);
      backend = large::make_phases(runtime, plan, precision, gram, profile);
      if (!is_right()) refuse();
    }
    if (device.gpu)
      backend->large_products = large::make_products(runtime, plan, qp::least_offloaded_bytes);
    return backend;
  }

  // A profile splits a sample into upload, kernel and download, which a mailbox does not have.
  const bool mailbox = architecture >= volta && !profile;
  const KernelChoice choice = choose_and_build(runtime, "solve", [&](const Device& limits) {
    return choose_kernel(shape_of(plan), limits, settings.kernel, precision, architecture, mailbox);
  });
  settings.kernel = choice.kernel;
  backend = make_one_group(runtime, choice, plan, profile, mailbox, settings.resident);
  if (!is_right()) refuse();
  return backend;
}

}  // namespace dfgm::gpu
