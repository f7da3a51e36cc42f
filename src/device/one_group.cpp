// A kernel of one work-group, and the two ways in which messages reach it.
#include <atomic>
#include <chrono>
#include <new>

#include "device/device_backend.hpp"

namespace dfgm::gpu {
namespace {

// The derivatives of x₀, lo and hi: a row a parameter, laid out like a sample.
Bytes gains_table(const qp::Plan& plan, Precision precision) {
  if (!plan.parameters.given) return {};
  const qp::SampleGains gains = qp::sample_gains(plan);
  return tabulate(plan.parameters.count, shape_of(plan).sample(), precision,
                  [&](std::size_t parameter, std::size_t j) {
                    for (const Matrix* gain : {&gains.x0, &gains.lo, &gains.hi}) {
                      if (j < gain->rows()) return (*gain)(j, parameter);
                      if (j < round_up(gain->rows())) break;
                      j -= round_up(gain->rows());
                    }
                    return 0.0;
                  });
}

// The arguments are those of kernels/job.cl.
class OneGroup : public DeviceBackend {
 public:
  OneGroup(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan, bool profile,
           bool mailbox)
      : DeviceBackend(runtime, plan, choice.precision, choice.launch_iterations, profile),
        is_parametric_(plan.parameters.given),
        function_(runtime.build(choice.program, "solve")),
        grid_{.threads = choice.threads,
              .shared_bytes = choice.local_vectors ? choice.vector_bytes : 0} {
    const auto gram = [&](std::size_t i, std::size_t j) {
      return i < plan.m ? plan.gram(i, j) : 0.0;
    };
    device_reply_ = mailbox ? host_reply_ : stream_.add(Bytes(request_bytes_));
    arguments_ = {
        integer(plan.n),
        integer(plan.m),
        integer(plan.free),
        integer(shape_.parameters),
        as_flag(choice.gram),
        stream_.add(tabulate(plan.G, precision_)),
        stream_.add(tabulate(plan.free, plan.m, precision_, transposed(plan.G))),
        stream_.add(tabulate(plan.R, precision_)),
        stream_.add(tabulate(choice.gram ? round_up(plan.m) : 0, plan.m, precision_, gram)),
        stream_.add(constants_table(plan, precision_)),
        stream_.add(momentum_weights(precision_)),
        stream_.add(gains_table(plan, precision_)),
        stream_.add(std::as_bytes(std::span(plan.rows.warm_source))),
        stream_.add(Bytes(bytes(2 * round_up(plan.m)))),
        device_request_,
        device_reply_};
    if (!choice.local_vectors) arguments_.emplace_back(stream_.add(Bytes(choice.vector_bytes)));
  }

  qp::ParametricBackend* parametric() noexcept final { return is_parametric_ ? this : nullptr; }

 protected:
  void launch() noexcept final { stream_->launch(*function_, grid_, arguments_); }

 private:
  bool is_parametric_;
  std::unique_ptr<Function> function_;
  Grid grid_;
};

// The host's side of kernels/mailbox/serve.cuh.
//
// A launch answers requests until its lease ends, and the host launches again whenever a request is
// open and no launch is left. So a kernel may leave at any time, and none outlives a stalled owner
// by more than its lease. Without residence the lease is 0, and each launch answers one request.
class Mailbox final : public OneGroup {
 public:
  Mailbox(Runtime& runtime, const KernelChoice& choice, const qp::Plan& plan, bool resident)
      : OneGroup(runtime, choice, plan, false, true), resident_(resident) {
    const Buffer* bells = stream_.allocate_on_host(sizeof(Bells));
    bells_ = new (bells->host()) Bells{};
    arguments_.insert(arguments_.begin(),
                      {integer(0), integer(resident ? lease.count() : 0), host_request_, bells,
                       runtime.make_way(), stream_.add(Bytes(sizeof(std::uint32_t)))});
  }
  ~Mailbox() override { bells_->retired.store(launches_); }

 private:
  using Clock = std::chrono::steady_clock;

  /// Under the two seconds after which a display's watchdog ends a kernel.
  static constexpr std::chrono::milliseconds lease{1000};
  /// A wait asks the driver about the device this often, and gives up after that long.
  static constexpr std::chrono::milliseconds check_interval{2};
  static constexpr std::chrono::seconds patience{20};

  struct Bells {
    alignas(64) std::atomic<std::uint32_t> posted;
    std::atomic<std::uint32_t> retired;
    alignas(64) std::atomic<std::uint32_t> answered;
    std::atomic<std::uint32_t> left;
  };

  // Well before the lease ends, the next launch is queued while this request is being solved, which
  // costs the request no time. It takes over right after the answer.
  void send() noexcept override {
    bells_->posted.store(static_cast<std::uint32_t>(request_.ticket), std::memory_order_release);
    if (!resident_ || is_deserted()) {
      launch_next();
    } else if (Clock::now() - launched_at_ > lease * 3 / 4) {
      bells_->retired.store(launches_, std::memory_order_release);
      launch_next();
    }
  }

  void receive() noexcept override {
    const Clock::time_point start = Clock::now();
    Clock::time_point next_check = start + check_interval;
    while (!is_answered() && failure.empty()) {
      if (is_deserted() && !is_answered()) launch_next();
      const Clock::time_point now = Clock::now();
      if (now < next_check) continue;
      next_check = now + check_interval;
      if (now - start > patience) {
        failure = "the device did not answer in time";
      } else if (!stream_->busy()) {  // a launch that failed will never say that it has left
        bells_->left.store(launches_);
        OneGroup::receive();
      }
    }
  }

  [[nodiscard]] bool is_answered() const noexcept {
    return std::cmp_equal(bells_->answered.load(std::memory_order_acquire), request_.ticket);
  }

  [[nodiscard]] bool is_deserted() const noexcept {
    return bells_->left.load(std::memory_order_acquire) == launches_;
  }

  void launch_next() noexcept {
    arguments_.front() = integer(++launches_);
    launch();
    launched_at_ = Clock::now();
  }

  bool resident_;
  Bells* bells_ = nullptr;
  std::uint32_t launches_ = 0;
  Clock::time_point launched_at_;
};

}  // namespace

std::unique_ptr<DeviceBackend> make_one_group(Runtime& runtime, const KernelChoice& choice,
                                              const qp::Plan& plan, bool profile, bool mailbox,
                                              bool resident) {
  if (mailbox) return std::make_unique<Mailbox>(runtime, choice, plan, resident);
  return std::make_unique<OneGroup>(runtime, choice, plan, profile, false);
}

}  // namespace dfgm::gpu
