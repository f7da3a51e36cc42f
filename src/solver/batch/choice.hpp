// The choices for a batch, from the measurements in docs/performance.md. None depends on a clock,
// on the problems' data or on the number of threads.
#pragma once

#include <cstddef>
#include <vector>

#include "dfgm/batch.hpp"
#include "qp/plan.hpp"
#include "solver/lead_in.hpp"

namespace dfgm::solver {

/// Whether `automatic` looks for a GPU. This loads no driver.
bool gpu_pays(const qp::Plan& plan, const Settings& settings, std::size_t count) noexcept;

/// Those that it then tries in turn: the GPUs that are like the one measured.
std::vector<BatchDevice> gpus_for_batches(Precision precision);

/// What a device does before the active set. One that was asked for by name gets every problem;
/// otherwise the host keeps those that it finishes in a few steps.
LeadIn batch_lead_in(const qp::Plan& plan, bool on_gpu, bool named) noexcept;

/// The problems that keep a core busy for long enough to be worth waking a thread or taking a lock.
std::size_t chunk_size(const qp::Plan& plan, const Settings& settings) noexcept;

/// The most problems that go to a device at a time.
std::size_t piece_size(std::size_t count) noexcept;

}  // namespace dfgm::solver
