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

// What the registers hold.
constexpr std::size_t steady_max_rows(Precision precision) {
  return precision == Precision::f32 ? 152 : 64;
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

// Only a GPU gets exact sizes as constants. On a CPU they gain little, and builds are slow.
KernelChoice describe(Kernel kernel, Precision precision, const Shape& shape, const Device& device,
                      int architecture, bool mailbox) {
  KernelChoice choice{.kernel = kernel,
                      .precision = precision,
                      .vector_bytes = shape.vectors() * real_bytes(precision),
                      .local_vectors = true,
                      .launch_iterations = watchdog_iterations(4 * shape.m * shape.free)};
  std::vector<std::string> files{"message.cl",  "job.cl",      "reductions.cl",
                                 "products.cl", "port.cl",     "gradient_loop.h",
                                 "start_row.h", "prologue.cl", "epilogue.cl"};
  std::string defines;
  if (kernel == Kernel::tuned) {
    choice.threads = round_up(shape.m);
    choice.gram = true;
    defines = fmt::format("-DWIDTH={}", device.gpu ? round_up(shape.m, 4) : choice.threads);
    if (device.backend != Backend::cuda || architecture < volta) {
      files.insert(files.end(), {"blocks.cl", "columns.cl", "tuned.cl"});
    } else {
      const char* dense =
          shape.m <= steady_max_rows(precision) ? "leader/steady.cuh" : "columns.cl";
      files.insert(files.end(),
                   {"blocks.cl", "leader/ptx.cuh", "leader/warp.cuh", dense, "leader/leader.cuh"});
    }
  } else if (kernel == Kernel::general) {
    choice.threads =
        device.gpu ? std::bit_floor(std::min(general_threads, device.work_group_limit)) : 1;
    choice.gram = shape.has_gram;
    choice.local_vectors = device.gpu && obstacle(choice, shape, device).empty();
    files.emplace_back("general.cl");
  } else {
    const bool local_matrix = kernel == Kernel::paper_local;
    choice.threads = std::bit_ceil(std::max({shape.m, shape.free, padding}));
    if (local_matrix) choice.vector_bytes += shape.m * (shape.free | 1) * real_bytes(precision);
    defines = fmt::format("-DLOCAL_MATRIX={:d}", local_matrix);
    if (device.gpu) defines += fmt::format(" -DROWS={} -DCOLUMNS={}", shape.m, shape.free);
    files.emplace_back("paper.cl");
  }
  files.emplace_back("sample.cl");
  if (mailbox) files.emplace_back("mailbox/ptx.cuh");
  files.emplace_back(mailbox ? "mailbox/serve.cuh" : "solve.cl");
  defines +=
      fmt::format(" -DTHREADS={} -DLOCAL_VECTORS={:d}", choice.threads, choice.local_vectors);
  choice.program = iteration_program(precision, device.gpu, files, defines);
  return choice;
}

}  // namespace

Program iteration_program(Precision precision, bool on_gpu, const std::vector<std::string>& files,
                          const std::string& defines) {
  Program program{{"team.cl", "row.cl", "gradient_step.h"},
                  fmt::format("-DFLOAT64={:d} -DON_GPU={:d} -DPADDING={} -DHEADER_BYTES={} {}",
                              precision == Precision::f64, on_gpu, padding, header_bytes, defines)};
  program.files.insert(program.files.end(), files.begin(), files.end());
  return program;
}

void require_precision(const Device& device, Precision precision) {
  if (precision == Precision::f64 && !device.fp64) {
    throw Error(
        fmt::format("precision is f64, but the device {} lacks cl_khr_fp64: use f32", device.name));
  }
}

KernelChoice choose_kernel(const Shape& shape, const Device& device, Kernel kernel,
                           Precision precision, int architecture, bool mailbox) {
  require_precision(device, precision);
  const bool automatic = kernel == Kernel::automatic;
  KernelChoice choice =
      describe(automatic ? Kernel::tuned : kernel, precision, shape, device, architecture, mailbox);
  const std::string reason = obstacle(choice, shape, device);
  if (reason.empty()) return choice;
  if (automatic) return describe(Kernel::general, precision, shape, device, architecture, mailbox);
  throw Error(fmt::format("kernel {} does not fit n = {}, m = {} in {} on {}: {}",
                          to_string(kernel), shape.n, shape.m, to_string(precision), device.name,
                          reason));
}

}  // namespace dfgm::gpu
