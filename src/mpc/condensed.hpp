// A controller's QP. Every predicted signal is linear in ζ = (z, θ, 1), where z is the QP's
// variable and θ = (estimate, references, previous input, measured disturbances, shifts of the
// target), all in scaled deviations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/controller_tables.hpp"
#include "dfgm/problem.hpp"

namespace dfgm::mpc {

/// Where the parts of ζ start.
struct Layout {
  std::size_t estimate = 0;  ///< also the length of z
  std::size_t references = 0;
  std::size_t previous_input = 0;
  std::size_t disturbances = 0;
  std::size_t target_shifts = 0;
  std::size_t one = 0;
  std::size_t reference_steps = 1;    ///< with preview, steps 1..N
  std::size_t disturbance_steps = 1;  ///< with preview, steps 0..N
  std::size_t target_steps = 0;       ///< likewise, but 0 unless limits can shift the target
};

/// A row of the QP bounds one signal. Its bounds are (limit − offset)/scale, less a part from θ.
struct Row {
  std::size_t group = 0;  ///< see bounds.hpp
  std::size_t signal = 0;
  std::size_t step = 0;
  /// The entries [first, end) of the limit's steps, whose bounds all apply; several within a block.
  std::size_t first = 0;
  std::size_t end = 0;
  bool before_move = false;  ///< an output with feed-through, with the input of the step before
  double offset = 0;
  double scale = 1;
  double size = 1;  ///< typical of the scaled signal, whether or not it was given a scale
};

struct Condensed {
  Problem problem;  ///< its parameter maps have zero offsets for l and u
  Layout layout;
  std::vector<Row> rows;
  std::vector<std::int32_t> warm_source;
  control::TargetLimits target;
  Matrix inputs;   ///< u at steps 0..N−1 from ζ
  Matrix outputs;  ///< y at steps 1..N from ζ
  /// False: z holds the inputs, a block after another. True: what they add to a feedback law.
  bool prestabilised = false;
  Matrix feedback;        ///< that law on (estimate, previous input), a row for each entry of z
  bool explodes = false;  ///< an unstable mode grows more than 100 times over the horizon
};

}  // namespace dfgm::mpc
