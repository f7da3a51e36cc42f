// A tile of C stays in registers, a strip of A in the first-level cache, and a block of B, cut into
// strips, in the second.
#include "qp/block_product.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "qp/unroll.hpp"

// Highway compiles what follows once for each instruction set, by including this file again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qp/block_product.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dfgm::qp::dense::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Pack = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(d);

constexpr std::size_t tile_packs = 3;
constexpr std::size_t tile_cols = tile_packs * lanes;
constexpr std::size_t tile_rows = lanes >= 8 ? 8 : 4;  // AVX-512 has twice the registers
constexpr std::size_t block_depth = 256;
constexpr std::size_t block_cols = 216;
static_assert(block_cols % tile_cols == 0);

/// `tile_cols` columns of B, row by row. The rows that are not `used` are zero.
struct Strip {
  const double* entries;
  std::size_t stride;
  Columns used;
};

/// The columns of B from `left` on. Unless they can be read where they lie, they are copied to
/// `space` and filled up with zeros.
Strip strip_of(ConstBlock B, std::size_t left, double* HWY_RESTRICT space) {
  const std::size_t width = std::min(tile_cols, B.cols - left);
  const bool is_whole = width == tile_cols && B.col_stride == 1;
  // Longer rows, or those of a power of 2, would push each other out of the cache.
  const bool stays = is_whole && B.row_stride < 256 && B.row_stride % 64 != 0;
  Strip strip{stays ? &B(0, left) : space, stays ? B.row_stride : tile_cols, {0, B.rows}};
  if (B.col_stride != 1) strip.used = columns_in_use(B.transposed(), left, width);
  auto& [first, end] = strip.used;
  if (width < tile_cols) std::fill_n(space, B.rows * tile_cols, 0);
  for (std::size_t k = first; k < end && !stays; ++k) {
    double* row = space + k * tile_cols;
    if (is_whole) {
      std::memcpy(row, &B(k, left), sizeof(double) * tile_cols);
    } else {
      for (std::size_t j = 0; j < width; ++j) row[j] = B(k, left + j);
    }
  }
  const auto is_zero = [&strip](std::size_t k) HWY_ATTR {
    Pack any = hn::Zero(d);
    for (std::size_t j = 0; j < tile_cols; j += lanes)
      any = hn::Or(any, hn::LoadU(d, strip.entries + k * strip.stride + j));
    return hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
  };
  while (first < end && is_zero(first)) ++first;
  while (first < end && is_zero(end - 1)) --end;
  return strip;
}

/// `tile_rows` rows of A, where they lie. Past the edge of A its last row is repeated.
struct Band {
  std::array<const double*, tile_rows> rows;
  std::size_t step;
  Columns used;
};

/// A whole tile at `out` += sign·ab'.
void add_tile(double* out, std::size_t stride, double sign, const Band& a, const Strip& b) {
  Pack sum[tile_rows][tile_packs];  // NOLINT(*-avoid-c-arrays): std::array drops attributes
  DFGM_UNROLL
  for (auto& row : sum) {
    DFGM_UNROLL
    for (Pack& pack : row) pack = hn::Zero(d);
  }
  const std::size_t end = std::min(a.used.end, b.used.end);
  for (std::size_t k = std::max(a.used.first, b.used.first); k < end; ++k) {
    DFGM_UNROLL
    for (std::size_t i = 0; i < tile_rows; ++i) {
      const Pack factor = hn::Set(d, a.rows[i][k * a.step]);
      DFGM_UNROLL
      for (std::size_t p = 0; p < tile_packs; ++p) {
        const Pack entries = hn::LoadU(d, b.entries + k * b.stride + p * lanes);
        sum[i][p] = hn::MulAdd(factor, entries, sum[i][p]);
      }
    }
  }
  DFGM_UNROLL
  for (std::size_t i = 0; i < tile_rows; ++i) {
    DFGM_UNROLL
    for (std::size_t p = 0; p < tile_packs; ++p) {
      double* place = out + i * stride + p * lanes;
      hn::StoreU(hn::MulAdd(sum[i][p], hn::Set(d, sign), hn::LoadU(d, place)), d, place);
    }
  }
}

/// The same for the tile of C at (top, left), which the edge of C may cut.
void add_tile_at(Block C, std::size_t top, std::size_t left, double sign, const Band& a,
                 const Strip& b) {
  if (std::max(a.used.first, b.used.first) >= std::min(a.used.end, b.used.end)) return;
  if (top + tile_rows <= C.rows && left + tile_cols <= C.cols) {
    return add_tile(&C(top, left), C.row_stride, sign, a, b);
  }
  std::array<double, tile_rows * tile_cols> tile{};
  add_tile(tile.data(), tile_cols, sign, a, b);
  for (std::size_t i = 0; i < std::min(tile_rows, C.rows - top); ++i) {
    for (std::size_t j = 0; j < std::min(tile_cols, C.cols - left); ++j) {
      C(top + i, left + j) += tile[i * tile_cols + j];
    }
  }
}

/// Copies the rows of C from `top` on, as far as they lie below the diagonal and in the columns
/// [left, right), to the other side.
void mirror_band(Block C, std::size_t top, std::size_t left, std::size_t right) {
  const std::size_t bottom = std::min(top + tile_rows, C.rows);
  for (std::size_t j = left; j < std::min(right, bottom); ++j) {
    for (std::size_t i = std::max(top, j + 1); i < bottom; ++i) C(j, i) = C(i, j);
  }
}

void add_blocks(Block C, double sign, ConstBlock A, ConstBlock B, Shape shape) {
  const bool is_symmetric = shape == Shape::symmetric;
  const auto space = hwy::AllocateAligned<double>(std::min(block_depth, B.rows + 1) *
                                                  std::min(block_cols, B.cols + tile_cols));
  if (!space) throw std::bad_alloc();
  std::array<Strip, block_cols / tile_cols> strips{};
  for (std::size_t left = 0; left < B.cols && C.rows > 0; left += block_cols) {
    const std::size_t right = std::min(left + block_cols, B.cols);
    for (std::size_t k = 0; k < B.rows; k += block_depth) {
      const std::size_t depth = std::min(block_depth, B.rows - k);
      const ConstBlock columns = A.part(0, k, A.rows, depth);
      for (std::size_t j = left; j < right; j += tile_cols) {
        strips[(j - left) / tile_cols] =
            strip_of(B.part(k, 0, depth, B.cols), j, &space[(j - left) * depth]);
      }
      for (std::size_t i = is_symmetric ? left : 0; i < C.rows; i += tile_rows) {
        Band a{{}, A.col_stride, columns_in_use(columns, i, tile_rows)};
        for (std::size_t r = 0; r < tile_rows; ++r) a.rows[r] = &A(std::min(i + r, A.rows - 1), k);
        for (std::size_t j = left; j < right && (!is_symmetric || j < i + tile_rows);
             j += tile_cols)
          add_tile_at(C, i, j, sign, a, strips[(j - left) / tile_cols]);
        if (is_symmetric && k + depth == B.rows) mirror_band(C, i, left, right);
      }
    }
  }
}

}  // namespace dfgm::qp::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dfgm::qp::dense {

HWY_EXPORT(add_blocks);
void add_product(Block C, double sign, ConstBlock A, ConstBlock B, Shape shape) {
  HWY_DYNAMIC_DISPATCH(add_blocks)(C, sign, A, B, shape);
}

}  // namespace dfgm::qp::dense
#endif
