#include "device/large/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "device/large/forms.hpp"
#include "dfgm/error.hpp"

namespace dfgm::gpu::large {
namespace {

constexpr std::size_t rows_in_a_group = 8;
constexpr std::size_t columns_in_a_strip = 8;

}  // namespace

// On a CPU a thread has a row to itself. A kernel's own limit is only known once it is built.
TiledFunction::TiledFunction(Runtime& runtime, const std::string& entry, Precision precision) {
  const Device& device = runtime.device();
  std::size_t limit = std::min(device.work_group_limit, device.gpu ? 256 : rows_in_a_group);
  do {
    threads_ = std::bit_floor(limit);
    if (threads_ < rows_in_a_group) {
      throw Error(fmt::format("kernel spread needs work-groups of {} threads, but {} allows {}",
                              rows_in_a_group, device.name, limit));
    }
    const std::string defines = fmt::format("-DTHREADS={} -DROWS={} -DSTRIP={}", threads_,
                                            rows_in_a_group, columns_in_a_strip);
    function_ =
        runtime.build(program_of({"products.cl", entry + ".cl"}, precision, defines), entry);
    limit = function_->thread_limit();
  } while (limit < threads_);
}

Grid TiledFunction::grid(std::size_t entries, bool transposed) const noexcept {
  const std::size_t each = transposed ? columns_in_a_strip : rows_in_a_group;
  return {.groups = steps_of(entries, each), .threads = threads_};
}

}  // namespace dfgm::gpu::large
