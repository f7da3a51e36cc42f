// Which kernel runs a problem on a device, and how it is built and launched.
#pragma once

#include <cstddef>

#include "device/protocol.hpp"
#include "device/runtime.hpp"
#include "dfgm/devices.hpp"
#include "dfgm/settings.hpp"

namespace dfgm::gpu {

struct KernelChoice {
  Kernel kernel = Kernel::general;
  Precision precision = Precision::f64;
  std::size_t threads = 1;       ///< of the one work-group
  std::size_t vector_bytes = 0;  ///< the kernel's vectors, and G for `paper_local`
  bool local_vectors = false;    ///< those lie in local memory
  bool gram = false;             ///< the kernel reads GG'
  int launch_iterations = 0;     ///< the most in one launch
  bool mailbox = false;          ///< see `make_mailbox`
  Program program{};

  [[nodiscard]] const char* entry() const noexcept { return mailbox ? "serve" : "solve"; }
};

/// Throws `Error` if the device lacks it.
void require_precision(const Device& device, Precision precision);

/// Resolves `Kernel::automatic`. Throws `Error` if the device cannot run what is asked for.
/// `architecture` matters only on CUDA.
KernelChoice choose_kernel(const Shape& shape, const Device& device, Kernel kernel,
                           Precision precision, int architecture = volta);

/// The same kernel behind CUDA's entry point.
KernelChoice with_mailbox(KernelChoice choice);

}  // namespace dfgm::gpu
