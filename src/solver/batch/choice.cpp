// Times are in µs, and right to a factor of about three: they vary that much with the active rows.
#include "solver/batch/choice.hpp"

#include <algorithm>

#include "dfgm/devices.hpp"
#include "dfgm/error.hpp"
#include "solver/backends.hpp"

namespace dfgm::solver {
namespace {

constexpr double measured_cores = 16;
/// Setting a GPU up takes from 0.2 s to seconds, so each batch must save something.
constexpr double least_saving = 5000;
/// With fewer free variables, the active set is seldom worth a trip to the GPU.
constexpr std::size_t least_free_for_lead_in = 64;

double entries_of_G(const qp::Plan& plan) noexcept {
  return static_cast<double>(plan.m * plan.free);
}

// Fewer leave so many rows wrong that the active set is no faster.
int gpu_lead_in(const qp::Plan& plan) noexcept {
  return static_cast<int>(std::min<std::size_t>(16 * plan.free, plan.free <= 128 ? 512 : 1024));
}

// With a tolerance, a large budget is only a cap.
double likely_iterations(const Settings& settings) noexcept {
  const int budget = settings.iterations.value_or(0);
  return settings.tolerance ? std::min(budget, 250) : budget;
}

/// Of one problem, but for the steps of the active set.
double core_time(const qp::Plan& plan, const Settings& settings) noexcept {
  const double width = settings.precision == Precision::f32 ? 1 : 2;
  const double iteration = 0.03 + width * 6e-5 * entries_of_G(plan);
  return 0.5 + 1e-3 * static_cast<double>(plan.n * (plan.n + plan.m)) +
         likely_iterations(settings) * iteration;
}

// An iteration takes a least time however few problems there are, and each problem crosses the bus.
double gpu_time(const qp::Plan& plan, Precision precision, double iterations,
                double count) noexcept {
  const bool single = precision == Precision::f32;
  const double latency = (single ? 1 : 4) * (1 + 2e-4 * entries_of_G(plan));
  const double iteration = (single ? 1e-7 : 4e-7) * entries_of_G(plan);
  const double transfer = 2e-4 * static_cast<double>(2 * plan.n + 3 * plan.m);
  return 300 + iterations * latency + count * (transfer + iterations * iteration);
}

// Of CUDA's architectures, those for data centres have float64 at half the rate of float32, and the
// others at 1/32 or less.
bool is_fast_in_float64(int device) {
  Settings settings{.backend = Backend::cuda, .device = device};
  try {
    const int architecture = open_device(settings)->architecture();
    return architecture % 10 == 0 && architecture >= 60 && architecture <= 100;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

// An exact solve with many active rows costs a core about m·free²/5500; a lead-in saves 2/3.
bool gpu_pays(const qp::Plan& plan, const Settings& settings, std::size_t count) noexcept {
  if (!plan.has_iteration()) return false;
  const auto problems = static_cast<double>(count);
  double saved = core_time(plan, settings);
  double iterations = likely_iterations(settings);
  if (!settings.iterations) {
    if (plan.free < least_free_for_lead_in || plan.singular) return false;
    saved = entries_of_G(plan) * static_cast<double>(plan.free) / 8000;
    iterations = gpu_lead_in(plan);
  }
  return problems * saved / measured_cores >
         gpu_time(plan, settings.precision, iterations, problems) + least_saving;
}

// NVIDIA's OpenCL comes with the driver, and so serves where CUDA's compiler is missing.
std::vector<BatchDevice> gpus_for_batches(Precision precision) {
  const std::vector<Device> all = devices();
  const bool single = precision == Precision::f32;
  std::vector<BatchDevice> gpus;
  std::vector<BatchDevice> on_opencl;
  for (int index = 0; index < static_cast<int>(all.size()); ++index) {
    const Device& device = all[static_cast<std::size_t>(index)];
    if (device.backend == Backend::cuda) {
      if (single || is_fast_in_float64(index)) gpus.push_back({index});
    } else if (single && device.gpu && device.platform.starts_with("NVIDIA")) {
      on_opencl.push_back({index});
    }
  }
  gpus.insert(gpus.end(), on_opencl.begin(), on_opencl.end());
  return gpus;
}

LeadIn batch_lead_in(const qp::Plan& plan, bool on_gpu, bool named) noexcept {
  if (!on_gpu) return {.iterations = 64};
  return {.iterations = gpu_lead_in(plan),
          .trial_steps = named ? 0 : static_cast<int>(plan.free / 4)};
}

std::size_t chunk_size(const qp::Plan& plan, const Settings& settings) noexcept {
  constexpr double worthwhile = 80;
  return 1 + static_cast<std::size_t>(worthwhile / core_time(plan, settings));
}

// The first piece's filling and the last one's reading overlap with nothing, so there are several.
// But a small piece takes a GPU as long as one of thousands.
std::size_t piece_size(std::size_t count) noexcept {
  const std::size_t piece = std::clamp<std::size_t>(count / 8, 2048, 8192);
  return std::clamp<std::size_t>(count, 1, piece);
}

}  // namespace dfgm::solver
