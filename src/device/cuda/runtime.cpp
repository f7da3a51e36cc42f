// Memory and programs on one device. They live in its primary context, which other libraries in
// the process share, and last as long as the process.
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "device/cuda/cuda.hpp"
#include "device/cuda/objects.hpp"
#include "device/forks.hpp"

namespace dfgm::cuda {
namespace {

void allocate_mapped(Memory& memory, std::size_t bytes) {
  void* data = nullptr;
  require_success(
      driver().cuMemHostAlloc(&data, bytes, CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_PORTABLE),
      fmt::format("lock {} bytes of host memory", bytes));
  memory.mapped = static_cast<std::byte*>(data);
  std::fill_n(memory.mapped, bytes, std::byte{0});
  require_success(driver().cuMemHostGetDevicePointer(&memory.address, data, 0), "map host memory");
}

// One for all devices, since page-locked memory belongs to all. A context must be current.
const Memory& make_way_flag() {
  static const Memory* const flag = [] {
    auto memory = std::make_unique<Memory>();
    allocate_mapped(*memory, sizeof(std::int32_t));
    return memory.release();
  }();
  return *flag;
}

// The scope of a call that may wait until the device is idle.
class MakeWay {
 public:
  MakeWay(CUcontext context, const gpu::Buffer& flag) noexcept
      : current_(context), count_(*reinterpret_cast<std::int32_t*>(flag.host())) {
    ++count_;
  }
  MakeWay(const MakeWay&) = delete;
  MakeWay& operator=(const MakeWay&) = delete;
  ~MakeWay() { --count_; }

 private:
  Current current_;
  std::atomic_ref<std::int32_t> count_;
};

class OwnedMemory final : public Memory {
 public:
  OwnedMemory(CUcontext context, const gpu::Buffer& make_way)
      : context_(context), make_way_(make_way) {}
  OwnedMemory(const OwnedMemory&) = delete;
  OwnedMemory& operator=(const OwnedMemory&) = delete;
  ~OwnedMemory() override {
    if (!home_.is_this_one()) return;
    const MakeWay scope(context_, make_way_);
    if (mapped != nullptr) {
      started_driver().cuMemFreeHost(mapped);
    } else if (address != 0) {
      started_driver().cuMemFree(address);
    }
  }

 private:
  CUcontext context_;
  const gpu::Buffer& make_way_;
  HomeProcess home_;
};

class LoadedEntry final : public Entry {
 public:
  // Lets the kernel have all the shared memory that a block can.
  LoadedEntry(CUcontext context, CUmodule module, const std::string& name, const Device& device)
      : context_(context), multiprocessors_(device.compute_units) {
    require_success(driver().cuModuleGetFunction(&function, module, name.c_str()),
                    "find the kernel " + name);
    thread_limit = static_cast<std::size_t>(query(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    const int room =
        static_cast<int>(device.local_memory) - query(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    require_success(driver().cuFuncSetAttribute(
                        function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, room),
                    "reserve shared memory");
  }

  [[nodiscard]] std::size_t groups_at_once(const gpu::Grid& grid) const noexcept override {
    const Current current(context_);
    int count = 0;
    started_driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &count, function, static_cast<int>(grid.threads), grid.shared_bytes);
    return static_cast<std::size_t>(count) * multiprocessors_;
  }

 private:
  [[nodiscard]] int query(CUfunction_attribute which) const {
    int value = 0;
    require_success(driver().cuFuncGetAttribute(&value, which, function), "query the kernel");
    return value;
  }

  CUcontext context_;
  std::size_t multiprocessors_;
};

class CudaRuntime final : public gpu::Runtime {
 public:
  explicit CudaRuntime(CUdevice handle)
      : handle_(handle),
        device_(properties(handle)),
        architecture_(10 * attribute(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)) {
    require_success(driver().cuDevicePrimaryCtxRetain(&context_, handle), "open the device");
    require_success(driver().cuDriverGetVersion(&driver_version_), "query the driver");
    const Current current(context_);
    make_way_ = &make_way_flag();
  }

  [[nodiscard]] const Device& device() const noexcept override { return device_; }
  [[nodiscard]] int architecture() const noexcept override { return architecture_; }
  [[nodiscard]] const gpu::Buffer* make_way() const noexcept override { return make_way_; }

  [[nodiscard]] std::size_t available_bytes() const override {
    const Current current(context_);
    std::size_t free = 0;
    std::size_t total = 0;
    require_success(driver().cuMemGetInfo(&free, &total), "query the free memory");
    return free;
  }

  std::unique_ptr<gpu::Buffer> allocate(std::size_t bytes) override {
    const MakeWay scope(context_, *make_way_);
    auto memory = std::make_unique<OwnedMemory>(context_, *make_way_);
    require_success(driver().cuMemAlloc(&memory->address, std::max<std::size_t>(bytes, 1)),
                    fmt::format("allocate {} bytes", bytes));
    return memory;
  }

  std::unique_ptr<gpu::Buffer> allocate_on_host(std::size_t bytes) override {
    const MakeWay scope(context_, *make_way_);
    auto memory = std::make_unique<OwnedMemory>(context_, *make_way_);
    allocate_mapped(*memory, std::max<std::size_t>(bytes, 1));
    return memory;
  }

  std::unique_ptr<gpu::Function> build(const gpu::Program& program,
                                       const std::string& entry) override {
    require_driver_for(architecture_, driver_version_);
    const std::scoped_lock lock(mutex_);
    CUmodule& module = modules_[program];
    const Binary binary = module == nullptr ? compile(program, architecture_) : Binary{};
    const MakeWay scope(context_, *make_way_);
    if (module == nullptr) {
      require_success(driver().cuModuleLoadData(&module, binary.image.c_str()),
                      "load the kernel " + entry);
    }
    return std::make_unique<LoadedEntry>(context_, module, entry, device_);
  }

  std::unique_ptr<gpu::Queue> make_queue(bool profile) override {
    if (!home_.is_this_one()) gpu::refuse_inherited_driver("CUDA");
    const MakeWay scope(context_, *make_way_);
    return cuda::make_queue(context_, profile);
  }

  std::unique_ptr<gpu::Buffer> borrow(const void* data, std::size_t bytes,
                                      const std::string& name) override {
    return cuda::borrow(context_, handle_, data, bytes, name);
  }

  void wait_for(void* stream) override {
    const Current current(context_);
    require_success(driver().cuStreamSynchronize(static_cast<CUstream>(stream)),
                    "wait for the caller's stream");
  }

 private:
  CUdevice handle_;
  Device device_;
  int architecture_;
  int driver_version_ = 0;
  HomeProcess home_;
  CUcontext context_ = nullptr;
  const gpu::Buffer* make_way_ = nullptr;
  std::mutex mutex_;
  std::map<gpu::Program, CUmodule> modules_;
};

}  // namespace

std::shared_ptr<gpu::Runtime> make_runtime(CUdevice device) {
  return std::make_shared<CudaRuntime>(device);
}

}  // namespace dfgm::cuda
