// What the host needs of a GPU interface. device/opencl and device/cuda supply it, and all else
// in this folder is written against it, once for both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "dfgm/devices.hpp"
#include "qp/backend.hpp"

namespace dfgm::gpu {

/// CUDA's first compute capability with relaxed loads, and with barriers that warps may reach at
/// different places. Older GPUs get the kernels that OpenCL has.
inline constexpr int volta = 70;

/// Memory on the device, or page-locked on the host. It must outlive the commands that use it.
class Buffer {
 public:
  virtual ~Buffer() = default;
  /// Null for memory on the device.
  [[nodiscard]] virtual std::byte* host() const noexcept { return nullptr; }
  /// CUDA only: its address on the device.
  [[nodiscard]] virtual void* pointer() const noexcept { return nullptr; }
};

struct KernelFile {
  std::string_view name;  ///< from kernels/, such as "row.cl"
  std::string_view text;
};

/// Every file under kernels/, which the build embeds.
std::span<const KernelFile> kernel_files() noexcept;

/// The runtime's dialect, then these files of kernels/, compiled as one.
struct Program {
  std::vector<std::string> files;
  std::string defines;  ///< "-DNAME=VALUE", parted by spaces; the dialect needs FLOAT64 as 0 or 1
  std::size_t registers = 255;  ///< the most for a thread, on NVIDIA's GPUs

  friend auto operator<=>(const Program&, const Program&) = default;  // NOLINT(*-use-nullptr)
};

struct Grid {
  std::size_t groups = 1;
  std::size_t threads = 1;       ///< in each
  std::size_t shared_bytes = 0;  ///< of `dynamic_shared`; not 0 if the kernel declares that
  bool together = false;         ///< CUDA only: all groups run at once, or the launch fails
};

/// An entry point of a program. It serves one thread at a time.
struct Function {
  virtual ~Function() = default;
  /// How many groups like those of `grid` can run at once; 0 where the runtime cannot tell.
  [[nodiscard]] virtual std::size_t groups_at_once(const Grid& /*grid*/) const noexcept {
    return 0;
  }

  std::size_t thread_limit = 1;  ///< the largest group that the device can run it with
};

/// On CUDA a kernel can also take page-locked memory, and then reaches it over the bus.
using Argument = std::variant<std::int32_t, float, double, const Buffer*>;

inline Argument integer(std::size_t value) noexcept { return static_cast<std::int32_t>(value); }
inline Argument as_flag(bool value) noexcept { return std::int32_t{value ? 1 : 0}; }

/// Commands run in order, and the calls do not wait for them. After one has failed, the rest are
/// dropped until `finish` reports it. A queue serves one thread at a time, and waits when it ends.
class Queue {
 public:
  virtual ~Queue() = default;

  /// `offset` is into the buffer. Host memory must stay as it is until `finish`, and only overlaps
  /// with other work if it is page-locked.
  virtual void upload(const Buffer& to, std::size_t offset,
                      std::span<const std::byte> from) noexcept = 0;
  virtual void download(const Buffer& from, std::size_t offset,
                        std::span<std::byte> to) noexcept = 0;
  virtual void clear(const Buffer& buffer, std::size_t bytes) noexcept = 0;
  virtual void launch(const Function& function, const Grid& grid,
                      std::span<const Argument> arguments) noexcept = 0;

  /// Makes sure that the commands start, and tells whether any has yet to end.
  virtual bool busy() noexcept = 0;
  /// Waits for all commands. False: one since the last call failed, and `failure` says why.
  [[nodiscard]] virtual bool finish() noexcept = 0;
  [[nodiscard]] virtual std::string failure() const = 0;
  /// With profiling, the times and bytes of the commands that have been finished since last asked.
  qp::DeviceProfile take_profile() noexcept { return std::exchange(profile_, {}); }

 protected:
  qp::DeviceProfile profile_;
};

/// One device. It lasts as long as the process. Any thread may call; a call that fails throws
/// `Error`.
class Runtime {
 public:
  virtual ~Runtime() = default;

