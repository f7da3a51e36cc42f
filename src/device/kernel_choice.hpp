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
  Program program{};
};

/// What every kernel that iterates begins with, and then these files and defines.
Program iteration_program(Precision precision, bool on_gpu, const std::vector<std::string>& files,
                          const std::string& defines);

/// Throws `Error` if the device lacks it.
void require_precision(const Device& device, Precision precision);

/// Resolves `Kernel::automatic`. Throws `Error` if the device cannot run what is asked for.
/// `architecture` matters only on CUDA, and so does the entry point of a `mailbox`.
KernelChoice choose_kernel(const Shape& shape, const Device& device, Kernel kernel,
                           Precision precision, int architecture = volta, bool mailbox = false);

}  // namespace dfgm::gpu
