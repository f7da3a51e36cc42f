#include <utility>

#include "device/opencl/objects.hpp"

namespace dfgm::opencl {
namespace {

const cl::Buffer& buffer_of(const gpu::Buffer& buffer) noexcept {
  return static_cast<const Memory&>(buffer).buffer;
}

cl_int set_argument(cl::Kernel& kernel, cl_uint index, const gpu::Argument& argument) noexcept {
  if (const auto* value = std::get_if<std::int32_t>(&argument)) return kernel.setArg(index, *value);
  if (const auto* value = std::get_if<float>(&argument)) return kernel.setArg(index, *value);
  if (const auto* value = std::get_if<double>(&argument)) return kernel.setArg(index, *value);
  const gpu::Buffer* buffer = *std::get_if<const gpu::Buffer*>(&argument);
  return buffer != nullptr ? kernel.setArg(index, buffer_of(*buffer))
                           : kernel.setArg(index, sizeof(cl_mem), nullptr);
}

class OpenclQueue final : public gpu::Queue {
 public:
  OpenclQueue(cl::CommandQueue queue, bool profile)
      : queue_(std::move(queue)), profiling_(profile) {}
  OpenclQueue(const OpenclQueue&) = delete;
  OpenclQueue& operator=(const OpenclQueue&) = delete;
  ~OpenclQueue() override { queue_.finish(); }

  void upload(const gpu::Buffer& to, std::size_t offset,
              std::span<const std::byte> from) noexcept override {
    if (code_ != CL_SUCCESS || from.empty()) return;
    code_ = queue_.enqueueWriteBuffer(buffer_of(to), CL_FALSE, offset, from.size(), from.data(),
                                      nullptr, event_for(profile_.upload_us));
    profile_.upload_bytes += from.size();
  }

  void download(const gpu::Buffer& from, std::size_t offset,
                std::span<std::byte> to) noexcept override {
    if (code_ != CL_SUCCESS || to.empty()) return;
    code_ = queue_.enqueueReadBuffer(buffer_of(from), CL_FALSE, offset, to.size(), to.data(),
                                     nullptr, event_for(profile_.download_us));
    profile_.download_bytes += to.size();
  }

  void clear(const gpu::Buffer& buffer, std::size_t bytes) noexcept override {
    if (code_ != CL_SUCCESS || bytes == 0) return;
    code_ = queue_.enqueueFillBuffer(buffer_of(buffer), cl_uchar{0}, 0, bytes, nullptr,
                                     event_for(profile_.kernel_us));
  }

  void launch(const gpu::Function& function, const gpu::Grid& grid,
              std::span<const gpu::Argument> arguments) noexcept override {
    cl::Kernel& kernel = static_cast<const Entry&>(function).kernel;
    cl_uint index = 0;
    for (const gpu::Argument& argument : arguments) {
      if (code_ == CL_SUCCESS) code_ = set_argument(kernel, index++, argument);
    }
    if (code_ == CL_SUCCESS && grid.shared_bytes > 0) {
      code_ = kernel.setArg(index, cl::Local(grid.shared_bytes));
    }
    if (code_ != CL_SUCCESS) return;
    code_ = queue_.enqueueNDRangeKernel(kernel, cl::NullRange, grid.groups * grid.threads,
                                        grid.threads, nullptr, event_for(profile_.kernel_us));
  }

  bool busy() noexcept override {
    queue_.flush();
    return !commands_.empty() && status_of(commands_.back()) > CL_COMPLETE;
  }

  // A command that fails as it runs may show only in its event.
  bool finish() noexcept override {
    const cl_int waited = queue_.finish();
    failure_ = code_ != CL_SUCCESS ? code_ : waited;
    for (const Command& command : commands_) {
      if (failure_ == CL_SUCCESS) failure_ = std::min(status_of(command), CL_SUCCESS);
      if (failure_ == CL_SUCCESS && profiling_) *command.total_us += microseconds(command.event);
    }
    commands_.clear();
    code_ = CL_SUCCESS;
    return failure_ == CL_SUCCESS;
  }

  [[nodiscard]] std::string failure() const override { return describe(failure_); }

 private:
  struct Command {
    cl::Event event;
    double* total_us;
  };

  static cl_int status_of(const Command& command) noexcept {
    cl_int status = CL_COMPLETE;
    const cl_int code = command.event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
    return code == CL_SUCCESS ? status : code;
  }

  static double microseconds(const cl::Event& event) noexcept {
    const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    return end > start ? static_cast<double>(end - start) / 1000 : 0;
  }

  cl::Event* event_for(double& total_us) {
    return &commands_.emplace_back(Command{{}, &total_us}).event;
  }

  cl::CommandQueue queue_;
  bool profiling_;
  std::vector<Command> commands_;  // since the last `finish`
  cl_int code_ = CL_SUCCESS, failure_ = CL_SUCCESS;
};

}  // namespace

std::unique_ptr<gpu::Queue> make_queue(cl::CommandQueue queue, bool profile) {
  return std::make_unique<OpenclQueue>(std::move(queue), profile);
}

}  // namespace dfgm::opencl
