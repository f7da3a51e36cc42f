// Memory and programs on one device.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "device/opencl/objects.hpp"
#include "dfgm/error.hpp"

namespace dfgm::opencl {
namespace {

// OpenCL has no empty buffers.
constexpr std::size_t least_bytes = 64;

class PinnedMemory final : public Memory {
 public:
  PinnedMemory(cl::Buffer pinned, cl::CommandQueue queue, std::size_t bytes)
      : queue_(std::move(queue)) {
    buffer = std::move(pinned);
    cl_int code = CL_SUCCESS;
    data_ = static_cast<std::byte*>(queue_.enqueueMapBuffer(
        buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &code));
    require_success(code, "map host memory");
    std::fill_n(data_, bytes, std::byte{0});
  }
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory() override {
    queue_.enqueueUnmapMemObject(buffer, data_);
    queue_.finish();
  }

  [[nodiscard]] std::byte* host() const noexcept override { return data_; }

 private:
  cl::CommandQueue queue_;
  std::byte* data_ = nullptr;
};

class OpenclRuntime final : public gpu::Runtime {
 public:
  explicit OpenclRuntime(const cl::Device& handle) : handle_(handle), device_(properties(handle)) {
    cl_int code = CL_SUCCESS;
    context_ = cl::Context(handle, nullptr, nullptr, nullptr, &code);
    require_success(code, "open the device");
  }

  [[nodiscard]] const Device& device() const noexcept override { return device_; }
  [[nodiscard]] int architecture() const noexcept override { return 0; }
  [[nodiscard]] std::size_t available_bytes() const override {
    return handle_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  }

  std::unique_ptr<gpu::Buffer> allocate(std::size_t bytes) override {
    auto memory = std::make_unique<Memory>();
    memory->buffer = new_buffer(0, bytes);
    return memory;
  }

  std::unique_ptr<gpu::Buffer> allocate_on_host(std::size_t bytes) override {
    return std::make_unique<PinnedMemory>(new_buffer(CL_MEM_ALLOC_HOST_PTR, bytes),
                                          new_queue(false), std::max(bytes, least_bytes));
  }

  std::unique_ptr<gpu::Function> build(const gpu::Program& program,
                                       const std::string& name) override {
    const std::scoped_lock lock(mutex_);
    cl::Program& built = programs_[program];
    if (built() == nullptr) built = new_program(program, name);
    auto entry = std::make_unique<Entry>();
    cl_int code = CL_SUCCESS;
    entry->kernel = cl::Kernel(built, name.c_str(), &code);
    require_success(code, "create the kernel");
    entry->thread_limit = std::max<std::size_t>(
        entry->kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle_, &code), 1);
    require_success(code, "query the kernel");
    return entry;
  }

  std::unique_ptr<gpu::Queue> make_queue(bool profile) override {
    return opencl::make_queue(new_queue(profile), profile);
  }

 private:
  cl::Buffer new_buffer(cl_mem_flags flags, std::size_t bytes) const {
    // NVIDIA's driver grants any size, and fails only at the first use.
    cl_int code = bytes > device_.global_memory ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS;
    cl::Buffer buffer;
    if (code == CL_SUCCESS) {
      buffer = cl::Buffer(context_, CL_MEM_READ_WRITE | flags, std::max(bytes, least_bytes),
                          nullptr, &code);
    }
    require_success(code, fmt::format("allocate {} bytes", bytes));
    return buffer;
  }

  cl::CommandQueue new_queue(bool profile) const {
    cl_int code = CL_SUCCESS;
    cl::CommandQueue queue(context_, handle_, profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    require_success(code, "create a queue");
    return queue;
  }

  cl::Program new_program(const gpu::Program& source, const std::string& name) const {
    cl_int code = CL_SUCCESS;
    cl::Program program(context_, gpu::source_of("opencl.cl", source), false, &code);
    require_success(code, "load the kernel's source");
    std::string options = source.defines + " -cl-std=CL1.2 -w";
    // Left to itself, NVIDIA's compiler spills to make room for more groups.
    if (has_extension(handle_, "cl_nv_compiler_options")) {
      options += fmt::format(" -cl-nv-maxrregcount={}", source.registers);
    }
    code = program.build(std::vector{handle_}, options.c_str());
    if (code != CL_SUCCESS) {
      throw Error(
          fmt::format("OpenCL could not build kernel {} for {} (error {}): {}", name, device_.name,
                      code, gpu::first_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle_))));
    }
    return program;
  }

  cl::Device handle_;
  Device device_;
  cl::Context context_;
  std::mutex mutex_;
  std::map<gpu::Program, cl::Program> programs_;
};

}  // namespace

std::string describe(cl_int code) {
  const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                      code == CL_INVALID_BUFFER_SIZE;
  return fmt::format("error {}{}", code, memory ? " (not enough memory)" : "");
}

void require_success(cl_int code, std::string_view action) {
  if (code != CL_SUCCESS)
    throw Error(fmt::format("OpenCL could not {}: {}", action, describe(code)));
}

std::shared_ptr<gpu::Runtime> make_runtime(const cl::Device& device) {
  return std::make_shared<OpenclRuntime>(device);
}

}  // namespace dfgm::opencl
