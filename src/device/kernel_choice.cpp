#include "device/kernel_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "dfgm/error.hpp"
#include "qp/plan.hpp"

namespace dfgm::gpu {
namespace {

constexpr std::size_t tuned_max_rows = 256;
static_assert(tuned_max_rows <= qp::rows_with_gram);
constexpr std::size_t general_threads = 256;
// A thread has 255 registers of 4 bytes on recent GPUs. The tuned kernel needs about this much of
// them for everything but its tile, in entries of either precision.
constexpr std::size_t register_bytes = 1020;
constexpr std::size_t entries_besides_tile = 96;

// In float32 that is a warp for each of a multiprocessor's four schedulers; in float64, what the
// registers hold.
constexpr std::size_t steady_max_rows(Precision precision) {
  return precision == Precision::f32 ? 128 : 64;
}

// An upper bound on the kernels' own local arrays and on what the driver keeps for itself.
std::size_t fixed_local_bytes(const KernelChoice& choice) {
  const std::size_t each = choice.kernel == Kernel::tuned ? 72 : 9 * real_bytes(choice.precision);
  return each * choice.threads + 1024 * real_bytes(choice.precision) + 1024;
}

// Why the device cannot run this choice; empty if it can.
std::string obstacle(const KernelChoice& choice, const Shape& shape, const Device& device) {
  if (choice.kernel == Kernel::tuned && shape.m > tuned_max_rows) {
    return fmt::format("it takes at most {} rows", tuned_max_rows);
  }
  if (choice.threads > device.work_group_limit) {
    return fmt::format("it needs a work-group of {} threads, and the limit is {}", choice.threads,
                       device.work_group_limit);
  }
  const std::size_t bytes = choice.vector_bytes + fixed_local_bytes(choice);
  if (choice.local_vectors && bytes > device.local_memory) {
    return fmt::format("it needs {} bytes of local memory, and there are {}", bytes,
                       device.local_memory);
  }
  return {};
}

// Each of these returns the files of its iteration.
using Files = std::vector<std::string>;

Files shape_tuned(KernelChoice& choice, const Shape& shape, const Device& device,
                  int architecture) {
  choice.threads = round_up(shape.m);
  choice.gram = true;
  const std::size_t tile_width = (device.gpu ? round_up(shape.m, 4) : choice.threads) / 4;
  const std::size_t bytes = (4 * tile_width + entries_besides_tile) * real_bytes(choice.precision);
  choice.program.defines = fmt::format("-DTILE_WIDTH={} -DTILE_IN_REGISTERS={:d}", tile_width,
                                       device.gpu && bytes <= register_bytes);
  if (device.backend != Backend::cuda || architecture < volta) {
    return {"blocks.cl", "tiles.cl", "tuned.cl"};
  }
  const bool steady = shape.m <= steady_max_rows(choice.precision);
  return {"blocks.cl", "leader/ptx.cuh", "leader/warp.cuh",
          steady ? "leader/steady.cuh" : "tiles.cl", "leader/leader.cuh"};
}

Files shape_general(KernelChoice& choice, const Shape& shape, const Device& device) {
  choice.threads =
      device.gpu ? std::bit_floor(std::min(general_threads, device.work_group_limit)) : 1;
  choice.gram = shape.has_gram;
  choice.local_vectors = device.gpu && obstacle(choice, shape, device).empty();
  return {"general.cl"};
}

Files shape_paper(KernelChoice& choice, const Shape& shape, const Device& device) {
  const bool local_matrix = choice.kernel == Kernel::paper_local;
  choice.threads = std::bit_ceil(std::max({shape.m, shape.free, padding}));
  if (local_matrix)
    choice.vector_bytes += shape.m * (shape.free | 1) * real_bytes(choice.precision);
  choice.program.defines = fmt::format("-DLOCAL_MATRIX={:d}", local_matrix);
  if (device.gpu)
    choice.program.defines += fmt::format(" -DROWS={} -DCOLUMNS={}", shape.m, shape.free);
  return {"paper.cl"};
}

// Only a GPU gets exact sizes as constants. On a CPU they gain little, and builds are slow.
KernelChoice describe(Kernel kernel, Precision precision, const Shape& shape, const Device& device,
                      int architecture) {
  KernelChoice choice{.kernel = kernel,
                      .precision = precision,
                      .vector_bytes = shape.vectors() * real_bytes(precision),
                      .local_vectors = true,
                      .launch_iterations = watchdog_iterations(4 * shape.m * shape.free)};
  const Files iteration = kernel == Kernel::tuned ? shape_tuned(choice, shape, device, architecture)
                          : kernel == Kernel::general ? shape_general(choice, shape, device)
                                                      : shape_paper(choice, shape, device);
  choice.program.defines += fmt::format(
      " -DTHREADS={} -DFLOAT64={:d} -DLOCAL_VECTORS={:d} -DON_GPU={:d}"
      " -DPADDING={} -DHEADER_BYTES={}",
      choice.threads, precision == Precision::f64, choice.local_vectors, device.gpu, padding,
      header_bytes);
  Files& files = choice.program.files;
  files = {"team.cl",         "row.cl",        "gradient_step.h", "message.cl",
           "job.cl",          "reductions.cl", "products.cl",     "port.cl",
           "gradient_loop.h", "start_row.h",   "prologue.cl",     "epilogue.cl"};
  files.insert(files.end(), iteration.begin(), iteration.end());
  files.insert(files.end(), {"sample.cl", "solve.cl"});
  return choice;
}

}  // namespace

void require_precision(const Device& device, Precision precision) {
  if (precision == Precision::f64 && !device.fp64) {
    throw Error(
        fmt::format("precision is f64, but the device {} lacks cl_khr_fp64: use f32", device.name));
  }
}

KernelChoice choose_kernel(const Shape& shape, const Device& device, Kernel kernel,
                           Precision precision, int architecture) {
  require_precision(device, precision);
  const bool automatic = kernel == Kernel::automatic;
  KernelChoice choice =
      describe(automatic ? Kernel::tuned : kernel, precision, shape, device, architecture);
  const std::string reason = obstacle(choice, shape, device);
  if (reason.empty()) return choice;
  if (automatic) return describe(Kernel::general, precision, shape, device, architecture);
  throw Error(fmt::format("kernel {} does not fit n = {}, m = {} in {} on {}: {}",
                          to_string(kernel), shape.n, shape.m, to_string(precision), device.name,
                          reason));
}

KernelChoice with_mailbox(KernelChoice choice) {
  choice.mailbox = true;
  choice.program.files.back() = "mailbox/ptx.cuh";
  choice.program.files.emplace_back("mailbox/serve.cuh");
  return choice;
}

}  // namespace dfgm::gpu
