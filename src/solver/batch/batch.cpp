#include "solver/batch/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "device/protocol.hpp"
#include "dfgm/error.hpp"
#include "solver/backends.hpp"
#include "solver/batch/choice.hpp"

namespace dfgm::solver {
namespace {

constexpr int most_threads = 1024;

// Whoever takes a part of a processor wants the rest left alone.
std::size_t threads_for(std::size_t count, std::size_t chunk, const BatchOptions& options) {
  const auto is_part = [](const BatchDevice& device) { return device.compute_units.has_value(); };
  std::size_t threads = 1;
  if (options.threads) {
    threads = static_cast<std::size_t>(*options.threads);
  } else if (std::ranges::none_of(options.devices, is_part)) {
    threads = std::min(usable_cores(), count / chunk);
  }
  return std::max<std::size_t>(1, std::min(threads, count));
}

}  // namespace

// A problem starts from the y that it is given or from zero, and never from a learned start.
Batch::Batch(std::shared_ptr<const qp::Plan> plan, const Settings& settings)
    : plan_(std::move(plan)), settings_(settings), host_settings_(on_the_host(settings)) {
  host_settings_.warm_start = false;
}

Batch::Batch(std::shared_ptr<const qp::Plan> plan, const Settings& settings, Devices devices)
    : Batch(std::move(plan), settings) {
  devices_ = ProcessLocal(std::make_unique<Devices>(std::move(devices)));
  devices_are_given_ = true;
}

Devices* Batch::set_up(std::size_t count, const BatchOptions& options) {
  if (options.threads && (*options.threads < 1 || *options.threads > most_threads)) {
    throw Error(
        fmt::format("threads is {}, but must be from 1 to {}", *options.threads, most_threads));
  }
  Devices* const devices = devices_for(count, options.devices);
  if (!make_host_backend_ && (devices == nullptr || devices->need_engines())) {
    make_host_backend_ = host_backend_maker(*plan_, host_settings_);
  }
  return devices;
}

BatchResult Batch::solve(const BatchInput& input, const BatchOptions& options,
                         BatchResult&& reuse) {
  Devices* const devices = set_up(problem_count(*plan_, input, options.warm_start), options);
  Job job(*plan_, input, options, std::move(reuse));
  const std::size_t workers = devices != nullptr ? devices->workers.size() : 0;
  const std::size_t chunk =
      workers > 0 ? devices->workers.front().chunk : chunk_size(*plan_, settings_);
  const std::size_t threads = std::max(threads_for(job.count(), chunk, options), workers);
  if (engines_.size() < threads) engines_.resize(threads);
  workers > 0
      ? solve_on_devices(job, *devices, pool_, threads, std::bind_front(&Batch::engine, this))
      : solve_on_host(job, threads);

  BatchResult& result = job.result();
  result.backend = devices != nullptr ? devices->backend : host_settings_.backend;
  if (devices != nullptr && workers == 0) {
    for (const BatchDevice& device : devices->listed) result.shares.push_back({device.index, 0});
  }
  if (options.progress) options.progress(job.count());
  return std::move(result);
}

Devices* Batch::devices_for(std::size_t count, const std::vector<BatchDevice>& listed) {
  if (devices_are_given_) return devices_.get();
  if (!listed.empty()) return &ready_devices(count, listed, true);
  if (!settings_.device) {
    if (settings_.backend == host_settings_.backend) return nullptr;
    if (settings_.backend == Backend::automatic) return automatic_devices(count);
    open_device(settings_);  // which names the default
  }
  return &ready_devices(count, {{*settings_.device}}, true);
}

Devices& Batch::ready_devices(std::size_t count, const std::vector<BatchDevice>& listed,
                              bool named) {
  const std::size_t piece = piece_size(count);
  if (!devices_ || devices_->listed != listed || devices_->named != named ||
      devices_->room < piece) {
    devices_ = {};  // its memory is free for the next
    devices_ = ProcessLocal(
        std::make_unique<Devices>(open_devices(*plan_, settings_, listed, named, piece)));
  }
  return *devices_.get();
}

// A GPU that cannot be set up, say for want of its compiler, is as good as none.
Devices* Batch::automatic_devices(std::size_t count) {
  if (!gpu_pays(*plan_, settings_, count)) return nullptr;
  if (!gpus_) gpus_ = gpus_for_batches(settings_.precision);
  for (; !gpus_->empty(); gpus_->erase(gpus_->begin())) {
    try {
      return &ready_devices(count, {gpus_->front()}, false);
    } catch (const Error&) {
      continue;
    }
  }
  return nullptr;
}

void Batch::solve_on_host(Job& job, std::size_t threads) {
  const std::size_t chunk =
      std::clamp<std::size_t>(job.count() / (4 * threads), 1, chunk_size(*plan_, settings_));
  pool_.for_each(gpu::steps_of(job.count(), chunk), threads,
                 [&](std::size_t k, std::size_t thread) {
                   const Range problems{k * chunk, std::min((k + 1) * chunk, job.count())};
                   job.solve(problems, engine(thread));
                   job.advance(thread, problems.size());
                 });
}

Engine& Batch::engine(std::size_t thread) {
  std::unique_ptr<Engine>& own = engines_[thread];
  if (!own) own = std::make_unique<Engine>(plan_, host_settings_, make_host_backend_());
  return *own;
}

}  // namespace dfgm::solver
