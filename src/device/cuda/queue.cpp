#include <array>
#include <cstring>

#include "device/cuda/objects.hpp"

namespace dfgm::cuda {
namespace {

constexpr std::size_t max_arguments = 48;

CUdeviceptr address_of(const gpu::Buffer* buffer) noexcept {
  return buffer != nullptr ? static_cast<const Memory*>(buffer)->address : 0;
}

// The argument's bytes, at the start of a word.
std::uint64_t pack(const gpu::Argument& argument) noexcept {
  std::uint64_t word = 0;
  const auto copy = [&](const auto* value) {
    if (value != nullptr) std::memcpy(&word, value, sizeof(*value));
  };
  copy(std::get_if<std::int32_t>(&argument));
  copy(std::get_if<float>(&argument));
  copy(std::get_if<double>(&argument));
  const auto* buffer = std::get_if<const gpu::Buffer*>(&argument);
  return buffer != nullptr ? address_of(*buffer) : word;
}

// Its stream does not wait for the default stream, nor that for it.
class CudaQueue final : public gpu::Queue {
 public:
  CudaQueue(CUcontext context, bool profile) : context_(context), profiling_(profile) {
    require_success(api_.cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "create a stream");
  }
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    finish();
    const Current current(context_);
    api_.cuStreamDestroy(stream_);
  }

  void upload(const gpu::Buffer& to, std::size_t offset,
              std::span<const std::byte> from) noexcept override {
    if (from.empty()) return;
    issue(profile_.upload_us, [&] {
      return api_.cuMemcpyHtoDAsync(address_of(&to) + offset, from.data(), from.size(), stream_);
    });
    profile_.upload_bytes += from.size();
  }

  void download(const gpu::Buffer& from, std::size_t offset,
                std::span<std::byte> to) noexcept override {
    if (to.empty()) return;
    issue(profile_.download_us, [&] {
      return api_.cuMemcpyDtoHAsync(to.data(), address_of(&from) + offset, to.size(), stream_);
    });
    profile_.download_bytes += to.size();
  }

  void clear(const gpu::Buffer& buffer, std::size_t bytes) noexcept override {
    if (bytes == 0) return;
    issue(profile_.kernel_us,
          [&] { return api_.cuMemsetD8Async(address_of(&buffer), 0, bytes, stream_); });
  }

  void launch(const gpu::Function& function, const gpu::Grid& grid,
              std::span<const gpu::Argument> arguments) noexcept override {
    issue(profile_.kernel_us, [&] {
      if (arguments.size() > max_arguments) return CUDA_ERROR_INVALID_VALUE;
      std::array<std::uint64_t, max_arguments> words{};
      std::array<void*, max_arguments> pointers{};
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        words[i] = pack(arguments[i]);
        pointers[i] = &words[i];
      }
      CUlaunchAttribute cooperative{};
      cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      cooperative.value.cooperative = 1;
      CUlaunchConfig config{};
      config.gridDimX = static_cast<unsigned>(grid.groups);
      config.blockDimX = static_cast<unsigned>(grid.threads);
      config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
      config.sharedMemBytes = static_cast<unsigned>(grid.shared_bytes);
      config.hStream = stream_;
      config.attrs = &cooperative;
      config.numAttrs = grid.together ? 1 : 0;
      return api_.cuLaunchKernelEx(&config, static_cast<const Entry&>(function).function,
                                   pointers.data(), nullptr);
    });
  }

  bool busy() noexcept override {
    const Current current(context_);
    const CUresult state = api_.cuStreamQuery(stream_);
    if (state == CUDA_SUCCESS || state == CUDA_ERROR_NOT_READY) return state != CUDA_SUCCESS;
    if (code_ == CUDA_SUCCESS) code_ = state;
    api_.cuStreamSynchronize(stream_);  // the caller may now free what a command uses
    return false;
  }

  bool finish() noexcept override {
    const Current current(context_);
    const CUresult waited = api_.cuStreamSynchronize(stream_);
    failure_ = code_ != CUDA_SUCCESS ? code_ : waited;
    code_ = CUDA_SUCCESS;
    for (const Timed& command : timed_) {
      float milliseconds = 0;
      api_.cuEventElapsedTime(&milliseconds, command.start, command.end);
      *command.total_us += 1000.0 * milliseconds;
      api_.cuEventDestroy(command.start);
      api_.cuEventDestroy(command.end);
    }
    timed_.clear();
    return failure_ == CUDA_SUCCESS;
  }

  [[nodiscard]] std::string failure() const override { return describe(failure_); }

 private:
  struct Timed {
    double* total_us;
    CUevent start = nullptr, end = nullptr;
  };

  template <class Command>
  void issue(double& total_us, const Command& command) noexcept {
    if (code_ != CUDA_SUCCESS) return;
    const Current current(context_);
    if (!profiling_) {
      code_ = command();
      return;
    }
    Timed& timed = timed_.emplace_back(Timed{&total_us});
    api_.cuEventCreate(&timed.start, CU_EVENT_DEFAULT);
    api_.cuEventCreate(&timed.end, CU_EVENT_DEFAULT);
    api_.cuEventRecord(timed.start, stream_);
    code_ = command();
    api_.cuEventRecord(timed.end, stream_);
  }

  const Driver& api_ = driver();
  CUcontext context_;
  CUstream stream_ = nullptr;
  bool profiling_;
  std::vector<Timed> timed_;
  CUresult code_ = CUDA_SUCCESS, failure_ = CUDA_SUCCESS;
};

}  // namespace

std::unique_ptr<gpu::Queue> make_queue(CUcontext context, bool profile) {
  return std::make_unique<CudaQueue>(context, profile);
}

}  // namespace dfgm::cuda