  [[nodiscard]] virtual const Device& device() const noexcept = 0;
  /// CUDA's compute capability, such as 90; 0 on OpenCL.
  [[nodiscard]] virtual int architecture() const noexcept = 0;
  /// The most that one buffer can have now.
  [[nodiscard]] virtual std::size_t available_bytes() const = 0;

  /// CUDA only: a page-locked int32 that is not 0 while some call waits for the device to be idle.
  /// A kernel that only waits for work must then end.
  [[nodiscard]] virtual const Buffer* make_way() const noexcept { return nullptr; }

  /// Holding anything.
  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  /// Page-locked, and all zero.
  virtual std::unique_ptr<Buffer> allocate_on_host(std::size_t bytes) = 0;
  /// The process keeps every program, as builds take seconds.
  virtual std::unique_ptr<Function> build(const Program& program, const std::string& entry) = 0;
  virtual std::unique_ptr<Queue> make_queue(bool profile) = 0;

  /// CUDA only: memory that the user owns. Throws `Error`, which calls it `name`, unless all of it
  /// lies on this device.
  virtual std::unique_ptr<Buffer> borrow(const void* data, std::size_t bytes,
                                         const std::string& name);
  /// CUDA only: waits for a stream of the user's. Null is the default stream.
  virtual void wait_for(void* stream);
};

/// For the child of a fork, if its parent had started the driver of this interface.
[[noreturn]] void refuse_inherited_driver(std::string_view interface);

/// A new buffer that holds `content`. Throws `Error`.
std::unique_ptr<Buffer> uploaded(Runtime& runtime, Queue& queue,
                                 std::span<const std::byte> content);

/// A queue, and buffers that last until it has ended. Making either may throw `Error`.
class Stream {
 public:
  explicit Stream(Runtime& runtime, bool profile = false)
      : runtime_(runtime), queue_(runtime.make_queue(profile)) {}

  const Buffer* allocate(std::size_t bytes) { return keep(runtime_.allocate(bytes)); }
  const Buffer* allocate_on_host(std::size_t bytes) {
    return keep(runtime_.allocate_on_host(bytes));
  }
  const Buffer* add(std::span<const std::byte> content) {
    return keep(uploaded(runtime_, *queue_, content));
  }
  Queue& operator*() const noexcept { return *queue_; }
  Queue* operator->() const noexcept { return queue_.get(); }

 private:
  const Buffer* keep(std::unique_ptr<Buffer> buffer) {
    return buffers_.emplace_back(std::move(buffer)).get();
  }

  Runtime& runtime_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::unique_ptr<Queue> queue_;
};

/// Rows on the device, and their page-locked copies.
struct Mirror {
  Mirror(Stream& stream, std::size_t rows, std::size_t bytes_of_row)
      : row_bytes(bytes_of_row),
        device(stream.allocate(rows * row_bytes)),
        host(stream.allocate_on_host(rows * row_bytes)->host()) {}

  [[nodiscard]] std::byte* row(std::size_t index) const noexcept {
    return host + index * row_bytes;
  }
  void upload(Queue& queue, std::size_t rows) const noexcept {
    queue.upload(*device, 0, {host, row(rows)});
  }
  void download(Queue& queue, std::size_t rows) const noexcept {
    queue.download(*device, 0, {host, row(rows)});
  }

  std::size_t row_bytes;
  const Buffer* device;
  std::byte* host;
};

/// A kernel's own limit on its group is only known once it is built. So this calls `choose(device)`
/// with ever lower limits, until the `program` of its result can run with its `threads`.
template <class Choose>
auto choose_and_build(Runtime& runtime, const std::string& entry, const Choose& choose) {
  for (Device device = runtime.device();;) {
    auto choice = choose(device);
    device.work_group_limit = runtime.build(choice.program, entry)->thread_limit;
    if (choice.threads <= device.work_group_limit) return choice;
  }
}

/// The text that a runtime compiles. Throws `Error` if a file is unknown.
std::string source_of(const std::string& dialect, const Program& program);

/// The line of a compiler's log that holds the first error, or else its first line.
std::string first_error(const std::string& log);

}  // namespace dfgm::gpu
