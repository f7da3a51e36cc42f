// The one place that lists the back ends.
#pragma once

#include <cstddef>
#include <memory>

#include "device/runtime.hpp"
#include "dfgm/settings.hpp"
#include "qp/backend.hpp"
#include "qp/plan.hpp"

namespace dfgm::solver {

/// The back end that the other settings imply for `Backend::automatic`; `cpu` if they imply none.
Backend automatic_backend(const Settings& settings);

/// The settings under which the CPU repeats what these did, but for rounding.
Settings on_the_host(Settings settings) noexcept;

/// Opens the device of `settings`, whose back end is `opencl` or `cuda`, and fills in its index.
/// Throws `Error`.
std::shared_ptr<gpu::Runtime> open_device(Settings& settings);

/// Makes the back end that `settings` asks for, and fills in each automatic choice. It is null if
/// that is `cpu`, and `cpu_is_idle`.
std::unique_ptr<qp::BackendInterface> make_backend(const qp::Plan& plan, Settings& settings,
                                                   bool profile, bool cpu_is_idle = false);

/// For settings whose back end is `reference` or `cpu`. The plan must outlive it.
qp::BackendMaker host_backend_maker(const qp::Plan& plan, const Settings& settings);

}  // namespace dfgm::solver
