#include "device/large/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/kernel_choice.hpp"

namespace dfgm::gpu::large {
namespace {

// With the owner's that makes eight, the most whose threads can have all their registers.
constexpr std::size_t max_warps = 7;
constexpr std::size_t registers = 255;
// Beyond these, the owner's rows or a worker's entries of the vector leave the registers.
constexpr std::size_t max_rows = 192;
constexpr std::size_t max_width = 32;

// Fills the registers, then shared memory. A stack takes four registers.
void place_layers(Layout& layout, std::size_t shared_bytes) {
  const std::size_t words = real_bytes(layout.precision) / 4;
  const std::size_t board_bytes = 16 * layout.layers * (layout.warps + 1) + 64;
  const std::size_t room =
      (shared_bytes - std::min(shared_bytes, board_bytes)) / layout.layer_bytes();
  // Addresses and counters, the vector, and the words of a poll.
  const std::size_t busy = 32 + words * (layout.width + (layout.gram ? 8 : 24));
  std::size_t held = (registers - std::min(registers, busy)) / (4 * layout.width);
  if (held + room < layout.layers && held > 0) --held;  // makes room for a layer on its way in
  layout.layers_in_registers = std::min(held, layout.layers);
  layout.layers_in_shared = std::min(room, layout.layers - layout.layers_in_registers);
}

}  // namespace

// As in kernels/large/workers.cuh: a line for each scalar, and for every 8 entries of z.
std::size_t Layout::mail_bytes() const noexcept {
  const std::size_t vectors = gram ? 1 : 4 + blocks;
  const std::size_t words = 32 * blocks + round_up(blocks * rows()) + vectors * padded_columns();
  return 2 * words * real_bytes(precision);
}

Grid Layout::grid() const noexcept {
  return {.groups = blocks,
          .threads = 32 * (warps + 1),
          .shared_bytes = layers_in_shared * layer_bytes(),
          .together = true};
}

Program Layout::program() const {
  return iteration_program(
      precision, true,
      {"message.cl", "large/job.cl", "large/ptx.cuh", "large/mail.cuh", "large/slab.cuh",
       "large/workers.cuh", "large/owner.cuh", "large/one_launch.cuh"},
      fmt::format("-DGRAM={:d} -DCOLUMNS={} -DBLOCKS={} -DWARPS={} -DWIDTH={} -DLAYERS={} "
                  "-DLAYERS_IN_REGISTERS={} -DLAYERS_IN_SHARED={} -DPATIENCE={}",
                  gram, columns, blocks, warps, width, layers, layers_in_registers,
                  layers_in_shared, patience));
}

std::optional<Layout> lay_out(const Shape& shape, Precision precision, bool gram,
                              std::size_t blocks, std::size_t shared_bytes) {
  Layout layout{.precision = precision, .gram = gram, .columns = gram ? shape.m : shape.free};
  layout.layers = steps_of(shape.m, blocks * layout.depth());
  layout.blocks = steps_of(shape.m, layout.rows());
  const std::size_t columns = gram ? layout.blocks * layout.rows() : shape.free;
  layout.width = steps_of(columns, 32 * max_warps);
  layout.warps = steps_of(columns, 32 * layout.width);
  if (layout.rows() > max_rows || layout.width > max_width) return {};
  place_layers(layout, shared_bytes);
  layout.launch_iterations =
      watchdog_iterations((gram ? 2 : 4) * layout.rows() * layout.padded_columns());
  return layout;
}

std::optional<Layout> choose_layout(const Shape& shape, Precision precision, const Device& device) {
  const std::size_t spare = steps_of(device.compute_units, 33);
  const std::size_t blocks = std::max<std::size_t>(device.compute_units - spare, 1);
  const auto with_G = lay_out(shape, precision, false, blocks, device.local_memory);
  const auto with_gram = lay_out(shape, precision, true, blocks, device.local_memory);
  if (!with_gram || !with_G) return with_gram ? with_gram : with_G;
  if (!with_gram->is_on_chip()) return shape.m <= shape.free ? with_gram : with_G;
  // G is read twice, and its second exchange takes as long as a block needs for 200 kB.
  const auto slab_bytes = [](const Layout& layout) { return layout.layers * layout.layer_bytes(); };
  return slab_bytes(*with_gram) <= 2 * slab_bytes(*with_G) + 200'000 ? with_gram : with_G;
}

}  // namespace dfgm::gpu::large
