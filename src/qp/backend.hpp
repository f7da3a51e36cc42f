// The interface of a back end: it takes a plan when it is made, then runs whole solves.
// qp/gradient/reference.cpp is the yardstick for what follows.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "qp/momentum.hpp"

namespace dfgm::qp {

/// One sample in the coordinates of the plan. A row outside the iteration has lo = −∞, hi = +∞.
struct Sample {
  std::span<const double> x0;  ///< n
  std::span<const double> lo;  ///< m, may be −∞
  std::span<const double> hi;  ///< m, may be +∞
};

/// With `stop_early`, the iteration ends at the first multiple of `test_interval` that `passes` the
/// test of core/gradient_step.h.
struct Budget {
  int iterations = 0;
  bool stop_early = false;
  double tolerance = 0;
  double floor = 0;  ///< in units of x
};

struct Progress {
  bool device_ok = true;  ///< false: the outputs mean nothing
  int iterations = 0;
};

/// The last call's times on the device, from profiling events, and the work that it did.
struct DeviceProfile {
  double upload_us = 0;
  double kernel_us = 0;
  double download_us = 0;
  std::size_t upload_bytes = 0;
  std::size_t download_bytes = 0;
  double kernel_bytes = 0;  ///< of matrix entries used, wherever the kernel keeps them
  double kernel_flops = 0;
};

/// The parameter form with a fixed budget, wholly on a device: θ goes up and x comes down.
class ParametricBackend {
 public:
  /// Stores the sample at θ = 0, to which `post` adds `sample_gains`·θ.
  virtual void set_origin(const Sample& origin) noexcept = 0;
  /// Starts a sample and returns at once; `collect` must follow. If `warm`, it starts from the last
  /// call's λ or its shift, if either has D(λ) < 0.
  virtual void post(std::span<const double> theta, int iterations, bool warm) noexcept = 0;
  virtual Progress collect(std::span<double> x) noexcept = 0;

 protected:
  ~ParametricBackend() = default;
};

class ProductDevice;

class BackendInterface {
 public:
  virtual ~BackendInterface() = default;

  /// Runs the dual fast gradient method from λ = v = `lambda` (m entries), and leaves the last
  /// iterate there. Earlier calls have no effect on the outcome.
  virtual Progress iterate(const Sample& sample, const Budget& budget,
                           std::span<double> lambda) noexcept = 0;

  /// Not null for a device whose plan has parameters.
  virtual ParametricBackend* parametric() noexcept { return nullptr; }
  /// Not null for a device that takes large products off the host: see product_device.hpp.
  virtual ProductDevice* products() noexcept { return nullptr; }
  /// Empty unless this is a device that was made with profiling on.
  [[nodiscard]] virtual std::optional<DeviceProfile> profile() const noexcept { return {}; }
};

/// Makes a back end for each thread that calls it.
using BackendMaker = std::function<std::unique_ptr<BackendInterface>()>;

}  // namespace dfgm::qp
