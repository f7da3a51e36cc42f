#include "device/large/forms.hpp"

#include <fmt/core.h>

#include <bit>

#include "dfgm/error.hpp"
#include "qp/block_product.hpp"

namespace dfgm::gpu::large {

qp::PaddedMatrix<double> matrix_of(const qp::Plan& plan, bool gram) {
  if (!gram) return plan.G;
  qp::PaddedMatrix<double> GGt(plan.m, plan.m);
  const qp::dense::ConstBlock G{plan.G.row(0), plan.m, plan.free, plan.G.stride()};
  qp::dense::add_product({GGt.row(0), plan.m, plan.m, GGt.stride()}, 1, G, G.transposed());
  return GGt;
}

// On a CPU a thread has a row to itself.
Tiling::Tiling(const Device& device, const std::string& entry, Precision precision)
    : threads(
          std::bit_floor(std::min(device.work_group_limit, device.gpu ? 256 : entries_of_group))),
      program(iteration_program(
          precision, device.gpu,
          {"message.cl", "large/job.cl", "large/products.cl", "large/" + entry + ".cl"},
          fmt::format("-DTHREADS={0} -DROWS={1} -DSTRIP={1}", threads, entries_of_group))) {
  if (threads >= entries_of_group) return;
  throw Error(fmt::format("kernel spread needs work-groups of {} threads, but {} allows {}",
                          entries_of_group, device.name, device.work_group_limit));
}

Tiling build_tiling(Runtime& runtime, const std::string& entry, Precision precision) {
  return choose_and_build(runtime, entry,
                          [&](const Device& device) { return Tiling(device, entry, precision); });
}

}  // namespace dfgm::gpu::large
