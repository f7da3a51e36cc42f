// Closed loops on the device under test, and on the host to compare with.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "design/loops/loops.hpp"
#include "support/test_device.hpp"

namespace dfgm::testing {

/// An estimator, delays, feed-through, a measured disturbance, preview, blocks, units, a plant of
/// its own, soft and hard limits that conflict at first, and everything that can be drawn.
design::Specification rich_spec(std::size_t steps);

/// A measured state, and a hard limit on a position, which the first move cannot change. Noise
/// pushes it past that, and the backup must take over.
design::Specification fallback_spec(std::size_t steps);

struct Outcome {
  std::vector<design::RunSummary> runs;
  design::Envelopes envelopes;

  bool operator==(const Outcome&) const = default;
  [[nodiscard]] std::size_t total(std::uint32_t design::RunSummary::*count) const;
};

struct Trial {
  explicit Trial(const design::Specification& spec);

  /// The back end and the device of the settings are filled in.
  [[nodiscard]] Outcome on_host(design::LoopOptions options) const;
  [[nodiscard]] Outcome on_device(design::LoopOptions options,
                                  std::size_t most_in_piece = design::max_runs) const;

  design::Draws draws;
  std::shared_ptr<const mpc::Blueprint> blueprint;
};

/// Numbers agree to `tolerance`, relative to their size if that is above 1, and counts exactly.
void expect_agreement(const Outcome& found, const Outcome& expected, double tolerance);

class DeviceLoops : public ::testing::Test {
 protected:
  void SetUp() override { DFGM_SKIP_WITHOUT(test_backend()); }
};

}  // namespace dfgm::testing
